// Rows of a table, stored by column and handed on in batches.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

namespace hpctrace::output::tables {

struct Column {
  enum class Kind : std::uint8_t {
    integer,
    time,  // Nanoseconds, shown as seconds.
    real,  // The bits of a double.
    text,  // An index of the table's `texts`.
  };

  std::string_view name;
  Kind kind;
  std::vector<std::int64_t> values{};
};

class Table {
 public:
  using Sink = std::function<void(const Table&)>;
  static constexpr std::size_t batch_rows = std::size_t{1} << 15;

  // `sink` gets each batch.
  Table(std::vector<Column> columns, Sink sink);

  // A value for each column.
  template <class... Values>
  void add(Values... values) {
    Column* column = columns_.data();
    (column++->values.push_back(static_cast<std::int64_t>(values)), ...);
    if (rows() == batch_rows) flush();
  }
  // After the last row. It gives a batch even if that is empty.
  void flush();

  std::uint32_t index_of(std::string_view text);

  [[nodiscard]] std::size_t rows() const { return columns_.front().values.size(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  // It only grows. The first is empty.
  [[nodiscard]] const std::deque<std::string>& texts() const { return texts_; }
  // How many of them the earlier batches had.
  [[nodiscard]] std::size_t old_texts() const { return old_texts_; }

 private:
  std::vector<Column> columns_;
  Sink sink_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> indices_;
  std::size_t old_texts_ = 0;
};

}  // namespace hpctrace::output::tables
