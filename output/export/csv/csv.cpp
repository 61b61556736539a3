// The tables as CSV, by RFC 4180.
#include <fmt/compile.h>

#include <bit>

#include "output/export/formats.hpp"
#include "output/export/output_file.hpp"
#include "output/tables/tables.hpp"

namespace hpctrace::output::exports {
namespace {

using namespace tables;

std::string cell_of(std::string_view text) {
  std::string cell = "\"";
  // A spreadsheet runs what starts like a formula, even in quotes and after blanks.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos)
    cell += '\'';
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

class CsvFile {
 public:
  explicit CsvFile(const fs::path& path) : file_(path) {}

  void add(const Table& batch) {
    out_.clear();
    if (cells_.empty()) {
      for (const Column& column : batch.columns()) out_.append(column.name).push_back(',');
      out_.back() = '\n';
    }
    while (cells_.size() < batch.texts().size()) cells_.push_back(cell_of(batch.texts()[cells_.size()]));
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (const Column& column : batch.columns()) {
        append(column.kind, column.values[row]);
        out_ += ',';
      }
      out_.back() = '\n';
    }
    file_.write(out_);
  }

 private:
  void append(Column::Kind kind, std::int64_t value) {
    std::array<char, 32> digits{};
    char* end = digits.data();
    switch (kind) {
      case Column::Kind::text: out_ += cells_[value]; return;
      case Column::Kind::integer: end = fmt::format_to(end, FMT_COMPILE("{}"), value); break;
      case Column::Kind::real: end = fmt::format_to(end, "{}", std::bit_cast<double>(value)); break;
      case Column::Kind::time:
        end = fmt::format_to(end, FMT_COMPILE("{}{}.{:09}"), value < 0 ? "-" : "", std::abs(value) / std::nano::den,
                             std::abs(value) % std::nano::den);
    }
    out_.append(digits.data(), end);
  }

  OutputFile file_;
  std::vector<std::string> cells_;  // For each text.
  std::string out_;
};

trace::Integrity write_csv_file(const Request& request, std::string_view table, const fs::path& path) {
  const auto trace = request.open();
  CsvFile file(path);
  return read_table(table, *trace, request.selection, 1, [&] { return [&](const Table& batch) { file.add(batch); }; });
}

trace::Integrity write_csv(const Request& request) {
  if (!request.table.empty()) return write_csv_file(request, request.table, request.output);
  trace::Integrity integrity;
  for (const std::string_view table : table_names)
    integrity = write_csv_file(request, table, request.output / (std::string(table) + ".csv"));
  return integrity;
}

}  // namespace

Format csv_format() {
  return {
      .name = "csv", .reader = "a spreadsheet", .opened_file = "slices.csv", .has_tables = true, .write = write_csv};
}

}  // namespace hpctrace::output::exports
