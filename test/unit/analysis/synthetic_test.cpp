// Every value here is worked out from the definitions in docs/reports.md. Times are milliseconds.
#include <random>

#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

TEST(Waits, LateSenderEndsWhenTheSendBegins) {
  SyntheticTrace trace(2, 100);
  trace.on(0).receive(10, 75, 1, 1);
  trace.on(1).send(70, 72, 0, 2);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("late_sender 0.0 line 1: 60"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("1.0 line 2: 60"));
  EXPECT_THAT(text_of(found.critical_path.lines), ElementsAre("1.0 line 2: 70", "0.0 line 0: 25", "0.0 line 1: 5"));
  ASSERT_THAT(found.critical_path.segments, SizeIs(2));
  EXPECT_EQ(found.critical_path.segments[0].thread.rank, 1);
  EXPECT_EQ(found.critical_path.segments[0].end, 70ms);
  EXPECT_EQ(found.tracer_time, 12 * 25ns);  // Four definitions and two events on each rank.
}

TEST(Waits, SendThatHasReturnedWaitedForNoReceiver) {
  SyntheticTrace trace(2, 100);
  trace.on(0).send(10, 11, 1, 1).send(12, 90, 1, 2);
  trace.on(1).receive(50, 51, 0, 3).receive(80, 90, 0, 4);
  EXPECT_THAT(text_of(diagnose(trace).waits), ElementsAre("late_receiver 0.0 line 2: 68"));
}

TEST(Waits, CallThatWaitsForBothEndsCountsEachMomentOnce) {
  SyntheticTrace trace(3, 100);
  trace.on(0).enter(10, "mpi:MPI_Sendrecv", {{"dest", 2}, {"source", 1}}, 1).leave(90);
  trace.on(1).send(40, 41, 0, 2);
  trace.on(2).receive(80, 90, 0, 3);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("late_receiver 0.0 line 1: 40", "late_sender 0.0 line 1: 30"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("2.0 line 3: 40", "1.0 line 2: 30"));
}

TEST(Waits, FailedPollsWaitForTheSender) {
  SyntheticTrace trace(2, 100);
  trace.on(0).enter(1, "mpi:MPI_Irecv", {{"source", 1}}, 1).leave(2, {{"request", 7}});
  trace.on(0).enter(10, "mpi:polling");
  trace.on(0)
      .note(10, "mpi:failed_polls", {{"count", 100'000}, {"busy", 40'000'000}, {"span", 60'000'000}}, 2)
      .leave(70);
  trace.on(0).enter(70, "mpi:MPI_Test", {}, 2).note(71, "mpi:request_completed", {{"request", 7}}).leave(71);
  trace.on(1).send(65, 66, 0, 3);
  EXPECT_THAT(text_of(diagnose(trace).waits), ElementsAre("late_sender 0.0 line 2: 55"));
}

TEST(Waits, EachCollectiveWaitsForThoseItNeeds) {
  const auto waits_in = [](const std::string& function, const SyntheticTrace::Fields& fields) {
    SyntheticTrace trace(3, 100);
    trace.on(0).call(30, 140, function, fields, 1);
    trace.on(1).call(10, 150, function, fields, 1);
    trace.on(2).call(80, 140, function, fields, 1);
    return text_of(diagnose(trace).waits);
  };
  EXPECT_THAT(waits_in("Barrier", {}), ElementsAre("collective 1.0 line 1: 70", "collective 0.0 line 1: 50"));
  EXPECT_THAT(waits_in("Bcast", {{"root", 0}}), ElementsAre("collective 1.0 line 1: 20"));
  EXPECT_THAT(waits_in("Reduce", {{"root", 0}}), ElementsAre("collective 0.0 line 1: 50"));
  EXPECT_THAT(waits_in("Scan", {}), ElementsAre("collective 1.0 line 1: 20"));
}

TEST(Waits, BroadcastWaitsForTheMemberThatPassesItOn) {
  SyntheticTrace trace(3, 100);
  trace.on(0).call(20, 21, "Bcast", {{"root", 0}}, 1);
  trace.on(1).call(80, 81, "Bcast", {{"root", 0}}, 1);
  trace.on(2).call(10, 82, "Bcast", {{"root", 0}}, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("collective 2.0 line 1: 70"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("1.0 line 1: 70"));
}

TEST(Waits, StartAndEndOfMpiAreLeftOut) {
  SyntheticTrace trace(2, 100);
  trace.on(0).call(0, 20, "Init", {}, 1).call(40, 100, "Finalize", {}, 2);
  trace.on(1).call(5, 20, "Init", {}, 1).call(60, 100, "Finalize", {}, 2);
  const Diagnosis found = diagnose(trace);
  EXPECT_EQ(found.end - found.begin, 40ms);
  EXPECT_THAT(text_of(found.waits), ElementsAre("collective 0.0 line 2: 20"));
  EXPECT_DOUBLE_EQ(found.efficiency.value.value(), 0.75);
}

TEST(Waits, TaskInABarrierIsWork) {
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(0, 1, 2, 1).note(20, "omp:task_create", {{"task", 5}}, 2).end_team(30, 100, 1);
  trace.on(0, 1).join_team(0, 1, 1, 2, 1).enter(5, "omp:barrier", {{"kind", 9}}, 3);
  trace.on(0, 1).enter(22, "omp:task", {{"task", 5}}, 2).leave(90, {{"task", 5}, {"status", 1}}).leave(100).leave(100);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("omp_barrier 0.0 line 99: 60", "omp_barrier 0.1 line 3: 15"));
  EXPECT_EQ(found.threads.at(1).parts.work, 5ms + 68ms);
  EXPECT_EQ(found.threads.at(1).parts.openmp, 2ms + 10ms);
  // Since the task was made, thread 1 spent 2 more in the runtime and 68 in the task.
  EXPECT_THAT(text_of(found.causes), ElementsAre("0.1 line 2: 58.2857", "0.0 line 1: 15", "0.1 line 3: 1.71429"));
}

TEST(Waits, LockIsWaitedForUntilItsRelease) {
  const SyntheticTrace::Fields lock{{"kind", 5}, {"lock", 8}};
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(0, 1, 2, 1).enter(20, "omp:lock_wait", lock, 2).leave(62).note(62, "omp:lock_acquired", lock, 2);
  trace.on(0).note(63, "omp:lock_released", lock).end_team(100, 100, 1);
  trace.on(0, 1).join_team(0, 1, 1, 2, 1).note(10, "omp:lock_acquired", lock, 3).note(60, "omp:lock_released", lock);
  trace.on(0, 1).end_team(100, 100, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("omp_lock 0.0 line 2: 40"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("0.1 line 3: 40"));
}

TEST(Waits, NoneIsInventedWhereEventsAreLost) {
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(0, 1, 2, 1).end_team(10, 100, 1);
  trace.on(0, 1).join_team(0, 1, 1, 2, 1).lose(5);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(found.waits, IsEmpty());
  EXPECT_EQ(found.threads.at(1).parts.unrecorded, 95ms);
}

// Every rank runs two regions of two threads. The first takes 10, but 50 on thread 1 of rank 2. The second takes 45,
// and covers all the time in which the others already wait. Then a message goes from rank 2 over 1 to 0.
void write_chain(SyntheticTrace& trace) {
  for (int rank = 0; rank < 3; ++rank) {
    const int first_end = rank == 2 ? 50 : 10;
    const int end = first_end + 45;
    trace.on(rank).region(0, "first").fork(0, 1, 2, 1).enter(10, "omp:barrier", {{"kind", 9}}, 99);
    trace.on(rank, 1).join_team(0, 1, 1, 2, 1).end_team(first_end, first_end, 1);
    trace.on(rank).leave(first_end).leave(first_end).leave(first_end, {{"parallel", 1}}).leave(first_end);
    trace.on(rank).fork(first_end, 2, 2, 2);
    trace.on(rank, 1).join_team(first_end, 2, 1, 2, 2).end_team(end, end, 2);
    trace.on(rank).end_team(end, end, 2).region(end, "exchange");
    if (rank < 2) trace.on(rank).receive(end, 95, rank + 1, 3);
    if (rank > 0) trace.on(rank).send(95, 100, rank - 1, 4);
    trace.on(rank).leave(100);
  }
}

TEST(Causes, ChainGoesBackToTheSlowThread) {
  SyntheticTrace trace(3, 100);
  write_chain(trace);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), UnorderedElementsAre("late_sender 0.0 line 3: 40", "late_sender 1.0 line 3: 40",
                                                         "omp_barrier 2.0 line 99: 40"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("2.1 line 1: 120"));
}

TEST(Causes, AreSharedInProportionToTheExcess) {
  SyntheticTrace trace(3, 100);
  trace.on(0).receive(0, 81, 1, 1);
  trace.on(1).receive(0, 60, 2, 2).send(80, 81, 0, 3);
  trace.on(2).send(60, 61, 1, 4);
  // Rank 0's 80 are 60 of rank 1's waiting and 20 of its work.
  EXPECT_THAT(text_of(diagnose(trace).causes), ElementsAre("2.0 line 4: 120", "1.0 line 3: 20"));
}

TEST(Causes, LieAfterTheLastTimeInStep) {
  SyntheticTrace trace(2, 100);
  trace.on(0).call(10, 51, "Barrier", {}, 1).call(61, 100, "Barrier", {}, 2);
  trace.on(1).call(50, 51, "Barrier", {}, 1).call(91, 100, "Barrier", {}, 2);
  EXPECT_THAT(text_of(diagnose(trace).causes), ElementsAre("1.0 line 1: 40", "1.0 line 2: 30"));
}

TEST(Causes, SerialCodeIdlesWorkers) {
  SyntheticTrace trace(1, 100);
  trace.on(0).fork(80, 1, 2, 1).end_team(100, 100, 1);
  trace.on(0, 1).join_team(80, 1, 1, 2, 1).end_team(100, 100, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(found.waits, IsEmpty());
  EXPECT_THAT(text_of(found.idle_causes), ElementsAre("0.0 line 1: 80"));
}

TEST(Efficiencies, FollowPop) {
  SyntheticTrace trace(3, 100);
  write_chain(trace);
  const Diagnosis found = diagnose(trace);
  // Useful time is 60 and 55 on rank 0, 55 and 55 on rank 1, 55 and 95 on rank 2. Outside MPI are 60, 55 and 95.
  const double parallel = 375.0 / 6 / 100;
  EXPECT_NEAR(found.efficiency.value.value(), parallel, 1e-12);
  EXPECT_NEAR(found.load_balance.value(), 375.0 / 6 / 95, 1e-12);
  EXPECT_NEAR(found.communication.value(), 0.95, 1e-12);
  const analysis::Efficiency& mpi = found.efficiency.factors.at(0);
  EXPECT_NEAR(mpi.value.value(), 0.7, 1e-12);
  EXPECT_NEAR(mpi.factors.at(0).value.value(), 70.0 / 95, 1e-12);
  EXPECT_NEAR(found.efficiency.factors.at(1).value.value(), parallel / 0.7, 1e-12);
}

TEST(Phases, HoldTheirWaitsAndTheirCauses) {
  SyntheticTrace trace(3, 100);
  write_chain(trace);
  std::map<std::string, analysis::Phase> phases;
  for (const analysis::Phase& phase : diagnose(trace).phases) phases[phase.name] = phase;
  EXPECT_THAT(text_of(phases["first"].waits), ElementsAre("omp_barrier 2.0 line 99: 40"));
  EXPECT_THAT(text_of(phases["first"].causes), ElementsAre("2.1 line 1: 120"));
  EXPECT_EQ(phases["first"].critical_path, 50ms);
  EXPECT_NEAR(phases["first"].efficiency.value.value(), 100.0 / 6 / 50, 1e-12);
  EXPECT_THAT(phases["exchange"].waits, SizeIs(2));
  EXPECT_THAT(phases["exchange"].causes, IsEmpty());
  EXPECT_EQ(phases["exchange"].parts.idle, 45ms + 45ms + 5ms);
}

TEST(Selection, NarrowsWaitsButNotTheirCauses) {
  SyntheticTrace trace(3, 100);
  write_chain(trace);
  const Diagnosis found = diagnose(trace, Selection::parse("60ms", "0.07", "0"));
  EXPECT_THAT(text_of(found.waits), ElementsAre("late_sender 0.0 line 3: 10"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("2.1 line 1: 10"));
}

// Regions, messages and barriers of random length, often zero, in the order that their waiting demands.
void write_random_job(SyntheticTrace& trace, int ranks, int steps, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<int> now(ranks, 1);
  for (int step = 1; step <= steps; ++step) {
    const int rank = below(ranks);
    const int line = 1 + below(9);
    const int begin = now[rank] += below(4);
    if (const int kind = below(8); kind < 3) {
      const std::array ends{begin + below(9), begin + below(9)};
      now[rank] = std::ranges::max(ends) + below(2);
      trace.on(rank).region(begin, std::to_string(line % 3)).fork(begin, step, 2, line);
      trace.on(rank, 1).join_team(begin, step, 1, 2, line).end_team(ends[1], now[rank], step);
      trace.on(rank).end_team(ends[0], now[rank], step).leave(now[rank]);
    } else if (kind == 3) {
      const int peer = (rank + 1 + below(ranks - 1)) % ranks;
      trace.on(rank).post(begin, "Isend", {{"dest", peer}}, step);
      trace.on(peer).post(now[peer], "Irecv", {{"source", rank}}, step);
      const std::array comes{begin + 1 + below(9), now[peer] + 1 + below(9)};
      now[rank] = now[peer] = std::ranges::max(comes) + 1;
      trace.on(rank).wait(comes[0], now[rank], {step}, 30 + line);
      trace.on(peer).wait(comes[1], now[peer], {step}, 40 + line);
    } else if (kind < 7) {
      const int peer = (rank + 1 + below(ranks - 1)) % ranks;
      const int met = std::max(begin, now[peer]) + 1;
      trace.on(peer).receive(std::exchange(now[peer], met), met, rank, line);
      trace.on(rank).send(begin, now[rank] = below(2) == 0 ? met : begin + 1, peer, 10 + line);
    } else {
      const int met = std::ranges::max(now) + 1;
      for (int each = 0; each < ranks; ++each)
        trace.on(each).call(std::exchange(now[each], met), met, "Barrier", {}, 20);
    }
  }
}

template <class Row>
double total_ms(const std::vector<Row>& rows) {
  double sum = 0;
  for (const Row& one : rows) sum += in_ms(one.time);
  return sum;
}

void expect_sums(const Diagnosis& found) {
  EXPECT_NEAR(total_ms(found.causes), total_ms(found.waits), 1e-3);
  EXPECT_NEAR(total_ms(found.waits), in_ms(found.parts.mpi_wait + found.parts.openmp_wait), 1e-6);
  for (const auto& [lifetime, parts] : found.threads) EXPECT_EQ(parts.total(), lifetime.length());
  Time in_phases{};
  for (const analysis::Phase& phase : found.phases) in_phases += phase.parts.total();
  EXPECT_EQ(in_phases, found.parts.total());
  EXPECT_LE(found.efficiency.value.value_or(0), 1 + 1e-9);
  EXPECT_LE(found.critical_path.length, found.end - found.begin);
}

TEST(Sums, HoldForRandomJobs) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int ranks = 2 + static_cast<int>(seed % 4);
    SyntheticTrace trace(ranks, 1);
    write_random_job(trace, ranks, 120, random);
    const Diagnosis whole = diagnose(trace);
    expect_sums(whole);
    EXPECT_THAT(whole.waits, Not(IsEmpty()));
    EXPECT_EQ(whole.critical_path.length, whole.end - whole.begin);
    EXPECT_NEAR(total_ms(whole.idle_causes), in_ms(whole.parts.idle), 1e-3);
    EXPECT_NEAR(whole.efficiency.value.value(), in_ms(whole.parts.work) / in_ms(whole.parts.total()), 1e-9);

    const Diagnosis early = diagnose(trace, Selection::parse({}, "77ms", {}));
    const Diagnosis late = diagnose(trace, Selection::parse("77ms", {}, {}));
    expect_sums(early);
    expect_sums(late);
    expect_sums(diagnose(trace, Selection::parse({}, {}, "1")));
    EXPECT_NEAR(total_ms(early.waits) + total_ms(late.waits), total_ms(whole.waits), 1e-6);

    trace.shift_clock(1, 3);
    expect_sums(diagnose(trace));
    trace.drop_if([&] { return random() % 20 == 0; });
    expect_sums(diagnose(trace));
  }
}

TEST(Sums, AreTheSameWhenTimelinesSpillToDisk) {
  std::mt19937 random(1);
  SyntheticTrace trace(2, 1);
  write_random_job(trace, 2, 12'000, random);
  const Diagnosis in_memory = diagnose(trace);
  const Diagnosis spilled = report_of(trace, {}, {.timeline_bytes = 0}).diagnosis;
  expect_sums(spilled);
  EXPECT_EQ(text_of(spilled.causes), text_of(in_memory.causes));
  EXPECT_TRUE(spilled.critical_path.is_summary);
  EXPECT_LE(spilled.critical_path.segments.size(), analysis::CriticalPath::most_segments);

  const std::string folder = fs::temp_directory_path();
  setenv("TMPDIR", "/dev/null/none", 1);
  EXPECT_THAT([&] { report_of(trace, {}, {.threads = 2, .timeline_bytes = 0}); },
              testing::ThrowsMessage<Error>(HasSubstr("Set TMPDIR")));
  setenv("TMPDIR", folder.c_str(), 1);
}

}  // namespace
}  // namespace hpctrace::test
