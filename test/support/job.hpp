// One program, traced by `hpctrace run` into the folder "trace" of its own sandbox.
#pragma once

#include "test/support/events.hpp"
#include "test/support/matchers.hpp"

namespace hpctrace::test {

struct JobOptions {
  int ranks = 2;  // 0 for a program without MPI.
  std::string mpi = "mpich";
  std::string options{};  // For `hpctrace run`.
  std::string arguments{};
  int status = 0;
};

// The command line that traces `program`.
std::string tracing(const std::string& program, const JobOptions& options = {});

// A row of the report's `messages`.
struct Traffic {
  int from;
  int to;
  std::uint64_t count;
  std::uint64_t bytes;
  bool operator==(const Traffic&) const = default;
};
std::ostream& operator<<(std::ostream& stream, const Traffic& traffic);
std::vector<Traffic> messages_in(const json& report);

class Job : public Sandbox {
 public:
  explicit Job(const std::string& program, const JobOptions& options = {});

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] Events events() const { return Events::read(*this); }
  // Fails the test unless the trace is whole and every message is matched.
  [[nodiscard]] std::vector<Traffic> messages() const;

 private:
  Result result_;
};

// The rows of a JSON table that have all of these values.
json rows(const json& table, const json& values);

// The MPIs for which `program` was built, for INSTANTIATE_TEST_SUITE_P.
std::vector<std::string> mpis_with(const std::string& program);

class OnEachMpi : public testing::TestWithParam<std::string> {};

}  // namespace hpctrace::test

// Declares a suite whose tests run once for each MPI that has `program`. GetParam() is its label.
#define SUITE_ON_EACH_MPI(suite, program)                                                    \
  using suite = ::hpctrace::test::OnEachMpi; /* NOLINT(bugprone-macro-parentheses) */        \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(::hpctrace::test::mpis_with(program)), \
                           [](const auto& instance) { return instance.param; })
