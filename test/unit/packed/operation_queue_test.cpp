#include "trace/matching/operation_queue.hpp"

#include <gmock/gmock.h>

#include <random>

namespace hpctrace::test {
namespace {

using trace::OperationPtr;

TEST(OperationQueue, KeepsItsOrderAndItsValuesThroughTheFile) {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  trace::SpillFile file;
  trace::OperationQueue queue;
  std::vector<OperationPtr> pending;
  std::uint64_t added = 0;
  std::uint64_t taken = 0;
  const auto take = [&] {
    ++taken;
    ASSERT_EQ(queue.front()->sequence, taken);
    ASSERT_EQ(queue.front()->sent_bytes, 3 * taken);
    queue.take(1);
  };
  for (int round = 0; round < 60; ++round) {
    for (auto count = random() % 3000; count > 0; --count) {
      const OperationPtr operation = trace::copy_of({});
      operation->sequence = ++added;
      queue.add(operation);
      if (random() % 200 == 0) {
        pending.push_back(operation);
      } else {
        operation->sent_bytes = 3 * added;
      }
    }
    if (queue.resident() > 1) {
      queue.spill(file);
      EXPECT_LE(queue.resident(), 32);
    }
    // They change after the others have gone to the file.
    for (const OperationPtr& operation : std::exchange(pending, {})) operation->sent_bytes = 3 * operation->sequence;
    for (auto count = random() % 3000; count > 0 && !queue.empty(); --count) take();
  }
  while (!queue.empty()) take();
  EXPECT_EQ(taken, added);
}

}  // namespace
}  // namespace hpctrace::test
