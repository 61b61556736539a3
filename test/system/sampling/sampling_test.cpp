// The amounts are those in programs/sampled.c. A busy machine can only add to a thread's waiting.
#include "core/job/perf_events.hpp"
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

using testing::Field, testing::Ge, testing::Le, testing::Lt, testing::Ne;

Events in_function(Events events, const std::string& function) {
  std::erase_if(events, [&](const ReadEvent& event) { return event.text("function") != function; });
  return events;
}

double sum_of(const Events& events, const std::string& field) {
  double sum = 0;
  for (const std::int64_t value : events.numbers(field)) sum += static_cast<double>(value);
  return sum;
}

double milliseconds_of(const Events& events, const std::string& field) { return sum_of(events, field) / 1e6; }

double cpu_in(const Events& events, const std::string& function) {
  return milliseconds_of(in_function(events.named("sample"), function), "cpu_time");
}

// A sample stands for the time since the last one, and that may be long where a thread seldom meets the kernel's tick.
auto about(double milliseconds) { return AllOf(Gt(milliseconds * 0.4), Lt(milliseconds + 80)); }

Job alone(const std::string& scenario, const std::string& options = "--sample on", int status = 0) {
  return Job("sampled", {.ranks = 0, .options = options, .arguments = scenario, .status = status});
}

TEST(Sampling, IsOnByDefaultAndNeedsNoPerf) {
  Sandbox sandbox;
  sandbox.must(
      "$PLAIN/sampled without_perf hpctrace run -o trace --ranks 1 -- $MPICH/mpiexec -n 2 $MPICH/sampled_mpi shares");
  const Events events = Events::read(sandbox);
  EXPECT_THAT(events.named("sample").numbers("rank"), Each(1));
  EXPECT_THAT(cpu_in(events, "heavy"), about(300));
  EXPECT_THAT(cpu_in(events, "light"), about(100));
  EXPECT_THAT(events.named("missed"), IsEmpty());
}

TEST(Sampling, CanBeTurnedOff) {
  for (const char* options : {"--sample off", "--exclude samples"}) {
    const Job job("sampled_mpi", {.ranks = 1, .options = options, .arguments = "light"});
    EXPECT_THAT(job.events(), Each(Field(&ReadEvent::provider, Ne("hpctrace_sampling"))));
  }
}

TEST(Sampling, KeepsToTheRateAsked) {
  const Events slow = alone("shares", "--sample 20Hz").events().named("sample");
  EXPECT_THAT(slow, SizeIs(AllOf(Ge(2), Le(9))));
  EXPECT_THAT(milliseconds_of(slow, "cpu_time"), about(400));

  Sandbox sandbox;
  const Result fast = sandbox.must("hpctrace run -o trace --sample 5k -- $PLAIN/sampled light");
  const Events samples = Events::read(sandbox).named("sample");
  EXPECT_THAT(milliseconds_of(samples, "cpu_time"), about(100));
  if (Descriptor(open_task_clock(1h))) {
    EXPECT_THAT(samples, SizeIs(Gt(100)));
  }
  EXPECT_THAT(sandbox.must("$PLAIN/sampled without_perf hpctrace run --sample 5k -- $PLAIN/sampled light").err,
              HasSubstr("samples a second, as perf_event_open is not allowed"));
}

TEST(Sampling, TakesAPlainProgramOnlyWhenAskedAndNeverItsScript) {
  Sandbox sandbox;
  sandbox.must("echo 'mkdir -p results; $PLAIN/sampled light; ls' >script; LD_PRELOAD=$LIBRARY sh script");
  EXPECT_EQ(sandbox.must("ls").out, "results\nscript\n");
  sandbox.must("HPCTRACE_SAMPLE=250 HPCTRACE_OUTPUT=trace LD_PRELOAD=$LIBRARY sh script");
  EXPECT_EQ(sandbox.must("ls").out, "results\nscript\ntrace\n");
  const Events events = Events::read(sandbox);
  EXPECT_THAT(events.named("process_start").texts("program"), ElementsAre("sampled"));
  EXPECT_THAT(cpu_in(events.with("thread", 0), "light"), about(100));

  sandbox.must("hpctrace run -o named --sample on -- env cksum script");
  EXPECT_THAT(Events::read(sandbox, "named/ctf").named("process_start").texts("program"), ElementsAre("cksum"));
}

TEST(Sampling, ReachesEveryThreadAndTakesNoNumberFromThoseThatRecord) {
  const Events events = Job("sampled_mpi", {.ranks = 1, .arguments = "threads"}).events();
  for (const char* function : {"started_before_mpi", "never_records"}) {
    EXPECT_THAT(cpu_in(events, function), about(100)) << function;
    EXPECT_THAT(in_function(events.named("sample"), function).numbers("thread"), Each(Gt(1)));
  }
  EXPECT_THAT(events.named("thread_start").numbers("thread"), ElementsAre(0, 1));
  EXPECT_THAT(cpu_in(events.with("thread", 1), "records_late"), about(100));
}

TEST(Sampling, GoesOnWhenGlibcStartsAThreadOfItsOwn) {
  EXPECT_THAT(cpu_in(alone("hidden_thread").events(), "light"), about(100));
}

TEST(Sampling, NamesWhereAndWhyAThreadBlocked) {
  const Events events = alone("blocks").events();
  const Events blocked = events.named("blocked").with("thread", 0);
  const auto time_in = [&](const char* function, const char* kind) {
    return milliseconds_of(in_function(blocked, function).with("kind", kind), "duration");
  };
  EXPECT_GT(time_in("dozes", "sleep"), 150);
  EXPECT_GT(time_in("takes_lock", "lock"), 70);
  EXPECT_GT(time_in("opens_file", "file_io"), 70);
  Events on_pipe = blocked.with("kind", "other");
  std::erase_if(on_pipe, [](const ReadEvent& event) { return event.number("duration") < 70'000'000; });
  EXPECT_THAT(on_pipe.texts("call_path"), Contains(HasSubstr("fgets")));
  EXPECT_THAT(events.named("blocked").with("thread", 1).with("kind", "sleep").texts("call_path"),
              AllOf(SizeIs(3), Each(HasSubstr("release_each"))));
}

TEST(Sampling, TellsWaitingForACoreFromRunning) {
  const Job job = alone("one_core");
  const Events events = job.events();
  const Events samples = in_function(events.named("sample"), "light");
  EXPECT_THAT(milliseconds_of(samples, "cpu_time"), about(400));
  EXPECT_GT(milliseconds_of(samples, "run_queue"), 120);
  EXPECT_THAT(samples.texts("cpu"), Each(job.result().out));
  for (const int thread : {1, 2, 3, 4})
    EXPECT_THAT(events.named("affinity").with("thread", thread).texts("cpus"), ElementsAre(job.result().out));
}

TEST(Sampling, FollowsMemoryBytesAndCounters) {
  constexpr std::int64_t mebibyte = 1 << 20;
  const Events events = alone("grows", "--counters minor-faults").events();
  const Events usage = events.named("usage");
  ASSERT_THAT(usage, SizeIs(Ge(3)));
  const auto between = [](std::int64_t least, std::int64_t most) {
    return AllOf(Ge(least * mebibyte), Lt(most * mebibyte));
  };
  EXPECT_THAT(usage.back().number("resident_bytes") - usage.front().number("resident_bytes"), between(24, 40));
  EXPECT_THAT(usage.back().number("read_bytes"), between(8, 9));
  EXPECT_THAT(usage.back().number("written_bytes"), between(16, 17));
  const double pages = 32.0 * mebibyte / getpagesize();
  EXPECT_THAT(sum_of(events.named("counter").with("counter", "minor-faults"), "increase"),
              AllOf(Ge(pages), Lt(pages + 2000)));
}

TEST(Sampling, PerfCountsOrIsRefusedByName) {
  Sandbox sandbox;
  const Result counted = sandbox.run("hpctrace run -o trace --counters task-clock -- $PLAIN/sampled light");
  if (Descriptor(open_task_clock(1h))) {
    EXPECT_GT(milliseconds_of(Events::read(sandbox).named("counter"), "increase"), 90);
  } else {
    EXPECT_THAT(counted.err, HasSubstr("'task-clock' cannot be had"));
  }
  for (const auto& [options, complaint] :
       {std::pair("--counters page-faults,cycles", "'cycles' cannot be had: perf_event_open is not allowed"),
        std::pair("--counters cylces", "no counter 'cylces'. Did you mean cycles?"),
        std::pair("--counters faults --sample off", "needs samples"), std::pair("--sample 20kHz", "from 1 to 10000"),
        std::pair("--sample fast", "from 1 to 10000"), std::pair("--sample on --mode direct", "takes no samples")}) {
    const Result refused = sandbox.run(std::string("$PLAIN/sampled without_perf hpctrace run ") + options + " -- true");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(complaint));
  }
}

TEST(Sampling, ObeysAPause) {
  const Events events = alone("pauses").events();
  EXPECT_EQ(cpu_in(events, "heavy"), 0);
  EXPECT_THAT(in_function(events.named("blocked"), "dozes"), IsEmpty());
  EXPECT_THAT(milliseconds_of(events.named("sample"), "cpu_time"), about(100));
}

TEST(Sampling, SurvivesAKillWithTheCallThatWasOpen) {
  const Events events = alone("killed", "--sample on", 137).events().with("thread", 0);
  EXPECT_THAT(cpu_in(events, "light"), about(100));
  EXPECT_THAT(events.named("blocking").with("kind", "sleep").texts("function"), ElementsAre("sleeps_for_ever"));
}

TEST(Sampling, CountsWhatItCouldNotTake) {
  const Job job = alone("small_signal_stack", "--sample 100");
  EXPECT_THAT(job.result().err, HasSubstr("alternate signal stack was too small"));
  const Events events = job.events();
  EXPECT_THAT(sum_of(events.named("missed"), "samples"), AllOf(Ge(9), Le(13)));
  EXPECT_EQ(cpu_in(events, "light"), 0);
  EXPECT_THAT(cpu_in(events, "heavy"), about(300));
}

}  // namespace
}  // namespace hpctrace::test
