#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hpctrace::output {

// A line each, safe for a terminal, and then an empty one. Nothing if there are none.
std::string paragraph(const std::vector<std::string>& lines);

// Aligned columns for the terminal.
class Table {
 public:
  // A heading that begins with '>' is aligned to the right, with its column.
  explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  // After a blank line. Nothing if there are no rows. The first heading says if some are left out.
  [[nodiscard]] std::string text(std::size_t most_rows = SIZE_MAX) const;

 private:
  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace hpctrace::output
