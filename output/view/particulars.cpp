#include "output/view/particulars.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "output/html/page_data.hpp"
#include "output/view/read_exactly.hpp"

namespace hpctrace::output::view {
namespace {

std::string value_text(const trace::Event& event, const Field& field) {
  const std::uint64_t bits = event.bits(&field);
  switch (field.kind) {
    case FieldKind::signed_: return fmt::to_string(field.widen(bits));
    case FieldKind::hex: return fmt::format("{:#x}", bits);
    case FieldKind::real: return fmt::to_string(std::bit_cast<double>(bits));
    case FieldKind::enumeration: return std::string(field.label(bits));
    case FieldKind::text: return std::string(event.text(&field));
    case FieldKind::list: {
      const StoredList list{event.text(&field)};
      std::string text;
      for (std::size_t at = 0; at < list.size(); ++at) text += fmt::format("{}{:#x}", at == 0 ? "" : ", ", list[at]);
      return text;
    }
    default: return fmt::to_string(bits);
  }
}

// The fields of its two ends.
Json arguments_data(const trace::Trace& trace, const Instance& instance) {
  Json arguments = Json::array();
  for (const auto& [shape, time] : {std::pair(Shape::enter, instance.slice.begin), {Shape::exit, instance.slice.end}}) {
    bool is_found = false;
    read_exactly(trace, instance.thread.rank, time, time + Time(1), [&, wanted = shape](const trace::Event& event) {
      if (event.type->shape != wanted || event.thread != instance.thread.thread) return;
      if (event.depth != instance.level + 1 || std::exchange(is_found, true)) return;
      for (const Field& field : event.type->fields) {
        const Json argument{field.name, value_text(event, field)};
        if (field.kind != FieldKind::site && std::ranges::count(arguments, argument) == 0)
          arguments.push_back(argument);
      }
    });
  }
  return arguments;
}

Json messages_data(const Index& index, const Instance& instance) {
  const int rank = instance.thread.rank;
  const Time begin = instance.slice.begin;
  const Time last = std::max(begin, instance.slice.end - Time(1));
  Json messages = Json::array();
  find_links(*index.file, index.messages, {rank, rank, begin, begin}, [&](const Message& message) {
    const bool sends = message.from.rank == rank && (message.sent == begin || message.completed == begin);
    const bool posts = message.to.rank == rank && message.posted == begin && message.received != last;
    if (sends || posts) messages.push_back(message_data(message));
  });
  find_links(*index.file, index.messages, {rank, rank, last, last, false}, [&](const Message& message) {
    const bool is_listed = message.from.rank == rank && (message.sent == begin || message.completed == begin);
    if (message.received == last && !is_listed) messages.push_back(message_data(message));
  });
  return messages;
}

}  // namespace

Json particulars_data(const Index& index, const Analyses& analyses, const Instance& instance) {
  const auto found = analyses.waits(instance.thread, instance.slice.begin, instance.slice.end);
  Json waits = Json::array();
  for (const Message& wait : found.value_or(std::vector<Message>())) {
    waits.push_back({{"kind", name_of(static_cast<analysis::WaitKind>(wait.tag))},
                     {"length", wait.length().count()},
                     {"until", wait.received.count()},
                     {"partner", {{"rank", wait.from.rank}, {"thread", wait.from.thread}}}});
  }
  return {{"arguments", arguments_data(index.trace, instance)},
          {"messages", messages_data(index, instance)},
          {"waits", std::move(waits)},
          {"hasWaits", found.has_value()}};
}

Json source_data(const trace::Catalog& catalog, trace::SiteId site) {
  constexpr int lines_around = 5;
  constexpr std::size_t longest_line = 300;
  if (site >= catalog.site_count()) throw Error("the trace has no such site.");
  const SourceLine& place = catalog.site(site);
  const int first = std::max(place.line - lines_around, 1);
  Json data{{"file", place.line > 0 ? place.file : ""},
            {"line", place.line},
            {"first", first},
            {"lines", Json::array()},
            {"note", site == trace::unknown_site ? "" : place.symbols_advice()}};
  if (place.line <= 0) return data;

  std::error_code ignored;
  const Mapping file(fs::is_regular_file(place.file, ignored) ? try_open(place.file, O_RDONLY) : Descriptor(),
                     Mapping::Access::read);
  std::string_view rest = file.bytes();
  for (int number = 1; !rest.empty() && number - lines_around <= place.line; ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (number < first) continue;
    data["lines"].push_back(std::string(line.substr(0, longest_line)) + (line.size() > longest_line ? "..." : ""));
  }
  if (!file) {
    data["note"] = "This file cannot be read on the host of hpctrace view.";
  } else if (first + std::ssize(data["lines"]) <= place.line) {
    data["note"] = "This file has changed since the program was built: it no longer has that line.";
  }
  return data;
}

}  // namespace hpctrace::output::view
