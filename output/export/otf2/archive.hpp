// An OTF2 archive that is being written, with libotf2's failures as exceptions.
#pragma once

#include <otf2/otf2.h>

#include <deque>

#include "core/support/file.hpp"
#include "output/slices/cut.hpp"

namespace hpctrace::output::exports::otf2 {

inline constexpr const char* archive_name = "traces";

// The events of one thread.
class Location {
 public:
  explicit Location(OTF2_EvtWriter* writer) : writer_(writer) {}

  // With one of the OTF2_EvtWriter functions. Time never goes back: the library would refuse it.
  template <class Record, class... Fields>
  void write(Record record, Time time, Fields... fields);

  [[nodiscard]] Time latest() const { return latest_; }
  [[nodiscard]] std::uint64_t events() const { return events_; }

 private:
  friend class Archive;

  OTF2_EvtWriter* writer_;  // Null once it is closed.
  Time latest_{};
  std::uint64_t events_ = 0;
};

class Archive {
 public:
  explicit Archive(const fs::path& folder);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  static OTF2_LocationRef reference(ThreadId id) { return std::uint64_t{id.thread} << 32 | bits_of(id.rank); }
  Location& location(ThreadId id);
  // The thread has ended, so its buffer can soon go.
  void retire(ThreadId id);
  [[nodiscard]] const auto& locations() const { return locations_; }

  // Ends all events. Definitions come next.
  OTF2_GlobalDefWriter* begin_definitions();
  void close(const std::string& description);

  // Throws Error if the library has reported any failure. Some reach only its error callback.
  static void check(OTF2_ErrorCode code);

 private:
  void close_writer(Location& ended);

  OTF2_Archive* archive_ = nullptr;
  trace::ByThread<std::optional<Location>> locations_;
  std::deque<ThreadId> retired_;  // Those that are still open, for their last samples.
};

template <class Record, class... Fields>
void Location::write(Record record, Time time, Fields... fields) {
  if (writer_ == nullptr) return;
  latest_ = std::max(latest_, time);
  ++events_;
  Archive::check(record(writer_, nullptr, static_cast<OTF2_TimeStamp>(latest_.count()), fields...));
}

}  // namespace hpctrace::output::exports::otf2
