#include "trace/workers/processes.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/job/launcher.hpp"
#include "core/support/text.hpp"
#include "trace/workers/engine.hpp"

namespace hpctrace::trace {
namespace {

class Processes final : public Workers {
 public:
  Processes(const Engine& engine, Engine::World world) : Workers(world.size, world.rank), engine_(engine) {}

  PackBuffers all_to_all(PackBuffers buffers) override {
    PackBuffer own = std::exchange(buffers[index()], {});
    std::vector<std::string> outgoing;
    for (PackBuffer& buffer : buffers) outgoing.push_back(std::move(buffer).release());
    for (std::string& bytes : outgoing) {
      if (!bytes.empty()) bytes += is_data;
    }
    PackBuffers incoming;
    for (std::string& bytes : send(outgoing)) incoming.emplace_back(std::move(bytes));
    incoming[index()] = std::move(own);
    return incoming;
  }

  // Takes the place of this process's next exchange, so that the others learn of its failure there.
  std::string agree_on_failure(const std::string& own) {
    if (!failure_) {
      try {
        send(std::vector(size(), own + is_failure));
      } catch (const Error&) {
        return failure_.value_or(own);
      }
    }
    return failure_.value_or(own);
  }

 private:
  static constexpr char is_data = 'd';
  static constexpr char is_failure = 'f';

  std::vector<std::string> send(const std::vector<std::string>& outgoing) {
    std::vector<std::string> incoming = engine_.exchange(outgoing);
    for (std::string& bytes : incoming) {
      if (bytes.empty()) continue;
      const char mark = bytes.back();
      bytes.pop_back();
      if (mark == is_failure) throw Error(failure_.emplace(bytes));
    }
    return incoming;
  }

  const Engine& engine_;
  std::optional<std::string> failure_;
};

// Engines are named after their MPI's family, and then its library. Each family has its own way to reach a launcher.
const Engine* find_engine(const Installation& installation, const Environment& environment) {
  const std::string_view family = environment.get("PMI_RANK")    ? "mpich-"
                                  : environment.get("PMIX_RANK") ? "openmpi-"
                                                                 : "none";
  std::set<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(installation.part("engines"), ignored)) {
    if (entry.path().filename().native().starts_with(family)) files.insert(entry.path());
  }
  for (const fs::path& file : files) {
    // Global: Open MPI's own plug-ins look there for its names.
    if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL))
      return static_cast<const Engine*>(dlsym(library, "hpctrace_engine"));
  }
  return nullptr;
}

bool work_alone(const std::function<void(Workers&)>& work) {
  Alone alone;
  work(alone);
  return true;
}

bool work_together(const Engine& engine, Engine::World world, const std::function<void(Workers&)>& work) {
  Processes processes(engine, world);
  std::optional<std::string> failure;
  try {
    work(processes);
    processes.all_to_all(PackBuffers(processes.size()));  // For one that fails after the last exchange.
  } catch (const std::bad_alloc&) {
    failure = processes.agree_on_failure("out of memory. Start more processes, on more nodes.");
  } catch (const std::exception& error) {
    failure = processes.agree_on_failure(error.what());
  }
  // Before the others can exit: their launcher would then end this process.
  if (failure && processes.is_root()) say(*failure);
  static_cast<void>(std::fflush(stdout));
  engine.stop();
  return !failure;
}

}  // namespace

bool with_processes(const Installation& installation, Company company, const std::function<void(Workers&)>& work) {
  const Environment environment = Environment::current();
  const Launch launch = Launch::of_this_process(environment);
  // From a rank's script, the other ranks may never come.
  if (company == Company::alone || launch.ranks == 1 || launch.daemon != getppid()) return work_alone(work);

  if (const Engine* engine = find_engine(installation, environment)) {
    const Engine::World world = engine->start();
    if (world.size == launch.ranks) return work_together(*engine, world, work);
    engine->stop();
  }
  if (launch.rank != 0) return true;
  say(
      fmt::format("this launcher suits no MPI that hpctrace was built for, so one of the {} processes does all the "
                  "work. Use that MPI's mpiexec, or srun --mpi=pmi2 for MPICH and --mpi=pmix for Open MPI.",
                  launch.ranks));
  return work_alone(work);
}

}  // namespace hpctrace::trace
