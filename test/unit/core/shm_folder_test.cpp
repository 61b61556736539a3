#include "core/job/shm_folder.hpp"

#include <algorithm>
#include <future>

#include "test/support/sandbox.hpp"

namespace hpctrace::test {
namespace {

auto descriptors_of(const fs::path& file) {
  return std::ranges::count_if(fs::directory_iterator("/proc/self/fd"), [&](const fs::directory_entry& link) {
    std::error_code closed;
    return fs::equivalent(link.path(), file, closed);
  });
}

TEST(ShmFolder, AProcessThatWaitsToJoinOneThatIsRemovedGetsANewOne) {
  const Sandbox sandbox;
  const auto enter = [&] { return ShmFolder::enter(sandbox.shared_memory(), "job"); };
  ShmFolder::Entry first = enter();
  auto joining = std::async(std::launch::async, enter);
  EXPECT_TRUE(eventually([&] { return descriptors_of(first.shm.control_file()) == 2; }));
  first.shm.remove();
  first.control_lock = {};
  const ShmFolder::Entry second = joining.get();
  EXPECT_NE(second.shm.path(), first.shm.path());
  EXPECT_FALSE(second.shm.control().closed);
  second.shm.remove();
}

}  // namespace
}  // namespace hpctrace::test
