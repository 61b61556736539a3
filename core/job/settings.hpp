// Every setting, as an HPCTRACE_* variable and as the option of `hpctrace run` that sets it.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "core/job/perf_events.hpp"
#include "core/support/clock.hpp"
#include "core/support/environment.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

enum class Mode : std::uint8_t { automatic, collector, direct };
// `unasked` differs from `on` in leaving out programs that record nothing else, and in giving way to --include.
enum class Sampling : std::uint8_t { unasked, on, off };
enum class Store : std::uint8_t { ctf, packed, summary };
using Seconds = std::chrono::duration<double>;

// A time as people type it: 0, 1.5, 100MS, 10m, 2h.
std::optional<double> parse_seconds(std::string_view text);

struct RankRange {
  int first;
  int last;
};

// A relay listens on three ports in a row: lttng-relayd on the first two, and hpctrace on the third.
struct RelayAddress {
  std::string host;
  int port = 5342;

  // From HOST[:PORT]. Throws Error, which says what would have been right.
  static RelayAddress parse(std::string_view text);

  [[nodiscard]] std::string text() const { return host + ":" + std::to_string(port); }
  [[nodiscard]] int control_port() const { return port; }
  [[nodiscard]] int data_port() const { return port + 1; }
  [[nodiscard]] int receipt_port() const { return port + 2; }
};

struct Settings {
  std::optional<fs::path> output;
  std::optional<RelayAddress> relay;
  Mode mode = Mode::automatic;
  Store store = Store::ctf;
  bool call_paths = true;
  Sampling sampling = Sampling::unasked;
  std::optional<double> sample_rate;  // For each second of a thread's CPU time. Without it, the rate falls over time.
  std::vector<Counter> counters;
  bool verbose = false;
  bool quiet = false;
  bool keep_raw = false;
  bool use_libomp = false;
  bool omp_dispatch = false;
  fs::path shm_dir = "/dev/shm";
  std::size_t buffer_size = std::size_t{15} << 18;  // With the thread's other state, under 4 MiB.
  std::optional<ClockKind> clock;

  std::vector<fs::path> plugins;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<RankRange> ranks;
  bool start_paused = false;
  std::optional<Seconds> start_after;
  std::optional<Seconds> stop_after;
  std::optional<std::size_t> max_size;
  std::optional<std::size_t> flight_recorder;
  std::optional<Seconds> hang_timeout;

  // One sentence for each variable that is misspelt or has a bad value. Such a setting keeps its default.
  std::vector<std::string> problems;

  static Settings from(const Environment& environment);

  [[nodiscard]] bool records_rank(int rank) const;
  // `name` is a slice's name without _enter or _exit.
  [[nodiscard]] bool records(std::string_view name, std::string_view group, std::string_view source) const;
};

struct Setting {
  std::string_view option;
  std::string_view placeholder;  // Empty for a switch.
  std::string_view help;
  // Throws Error, which says what would have been right.
  void (*apply)(Settings&, std::string_view value);

  [[nodiscard]] std::string variable() const;
};

std::span<const Setting> all_settings();

// Set by `hpctrace run` for the job that it starts.
inline constexpr std::string_view run_id_variable = "HPCTRACE_RUN_ID";
// Likewise: the programs that its command names, between colons.
inline constexpr std::string_view run_programs_variable = "HPCTRACE_RUN_PROGRAMS";

}  // namespace hpctrace
