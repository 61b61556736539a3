#include "trace/ctf/durable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace hpctrace::ctf {
namespace {

auto make_buffer(std::size_t size) { return std::make_unique_for_overwrite<char[]>(size); }  // NOLINT(*-avoid-c-arrays)

}  // namespace

DurableFile::DurableFile(fs::path path, Company company)
    : path_(std::move(path)),
      company_(company),
      file_(open_file(path_, O_WRONLY | O_CREAT | O_EXCL)),
      capacity_(company == Company::few ? std::size_t{2} << 20 : std::size_t{256} << 10),
      buffer_(make_buffer(capacity_)) {}

char* DurableFile::room_for(std::size_t size) {
  if (used_ + size > capacity_) hand_over();
  if (company_ == Company::crowd) file_ = {};
  return buffer_.get() + used_;
}

// The kernel's part takes half as long as encoding, so another thread does it meanwhile.
void DurableFile::hand_over() {
  const std::string_view bytes(buffer_.get(), std::exchange(used_, 0));
  if (company_ == Company::crowd) return write_out(bytes);
  if (writing_.valid()) writing_.get();
  if (!leaving_) leaving_ = make_buffer(capacity_);
  std::swap(buffer_, leaving_);
  writing_ = std::async([this, bytes] { write_out(bytes); });
}

void DurableFile::write_out(std::string_view bytes) {
  if (!file_) file_ = open_file(path_, O_WRONLY | O_APPEND);
  if (!write_all(file_, bytes)) fail_on("write", path_);
  // The disk works while we encode, so that little is left for the final sync.
  sync_file_range(file_.get(), static_cast<off_t>(written_), std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
  written_ += bytes.size();
}

void DurableFile::finish() {
  if (writing_.valid()) writing_.get();
  write_out({buffer_.get(), used_});
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail_on("write", path_);
  file_ = {};
}

void make_durable(const fs::path& path) {
  if (fsync(open_file(path, O_RDONLY).get()) != 0 && errno != EINVAL) fail_on("write", path);
}

}  // namespace hpctrace::ctf
