// The collectives among threads. An outer group of threads stands in for the processes.
#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <numeric>

#include "core/support/file.hpp"
#include "trace/workers/partition.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace::trace {
namespace {

using testing::ElementsAre;
using testing::ThrowsMessage;

// Processes, and threads in each.
class Collectives : public testing::TestWithParam<std::pair<std::size_t, std::size_t>> {
 protected:
  static std::size_t size() { return GetParam().first * GetParam().second; }

  static void run(const std::function<void(Workers&)>& work) {
    Alone alone;
    on_threads(alone, GetParam().first, [&](Workers& processes) { on_threads(processes, GetParam().second, work); });
  }
};

INSTANTIATE_TEST_SUITE_P(, Collectives,
                         testing::Values(std::pair(1, 1), std::pair(1, 5), std::pair(3, 1), std::pair(3, 4)));

std::string name_of(std::size_t worker) { return std::string(worker, 'x'); }

TEST_P(Collectives, AllToAllDeliversEachBufferToItsWorker) {
  std::atomic<std::size_t> finished = 0;
  run([&](Workers& workers) {
    for (std::size_t round = 0; round < 20; ++round) {
      const auto sends = [round](std::size_t from, std::size_t to) { return (from + 2 * to + round) % 3 == 0; };
      PackBuffers buffers(size());
      for (std::size_t to = 0; to < size(); ++to) {
        if (sends(workers.index(), to)) buffers[to].put(std::array{workers.index(), to, round});
      }
      buffers = workers.all_to_all(std::move(buffers));
      ASSERT_EQ(buffers.size(), size());
      for (std::size_t from = 0; from < size(); ++from) {
        if (sends(from, workers.index())) {
          EXPECT_THAT((buffers[from].take<std::array<std::size_t, 3>>()), ElementsAre(from, workers.index(), round));
        }
        EXPECT_FALSE(buffers[from].has_more());
      }
    }
    ++finished;
  });
  EXPECT_EQ(finished, size());
}

TEST_P(Collectives, GatheredValuesAreInTheWorkersOrder) {
  std::vector<std::string> names;
  for (std::size_t worker = 0; worker < size(); ++worker) names.push_back(name_of(worker));
  run([&](Workers& workers) {
    EXPECT_EQ(workers.gather(name_of(workers.index())), workers.is_root() ? names : std::vector<std::string>());
    EXPECT_EQ(workers.all_gather(name_of(workers.index())), names);
    const auto join = [](std::string& all, const std::string& more) { all += "," + more; };
    EXPECT_EQ(workers.all_reduce(name_of(workers.index()), join),
              std::accumulate(names.begin() + 1, names.end(), std::string(),
                              [](const std::string& all, const std::string& more) { return all + "," + more; }));
  });
}

TEST_P(Collectives, AnyWorkerCanBroadcast) {
  run([](Workers& workers) {
    for (std::size_t from = 0; from < size(); ++from)
      EXPECT_EQ(workers.broadcast(name_of(workers.index()), from), name_of(from));
  });
}

TEST_P(Collectives, ReductionsSeeEveryWorker) {
  run([](Workers& workers) {
    for (std::size_t odd = 0; odd < size(); ++odd) {
      EXPECT_EQ(workers.min(workers.index() == odd ? INT64_MIN : 7), INT64_MIN);
      EXPECT_EQ(workers.max(workers.index() == odd ? -3 : INT64_MIN), -3);
      EXPECT_TRUE(workers.any(workers.index() == odd));
      EXPECT_FALSE(workers.any(false));
    }
  });
}

TEST_P(Collectives, OneFailureStopsAllAndIsRethrown) {
  for (std::size_t failing = 0; failing < size(); ++failing) {
    std::atomic<int> passed = 0;
    const auto work = [&](Workers& workers) {
      workers.barrier();
      if (workers.index() == failing) throw Error("disk full");
      workers.gather(1);
      ++passed;
    };
    EXPECT_THAT([&] { run(work); }, ThrowsMessage<Error>("disk full"));
    EXPECT_EQ(passed, 0);
  }
}

TEST(PackBuffer, NestedValuesComeBackAsTheyWerePut) {
  using Table = std::map<std::string, std::vector<std::pair<int, std::string>>>;
  const Table table{{"", {}}, {"b", {{1, std::string("o\0ne", 4)}, {-2, ""}}}};
  PackBuffer buffer;
  buffer.put(table, 2.5);
  EXPECT_EQ(buffer.take<Table>(), table);
  EXPECT_EQ(buffer.take<double>(), 2.5);
  EXPECT_FALSE(buffer.has_more());
}

TEST(Partition, WorkersGetRunsOfEqualLoad) {
  const std::vector<Partition::Load> loads{{4, 300}, {0, 100}, {1, 100}, {3, 100}};
  const Partition partition(loads, 2);
  EXPECT_THAT(partition.ranks_of(0), ElementsAre(4));
  EXPECT_THAT(partition.ranks_of(1), ElementsAre(0, 1, 3));
  EXPECT_EQ(partition.owner(99), 0);
}

}  // namespace
}  // namespace hpctrace::trace
