#pragma once

#include "test/support/job.hpp"

namespace hpctrace::test {

// For what is built on NVIDIA's headers.
class GpuToolkit : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(programs_folder() / "plain/nvtx")) GTEST_SKIP() << "The CUDA Toolkit is not installed.";
  }
};

}  // namespace hpctrace::test
