// A JSON export, read as Perfetto would read it.
#pragma once

#include <fmt/format.h>

#include "test/support/job.hpp"

namespace hpctrace::test {

struct ShownSlice {
  int rank = 0;
  int thread = 0;
  std::string name;
  double begin = 0;  // In microseconds.
  double end = 0;
  json args;
};

class TraceEvents {
 public:
  // Fails the test unless each thread's slices nest, end, and run forward in time.
  explicit TraceEvents(const Sandbox& sandbox, const std::string& options = "")
      : whole_(json::parse(sandbox.must("hpctrace export trace --format json -o - " + options).out)) {
    std::map<std::pair<int, int>, std::pair<std::vector<std::size_t>, double>> threads;
    for (const json& record : records()) {
      if (record["ph"] != "B" && record["ph"] != "E") continue;
      auto& [open, latest] = threads[{record["pid"], record["tid"]}];
      EXPECT_GE(record["ts"], latest);
      latest = record["ts"];
      if (record["ph"] == "B") {
        open.push_back(slices_.size());
        slices_.push_back({record["pid"], record["tid"], record["name"], latest, latest, record["args"]});
      } else {
        ShownSlice& ended = slices_[open.at(open.size() - 1)];
        ended.end = latest;
        ended.args.update(record["args"]);
        open.pop_back();
      }
    }
    for (const auto& [thread, state] : threads) EXPECT_THAT(state.first, IsEmpty());
  }

  [[nodiscard]] const json& records() const { return whole_.at("traceEvents"); }
  [[nodiscard]] std::string missing() const { return whole_.at("otherData").at("missing"); }
  [[nodiscard]] const std::vector<ShownSlice>& slices() const { return slices_; }

  [[nodiscard]] std::vector<ShownSlice> slices(int rank, const std::string& name) const {
    std::vector<ShownSlice> found;
    std::ranges::copy_if(slices_, std::back_inserter(found),
                         [&](const ShownSlice& slice) { return slice.rank == rank && slice.name == name; });
    return found;
  }

  // "0 MPI_Send -> 1 MPI_Recv": the rank and the innermost slice at either end.
  [[nodiscard]] std::vector<std::string> arrows(const std::string& kind) const {
    std::vector<std::string> found;
    for (const json& start : rows(records(), {{"ph", "s"}, {"name", kind}})) {
      const json ends = rows(records(), {{"ph", "f"}, {"name", kind}, {"id", start["id"]}, {"bp", "e"}});
      EXPECT_THAT(ends, SizeIs(1));
      EXPECT_LE(start["ts"], ends.at(0)["ts"]);
      found.push_back(slice_around(start) + " -> " + slice_around(ends.at(0)));
    }
    return found;
  }

 private:
  [[nodiscard]] std::string slice_around(const json& record) const {
    std::string name = "nothing";
    for (const ShownSlice& slice : slices_) {
      if (slice.rank == record["pid"] && slice.thread == record["tid"] && slice.begin <= record["ts"] &&
          record["ts"] < slice.end)
        name = slice.name;
    }
    return record["pid"].dump() + " " + name;
  }

  json whole_;
  std::vector<ShownSlice> slices_;
};

// In the scenario in_flight: from just after the first barrier, when one message is on its way.
inline std::string from_between_barriers(const Sandbox& job) {
  return fmt::format("--from {:.3f}us", TraceEvents(job).slices(1, "MPI_Barrier").at(0).end + 1);
}

// What named.c calls its region, a counter and its threads.
inline const std::string odd_name = "</script><img src=x> \"a\" \\ */ \x1b[2J é";

// named.c, with its library call wrapped.
class NamedJob : public Sandbox {
 public:
  NamedJob() {
    must("hpctrace wrap unistd.h --name unix --match getppid -o unix.so");
    must(tracing("named", {.options = "--plugin unix.so"}));
  }
};

// Zeroes some bytes in the middle of rank 0's events.
inline void damage_rank_0(const Sandbox& job) {
  job.must("f=trace/ctf/rank_0; dd if=/dev/zero of=$f bs=1 count=99 seek=$(($(stat -c %s $f) / 2)) conv=notrunc");
}

}  // namespace hpctrace::test
