#include "test/support/job.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::test {

std::string tracing(const std::string& program, const JobOptions& options) {
  const std::string folder = shell_word((programs_folder() / (options.ranks == 0 ? "plain" : options.mpi)).string());
  const std::string launcher = options.ranks == 0 ? "" : fmt::format("{}/mpiexec -n {} ", folder, options.ranks);
  return fmt::format("hpctrace run -o trace {} -- {}{}/{} {}", options.options, launcher, folder, program,
                     options.arguments);
}

std::ostream& operator<<(std::ostream& stream, const Traffic& traffic) {
  return stream << fmt::format("{}->{}: {} messages, {} B", traffic.from, traffic.to, traffic.count, traffic.bytes);
}

std::vector<Traffic> messages_in(const json& report) {
  std::vector<Traffic> matrix;
  for (const json& row : report.at("messages"))
    matrix.push_back({row.at("from"), row.at("to"), row.at("count"), row.at("bytes")});
  return matrix;
}

Job::Job(const std::string& program, const JobOptions& options) : result_(run(tracing(program, options))) {
  EXPECT_EQ(result_.status, options.status) << result_.out << result_.err;
}

std::vector<Traffic> Job::messages() const {
  const json all = report();
  EXPECT_EQ(all.at("complete"), true) << result_.err;
  EXPECT_EQ(all.at("unmatched_messages"), 0);
  EXPECT_EQ(all.at("unknown_messages"), 0);
  EXPECT_EQ(all.at("clock_violations"), 0);
  return messages_in(all);
}

json rows(const json& table, const json& values) {
  json found = json::array();
  for (const json& row : table) {
    json changed = row;
    changed.update(values);
    if (changed == row) found.push_back(row);
  }
  return found;
}

std::vector<std::string> mpis_with(const std::string& program) {
  std::vector<std::string> labels;
  for (const auto& entry : fs::directory_iterator(programs_folder())) {
    if (fs::exists(entry.path() / "mpiexec") && fs::exists(entry.path() / program))
      labels.push_back(entry.path().filename());
  }
  std::ranges::sort(labels);
  return labels;
}

}  // namespace hpctrace::test
