// Waits for a peer to enter MPI again. Times are milliseconds.
#include "test/unit/analysis/diagnose.hpp"

namespace hpctrace::test {
namespace {

// Both ends of a message from rank 0 to rank 1 are posted at once.
void post_message(SyntheticTrace& trace) {
  trace.on(0).post(0, "Isend", {{"dest", 1}}, 7);
  trace.on(1).post(0, "Irecv", {{"source", 0}}, 7);
}

TEST(Progress, EitherEndWaitsForTheOtherToComeBack) {
  for (const int late : {0, 1}) {
    SyntheticTrace trace(2, 100);
    post_message(trace);
    trace.on(1 - late).wait(10, 92, {7}, 1);
    trace.on(late).wait(90, 92, {7}, 2);
    const Diagnosis found = diagnose(trace);
    EXPECT_THAT(text_of(found.waits), ElementsAre(fmt::format("late_progress {}.0 line 1: 80", 1 - late)));
    // The late rank has also spent 1 of 90 in a call that the other has not made.
    EXPECT_EQ(text_of(found.causes).at(0), fmt::format("{}.0 line 2: 79.1111", late));
    EXPECT_EQ(text_of(found.critical_path.lines).at(0).substr(0, 11), fmt::format("{}.0 line 2:", late));
  }
}

TEST(Progress, AnyCallOfThePeerCanMakeIt) {
  SyntheticTrace trace(2, 100);
  post_message(trace);
  trace.on(0).wait(10, 52, {7}, 1);
  trace.on(1).call(50, 52, "Test", {}, 2).wait(90, 91, {7}, 3);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("late_progress 0.0 line 1: 40"));
  EXPECT_EQ(text_of(found.causes).at(0), "1.0 line 2: 39.2");
}

TEST(Progress, SlowTransferIsNoWait) {
  const auto waits_with = [](const auto& write_peer) {
    SyntheticTrace trace(2, 100);
    post_message(trace);
    trace.on(0).wait(10, 80, {7}, 1);
    write_peer(trace.on(1));
    return text_of(diagnose(trace).waits);
  };
  EXPECT_THAT(waits_with([](auto& peer) { peer.wait(90, 91, {7}, 2); }), IsEmpty()) << "It went on without the peer";
  EXPECT_THAT(waits_with([](auto& peer) { peer.wait(15, 80, {7}, 2); }), IsEmpty()) << "It went on long after";
  EXPECT_THAT(waits_with([](auto& peer) { peer.call(5, 75, "Test", {}, 3).wait(78, 80, {7}, 2); }), IsEmpty())
      << "The peer was inside MPI";
}

TEST(Progress, CountsOnlyAfterTheSenderAndTheReceiver) {
  SyntheticTrace trace(3, 100);
  trace.on(0).post(0, "Isend", {{"dest", 1}}, 7).post(1, "Irecv", {{"source", 2}}, 8).wait(10, 91, {7, 8}, 1);
  trace.on(2).send(20, 21, 0, 2);
  trace.on(1).post(50, "Irecv", {{"source", 0}}, 7).wait(90, 91, {7}, 3);
  EXPECT_THAT(
      text_of(diagnose(trace).waits),
      ElementsAre("late_progress 0.0 line 1: 40", "late_receiver 0.0 line 1: 30", "late_sender 0.0 line 1: 10"));
}

TEST(Progress, BufferedSendLeavesWithItsSendersNextCall) {
  SyntheticTrace trace(2, 100);
  trace.on(0).call(0, 1, "Bsend", {{"dest", 1}}, 1).call(70, 72, "Test", {}, 2);
  trace.on(1).receive(10, 72, 0, 3);
  EXPECT_THAT(text_of(diagnose(trace).waits), ElementsAre("late_progress 1.0 line 3: 60"));
}

TEST(Progress, FailedPollsWaitForIt) {
  SyntheticTrace trace(2, 100);
  post_message(trace);
  trace.on(0).enter(10, "mpi:polling").note(10, "mpi:failed_polls", {{"count", 1'000'000}}, 1).leave(91);
  trace.on(0).enter(91, "mpi:MPI_Test", {}, 2).note(92, "mpi:request_completed", {{"request", 7}}).leave(92);
  trace.on(1).wait(90, 91, {7}, 3);
  EXPECT_THAT(text_of(diagnose(trace).waits), ElementsAre("late_progress 0.0 line 1: 80"));
}

TEST(Progress, NonBlockingCollectiveWaitsForItsLastMember) {
  SyntheticTrace trace(3, 100);
  for (int rank = 0; rank < 3; ++rank) trace.on(rank).post(0, "Ibarrier", {}, 7).wait(10 + 40 * rank, 92, {7}, 1);
  const Diagnosis found = diagnose(trace);
  EXPECT_THAT(text_of(found.waits), ElementsAre("late_progress 0.0 line 1: 80", "late_progress 1.0 line 1: 40"));
  EXPECT_THAT(text_of(found.causes), ElementsAre("2.0 line 1: 120"));
}

TEST(Gatherings, MembersWaitOnlyForThoseThatCameBeforeTheyLeft) {
  SyntheticTrace trace(3, 100);
  trace.on(0).call(10, 41, "Comm_split", {}, 1);
  trace.on(1).call(40, 91, "Comm_split", {}, 1);
  trace.on(2).call(90, 91, "Comm_split", {}, 1);
  EXPECT_THAT(text_of(diagnose(trace).waits),
              ElementsAre("communicator 1.0 line 1: 50", "communicator 0.0 line 1: 30"));
}

}  // namespace
}  // namespace hpctrace::test
