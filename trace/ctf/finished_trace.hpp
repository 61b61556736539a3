// Reads ctf/. A damaged stream file gives its intact packets, and the integrity names the damage.
#pragma once

#include "trace/ctf/stream_reader.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::ctf {

class FinishedTrace final : public trace::Trace {
 public:
  explicit FinishedTrace(fs::path folder);
  static bool has_stream_files(const fs::path& folder);

  trace::Integrity read(trace::EventSink& sink) override;
  [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override;
  trace::Integrity read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override;
  [[nodiscard]] trace::Integrity known_integrity() const override { return contents_.integrity; }
  [[nodiscard]] bool can_seek() const override { return true; }
  void read_window(int rank, trace::Time from, trace::Time to, trace::EventSink& sink) const override;
  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  StreamReader::Shared for_readers(std::size_t shortest_turn, trace::Integrity& found) const;
  trace::Integrity read_in_turns(const std::vector<int>& ranks, std::size_t shortest_turn,
                                 trace::EventSink& sink) const;

  fs::path folder_;
  Contents contents_;
  const trace::Type* gap_;
  const trace::Type* gap_end_;
  std::unordered_map<std::string, trace::SiteId> sites_by_brief_;
};

}  // namespace hpctrace::ctf
