#include "sampling/threads.hpp"

#include <sys/mman.h>

#include <bit>
#include <memory>

#include "core/support/system_calls.hpp"
#include "core/support/text.hpp"

namespace hpctrace::sampling {
namespace {

// A handler of the program's that asks for an alternate stack, and has none, runs on it too.
constexpr std::size_t stack_size = std::size_t{256} << 10;
constexpr std::size_t guard_size = std::size_t{64} << 10;
// A process has only so many mappings, and they are the program's first.
constexpr unsigned most_threads = 4096;

// One mapping holds a guard, the signal stack and this. It passes from thread to thread, so a short one costs little.
struct ThreadMemory {
  SampleStream stream;
  std::optional<ThreadSampler> sampler;

  std::span<char> stack() { return {reinterpret_cast<char*>(this) - stack_size, stack_size}; }
};
constexpr std::size_t mapping_size = guard_size + stack_size + sizeof(ThreadMemory);

constinit std::array<std::atomic<ThreadMemory*>, 64> idle_memory{};
constinit std::atomic<unsigned> mappings = 0;
constinit pthread_key_t end_key{};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool was_met = false;

ThreadMemory* take_memory() {
  for (std::atomic<ThreadMemory*>& slot : idle_memory) {
    if (ThreadMemory* memory = slot.load(std::memory_order_relaxed) != nullptr ? slot.exchange(nullptr) : nullptr)
      return memory;
  }
  if (mappings >= most_threads) return nullptr;
  const long start = syscall(SYS_mmap, nullptr, mapping_size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0L);
  if (start == -1) return nullptr;
  ++mappings;
  syscall(SYS_mprotect, start, guard_size, PROT_NONE);
  return new (std::bit_cast<void*>(start + guard_size + stack_size)) ThreadMemory;
}

void give_back(ThreadMemory* memory) {
  for (std::atomic<ThreadMemory*>& slot : idle_memory) {
    if (ThreadMemory* none = nullptr; slot.compare_exchange_strong(none, memory)) return;
  }
  memory->stream.give_up_ring();
  syscall(SYS_munmap, memory->stack().data() - guard_size, mapping_size);
  --mappings;
}

// `context` is that of the handler in which this is called, if any.
void meet_thread(bool is_new, ucontext_t* context) {
  if (std::exchange(was_met, true) || !may_record_again()) return;
  const Uninterrupted guard;
  ThreadMemory* const memory = take_memory();
  if (memory == nullptr) {
    shortfall.had_no_trigger = true;
    return;
  }
  // Beyond its first keys, glibc allocates. Such a thread keeps its memory when it ends.
  constexpr pthread_key_t preallocated_keys = 32;
  if (context == nullptr || end_key < preallocated_keys) pthread_setspecific(end_key, memory);
  current_sampler = &memory->sampler.emplace(SignalStack(memory->stack()), memory->stream);
  current_sampler->start(is_new, context);
}

// In the first round of destructors: in the last, AddressSanitizer unmaps whatever alternate stack it finds.
void leave_thread(void* memory) {
  const Uninterrupted guard;
  if (std::exchange(current_sampler, nullptr)->stop()) give_back(static_cast<ThreadMemory*>(memory));
}

void on_sample_signal(const siginfo_t& signal, ucontext_t& context) noexcept {
  if (accept_invitation(signal)) {
    meet_thread(false, &context);
  } else if (current_sampler != nullptr) {
    current_sampler->on_signal(signal, context);
  }
}

void invite_other_threads() {
  std::error_code error;
  for (fs::directory_iterator task("/proc/self/task", error), end; !error && task != end; task.increment(error)) {
    const auto thread = parse_number<pid_t>(task->path().filename().native());
    if (thread && *thread != thread_id()) invite(*thread);
  }
}

}  // namespace

bool sample_all_threads() noexcept {
  if (pthread_key_create(&end_key, leave_thread) != 0 || !handle_samples_with(on_sample_signal)) return false;
  if (LoaderHooks* const hooks = find_loader_hooks()) {
    hooks->on_thread_made = keep_handler;
    hooks->on_thread_start = [] { meet_thread(true, nullptr); };
  }
  recorder_hooks.on_thread_numbered = [] {
    keep_handler();
    meet_thread(false, nullptr);
    if (current_sampler != nullptr) current_sampler->on_numbered();
  };
  invite_other_threads();
  meet_thread(false, nullptr);
  return true;
}

}  // namespace hpctrace::sampling
