// One table in binary batches, which the Python package takes without parsing. docs/python.md has the layout.
#include <mutex>
#include <nlohmann/json.hpp>

#include "output/export/formats.hpp"
#include "output/export/output_file.hpp"
#include "output/tables/tables.hpp"

namespace hpctrace::output::exports {
namespace {

using namespace tables;

// The narrower the values, the less goes through the pipe.
template <class Narrow>
bool try_append(std::string& out, const std::vector<std::int64_t>& values) {
  if (!std::ranges::all_of(values, [](std::int64_t value) { return std::in_range<Narrow>(value); })) return false;
  const std::vector<Narrow> narrow(values.begin(), values.end());
  out.append(reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(Narrow));
  return true;
}

std::string header_and_values(const Table& batch, int source) {
  constexpr std::array kinds{"integer", "time", "real", "text"};
  std::string values;
  nlohmann::json columns;
  for (const Column& column : batch.columns()) {
    const int width = try_append<std::int8_t>(values, column.values)    ? 1
                      : try_append<std::int16_t>(values, column.values) ? 2
                      : try_append<std::int64_t>(values, column.values) ? 8
                                                                        : 0;
    columns.push_back({{"name", column.name}, {"kind", kinds.at(static_cast<int>(column.kind))}, {"width", width}});
  }
  const std::vector texts(batch.texts().begin() + static_cast<std::ptrdiff_t>(batch.old_texts()), batch.texts().end());
  const nlohmann::json header{{"source", source}, {"rows", batch.rows()}, {"columns", columns}, {"texts", texts}};
  return header.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + '\n' + values;
}

trace::Integrity write_columns(const Request& request) {
  const auto trace = request.open();
  const OutputFile file(request.output);
  std::mutex lock;
  std::atomic<int> sources = 0;
  return read_table(request.table, *trace, request.selection, 0, [&] {
    return [&, source = sources++](const Table& batch) {
      const std::string bytes = header_and_values(batch, source);
      const std::lock_guard guard(lock);
      file.write(bytes);
    };
  });
}

}  // namespace

Format columns_format() {
  return {.name = "columns", .reader = "the Python package", .has_tables = true, .write = write_columns};
}

}  // namespace hpctrace::output::exports
