// The part of the sampler that lies in libhpctrace.so, and so may use only libc. Where the user has asked for samples,
// it loads the rest into a program that might never start the recorder.
#include <dlfcn.h>
#include <fnmatch.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>

#include "core/loader/loader.hpp"
#include "core/loader/module.hpp"
#include "core/support/uninterrupted.hpp"

namespace hpctrace::sampling {
namespace {

const char* value_of(const char* variable) {
  const char* const value = secure_getenv(variable);
  return value != nullptr ? value + std::strspn(value, " \t") : "";
}

bool is_asked_for() {
  const char* const rate = value_of("HPCTRACE_SAMPLE");
  if (*rate == '\0') return *value_of("HPCTRACE_COUNTERS") != '\0';
  const auto begins_with = [rate](const char* word) { return strncasecmp(rate, word, std::strlen(word)) == 0; };
  return std::strtod(rate, nullptr) > 0 || std::ranges::any_of(std::array{"on", "yes", "true"}, begins_with);
}

// Such as the mkdir in a job's script, which would claim the trace's folder before the job.
bool is_helper() {
  loader::Path listed{':'};
  const ssize_t length = readlink("/proc/self/exe", listed.data() + 1, listed.size() - 3);
  if (length <= 0) return false;
  const auto lies_in = [&](const char* folder) { return loader::starts_with(listed.data() + 1, folder); };
  if (std::ranges::none_of(std::array{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/libexec/"},
                           lies_in) ||
      fnmatch("python*", loader::file_name_of(listed.data()), 0) == 0) {
    return false;
  }
  listed[static_cast<std::size_t>(length) + 1] = ':';
  return std::strstr(value_of("HPCTRACE_RUN_PROGRAMS"), listed.data()) == nullptr;
}

[[gnu::constructor]] void sample_if_asked() {
  if (!is_asked_for() || loader::is_launcher_or_shell()) return;
  const Uncancelled guard;
  // An MPI program starts the recorder itself, and may set options first.
  if (!is_helper() && dlsym(RTLD_NEXT, "PMPI_Init") == nullptr)
    loader::load_entry(loader::part("libhpctrace-sampling.so"), "hpctrace_sampler");
  dlerror();
}

}  // namespace
}  // namespace hpctrace::sampling
