// What changed between runs, as plain data. docs/compare.md defines each figure.
#pragma once

#include <array>
#include <cmath>
#include <functional>

#include "analysis/compare/run.hpp"

namespace hpctrace::analysis::compare {

// Runs of one version at one size. Its figures are their means.
struct Side {
  std::string name;
  std::vector<Run> runs;

  template <class Figure>
  [[nodiscard]] double mean(Figure figure) const {
    double sum = 0;
    for (const Run& run : runs) sum += std::invoke(figure, run);
    return sum / static_cast<double>(runs.size());
  }
  [[nodiscard]] double seconds() const { return mean(&Run::seconds); }
  // A whole number, unless many threads live for only part of the run.
  [[nodiscard]] double threads() const;
};

// A part of the run time, in seconds.
struct Change {
  enum class Kind : std::uint8_t { function, code, call, wait, other };

  Kind kind = Kind::other;
  std::string function;  // Or the MPI call, or words in brackets.
  std::string site;
  std::string text;  // For people: "waiting for the loop in react".
  double before = 0;
  double after = 0;
  double waiting = 0;    // The part of the difference that is other threads' waiting for this.
  std::string caller{};  // If a function changed under only one of its callers.

  [[nodiscard]] double difference() const { return after - before; }
};

inline std::string_view name_of(Change::Kind kind) {
  constexpr auto names = std::to_array<std::string_view>({"function", "code", "call", "wait", "other"});
  return names.at(static_cast<std::size_t>(kind));
}

// How finely both sides let the time be divided.
enum class Basis : std::uint8_t { causes, functions, critical_path, calls };

struct Difference {
  double before = 0;
  double after = 0;
  double noise = 0;  // How much of the difference chance may explain.
  Basis basis = Basis::calls;
  std::vector<Change> changes;  // The largest difference first. They add up to `before` and to `after`.

  [[nodiscard]] double share() const { return after / before - 1; }
  [[nodiscard]] bool is_clear() const { return std::abs(after - before) > noise; }
};

struct Scaling {
  enum class Kind : bool { strong, weak };
  struct Size {
    std::vector<std::string> folders;
    std::size_t ranks = 0;
    double threads = 0;
    double seconds = 0;
    double speedup = 0;  // In weak scaling it counts the larger problem.
  };
  struct Row {
    std::string key;  // As in JSON.
    std::string label;
    int depth = 0;
    std::vector<std::optional<double>> values{};  // By size.
  };

  Kind kind = Kind::strong;
  bool is_guessed = true;
  std::vector<Size> sizes;  // Rising.
  std::vector<Row> rows;
  std::optional<std::size_t> falling;  // The row without factors that falls most.
  // At the largest size, with what perfect scaling would give as `before`. The largest loss first.
  std::vector<Change> losses;
};

struct Gate {
  enum class Result : std::uint8_t { passed, too_noisy, failed };
  double percent = 0;
  Result result = Result::passed;
};

// A function under one chain of callers, with its own time on a mean thread. The first is the root.
struct Flame {
  std::size_t caller = 0;
  std::string name;
  std::string site;
  double before = 0;
  double after = 0;
};

struct Comparison {
  std::vector<Side> sides;  // By size, if there are more than two and they differ in that.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  Difference overall;               // From the first side to the last.
  std::vector<Difference> history;  // From each side to the next, if there are several of one size.
  std::optional<Scaling> scaling;
  std::optional<Gate> gate;
  std::vector<Flame> flames;  // None without samples on both sides.
};

struct Request {
  std::optional<Scaling::Kind> scaling;
  std::optional<double> fail_if_slower;  // In percent.
};

// Needs two sides or more. Throws Error if the gate would have to judge a run that did not end.
Comparison compare(std::vector<Side> sides, const Request& request);

}  // namespace hpctrace::analysis::compare
