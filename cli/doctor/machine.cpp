#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <set>

#include "cli/doctor/checks.hpp"
#include "cli/launch/libgomp.hpp"
#include "core/job/salvage.hpp"
#include "core/job/settings.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/child.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace::doctor {
namespace {

using enum Finding::Level;

Finding check_files(const Installation& installation) {
  for (const fs::path& file : {installation.loader(), installation.collector(), installation.analysis_xml(),
                               installation.part("libhpctrace-recorder.so"), installation.part("libhpctrace-gomp.so"),
                               installation.part("libhpctrace-user.so"), installation.part("libhpctrace-stacks.so"),
                               installation.part("libhpctrace-sampling.so")}) {
    if (!fs::exists(file)) return {fault, "installation", file.string() + " is missing. Install hpctrace again."};
  }
  std::vector<const char*> absent;
  for (const auto& [file, what] : {std::pair("libhpctrace-ompt.so", "OpenMP on libomp"),
                                   {"libhpctrace-direct.so", "direct mode"},
                                   {"hpctrace-wrap", "'hpctrace wrap'"}}) {
    if (!fs::exists(installation.part(file))) absent.push_back(what);
  }
  if (absent.empty()) return {fine, "installation", installation.loader()};
  return {note, "installation",
          fmt::format("{} was built without {}", installation.loader().string(), fmt::join(absent, ", "))};
}

Finding check_back_ends(const Installation& installation) {
  std::set<std::string> libraries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(installation.part("mpi"), ignored))
    libraries.insert(entry.path().stem());
  if (libraries.empty())
    return {fault, "MPI", "there is no back end. Put mpicc in PATH, then build and install hpctrace again."};
  return {fine, "MPI", fmt::format("back ends for {}", fmt::join(libraries, ", "))};
}

Finding check_openmp(const Environment& environment) {
  if (lower_case(environment.get("OMP_TOOL").value_or("")) == "disabled") {
    return {fault, "OpenMP", "OMP_TOOL=disabled turns the tracing of LLVM's and Intel's OpenMP off. Unset OMP_TOOL."};
  }
  for (const std::string name : launch::libomp_names) {
    void* runtime = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (runtime == nullptr) continue;
    if (dlsym(runtime, "ompt_start_tool") != nullptr) return {fine, "OpenMP", name + " has OMPT"};
    return {fault, "OpenMP", name + " was built without OMPT. Install one with it, such as Debian's libomp5-19."};
  }
  return {fine, "OpenMP", "libomp is not in the library path; GCC's libgomp is traced without it"};
}

Finding check_clock() {
  const ClockKind clock = best_clock();
  if (clock == ClockKind::cycle_counter) return {fine, "clock", describe(clock)};
  return {note, "clock",
          "the kernel does not use the cycle counter, so each event pays for CLOCK_MONOTONIC. Where the CPU's is "
          "stable, boot with clocksource=tsc."};
}

Finding check_sampling() {
  const auto tick_rate = std::chrono::seconds(1) / kernel_tick();
  const bool has_perf = static_cast<bool>(Descriptor(open_task_clock(std::chrono::hours(1))));
  const std::string obstacle = perf_failure(errno);
  if (cpu_timers_spare_system_calls()) {
    return has_perf
               ? Finding{fine, "samples", fmt::format("up to {} a second", highest_sample_rate)}
               : Finding{fine, "samples", fmt::format("up to {} a second, and no more as {}", tick_rate, obstacle)};
  }
  if (has_perf) {
    return {note, "samples",
            "this kernel is old, so they see no time in system calls, nor threads that start before MPI and record "
            "nothing."};
  }
  return {note, "samples",
          "only with '--sample on', since on this kernel one can end a system call with EINTR, as " + obstacle};
}

Finding check_counters() { return {fine, "counters", fmt::format("{}", fmt::join(available_counters(), ", "))}; }

void check_shared_memory(const Settings& settings, Findings& findings) {
  const std::string folder = settings.shm_dir;
  const std::size_t room = free_bytes(folder);
  const char* fix = "Free some, or set HPCTRACE_SHM_DIR to another local folder.";
  if (access(folder.c_str(), W_OK) != 0) {
    findings.push_back({fault, "shared memory",
                        fmt::format("{}: {}. Set HPCTRACE_SHM_DIR to a local folder.", folder, describe_errno(errno))});
  } else if (room < (std::size_t{8} << 20)) {
    findings.push_back(
        {fault, "shared memory",
         fmt::format("{} has {} free, and a small job needs 8 MiB. {}", folder, format_bytes(room), fix)});
  } else if (room < usable_cpus() * settings.buffer_size * 2) {
    findings.push_back({note, "shared memory",
                        fmt::format("{} has {} free, so threads get small buffers and may wait. {}", folder,
                                    format_bytes(room), fix)});
  } else {
    findings.push_back({fine, "shared memory", fmt::format("{} has {} free", folder, format_bytes(room))});
  }

  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().native().starts_with(fmt::format("hpctrace-{}-", geteuid()))) continue;
    try {
      const ShmFolder shm = ShmFolder::attach(entry.path());
      if (is_locked(shm.collector_lock()) || has_running_process(shm)) continue;
      findings.push_back(
          {note, "shared memory",
           fmt::format("a killed job left {}. Recover it with: hpctrace finish {}", entry.path().string(),
                       shell_word(NodeFolder(shm.control().node_folder.data()).trace().path().string()))});
    } catch (const Error&) {
      continue;  // Its job is just starting or ending.
    }
  }
}

// Only a real session shows whether LTTng works here.
Finding check_lttng(const Installation& installation, const Settings& settings, const Environment& environment) {
  if (!fs::exists(installation.part("libhpctrace-packet-provider.so")))
    return {note, "LTTng",
            "this hpctrace was built without it, so traces go through plain files, and there is no relay."};
  const std::string complaint(trim(output_of({installation.collector(), "try-lttng", settings.shm_dir}, environment)));
  if (complaint == "ok") return {fine, "LTTng", "a private session stored a packet"};
  return {
      fault, "LTTng",
      fmt::format(
          "traces go to a plain file instead, because {}. Install lttng-tools and liblttng-ust1, 2.12 or later, and "
          "keep HPCTRACE_SHM_DIR on a local folder with room.",
          complaint.empty() ? "the collector does not start" : complaint)};
}

}  // namespace

Findings check_machine(const Installation& installation, const Environment& environment) {
  const Settings settings = Settings::from(environment);
  Findings findings{check_files(installation),
                    check_back_ends(installation),
                    check_openmp(environment),
                    check_lttng(installation, settings, environment),
                    check_clock(),
                    check_sampling(),
                    check_counters(),
                    check_cuda(installation, environment)};
  check_shared_memory(settings, findings);
  for (const std::string& problem : settings.problems) findings.push_back({fault, "settings", problem});
  return findings;
}

}  // namespace hpctrace::doctor
