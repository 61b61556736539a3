// Looks for packets in the files that one LTTng session writes, in the order in which they were sent.
#pragma once

#include "core/format/packet.hpp"
#include "core/support/file.hpp"

namespace hpctrace {

inline constexpr const char* channel_name = "packets";

class StreamFile {
 public:
  explicit StreamFile(fs::path session_folder) : folder_(std::move(session_folder)) {}

  // Takes in what has been written since. False while there is no stream file.
  bool refresh();
  // Whether the packet that begins with `header` lies whole behind the last one found. If so, it becomes the last.
  bool find_next(std::string_view header);

  [[nodiscard]] bool exists() const { return static_cast<bool>(file_); }
  // We need no metadata, but other readers of the raw trace do.
  [[nodiscard]] bool has_metadata() const;

 private:
  [[nodiscard]] fs::path locate(std::string_view file_name) const;

  fs::path folder_;
  Descriptor file_;
  std::size_t size_ = 0;
  std::size_t found_up_to_ = 0;
};

}  // namespace hpctrace
