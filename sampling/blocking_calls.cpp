#include "sampling/blocking_calls.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <cstdio>
#include <unordered_map>

#include "core/recorder/loaded_module.hpp"
#include "sampling/threads.hpp"

namespace hpctrace::sampling {
namespace {

// Each of these functions takes at most six integers or pointers, and returns one.
using Word = std::intptr_t;
using Words = std::array<Word, 6>;
using Function = Word(Word, Word, Word, Word, Word, Word);

enum class Form : std::uint8_t {
  file,
  sleep,
  lock,
  other,
  descriptor,  // Its first argument says whether it is file I/O.
  stream,      // The same, as a FILE.
  poll,        // MPI spins on these two with a timeout of 0.
  epoll,
  select,        // Without descriptors, it sleeps.
  mutex,         // Far too quick to be timed, unless the mutex is taken.
  makes_thread,  // Does not block, but may cost us our signal handler.
  signal_stack,  // Does not block, and must not show ours.
};

struct Wrapped {
  const char* name;
  Form form;
};

// clang-format off
constexpr auto wrapped = [] {
  using enum Form;
  return std::to_array<Wrapped>({
      {"open", file}, {"open64", file}, {"openat", file}, {"openat64", file}, {"__open_2", file}, {"__open64_2", file},
      {"creat", file}, {"creat64", file}, {"close", file}, {"fopen", file}, {"fopen64", file}, {"fclose", file},
      {"pread", file}, {"pread64", file}, {"__pread_chk", file}, {"__pread64_chk", file}, {"preadv", file},
      {"preadv64", file}, {"pwrite", file}, {"pwrite64", file}, {"pwritev", file}, {"pwritev64", file},
      {"fsync", file}, {"fdatasync", file}, {"sync", file}, {"syncfs", file}, {"sync_file_range", file},
      {"msync", file}, {"ftruncate", file}, {"ftruncate64", file}, {"posix_fallocate", file},
      {"posix_fallocate64", file}, {"stat", file}, {"stat64", file}, {"mkdir", file}, {"unlink", file},
      {"remove", file}, {"rename", file}, {"aio_suspend", file}, {"aio_suspend64", file}, {"copy_file_range", file},

      {"read", descriptor}, {"__read_chk", descriptor}, {"readv", descriptor}, {"write", descriptor},
      {"writev", descriptor}, {"sendfile", descriptor}, {"sendfile64", descriptor},
      {"_IO_file_read", stream}, {"_IO_file_write", stream},

      {"sleep", sleep}, {"usleep", sleep}, {"nanosleep", sleep}, {"clock_nanosleep", sleep}, {"thrd_sleep", sleep},
      {"pause", sleep}, {"sigsuspend", sleep},

      {"pthread_mutex_lock", mutex}, {"pthread_cond_wait", lock}, {"pthread_cond_timedwait", lock},
      {"pthread_cond_clockwait", lock}, {"pthread_barrier_wait", lock}, {"pthread_join", lock}, {"cnd_wait", lock},
      {"cnd_timedwait", lock}, {"thrd_join", lock}, {"sem_wait", lock}, {"sem_timedwait", lock},
      {"sem_clockwait", lock}, {"flock", lock}, {"lockf", lock}, {"lockf64", lock},

      {"poll", poll}, {"__poll_chk", poll}, {"epoll_wait", epoll}, {"select", select}, {"pselect", select},
      {"ppoll", other}, {"accept", other}, {"connect", other}, {"recv", other}, {"wait", other}, {"waitpid", other},
      {"waitid", other}, {"wait4", other}, {"system", other}, {"pclose", other}, {"sigwait", other},

      {"pthread_create", makes_thread}, {"thrd_create", makes_thread}, {"timer_create", makes_thread},
      {"aio_read", makes_thread}, {"aio_read64", makes_thread}, {"aio_write", makes_thread},
      {"aio_write64", makes_thread}, {"aio_fsync", makes_thread}, {"aio_fsync64", makes_thread},
      {"lio_listio", makes_thread}, {"lio_listio64", makes_thread}, {"mq_notify", makes_thread},
      {"getaddrinfo_a", makes_thread},

      {"sigaltstack", signal_stack},
  });
}();
// clang-format on

// libc's own.
constinit std::array<Function*, wrapped.size()> originals{};
constinit decltype(&pthread_mutex_trylock) try_mutex = nullptr;

BlockingCall describe(Form form, Word first, const void* return_address, const void* frame) {
  BlockingCall call{return_address, frame, Blocking::other};
  if (form == Form::file) call.kind = Blocking::file_io;
  if (form == Form::sleep || (form == Form::select && static_cast<int>(first) == 0)) call.kind = Blocking::sleep;
  if (form == Form::lock || form == Form::mutex) call.kind = Blocking::lock;
  if (form == Form::descriptor) call.file = static_cast<int>(first);
  if (form == Form::stream) call.file = std::bit_cast<const FILE*>(first)->_fileno;
  return call;
}

// Cancellation unwinds through it, so it is not noexcept, and has nothing to destroy.
template <std::size_t index>
Word wrapper(Word a, Word b, Word c, Word d, Word e, Word f) {
  constexpr Form form = wrapped[index].form;
  Function* const original = originals[index];
  if constexpr (form == Form::makes_thread) {
    const Word result = original(a, b, c, d, e, f);
    keep_handler();
    return result;
  }
  ThreadSampler* const thread = current_sampler;
  const bool only_looks =
      (form == Form::poll && static_cast<int>(c) == 0) || (form == Form::epoll && static_cast<int>(d) == 0);
  if (thread == nullptr || only_looks) return original(a, b, c, d, e, f);
  if constexpr (form == Form::signal_stack)
    return thread->change_signal_stack(std::bit_cast<const stack_t*>(a), std::bit_cast<stack_t*>(b));
  if constexpr (form == Form::mutex) {
    if (const int result = try_mutex(std::bit_cast<pthread_mutex_t*>(a)); result != EBUSY) return result;
  }
  BlockingCall call = describe(form, a, __builtin_return_address(0), __builtin_frame_address(0));
  thread->enter(call);
  const Word result = original(a, b, c, d, e, f);
  thread->leave(call);
  return result;
}

constexpr auto wrappers = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<Function*, wrapped.size()>{wrapper<index>...};
}(std::make_index_sequence<wrapped.size()>{});

// Never destroyed: a destructor may yet open a library.
struct Libc {
  LoadedModule module;
  std::unordered_map<std::string_view, std::size_t> indexes;  // Of the functions that nobody else wraps.
};
const Libc* libc = nullptr;

void redirect_calls_of(const LoadedModule& module) {
  if (module.file_name().starts_with("libhpctrace") || module.range().begin == libc->module.range().begin) return;
  const std::vector<Import> imports = module.imports();
  // A function's address must stay what it is. Only code that is built with -fno-plt calls through such slots.
  const bool has_plt = std::ranges::any_of(imports, &Import::is_only_called);
  for (const Import& import : imports) {
    const auto known = libc->indexes.find(import.name);
    if (known == libc->indexes.end() || (has_plt && !import.is_only_called)) continue;
    const auto original = std::bit_cast<std::uintptr_t>(originals.at(known->second));
    const auto meant = libc->module.definition(import.name, module.version_of(import));
    const bool is_unbound = module.range().contains(import.target()) && !module.definition(import.name);
    if (import.target() == original || (is_unbound && meant && meant->begin == original))
      module.redirect(import, std::bit_cast<void*>(wrappers.at(known->second)));
  }
}

void redirect_calls_from(std::size_t first) noexcept {
  const std::vector<LoadedModule> modules = loaded_modules();
  for (std::size_t at = first; at < modules.size(); ++at) redirect_calls_of(modules[at]);
}

// stdio reaches read and write through tables of its own.
void redirect_stdio() {
  for (const char* name : {"_IO_file_jumps", "_IO_wfile_jumps"}) {
    const AddressRange table = libc->module.definition(name).value_or(AddressRange{});
    for (Import entry{{}, table.begin, 0, true}; table.contains(entry.slot); entry.slot += sizeof(void*)) {
      for (std::size_t index = 0; index < wrapped.size(); ++index) {
        if (wrapped.at(index).form == Form::stream && originals.at(index) != nullptr &&
            entry.target() == std::bit_cast<std::uintptr_t>(originals.at(index)))
          libc->module.redirect(entry, std::bit_cast<void*>(wrappers.at(index)));
      }
    }
  }
}

}  // namespace

void wrap_blocking_calls() {
  void* const handle = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  const std::vector<LoadedModule> modules = loaded_modules();
  const auto module = std::ranges::find_if(modules, [](const LoadedModule& one) { return one.answers_to(LIBC_SO); });
  if (handle == nullptr || module == modules.end()) return;
  auto* const found = new Libc{*module, {}};
  for (std::size_t index = 0; index < wrapped.size(); ++index) {
    const char* const name = wrapped.at(index).name;
    // Another tool's wrapper would take ours for its caller.
    if (std::any_of(modules.begin(), module,
                    [name](const LoadedModule& one) { return one.definition(name).has_value(); }))
      continue;
    originals.at(index) = std::bit_cast<Function*>(dlsym(handle, name));
    if (originals.at(index) != nullptr) found->indexes.emplace(name, index);
  }
  try_mutex = std::bit_cast<decltype(try_mutex)>(dlsym(handle, "pthread_mutex_trylock"));
  if (try_mutex == nullptr) found->indexes.erase("pthread_mutex_lock");
  dlerror();
  libc = found;
  redirect_stdio();
  redirect_calls_from(0);
  recorder_hooks.on_new_modules = redirect_calls_from;
}

}  // namespace hpctrace::sampling
