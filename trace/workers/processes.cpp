#include "trace/workers/processes.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "core/job/launcher.hpp"
#include "core/support/mpi_abi.hpp"
#include "core/support/text.hpp"
#include "trace/workers/engine.hpp"

namespace hpctrace::trace {
namespace {

// Those beside the launcher, those in the library path, and those that hpctrace was built with.
std::vector<fs::path> mpi_libraries(const Launch& launch) {
  // Intel's and MPICH's, Debian's MPICH, MVAPICH, Cray's, and Open MPI.
  constexpr std::array names{"libmpi.so.12",     "libmpich.so.12", "libmpi.so.0", "libmpi_cray.so.12",
                             "libmpi_gnu.so.12", "libmpi.so.40",   "libmpi.so"};
  std::error_code ignored;
  const fs::path prefix =
      fs::read_symlink(fmt::format("/proc/{}/exe", launch.daemon), ignored).parent_path().parent_path();
  std::vector<fs::path> libraries;
  for (const char* folder : {"lib", "lib64", "lib/release"}) {
    for (const char* name : names) {
      if (fs::exists(prefix / folder / name, ignored)) libraries.push_back(prefix / folder / name);
    }
  }
  libraries.insert(libraries.end(), names.begin(), names.end());
  for (const std::string_view built : split(HPCTRACE_MPI_LIBRARIES, ":")) libraries.emplace_back(built);
  return libraries;
}

// An MPI may abort under a launcher that it cannot reach. Cray's launcher has a way of its own, for MPICH.
bool suits(std::string_view abi, const Launch& launch) {
  if (launch.wireup == Wireup::none) return abi == "mpich" && Environment::current().get("PALS_APID");
  return abi == (launch.wireup == Wireup::pmix ? "openmpi" : "mpich");
}

StartWorkers* find_engine(const Installation& installation, const Launch& launch) {
  for (const fs::path& name : mpi_libraries(launch)) {
    void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    Dl_info file{};
    if (library == nullptr || dladdr(dlsym(library, "PMPI_Init"), &file) == 0) continue;
    const char* abi = mpi_abi_of(library, file.dli_fname);
    const auto engine = find_for_mpi(installation.part("engines").c_str(), abi, file.dli_fname);
    if (engine[0] == '\0' || !suits(abi, launch)) continue;
    // The engine looks for MPI's names in the global scope, and so do Open MPI's own plug-ins.
    dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL);
    if (void* opened = dlopen(engine.data(), RTLD_NOW))
      return reinterpret_cast<StartWorkers*>(dlsym(opened, "hpctrace_start_workers"));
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

  if (StartWorkers* start = find_engine(installation, launch)) {
    const std::unique_ptr<MpiWorkers> world(start());
    if (launch.ranks == 0 ? world->size() > 1 : std::cmp_equal(world->size(), launch.ranks))
      return work_together(*world, work);
  }
  if (launch.rank != 0) return true;
  // Without a count, this may be the only process.
  if (launch.ranks != 0) {
    say(fmt::format(
        "no MPI library here suits this launcher, so one of the {} processes does all the "
        "work. Load your MPI's module and use its mpiexec, or srun --mpi=pmi2 for MPICH and --mpi=pmix for Open MPI.",
        launch.ranks));
  }
  return work_alone(work);
}

}  // namespace hpctrace::trace
