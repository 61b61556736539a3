// A trace as babeltrace2, the independent reader, sees it.
#pragma once

#include <map>

#include "test/support/sandbox.hpp"

namespace hpctrace::test {

struct ReadEvent {
  double time = 0;  // In seconds, from the first event.
  std::string provider;
  std::string name;
  std::string fields;

  // Without quotes; an enumeration gives its label. Fails the test if there is no such field.
  [[nodiscard]] std::string text(const std::string& field) const;
  [[nodiscard]] std::int64_t number(const std::string& field) const;
};

inline std::ostream& operator<<(std::ostream& stream, const ReadEvent& event) {
  return stream << event.name << event.fields;
}

using Counts = std::map<std::string, int>;

class Events : public std::vector<ReadEvent> {
 public:
  // Fails the test if babeltrace2 warns.
  static Events read(const Sandbox& sandbox, const std::string& trace = "trace/ctf");

  [[nodiscard]] Events named(std::string_view name) const;
  [[nodiscard]] Events with(const std::string& field, std::int64_t value) const;
  [[nodiscard]] Events with(const std::string& field, const std::string& value) const;
  [[nodiscard]] std::vector<std::int64_t> numbers(const std::string& field) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& field) const;
  // How often a rank entered each MPI function, by its name without "MPI_".
  [[nodiscard]] Counts mpi_calls(int rank) const;

  // Fails the test unless every slice ends, in order and at its own depth.
  void expect_proper_nesting() const;

 private:
  [[nodiscard]] Events filtered(const std::function<bool(const ReadEvent&)>& keeps) const;
};

// "file.c:12" for the line of a source under test/system/ that holds this text.
std::string line_with(const std::string& file, std::string_view text);

}  // namespace hpctrace::test
