// What is known of each launcher. It needs only libc, so the loader uses it too.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace hpctrace {

// How MPI reaches the launcher. MPICH's family speaks PMI, and Open MPI speaks PMIx.
enum class Wireup : std::uint8_t { none, pmi, pmix };

struct Launcher {
  using Names = std::array<const char*, 4>;  // Of variables. Those left over are null.

  const char* name;
  // One of these tells it from other launchers that give the rank in the same variable.
  Names marks;
  // Of each, the first that is set counts.
  Names rank;
  Names size;
  // Together the same on all nodes of a job, and in no other job. A name with dashes is an option of its daemon.
  Names job;
  // `none` where that is the user's choice, and the variables tell.
  Wireup wireup = Wireup::none;
  // It ends only once the ranks' stderr is closed, and so waits for the collector. The others may kill that.
  bool waits_for_output = false;
};

// A launcher that runs inside another inherits that one's variables, so those that usually do come first.
inline constexpr auto launchers = std::to_array<Launcher>({
    // Version 4 has 16 bits of the namespace for all jobs, and a random key beside it.
    {.name = "Open MPI's mpiexec",
     .marks = {"OMPI_COMM_WORLD_NODE_RANK", "OMPI_MCA_orte_precondition_transports"},
     .rank = {"OMPI_COMM_WORLD_RANK"},
     .size = {"OMPI_COMM_WORLD_SIZE"},
     .job = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     .wireup = Wireup::pmix,
     .waits_for_output = true},
    // Hydra's proxies share the address of their mpiexec, and a spawned job has its own group number.
    // With -pmi-port, rank and size travel over the socket, and PMI_ID equals the rank.
    {.name = "MPICH's mpiexec",
     .marks = {"PMI_PORT"},
     .rank = {"PMI_ID"},
     .size = {},
     .job = {"--control-port", "--pgid", "I_MPI_HYDRA_UUID"},
     .wireup = Wireup::pmi,
     .waits_for_output = true},
    // Intel's proxies have no such options.
    {.name = "MPICH's or Intel's mpiexec",
     .marks = {"MPI_LOCALRANKID", "I_MPI_HYDRA_UUID"},
     .rank = {"PMI_RANK"},
     .size = {"PMI_SIZE"},
     .job = {"--control-port", "--pgid", "I_MPI_HYDRA_UUID"},
     .wireup = Wireup::pmi,
     .waits_for_output = true},
    // An id is unique only in one instance, and the path names the instances around it.
    {.name = "Flux",
     .marks = {"FLUX_JOB_ID"},
     .rank = {"FLUX_TASK_RANK", "PMI_RANK"},
     .size = {"FLUX_JOB_SIZE", "PMI_SIZE"},
     .job = {"FLUX_JOB_ID", "FLUX_JOB_ID_PATH"}},
    // Also srun --mpi=cray_shasta, whose PMI_JOBID lacks the step. With PMIx, PALS gives no size.
    {.name = "Cray's launcher",
     .marks = {"PALS_APID"},
     .rank = {"PALS_RANKID", "PMI_RANK"},
     .size = {"PMI_SIZE"},
     .job = {"PALS_APID"}},
    // Such as srun --mpi=pmix. The parts of a heterogeneous job differ in SLURM_JOB_ID, but not in this name or the
    // next.
    {.name = "a launcher with PMIx",
     .marks = {"PMIX_NAMESPACE"},
     .rank = {"PMIX_RANK"},
     .size = {"SLURM_STEP_NUM_TASKS"},
     .job = {"PMIX_NAMESPACE"},
     .wireup = Wireup::pmix},
    {.name = "srun --mpi=pmi2",
     .marks = {"PMI_JOBID"},
     .rank = {"PMI_RANK"},
     .size = {"PMI_SIZE"},
     .job = {"PMI_JOBID", "SLURM_STEP_ID"},
     .wireup = Wireup::pmi},
    // A batch script has a rank too, but no step.
    {.name = "srun",
     .marks = {"SLURM_STEP_ID"},
     .rank = {"SLURM_PROCID"},
     .size = {"SLURM_STEP_NUM_TASKS"},
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {.name = "a launcher with PMI",
     .marks = {"PMI_FD"},
     .rank = {"PMI_RANK"},
     .size = {"PMI_SIZE"},
     .job = {},
     .wireup = Wireup::pmi},
});

// Scripts set these as well, so they count only where none of the above does.
inline constexpr Launcher unknown_launcher{.name = "an unknown launcher",
                                           .marks = {},
                                           .rank = {"PMI_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PALS_RANKID"},
                                           .size = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"},
                                           .job = {"PMIX_NAMESPACE"}};

// Below, `get` is like getenv.
template <class Get>
const char* first_set(const Launcher::Names& names, const Get& get) {
  for (const char* name : names) {
    if (const char* value = name != nullptr ? get(name) : nullptr) return value;
  }
  return nullptr;
}

// Negative if there is none.
template <class Get>
int number_in(const Launcher::Names& names, const Get& get) {
  const char* text = first_set(names, get);
  char* end = nullptr;
  const long number = text != nullptr ? std::strtol(text, &end, 10) : -1;
  return text != nullptr && end != text && *end == '\0' && number <= INT32_MAX ? static_cast<int>(number) : -1;
}

// Whether this process belongs to the shell of `srun --pty`. The steps that it starts inherit the variable, but have
// no terminal.
template <class Get>
bool is_slurm_shell(const Get& get) {
  const int terminal = get("SLURM_PTY_PORT") != nullptr ? open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  return terminal >= 0 && close(terminal) == 0;
}

template <class Get>
bool has_variables_of(const Launcher& launcher, const Get& get) {
  if (first_set(launcher.marks, get) == nullptr || number_in(launcher.rank, get) < 0) return false;
  return std::strcmp(launcher.rank[0], "SLURM_PROCID") != 0 || !is_slurm_shell(get);
}

// The likeliest, by the variables alone. Null outside a launcher.
template <class Get>
const Launcher* launcher_in(const Get& get) {
  for (const Launcher& launcher : launchers) {
    if (has_variables_of(launcher, get)) return &launcher;
  }
  return number_in(unknown_launcher.rank, get) >= 0 ? &unknown_launcher : nullptr;
}

// 0 outside a launcher.
inline int own_launched_rank() {
  const auto get = [](const char* name) { return std::getenv(name); };
  const Launcher* launcher = launcher_in(get);
  return launcher != nullptr ? number_in(launcher->rank, get) : 0;
}

}  // namespace hpctrace
