#include "output/tables/table.hpp"

namespace hpctrace::output::tables {

Table::Table(std::vector<Column> columns, Sink sink) : columns_(std::move(columns)), sink_(std::move(sink)) {
  index_of("");
}

void Table::flush() {
  sink_(*this);
  for (Column& column : columns_) column.values.clear();
  old_texts_ = texts_.size();
}

std::uint32_t Table::index_of(std::string_view text) {
  if (const auto known = indices_.find(text); known != indices_.end()) return known->second;
  const auto index = static_cast<std::uint32_t>(texts_.size());
  indices_.emplace(texts_.emplace_back(text), index);
  return index;
}

}  // namespace hpctrace::output::tables
