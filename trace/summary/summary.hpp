// A finished summary, as plain data. The order of each struct's `members` is the file format: docs/summary.md.
#pragma once

#include "collector/summary/totals.hpp"
#include "trace/model/catalog.hpp"
#include "trace/model/integrity.hpp"

namespace hpctrace::summary {

using trace::PathId;
using trace::SiteId;

// A float takes the same room however long the run was.
using Seconds = float;
// Whatever a damaged file says, sums of these do not overflow.
trace::Time to_time(double seconds);

// The upper half of a float: within 0.4%.
struct Coarse {
  std::uint16_t bits = 0;

  static Coarse of(double value) {
    return {static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(static_cast<float>(value)) + 0x8000) >> 16)};
  }
  [[nodiscard]] double value() const {
    const auto number = std::bit_cast<float>(std::uint32_t{bits} << 16);
    return number > 0 ? std::min(number, 1e17F) : 0;
  }
  static auto members(auto& self) { return std::tie(self.bits); }
};

struct Summary {
  // Of one length, from time 0 to the end.
  static constexpr std::size_t bins = 64;
  using Series = std::array<Coarse, bins>;

  struct Call {
    Source source = Source::other;
    std::string name;
    SiteId site = trace::unknown_site;
    PathId path = trace::no_path;
    std::uint64_t count = 0;
    Seconds time = 0;
    Coarse median{};
    Coarse longest{};

    static auto members(auto& self) {
      return std::tie(self.source, self.name, self.site, self.path, self.count, self.time, self.median, self.longest);
    }
  };

  struct Sample {
    PathId path = trace::no_path;
    std::uint8_t traits = 0;  // SampleRow's.
    Coarse count{};
    Seconds time = 0;

    static auto members(auto& self) { return std::tie(self.path, self.traits, self.count, self.time); }
  };

  struct Thread {
    // A helper does none of the job's work. A silent thread has only samples.
    enum class Role : std::uint8_t { first, further, helper, silent };

    std::uint32_t number = 0;
    Role role = Role::further;
    // Within the window.
    Seconds begin = 0;
    Seconds end = 0;
    std::array<Seconds, part_count> parts{};
    // If it stands for many threads that have ended: how many, and the work of the busiest.
    std::uint64_t merged = 0;
    Seconds most_work = 0;
    ThreadUse use{};  // In microseconds.

    static auto members(auto& self) {
      return std::tie(self.number, self.role, self.begin, self.end, self.parts, self.merged, self.most_work, self.use);
    }
  };

  // What happened in each bin. Times are seconds, summed over threads.
  struct Course {
    Series work, mpi, openmp, idle, calls, sent_bytes, read_bytes, written_bytes;
    Series resident_bytes;  // The most.

    static auto members(auto& self) {
      return std::tie(self.work, self.mpi, self.openmp, self.idle, self.calls, self.sent_bytes, self.read_bytes,
                      self.written_bytes, self.resident_bytes);
    }
  };

  struct Rank {
    std::vector<Call> calls;
    std::vector<Sample> samples;
    std::vector<Thread> threads;
    // By the other rank. Sent messages are only those that it has not received.
    std::map<int, Amount> received;
    std::map<int, Amount> unreceived;
    std::map<int, Amount> one_sided;
    std::map<std::uint32_t, std::uint64_t> sizes;  // Of received messages, by the number of bits.
    // By the place in `communicators`.
    std::map<std::uint32_t, Amount> messages;
    std::map<std::pair<std::uint32_t, std::string>, Amount> collectives;
    std::map<std::string, Amount> files;
    Course course{};
    std::uint64_t peak_resident_bytes = 0;
    std::uint64_t read_bytes = 0;
    std::uint64_t written_bytes = 0;
    std::uint64_t records = 0;  // A failed poll counts as two.
    Seconds held_up = 0;        // By full rings.

    static auto members(auto& self) {
      return std::tie(self.calls, self.samples, self.threads, self.received, self.unreceived, self.one_sided,
                      self.sizes, self.messages, self.collectives, self.files, self.course, self.peak_resident_bytes,
                      self.read_bytes, self.written_bytes, self.records, self.held_up);
    }
  };

  struct Communicator {
    std::string name;
    int size = 0;
    bool is_inter = false;

    static auto members(auto& self) { return std::tie(self.name, self.size, self.is_inter); }
  };

  trace::Integrity integrity;
  trace::Locations locations;
  // The window for which efficiencies hold: from MPI's start to its end, widened to hold any work outside them.
  trace::Time begin{};
  trace::Time end{};
  bool is_partial = false;  // Filtered, paused, or with gaps.
  bool hides_mpi = false;
  bool hides_openmp = false;
  std::vector<Communicator> communicators;
  std::map<int, Rank> ranks;
};

inline constexpr std::string_view transport_name = "summary";

std::string to_file(const Summary& summary);
// Throws Error, which names `path`, if the bytes are damaged or of a later format.
Summary from_file(std::string_view bytes, const fs::path& path);

}  // namespace hpctrace::summary
