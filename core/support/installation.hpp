// Where the parts of hpctrace lie. All follows from one part's own path, so the tree can be moved.
#pragma once

#include "core/support/file.hpp"

namespace hpctrace {

class Installation {
 public:
  explicit Installation(fs::path prefix) : prefix_(std::move(prefix)) {}

  // For bin/hpctrace.
  static Installation of_command() { return Installation(own_program().parent_path().parent_path()); }
  // For a program in lib/hpctrace.
  static Installation of_helper() { return Installation(own_program().parent_path().parent_path().parent_path()); }

  [[nodiscard]] fs::path command() const { return prefix_ / "bin/hpctrace"; }
  [[nodiscard]] fs::path loader() const { return prefix_ / "lib/libhpctrace.so"; }
  [[nodiscard]] fs::path part(std::string_view name) const { return prefix_ / "lib/hpctrace" / name; }
  [[nodiscard]] fs::path collector() const { return part("hpctrace-collector"); }
  [[nodiscard]] fs::path cuda_back_end() const { return part("libhpctrace-cuda.so"); }
  [[nodiscard]] fs::path analysis_xml() const { return prefix_ / "share/hpctrace/hpctrace.xml"; }

 private:
  static fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

  fs::path prefix_;
};

}  // namespace hpctrace
