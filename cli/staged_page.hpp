// A web page that appears whole or not at all. It replaces an earlier page, and anything else at its path is kept.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "cli/staged_output.hpp"
#include "output/html/page.hpp"

namespace hpctrace::cli {

class StagedPage {
 public:
  explicit StagedPage(const fs::path& file) : file_(file), staged_(file, StagedOutput::Kind::file, existing(file)) {}

  void publish(std::string_view page) {
    if (!write_all(file_ == "-" ? Descriptor(dup(STDOUT_FILENO)) : open_file(staged_.path(), O_WRONLY), page))
      fail_on("write", file_);
    staged_.publish();
  }

 private:
  static StagedOutput::Existing existing(const fs::path& file) {
    std::error_code ignored;
    const bool is_earlier = fs::is_regular_file(file, ignored) &&
                            output::html::is_page(Mapping(try_open(file, O_RDONLY), Mapping::Access::read).bytes());
    return is_earlier ? StagedOutput::Existing::replace : StagedOutput::Existing::keep;
  }

  fs::path file_;
  StagedOutput staged_;
};

}  // namespace hpctrace::cli
