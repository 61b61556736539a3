#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>
#include <thread>
#include <vector>

#include "core/stacks/unwind/walk.hpp"
#include "test/unit/stacks/shapes.hpp"

namespace hpctrace::test {
namespace {

using namespace unwind;

// The return address of a frame that is known to be on the stack, and what the walks have found.
Word landmark = 0;
int walks = 0;
int whole_walks = 0;
int guesses = 0;

Step go_up(const Registers& start, bool& has_passed_landmark) {
  Memory memory;
  Walk walk(start, memory);
  for (int steps = 0; steps < 200; ++steps) {
    has_passed_landmark = has_passed_landmark || walk.registers().pc == landmark;
    const Step step = walk.step();
    if (step == Step::moved) continue;
    if (step == Step::thread_start || !walk.guess()) return step;
    ++guesses;
  }
  return Step::moved;
}

void count_walk(const Registers& start) {
  bool has_passed_landmark = false;
  ++walks;
  if (go_up(start, has_passed_landmark) == Step::thread_start && has_passed_landmark) ++whole_walks;
}

[[gnu::noinline]] void walk_from_here() {
  count_walk(registers_above(__builtin_frame_address(0), __builtin_dwarf_cfa()));
}
// The caller's frame must have saved the base pointer, as path_of_call() sees to.
[[gnu::noinline]] void innermost() {
#if defined(__x86_64__)
  asm volatile("" ::: "rbx");
#endif
  walk_from_here();
  asm volatile("");
}

[[gnu::noinline]] void under_landmark(void (*shape)(Inner*), Inner* inner = innermost) {
  update_modules();
  walks = whole_walks = guesses = 0;
  landmark = without_signature(reinterpret_cast<Word>(__builtin_return_address(0)));
  shape(inner);
  asm volatile("");
}

TEST(Unwinding, ReachesTheThreadsStartThroughEveryShapeOfFrame) {
  const auto try_all = [] {
    int number = 0;
    for (const auto shape : {in_variable_frame, in_aligned_variable_frame, in_frame_of_megabytes, in_libc,
                             in_signal_handler, in_signal_handler_on_other_stack}) {
      SCOPED_TRACE(++number);
      under_landmark(shape);
      EXPECT_GT(walks, 0);  // qsort may compare more than once.
      EXPECT_EQ(whole_walks, walks);
      EXPECT_EQ(guesses, 0);
    }
  };
  try_all();
  std::thread(try_all).join();
}

TEST(Unwinding, FindsTheCallerOfAKernelWithoutUnwindInformation) {
  // The first leaves old return addresses where the kernel's buffer will be.
  under_landmark(in_libc);
  under_landmark(in_bare_kernel);
  EXPECT_EQ(whole_walks, 1);
  EXPECT_EQ(guesses, 1);
}

#if defined(__x86_64__)
// With the trap flag, a signal comes after each instruction: in prologues, epilogues and the dynamic linker too.
TEST(Unwinding, WorksAtEveryInstruction) {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    Memory memory;
    count_walk(Registers::in_context(reinterpret_cast<Word>(context), memory).value_or(Registers{}));
  };
  sigaction(SIGTRAP, &action, nullptr);
  under_landmark([](Inner*) {
    const auto set_trap_flag = [](bool is_on) {
      static bool wanted = false;
      wanted = is_on;
      struct sigaction change{};
      change.sa_flags = SA_SIGINFO;
      change.sa_sigaction = [](int, siginfo_t*, void* context) {
        greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
        flags = wanted ? flags | 0x100 : flags & ~0x100;
      };
      sigaction(SIGUSR2, &change, nullptr);
      static_cast<void>(raise(SIGUSR2));
    };
    set_trap_flag(true);
    for (const auto shape : {in_variable_frame, in_aligned_variable_frame, in_libc}) shape([] {});
    call_libraries();
    set_trap_flag(false);
  });
  EXPECT_GT(walks, 1000);
  EXPECT_EQ(whole_walks, walks);
}
#endif

TEST(Unwinding, FaultsOnNoStack) {
  update_modules();
  // Three pages of code addresses and pointers, between two that cannot be read.
  const std::size_t page = getpagesize();
  auto* area = static_cast<char*>(mmap(nullptr, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(area + page, 3 * page, PROT_READ | PROT_WRITE), 0);
  Memory memory;
  const Module* libc = find_module(reinterpret_cast<Word>(dlsym(RTLD_NEXT, "getpid")), memory);
  ASSERT_NE(libc, nullptr);
  std::mt19937_64 random(1);  // NOLINT(cert-msc*)
  const auto any = [&]() -> Word {
    switch (random() % 4) {
      case 0: return random() >> random() % 64;
      case 1: return reinterpret_cast<Word>(area) + random() % (5 * page) / 8 * 8;
      default: return libc->range.begin + random() % (libc->range.end - libc->range.begin);
    }
  };
  std::ranges::generate(std::span(reinterpret_cast<Word*>(area + page), 3 * page / sizeof(Word)), any);

  std::array<int, 5> endings{};
  for (int round = 0; round < 1000; ++round) {
    const Registers start{.pc = any(),
                          .sp = any(),
                          .followed = {{{Register::known, any()}, {Register::saved, any()}, {Register::known, any()}}},
                          .context = round % 2 == 0 ? 0 : any()};
    bool ignored = false;
    ++endings.at(static_cast<std::size_t>(go_up(start, ignored)));
  }
  munmap(area, 5 * page);
  for (const Step reason : {Step::unknown_code, Step::no_unwind_information, Step::bad_stack})
    EXPECT_GT(endings.at(static_cast<std::size_t>(reason)), 0);
}

TEST(Modules, OneThatWasClosedIsNotFoundEvenBeforeAnUpdate) {
  void* library = dlopen("libBrokenLocale.so.1", RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto code = reinterpret_cast<Word>(dlsym(library, "__ctype_get_mb_cur_max"));
  update_modules();
  Memory before;
  const Module* module = find_module(code, before);
  ASSERT_NE(module, nullptr);
  EXPECT_THAT(module->path, testing::EndsWith("/libBrokenLocale.so.1"));
  dlclose(library);
  Memory after;
  EXPECT_EQ(find_module(code, after), nullptr);
}

TEST(Modules, AProgramsLibraryIsNotTakenForARuntimeOfLikeName) {
  for (const char* path : {"/lib/libompi_helpers.so", "/lib/libmpinside.so", "/hpctrace/build/app", "/lib/libcalc.so"})
    EXPECT_EQ(role_of_file(path), Role::program) << path;
  EXPECT_EQ(role_of_file("/site-packages/torch/lib/libgomp-a34b3233.so.1"), Role::openmp);
  EXPECT_EQ(role_of_file("/opt/lib/hpctrace/mpi/libmpi.so.40"), Role::back_end);
}

}  // namespace
}  // namespace hpctrace::test
