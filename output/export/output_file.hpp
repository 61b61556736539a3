#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "core/support/file.hpp"

namespace hpctrace::output::exports {

// A new file, or standard output for "-".
class OutputFile {
 public:
  explicit OutputFile(const fs::path& path)
      : path_(path), file_(path == "-" ? Descriptor(dup(STDOUT_FILENO)) : open_file(path, O_WRONLY | O_CREAT)) {}

  void write(std::string_view bytes) const {
    if (!write_all(file_, bytes)) fail_on("write", path_);
  }

 private:
  fs::path path_;
  Descriptor file_;
};

}  // namespace hpctrace::output::exports
