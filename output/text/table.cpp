#include "output/text/table.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace hpctrace::output {

std::string paragraph(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text.empty() ? text : text + "\n";
}

std::string Table::text(std::size_t most_rows) const {
  if (rows_.empty()) return {};
  const std::size_t shown = std::min(rows_.size(), most_rows);
  std::vector<std::vector<std::string>> lines{headings_};
  for (std::string& heading : lines.front()) heading.erase(0, heading.starts_with('>') ? 1 : 0);
  if (shown < rows_.size()) lines.front().front() += fmt::format(" ({} of {})", shown, rows_.size());
  lines.insert(lines.end(), rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(shown));
  std::vector<std::size_t> widths(headings_.size());
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }

  std::string text = "\n";
  for (const auto& cells : lines) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell = printable(cells[i]);
      line += headings_[i].starts_with('>') ? fmt::format("{:>{}}  ", cell, widths[i])
                                            : fmt::format("{:<{}}  ", cell, widths[i]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace hpctrace::output
