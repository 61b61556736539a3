#include "trace/packed/contents.hpp"

#include <fmt/format.h>

#include "core/events/mpi.hpp"
#include "core/support/text.hpp"
#include "trace/model/stored_integrity.hpp"
#include "trace/model/trace.hpp"
#include "trace/packed/blocks.hpp"
#include "trace/packed/bytes.hpp"
#include "trace/packed/compression.hpp"
#include "trace/packed/parity.hpp"

namespace hpctrace::packed {
namespace {

constexpr std::string_view first_words = "hpctrace format ";
constexpr std::size_t largest_contents = std::size_t{1} << 30;

std::string first_line() { return fmt::format("{}{}\n", first_words, format); }

void read_tables(Cursor& cursor, trace::Catalog& catalog, Contents& contents) {
  for (Cursor types(cursor.text()); !types.at_end();) {
    const std::uint64_t number = types.number() % UINT16_MAX;
    contents.types.resize(std::max<std::size_t>(contents.types.size(), number + 1));
    contents.types[number] = &catalog.add_type("0 " + std::string(types.text()));
  }
  for (Cursor ranks(cursor.text()); !ranks.at_end();) {
    RankPlace& place = contents.ranks[static_cast<int>(ranks.number() % trace::largest_job)];
    for (std::uint64_t* number : {&place.events, &place.file, &place.part, &place.index}) *number = ranks.number();
  }
  Cursor waits(cursor.text());
  contents.longest_waits.shift = waits.byte() % 64U;
  while (!waits.at_end()) contents.longest_waits.bins.emplace_back(waits.number() % (latest_time.count() / 4));
}

}  // namespace

std::string store_contents(const Contents& contents, const trace::Catalog& catalog) {
  std::string types;
  for (std::size_t number = 0; number < contents.types.size(); ++number) {
    if (contents.types[number] == nullptr) continue;
    put_number(types, number);
    put_text(types, contents.types[number]->signature());
  }
  std::string ranks;
  for (const auto& [rank, place] : contents.ranks) {
    put_number(ranks, static_cast<std::uint64_t>(rank));
    for (const std::uint64_t number : {place.events, place.file, place.part, place.index}) put_number(ranks, number);
  }
  std::string waits(1, static_cast<char>(contents.longest_waits.shift));
  for (const trace::Time length : contents.longest_waits.bins) put_number(waits, bits_of(length));

  std::string bytes;
  put_number(bytes, format);
  put_number(bytes, contents.trace_id);
  for (const std::string& text :
       {types, ranks, waits, trace::save_integrity(contents.integrity), trace::save_catalog(catalog, false)})
    put_text(bytes, text);
  std::string compressed;
  compress(bytes, Content::names, compressed);
  return first_line() + with_parity(compressed);
}

bool is_packed_metadata(std::string_view bytes) { return bytes.starts_with(first_words); }

Contents load_contents(const fs::path& path, trace::Catalog& catalog) {
  const std::string file = read_file(path).value_or("");
  // The first line may be the damaged part, so it counts only where the rest makes no sense.
  const auto compressed = without_parity(std::string_view(file).substr(std::min(first_line().size(), file.size())));
  const std::string bytes = decompress(compressed.value_or(""), largest_contents).value_or("");
  Cursor cursor(bytes);
  if (cursor.number() != format) {
    const std::string_view line = std::string_view(file).substr(0, file.find('\n'));
    const auto version =
        is_packed_metadata(line) ? parse_number<std::uint64_t>(line.substr(first_words.size())) : std::nullopt;
    if (version > format) throw trace::newer_format(path.parent_path(), *version, format);
    throw Error(path.string() +
                " is missing or damaged, and the events cannot be read without it. Restore it from a copy; or, if "
                "raw/ was kept, remove packed/ and run 'hpctrace finish'.");
  }
  Contents contents;
  contents.trace_id = static_cast<std::uint32_t>(cursor.number());
  read_tables(cursor, catalog, contents);
  contents.integrity = trace::load_integrity(cursor.text());
  trace::load_catalog(cursor.text(), catalog);
  contents.integrity.events = 0;
  contents.integrity.ranks.clear();
  for (const auto& [rank, place] : contents.ranks) contents.integrity.ranks.insert(rank);
  return contents;
}

}  // namespace hpctrace::packed
