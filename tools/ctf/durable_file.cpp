#include "tools/ctf/durable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace hpctrace::ctf {

DurableFile::DurableFile(fs::path path, Company company)
    : path_(std::move(path)),
      company_(company),
      file_(open_file(path_, O_WRONLY | O_CREAT | O_EXCL)),
      capacity_(std::size_t{256} << (company == Company::few ? 12 : 10)),
      buffer_(std::make_unique_for_overwrite<char[]>(capacity_)) {}  // NOLINT(*-avoid-c-arrays)

char* DurableFile::room_for(std::size_t size) {
  if (used_ + size > capacity_) write_out();
  if (company_ == Company::crowd) file_ = {};
  return buffer_.get() + used_;
}

void DurableFile::write_out() {
  if (!file_) file_ = open_file(path_, O_WRONLY | O_APPEND);
  if (!write_all(file_, {buffer_.get(), used_})) fail_on("write", path_);
  // The disk works while we encode, so that little is left for the final sync.
  sync_file_range(file_.get(), static_cast<off_t>(written_), static_cast<off_t>(used_), SYNC_FILE_RANGE_WRITE);
  written_ += std::exchange(used_, 0);
}

void DurableFile::finish() {
  write_out();
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail_on("write", path_);
  file_ = {};
}

void make_durable(const fs::path& path) {
  if (fsync(open_file(path, O_RDONLY).get()) != 0 && errno != EINVAL) fail_on("write", path);
}

}  // namespace hpctrace::ctf
