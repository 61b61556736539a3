// A new file that is written front to back, and is safely on disk when finished.
#pragma once

#include <future>
#include <memory>

#include "core/support/file.hpp"

namespace hpctrace::ctf {

class DurableFile {
 public:
  // A crowd of thousands, written side by side, can afford neither a descriptor nor a large buffer for each.
  enum class Company : bool { few, crowd };

  DurableFile(fs::path path, Company company);

  // Where to put the next bytes. `size` is at most 256 KiB.
  char* room_for(std::size_t size);
  void advance(std::size_t size) { used_ += size; }
  void finish();

 private:
  using Buffer = std::unique_ptr<char[]>;  // NOLINT(*-avoid-c-arrays)

  void hand_over();
  void write_out(std::string_view bytes);

  fs::path path_;
  Company company_;
  Descriptor file_;
  std::size_t capacity_;
  Buffer buffer_;
  std::size_t used_ = 0;
  std::size_t written_ = 0;
  Buffer leaving_;
  std::future<void> writing_;  // Of `leaving_`.
};

// Makes a file's content, or a folder's entries, survive a power cut.
void make_durable(const fs::path& path);

}  // namespace hpctrace::ctf
