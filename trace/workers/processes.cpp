#include "trace/workers/processes.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <memory>
#include <set>

#include "core/job/launcher.hpp"
#include "core/support/text.hpp"
#include "trace/workers/engine.hpp"

namespace hpctrace::trace {
namespace {

// Engines are named after their MPI's family, and then its library. Each family has its own way to reach a launcher.
StartWorkers* find_engine(const Installation& installation, Wireup wireup) {
  const std::string_view family = wireup == Wireup::pmi ? "mpich-" : wireup == Wireup::pmix ? "openmpi-" : "none";
  std::set<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(installation.part("engines"), ignored)) {
    if (entry.path().filename().native().starts_with(family)) files.insert(entry.path());
  }
  for (const fs::path& file : files) {
    // Global: Open MPI's own plug-ins look there for its names.
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (void* start = library != nullptr ? dlsym(library, "hpctrace_start_workers") : nullptr)
      return reinterpret_cast<StartWorkers*>(start);
  }
  return nullptr;
}

bool work_alone(const std::function<void(Workers&)>& work) {
  Alone alone;
  work(alone);
  return true;
}

bool work_together(MpiWorkers& processes, const std::function<void(Workers&)>& work) {
  std::optional<std::string> failure;
  try {
    work(processes);
    processes.barrier();  // For one that fails after the last collective.
  } catch (const std::bad_alloc&) {
    failure = processes.agree_on_failure("out of memory. Start more processes, on more nodes.");
  } catch (const std::exception& error) {
    failure = processes.agree_on_failure(error.what());
  }
  // Before the others can exit: their launcher would then end this process.
  if (failure && processes.is_root()) say(*failure);
  static_cast<void>(std::fflush(stdout));
  return !failure;
}

}  // namespace

bool with_processes(const Installation& installation, bool alone, const std::function<void(Workers&)>& work) {
  const Launch launch = Launch::of_this_process(Environment::current());
  // From a rank's script, the other ranks may never come.
  if (alone || launch.ranks == 1 || launch.daemon != getppid()) return work_alone(work);

  if (StartWorkers* start = find_engine(installation, launch.wireup)) {
    const std::unique_ptr<MpiWorkers> world(start());
    if (launch.ranks == 0 ? world->size() > 1 : std::cmp_equal(world->size(), launch.ranks))
      return work_together(*world, work);
  }
  if (launch.rank != 0) return true;
  // Without a count, this may be the only process.
  if (launch.ranks != 0) {
    say(
        fmt::format("this launcher suits no MPI that hpctrace was built for, so one of the {} processes does all the "
                    "work. Use that MPI's mpiexec, or srun --mpi=pmi2 for MPICH and --mpi=pmix for Open MPI.",
                    launch.ranks));
  }
  return work_alone(work);
}

}  // namespace hpctrace::trace
