#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "test/unit/trace/mpi_script.hpp"

namespace hpctrace::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr int any = MpiScript::any;
constexpr int exclusive = 234;
constexpr int shared = 235;

void send(MpiScript& script, int from, int to, int tag, int bytes) {
  script.call(from, "Send", {{"dest", to}, {"tag", tag}, {"sent_bytes", bytes}});
}

void post(MpiScript& script, int rank, int source, int tag, int request) {
  script.call(rank, "Irecv", {{"source", source}, {"tag", tag}, {"request", request}});
}

// What is told besides messages. It must not depend on how many workers share the ranks.
std::vector<std::string> others_in(const MpiScript& script) {
  const MpiScript::Matches alone = script.match();
  EXPECT_EQ(script.match(2).others, alone.others);
  return alone.others;
}

MpiScript& define_window(MpiScript& script, int ranks, int handle = 0) {
  for (int rank = 0; rank < ranks; ++rank) script.note(rank, "window_defined", {{"win", handle}});
  return script;
}

// Plays MPI's part: a message goes to the first open receive that accepts it, and a receive takes the first message
// that has come for it. Receives are then waited for in any order.
class RandomJob {
 public:
  explicit RandomJob(unsigned seed) : random_(seed) {
    for (int id = 1; id <= 300; ++id) {
      if (pick(2) == 0) {
        add_send(pick(ranks), pick(ranks), pick(3));
      } else {
        add_receive(pick(ranks), pick(ranks + 1) - 1, pick(4) - 1, id);
      }
      if (pick(3) == 0) wait_for_one();
    }
    while (!open_.empty()) add_send(std::max(open_[0].source, 0), open_[0].rank, std::max(open_[0].tag, 0));
    while (!filled_.empty()) wait_for_one();
    std::ranges::sort(messages);
  }

  static constexpr int ranks = 3;
  MpiScript script{ranks};
  std::vector<std::pair<std::uint64_t, std::int64_t>> messages;

 private:
  struct End {
    int rank;  // The receiver.
    int source;
    int tag;
    int id;  // A send's size, or a receive's request.
    std::int64_t posted;

    [[nodiscard]] bool accepts(const End& sent) const {
      return rank == sent.rank && (source == any || source == sent.source) && (tag == any || tag == sent.tag);
    }
  };

  int pick(std::size_t count) { return static_cast<int>(random_() % count); }

  void add_send(int from, int to, int tag) {
    const End sent{to, from, tag, ++sends_, 0};
    send(script, from, to, tag, sent.id);
    const auto receive = std::ranges::find_if(open_, [&](const End& one) { return one.accepts(sent); });
    if (receive == open_.end()) return arrived_.push_back(sent);
    pair(sent, *receive);
    open_.erase(receive);
  }

  void add_receive(int rank, int source, int tag, int request) {
    const End receive{rank, source, tag, request, script.now()};
    post(script, rank, source, tag, request);
    const auto sent = std::ranges::find_if(arrived_, [&](const End& one) { return receive.accepts(one); });
    if (sent == arrived_.end()) return open_.push_back(receive);
    pair(*sent, receive);
    arrived_.erase(sent);
  }

  void pair(const End& sent, const End& receive) {
    messages.emplace_back(sent.id, receive.posted);
    filled_.push_back({receive.rank, sent.source, sent.tag, receive.id, 0});
  }

  void wait_for_one() {
    if (filled_.empty()) return;
    const auto one = filled_.begin() + pick(filled_.size());
    script.wait(one->rank, one->id, one->source, one->tag);
    filled_.erase(one);
  }

  std::mt19937 random_;
  int sends_ = 0;
  std::vector<End> arrived_;
  std::vector<End> open_;
  std::vector<End> filled_;
};

TEST(Matching, PairsRandomTrafficAsMpiWould) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    const RandomJob job(seed);
    EXPECT_EQ(job.script.match(1 + seed % 3).messages, job.messages) << "seed " << seed;
  }
}

TEST(Matching, AnEarlierWildcardTakesTheFirstMessageThoughItEndsLast) {
  MpiScript script(2);
  post(script.at(100), 0, any, any, 1);
  post(script.at(200), 0, 1, 7, 2);
  send(script, 1, 0, 7, 10);
  send(script, 1, 0, 7, 20);
  script.wait(0, 2, 1, 7).wait(0, 1, 1, 7);
  EXPECT_THAT(script.match().messages, ElementsAre(Pair(10, 100), Pair(20, 200)));
}

// At this size, a matcher that looks through all wildcards for each would run for minutes.
constexpr int many = 20'000;

TEST(Matching, ManyWildcardsThatEndInReverse) {
  for (const int tags : {1, many}) {
    MpiScript script(2);
    for (int i = 0; i < many; ++i) {
      post(script.at(100 + 10 * i), 0, any, any, i);
      send(script, 1, 0, i % tags, i);
    }
    for (int i = many - 1; i >= 0; --i) script.wait(0, i, 1, i % tags);
    const auto messages = script.match().messages;
    ASSERT_THAT(messages, SizeIs(many));
    EXPECT_TRUE(
        std::ranges::all_of(messages, [](auto one) { return std::cmp_equal(one.second, 100 + 10 * one.first); }));
  }
}

TEST(Matching, ManySendsBesideWildcardsThatNeverEnd) {
  MpiScript script(2);
  for (int i = 0; i < many; ++i) {
    post(script, 0, any, i % 2 == 0 ? any : many + i, i);
    send(script, 1, 0, i, 4);
  }
  EXPECT_EQ(script.match().unmatched, many);
}

TEST(Matching, AHiddenSendKeepsItsPlace) {
  MpiScript script(2);
  script.note(1, "unrecorded", {{"count", 1}, {"peer", 0}, {"tag", 7}});
  send(script, 1, 0, 7, 20);
  post(script.at(200), 0, 1, 7, 1);
  post(script.at(300), 0, 1, 7, 2);
  script.wait(0, 1, 1, 7).wait(0, 2, 1, 7);
  EXPECT_THAT(script.match().messages, ElementsAre(Pair(20, 300)));
  EXPECT_EQ(script.match().unknown, 1);
}

TEST(Matching, NothingIsPairedOnceCallsAreLostOrUnseen) {
  for (const char* gap : {"lost_enter", "unseen"}) {
    MpiScript script(2);
    send(script.note(1, gap).at(200), 1, 0, 7, 20);
    post(script, 0, 1, 7, 1);
    const MpiScript::Matches found = script.wait(0, 1, 1, 7).match();
    EXPECT_THAT(found.messages, IsEmpty()) << gap;
    EXPECT_THAT(found.others, ElementsAre("unreceived 1:Send@200"));
    EXPECT_EQ(found.unknown, 1);
    EXPECT_EQ(found.unmatched, 0);
  }
}

TEST(Matching, CollectivesGoByTheirOrderAndMustAgree) {
  MpiScript script(2);
  script.at(100).call(0, "Barrier").call(0, "Bcast", {{"root", 0}});
  script.at(200).call(1, "Barrier").call(1, "Bcast", {{"root", 1}});
  EXPECT_THAT(others_in(script), ElementsAre("collective 0:Barrier@100 1:Barrier@200"));
  EXPECT_EQ(script.match().mismatched, 1);
}

TEST(Gatherings, EachWindowHasItsOwnOrder) {
  MpiScript script(2);
  define_window(define_window(script, 2, 5), 2, 6);
  script.at(200).call(0, "Win_fence", {{"win", 5}}).at(300).call(0, "Win_fence", {{"win", 6}});
  script.at(400).call(1, "Win_fence", {{"win", 6}}).at(500).call(1, "Win_fence", {{"win", 5}});
  EXPECT_THAT(others_in(script),
              ElementsAre("gathering 0:Win_fence@200 1:Win_fence@500", "gathering 0:Win_fence@300 1:Win_fence@400"));
}

TEST(Gatherings, OneThatAPauseHidKeepsItsPlace) {
  MpiScript script(2);
  define_window(script, 2).at(200).call(0, "Win_fence").at(300).call(0, "Win_fence");
  script.note(1, "unrecorded", {{"count", 1}, {"kind", static_cast<int>(pmpi::Traffic::window_gathering)}});
  EXPECT_THAT(others_in(script.at(400).call(1, "Win_fence")), ElementsAre("gathering 0:Win_fence@300 1:Win_fence@400"));
}

TEST(Gatherings, SomeEndInAnotherCall) {
  MpiScript script(2);
  for (const int rank : {0, 1}) {
    script.note(rank, "file_comm", {{"fh", 8}});
    script.at(200 + 10 * rank).call(rank, "Comm_idup", {{"request", 1}}).wait(rank, 1);
    script.at(300 + 10 * rank).call(rank, "File_write_all_begin", {{"fh", 8}});
    script.call(rank, "File_write_all_end", {{"fh", 8}});
  }
  EXPECT_THAT(others_in(script),
              ElementsAre("gathering 0:Comm_idup@200-202 1:Comm_idup@210-212",
                          "gathering 0:File_write_all_begin@300-302 1:File_write_all_begin@310-312"));
}

TEST(Gatherings, AGroupMakesItsCommunicatorWithoutTheRest) {
  MpiScript script(3);
  for (const int rank : {0, 2}) {
    script.at(200 + 10 * rank).call(rank, "Comm_create_group", {{"newcomm", 4}});
    script.note(rank, "comm_members", {{"stride", 2}, {"count", 2}}).note(rank, "comm_defined", {{"comm", 4}});
  }
  EXPECT_THAT(others_in(script), ElementsAre("gathering 0:Comm_create_group@200 2:Comm_create_group@220"));
}

TEST(Epochs, AnOriginNeedsThePostAndItsTargetTheComplete) {
  MpiScript script(2);
  define_window(script, 2);
  script.at(200).enter(0, "Win_start").note(0, "epoch_members", {{"first", 1}, {"count", 1}}).leave(0, "Win_start");
  script.at(210).enter(0, "Put", {{"target_rank", 1}});
  script.at(300).enter(1, "Win_post").note(1, "epoch_members", {{"first", 0}, {"count", 1}}).leave(1, "Win_post");
  script.at(310).enter(1, "Win_wait").leave(0, "Put").at(400).call(0, "Win_complete").leave(1, "Win_wait");
  EXPECT_THAT(others_in(script),
              UnorderedElementsAre("0:Win_start@200 needs 1:Win_post@300", "0:Put@210 needs 1:Win_post@300",
                                   "1:Win_wait@310 needs 0:Win_complete@400"));
  EXPECT_EQ(script.match().unmatched + script.match().unknown, 0);
}

TEST(Epochs, ALockWaitsOnlyForOneThatConflicts) {
  for (const int held : {exclusive, shared}) {
    MpiScript script(2);
    define_window(script, 2).at(200).call(0, "Win_lock", {{"arg_rank", 0}, {"lock_type", held}});
    script.at(300).enter(1, "Win_lock", {{"arg_rank", 0}, {"lock_type", shared}});
    script.at(400).call(0, "Win_unlock").leave(1, "Win_lock").at(500).call(1, "Win_unlock");
    std::vector<std::string> expected{"1:Win_lock@300 reaches 0", "1:Win_unlock@500 reaches 0"};
    if (held == exclusive) expected.insert(expected.begin(), "1:Win_lock@300 needs 0:Win_unlock@400");
    EXPECT_EQ(others_in(script), expected);
  }
}

TEST(Epochs, ALongLockOfAllReachesEveryOtherRank) {
  MpiScript script(3);
  define_window(script, 3).at(200).enter(1, "Win_lock_all").at(1'000'000).leave(1, "Win_lock_all");
  EXPECT_THAT(others_in(script), ElementsAre("1:Win_lock_all@200 reaches 0", "1:Win_lock_all@200 reaches 2"));
}

TEST(Epochs, AFlushOfAllReachesTheTargetsAccessedSinceTheLast) {
  MpiScript script(3);
  define_window(script, 3).call(0, "Win_lock_all");
  script.at(200).call(0, "Rget", {{"target_rank", 2}, {"request", 1}}).at(300).wait(0, 1);
  script.at(400).call(0, "Win_flush_all").call(0, "Win_flush_all");
  EXPECT_THAT(others_in(script),
              ElementsAre("0:Rget@200 reaches 2", "0:Wait@300 reaches 2", "0:Win_flush_all@400 reaches 2"));
}

}  // namespace
}  // namespace hpctrace::test
