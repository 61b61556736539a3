#include "core/stacks/calls.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/recorder/module_map.hpp"
#include "core/stacks/path_cache.hpp"
#include "core/stacks/samples.hpp"
#include "core/stacks/stack.hpp"

namespace hpctrace::stacks {

using namespace unwind;

namespace {

// None of it lies on the thread's stack, which may be tiny.
struct ThreadPaths {
  bool is_busy;  // A signal handler that finds it so goes without a path.
  std::uint32_t epoch;
  PathCache cache;
  Stack stack;
  std::array<Observation, 2048> observations;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadPaths* thread_paths = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool has_asked_for_paths = false;
constinit pthread_key_t paths_key{};
constinit std::atomic<bool> has_started = false;
// Those of ended threads. Faults and unmapping would cost a short thread more than all its records.
constinit std::array<std::atomic<ThreadPaths*>, 16> idle_paths{};

// Neither malloc nor mmap: the call may come from inside either, or from a library that hooks them.
ThreadPaths* map_thread_paths() {
  const int program_errno = errno;
  const long memory = syscall(SYS_mmap, nullptr, sizeof(ThreadPaths), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
  if (memory != -1) syscall(SYS_madvise, memory, sizeof(ThreadPaths), MADV_NOHUGEPAGE);
  errno = program_errno;
  return memory != -1 ? std::bit_cast<ThreadPaths*>(memory) : nullptr;
}

void make_thread_paths() {
  if (std::exchange(has_asked_for_paths, true)) return;
  ThreadPaths* paths = nullptr;
  for (std::atomic<ThreadPaths*>& slot : idle_paths) {
    if (paths == nullptr && slot.load(std::memory_order_relaxed) != nullptr) paths = slot.exchange(nullptr);
  }
  if (paths == nullptr) paths = map_thread_paths();
  if (paths == nullptr) return;
  pthread_setspecific(paths_key, paths);
  thread_paths = paths;
}

void free_thread_paths(void* memory) {
  thread_paths = nullptr;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  auto* const paths = static_cast<ThreadPaths*>(memory);
  paths->is_busy = false;
  paths->cache.clear();
  for (std::atomic<ThreadPaths*>& slot : idle_paths) {
    if (ThreadPaths* none = nullptr; slot.compare_exchange_strong(none, paths)) return;
  }
  syscall(SYS_munmap, memory, sizeof(ThreadPaths));
}

bool meet_new_modules() {
  const Uninterrupted guard;
  return may_record_again() && update_modules(look_for_python);
}

class Busy {
 public:
  [[gnu::always_inline]] explicit Busy(ThreadPaths& thread) noexcept : thread_(thread) {
    thread_.is_busy = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  [[gnu::always_inline]] ~Busy() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread_.is_busy = false;
  }

 private:
  ThreadPaths& thread_;
};

[[gnu::always_inline]] inline PathCache::Key key_of(Word frame_address, Word site) {
  return {frame_address, site, std::bit_cast<Word>(thread_origin.load(std::memory_order_relaxed))};
}

Site unwind_and_remember(ThreadPaths& thread, const Registers& start, Occasion occasion, Word site) {
  const Word frame_address = start.followed[frame_column].word;
  PathCache::Miss miss{.key = key_of(frame_address, site)};
  if (const PathCache::Entry* entry = thread.cache.find(miss)) return entry->path;
  Memory memory(thread.observations);
  // A start is known by its stack pointer alone, so its return address comes first.
  static_cast<void>(memory.read(frame_address + sizeof(Word)));
  thread.stack.read(start, occasion, site, memory);
  // We are not told of every library: not without the preload, nor in a program that is built for gprof.
  if (occasion == Occasion::call && thread.stack.has_unknown_code() && meet_new_modules()) {
    const Uninterrupted guard;
    define_loaded_modules();
    memory.forget_observations_from(1);
    thread.stack.read(start, occasion, site, memory);
  }
  const std::size_t observations = memory.observations();
  const auto [path, failure] = thread.stack.path(memory);
  const Site result = failure ? Site{site} : site_of_path(path);
  if (failure != Missing::table_busy && observations <= thread.observations.size())
    thread.cache.add(miss, std::span(thread.observations).first(observations), result);
  return result;
}

[[gnu::noinline]] Site find_slowly(Word site, const void* frame_address, const void* cfa, Occasion occasion) {
  if (!has_started || !may_record_again()) return Site{site};
  if (thread_paths == nullptr) make_thread_paths();
  if (thread_paths == nullptr || thread_paths->is_busy) return Site{site};
  ThreadPaths& thread = *thread_paths;
  const Busy busy(thread);
  if (const std::uint32_t epoch = code_epoch; epoch != std::exchange(thread.epoch, epoch)) thread.cache.clear();
  return unwind_and_remember(thread, registers_above(frame_address, cfa), occasion, site);
}

template <Occasion occasion>
[[gnu::always_inline]] inline Site find_path(const void* return_address) {
  const auto site = reinterpret_cast<Word>(return_address);
  ThreadPaths* thread = thread_paths;
  if (thread != nullptr && !thread->is_busy && thread->epoch == code_epoch.load(std::memory_order_relaxed)) [[likely]] {
    const Busy busy(*thread);
    PathCache::Miss miss{.key = key_of(reinterpret_cast<Word>(__builtin_frame_address(0)), site)};
    if (const PathCache::Entry* entry = thread->cache.find(miss)) [[likely]]
      return entry->path;
  }
  const Site path = find_slowly(site, __builtin_frame_address(0), __builtin_dwarf_cfa(), occasion);
  asm volatile("");  // No tail call: unwinding starts at this frame.
  return path;
}

bool start_once() {
  if (!records_are_buffered() || !add_source(provider, "stacks", events)) return false;
  if (!plant_tree() || pthread_key_create(&paths_key, free_thread_paths) != 0) {
    if (may_record_again()) warn("there is no memory for call paths, so none are recorded. Raise 'ulimit -v'.");
    return false;
  }
  on_new_modules([] { meet_new_modules(); });
  meet_new_modules();
  has_started = true;
  calls_have_paths = wants_call_paths();
  return true;
}

}  // namespace

constinit std::atomic<bool> calls_have_paths = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::atomic<Origin> thread_origin{};

bool start() noexcept {
  // Whoever comes meanwhile must not wait, since it may hold the dynamic linker's lock.
  static constinit std::atomic<bool> is_taken = false;
  static constinit std::atomic<bool> has_failed = false;
  const Uninterrupted guard;
  if (!is_taken.exchange(true)) has_failed = !start_once();
  return !has_failed;
}

[[gnu::noinline]] Site find_path_of_call(const void* return_address) noexcept {
  return find_path<Occasion::call>(return_address);
}

[[gnu::noinline]] Site path_of_wait(const void* return_address) noexcept {
  return find_path<Occasion::wait>(return_address);
}

Site path_of_sample(const ucontext_t& context) noexcept {
  if (!has_started) return Site{};
  Memory memory;
  const std::optional<Registers> start = Registers::in_context(reinterpret_cast<Word>(&context), memory);
  if (!start) return site_of_path(path_that_says(Missing::table_busy));
  Stack stack;
  stack.read(*start, Occasion::sample, 0, memory);
  const auto [path, failure] = stack.path(memory);
  return site_of_path(failure ? path_that_says(*failure) : path);
}

void hide_wrappers_at(const void* address) noexcept {
  if (!has_started) return;
  meet_new_modules();
  Memory memory;
  Module* file = find_module(reinterpret_cast<Word>(address), memory);
  // Wrappers that are linked into the program cannot be told from it.
  if (file != nullptr && !file->name.empty() && file->role.exchange(Role::wrapper) != Role::wrapper) ++code_epoch;
}

PathId path_to_continue(Site call) noexcept {
  const PathId path = path_in(static_cast<U64>(call));
  if (path == 0) return 0;
  const FrameKind kind = innermost_frame(path).kind;
  return kind == FrameKind::tail_call || kind == FrameKind::overhead ? caller_of(path) : path;
}

Site with_body(Site call, Site body) noexcept {
  const PathId maker = path_to_continue(call);
  if (maker == 0) return body;
  const auto address = static_cast<Word>(body);
  Memory memory;
  // A body nearly always lies beside the call that makes it.
  const Frame& made_in = innermost_frame(maker);
  const Module* file = made_in.kind == FrameKind::call && made_in.unit != 0
                           ? &module_numbered(static_cast<ModuleId>(made_in.unit))
                           : nullptr;
  if (file == nullptr || !file->range.contains(address)) {
    const ModuleId id = rule_at(address, memory).module;
    if (id == 0) return body;
    file = &module_numbered(id);
  }
  PathBuilder builder(maker, false);
  builder.add({.kind = FrameKind::body,
               .inside = made_in.inside,
               .unit = file->id,
               .position = static_cast<U32>(address - file->bias)});
  return builder.failure() ? body : site_of_path(builder.path());
}

}  // namespace hpctrace::stacks
