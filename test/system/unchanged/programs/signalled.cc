// What a sample's signal could upset. Each part prints what it finds, and runs long enough to be sampled often.
#include <alloca.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <climits>
#include <cstdint>
#include <initializer_list>

#include "test/support/scenario.h"
#include "test/system/sampling/programs/cpu_time.h"

namespace {

void* on_thread(void* (*routine)(void*), const pthread_attr_t* attributes = nullptr) {
  pthread_t thread;
  void* result = nullptr;
  REQUIRE(pthread_create(&thread, attributes, routine, nullptr) == 0);
  pthread_join(thread, &result);
  return result;
}

void sleeps() {
  const int events = epoll_create1(0);
  const timespec moment{0, 1000};
  sigset_t none;
  sigemptyset(&none);
  int interrupted = 0;
  for (int round = 0; round < 300; ++round) {
    FOR_CPU_MILLISECONDS(0.05) continue;
    timeval timeout{0, 1};
    epoll_event event;
    interrupted += nanosleep(&moment, nullptr) != 0;
    interrupted += ppoll(nullptr, 0, &moment, &none) != 0;
    interrupted += select(0, nullptr, nullptr, nullptr, &timeout) != 0;
    interrupted += epoll_wait(events, &event, 1, round % 100 == 0) != 0;
  }
  printf("%d sleeps were interrupted; the first free descriptor was %d\n", interrupted, events);
}

void keeps_state() {
  fesetround(FE_UPWARD);
  errno = EDOM;
  COMPUTE(20);
  usleep(2000);
  printf("errno %d, rounding %d\n", errno, fegetround());
  fesetround(FE_TONEAREST);
}

[[gnu::noinline]] void throw_from(int depth) {
  if (depth == 0) throw depth;
  throw_from(depth - 1);
  __asm__ volatile("");
}

void throws() {
  FOR_CPU_MILLISECONDS(30) {
    try {
      throw_from(10);
    } catch (int) {
      void* frames[32];
      REQUIRE(backtrace(frames, 32) > 1);
    }
  }
}

void* open_and_allocate(void* unused) {
  FOR_CPU_MILLISECONDS(30) {
    void* const library = dlopen("libresolv.so.2", RTLD_NOW);
    REQUIRE(library != nullptr && dlclose(library) == 0);
    for (size_t size = 16; size < 1000000; size *= 2) free(realloc(strdup("text"), size));
  }
  return unused;
}

void opens_libraries() {
  pthread_t other;
  pthread_create(&other, nullptr, open_and_allocate, nullptr);
  open_and_allocate(nullptr);
  pthread_join(other, nullptr);
}

// The child's first timer must outlive the thread that was copied, whose end is the child's.
void* fork_on_thread(void* unused) {
  fflush(stdout);
  if (const pid_t child = fork(); child != 0) {
    int status = -1;
    waitpid(child, &status, 0);
    printf("the fork ended with %d\n", status);
    return unused;
  }
  static timer_t timers[8];
  sigevent silent{};
  silent.sigev_notify = SIGEV_NONE;
  for (timer_t& timer : timers) timer_create(CLOCK_MONOTONIC, &silent, &timer);
  atexit([] {
    for (timer_t timer : timers) REQUIRE(timer_delete(timer) == 0);
  });
  COMPUTE(10);
  usleep(2000);
  return unused;
}

void forks() {
  on_thread(fork_on_thread);
  char* const words[] = {const_cast<char*>("true"), nullptr};
  int status = -1;
  pid_t child = vfork();
  if (child == 0) _exit(usleep(5000) + execvp(words[0], words));
  printf("vfork: %d\n", waitpid(child, &status, 0) == child && status == 0);
  posix_spawnp(&child, words[0], nullptr, nullptr, words, environ);
  printf("spawn: %d\n", waitpid(child, &status, 0) == child && status == 0);
}

sigjmp_buf way_out;

void jumps() {
  signal(SIGALRM, [](int) { siglongjmp(way_out, 1); });
  const int zeros = open("/dev/zero", O_RDONLY);
  for (volatile int round = 0; round < 100; round = round + 1) {
    if (sigsetjmp(way_out, 1) != 0) continue;
    ualarm(200, 0);
    for (char byte = 0;;) round % 2 == 0 ? pause() : read(zeros, &byte, 1);
  }
}

void profiles_itself() {
  static volatile sig_atomic_t ticks = 0;
  const auto before = signal(SIGPROF, [](int) { ticks = ticks + 1; });
  itimerval often{{0, 1000}, {0, 1000}};
  setitimer(ITIMER_PROF, &often, nullptr);
  while (ticks < 5) continue;
  often = {};
  setitimer(ITIMER_PROF, &often, nullptr);
  signal(SIGPROF, SIG_IGN);
  signal(SIGPROF, before);
}

void resets_handlers() {
  struct sigaction before[NSIG]{};
  const struct sigaction by_default{};
  int handled = 0;
  for (int number = 1; number < NSIG; ++number)
    handled += sigaction(number, &by_default, &before[number]) == 0 && before[number].sa_handler != SIG_DFL;
  COMPUTE(20);
  for (int number = 1; number < NSIG; ++number) sigaction(number, &before[number], nullptr);
  printf("%d signals had handlers\n", handled);
}

void* wait_for_any_signal(void* unused) {
  sigset_t all;
  sigset_t pending;
  const timespec moment{0, 1000000};
  memset(&all, 0xff, sizeof all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  COMPUTE(20);
  sigpending(&pending);
  printf("none pending: %d, came: %d\n", sigisemptyset(&pending), sigtimedwait(&all, nullptr, &moment));
  return unused;
}

void blocks_signals() { on_thread(wait_for_any_signal); }

// Long enough for a task clock to run out.
void blocks_signals_by_system_call() {
  const uint64_t all = UINT64_MAX;
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
  COMPUTE(40);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);
}

void compute_briefly() { COMPUTE(20); }

// Less than a signal's frame is left on each of the next two stacks.
void switches_stacks() {
  static char memory[16384];
  constexpr size_t size = 1024;
  ucontext_t outside;
  ucontext_t inside;
  compute_briefly();  // Binding a name takes more stack.
  getcontext(&inside);
  inside.uc_stack = {memory + sizeof memory - size, 0, size};
  inside.uc_link = &outside;
  makecontext(&inside, compute_briefly, 0);
  swapcontext(&outside, &inside);
  int touched = 0;
  for (size_t at = 0; at < sizeof memory - size; ++at) touched += memory[at] != 0;
  printf("%d bytes below the stack were touched\n", touched);
}

void* fill_stack(void* unused) {
  pthread_attr_t own;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &own);
  pthread_attr_getstack(&own, &lowest, &size);
  void* const filler = alloca(static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(lowest) - 1024);
  __asm__ volatile("" : : "r"(filler) : "memory");
  compute_briefly();
  REQUIRE(usleep(2000) == 0);
  return unused;
}

void has_tiny_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  usleep(1);
  on_thread(fill_stack, &attributes);
}

char signal_stack[65536];

void has_signal_stack() {
  stack_t own{signal_stack, 0, sizeof signal_stack};
  stack_t before;
  sigaltstack(&own, &before);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    compute_briefly();
    const char* const frame = static_cast<char*>(__builtin_frame_address(0));
    printf("on its stack: %d\n", frame > signal_stack && frame < signal_stack + sizeof signal_stack);
  };
  sigaction(SIGVTALRM, &action, nullptr);
  raise(SIGVTALRM);
  sigaltstack(&before, &own);
  printf("before: %d %zu, then: %zu\n", before.ss_flags, before.ss_size, own.ss_size);
}

// setuid signals every thread, by the very signal that takes samples. Cancelling then unwinds a blocked call.
void changes_user_and_cancels() {
  pthread_t other;
  void* result = nullptr;
  const auto read_for_ever = [](void*) -> void* {
    struct Witness {
      ~Witness() { puts("destroyed"); }
    } witness;
    int channel[2];
    char byte = 0;
    compute_briefly();
    REQUIRE(pipe(channel) == 0 && read(channel[0], &byte, 1) == 2);
    return nullptr;
  };
  pthread_create(&other, nullptr, read_for_ever, nullptr);
  FOR_CPU_MILLISECONDS(2) REQUIRE(setuid(getuid()) == 0);
  pthread_cancel(other);
  pthread_join(other, &result);
  printf("cancelled: %d\n", result == PTHREAD_CANCELED);
}

int mappings() {
  int lines = 0;
  FILE* const maps = fopen("/proc/self/maps", "r");
  for (int letter = 0; (letter = fgetc(maps)) != EOF;) lines += letter == '\n';
  fclose(maps);
  return lines;
}

void starts_short_threads() {
  const int before = mappings();
  for (int count = 0; count < 2000; ++count) on_thread([](void* unused) { return unused; });
  printf("they left under 20 mappings: %d\n", mappings() - before < 20);
}

void everything() {
  for (const auto part :
       {sleeps, keeps_state, throws, opens_libraries, forks, jumps, profiles_itself, resets_handlers, blocks_signals,
        switches_stacks, has_tiny_stack, has_signal_stack, changes_user_and_cancels, starts_short_threads})
    part();
}

// What sanitizers and debuggers have no quarrel with.
void plain_parts() {
  for (const auto part : {throws, blocks_signals}) part();
}

void execs() {
  pthread_t other;
  const auto compute_for_ever = [](void*) -> void* {
    for (;;) compute_briefly();
  };
  pthread_create(&other, nullptr, compute_for_ever, nullptr);
  compute_briefly();
  execlp("grep", "grep", "-E", "^Sig(Pnd|Blk)", "/proc/self/status", nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  RUN_IF_NAMED(everything);
  RUN_IF_NAMED(plain_parts);
  RUN_IF_NAMED(execs);
}
