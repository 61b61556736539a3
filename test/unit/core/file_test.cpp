// Callers choose between a retry and a message by errno, so it must name the first cause.
#include "core/support/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include "core/job/checkpoint.hpp"
#include "test/support/sandbox.hpp"

namespace hpctrace::test {
namespace {

TEST(Descriptor, OneThatDidNotOpenGivesThatReasonAtEachUse) {
  const Sandbox sandbox;
  Descriptor file;
  file = try_open(sandbox.path() / "missing", O_RDWR);
  const auto reason_for = [](const auto& use) {
    errno = 0;
    return use() ? 0 : errno;
  };
  EXPECT_EQ(reason_for([&] { return write_all(file, "text"); }), ENOENT);
  EXPECT_EQ(reason_for([&] { return allocate(file, 1); }), ENOENT);
  EXPECT_EQ(reason_for([&] { return bool(Mapping(file, Mapping::Access::read)); }), ENOENT);
}

TEST(ReplaceFile, CleaningUpKeepsTheReason) {
  const Sandbox sandbox;
  const fs::path path = sandbox.path() / "file";
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{.rlim_cur = 0, .rlim_max = usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const int reason = replace_file(path, "text") ? 0 : errno;
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_EQ(reason, EMFILE);
}

}  // namespace
}  // namespace hpctrace::test
