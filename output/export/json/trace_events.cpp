// Trace Event JSON. A rank is a process; a slice is a B and an E; an arrow is a flow from an s to an f.
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "output/common/warnings.hpp"
#include "output/export/formats.hpp"
#include "output/export/output_file.hpp"
#include "output/slices/arrows.hpp"
#include "output/slices/event_kinds.hpp"
#include "output/slices/samples.hpp"

namespace hpctrace::output::exports {
namespace {

// Takes any bytes. What is not UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(text, is_plain)) [[likely]] {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

class TraceEventWriter final : public SliceSink {
 public:
  TraceEventWriter(const fs::path& path, const trace::Catalog& catalog, Time window_begin)
      : file_(path), catalog_(catalog), window_begin_(window_begin) {}

  void enter(const Event& event) override {
    thread_names_[{event.rank, event.thread}];
    begin_record('B', {event.rank, event.thread}, event.time);
    name_record(event.label, family_of(*event.type));
    end_record_with_fields(event);
    tasks_.add(event);
  }

  void leave(const SliceEnd& end) override {
    begin_record('E', end.thread, end.time);
    out_ += R"(,"args":{)";
    if (end.true_begin < window_begin_ || end.true_end > end.time)
      append(FMT_COMPILE(R"("true_duration_ns":{},)"), (end.true_end - end.true_begin).count());
    if (end.exit == nullptr) {
      out_ += end.reason == SliceEnd::Reason::cut ? R"("end":"cut"}})" : R"("end":"still open"}})";
      return;
    }
    end_args_with_fields(*end.exit);
    tasks_.add(*end.exit);
  }

  void instant(const Event& event) override {
    const ThreadId thread{event.rank, event.thread};
    std::string& thread_name = thread_names_[thread];
    if (const auto name = event.get_if<user::thread_name>()) thread_name = name->text;
    bool is_counter = false;
    each_counter(event, [&](std::string_view name, double value) {
      if (!std::isfinite(value)) return;  // JSON has no number for it, so it goes as an instant.
      is_counter = true;
      begin_record('C', thread, event.time);
      name_record(name, family_of(*event.type));
      // A counter belongs to a process, unless it has an id.
      if (event.is(sampling::counter)) append(FMT_COMPILE(R"(,"id":"thread {}")"), event.thread);
      fmt::format_to(std::back_inserter(out_), R"(,"args":{{"value":{}}}}})", value);
    });
    if (is_counter) return;
    begin_record('i', thread, event.time);
    name_record(event.is(sampling::sample) ? catalog_.site(event.site).function : event.type->name,
                family_of(*event.type));
    out_ += R"(,"s":"t")";
    end_record_with_fields(event);
    tasks_.add(event);
  }

  void add(const Arrow& arrow) {
    constexpr std::array<std::string_view, 3> names{"message", "task", "dependence"};
    const std::string_view name = names.at(static_cast<std::size_t>(arrow.kind));
    ++arrows_;
    for (const auto& [phase, end] : {std::pair('s', arrow.from), std::pair('f', arrow.to)}) {
      begin_record(phase, end.thread, end.time);
      name_record(name, name);
      append(FMT_COMPILE(R"(,"id":{}{})"), arrows_, phase == 'f' ? R"(,"bp":"e")" : "");
      if (arrow.kind == Arrow::Kind::message)
        append(FMT_COMPILE(R"(,"args":{{"bytes":{},"tag":{}}})"), arrow.bytes, arrow.tag);
      out_ += '}';
    }
  }

  void finish(const trace::Integrity& integrity, const analysis::Selection& selection) {
    std::optional<int> rank;
    for (const auto& [thread, name] : thread_names_) {
      if (std::exchange(rank, thread.rank) != thread.rank)
        describe("process", fmt::format("rank {}", thread.rank), thread.rank, thread, selection.from);
      describe("thread", thread_title(thread.thread, name), thread.thread, thread, selection.from);
    }
    std::string missing;
    for (const std::string& line : caveats(selection, integrity)) missing += (missing.empty() ? "" : " ") + line;
    out_ += "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"program\":";
    append_json_string(out_, integrity.program);
    out_ += R"(,"missing":)";
    append_json_string(out_, missing);
    out_ += "}}\n";
    write_out();
  }

 private:
  // For short pieces.
  template <class Format, class... Values>
  void append(const Format& format, const Values&... values) {
    std::array<char, 160> piece;
    out_.append(piece.data(), fmt::format_to(piece.data(), format, values...));
  }

  // In microseconds, with every nanosecond kept.
  void begin_record(char phase, ThreadId thread, Time time) {
    if (out_.size() > std::size_t{1} << 20) write_out();
    out_ += std::exchange(separator_, ",\n");
    const auto nanoseconds = std::max<std::int64_t>(time.count(), 0);
    append(FMT_COMPILE(R"({{"ph":"{}","pid":{},"tid":{},"ts":{}.{:03})"), phase, thread.rank, thread.thread,
           nanoseconds / 1000, nanoseconds % 1000);
  }

  void name_record(std::string_view name, std::string_view category) {
    append_json_string(out_ += R"(,"name":)", name);
    append_json_string(out_ += R"(,"cat":)", category);
  }

  void end_record_with_fields(const Event& event) {
    out_ += R"(,"args":{)";
    end_args_with_fields(event);
  }

  void end_args_with_fields(const Event& event) {
    for (const Field& field : event.type->fields) {
      if (field.kind == FieldKind::site) continue;
      append_json_string(out_, field.name);
      out_ += ':';
      append_value(event, field);
      out_ += ',';
    }
    if (event.site != trace::unknown_site) out_.append(R"("site":)").append(site_text(event.site));
    // Only of samples: on every call it would make the file several times as large.
    if (sample_of(event) && event.path != trace::no_path) {
      if (out_.back() != ',') out_ += ',';
      append_json_string(out_ += R"("path":)", folded_path(catalog_, event.path));
    }
    if (out_.back() == ',') out_.pop_back();
    out_ += "}}";
  }

  void append_value(const Event& event, const Field& field) {
    const std::uint64_t bits = event.bits(&field);
    switch (field.kind) {
      case FieldKind::signed_: return append(FMT_COMPILE("{}"), field.widen(bits));
      case FieldKind::hex: return append(FMT_COMPILE(R"("{:#x}")"), bits);
      case FieldKind::enumeration: return append_json_string(out_, field.label(bits));
      case FieldKind::text: return append_json_string(out_, event.text(&field));
      case FieldKind::real: {
        const auto value = std::bit_cast<double>(bits);
        out_ += std::isfinite(value) ? fmt::format("{}", value) : fmt::format(R"("{}")", value);
        return;
      }
      case FieldKind::list: {
        const StoredList list{event.text(&field)};
        out_ += '[';
        for (std::size_t at = 0; at < list.size(); ++at)
          append(FMT_COMPILE(R"({}"{:#x}")"), at == 0 ? "" : ",", list[at]);
        out_ += ']';
        return;
      }
      default: return append(FMT_COMPILE("{}"), bits);
    }
  }

  const std::string& site_text(trace::SiteId site) {
    const auto [entry, is_new] = sites_.try_emplace(site);
    if (is_new) append_json_string(entry->second, catalog_.site(site).full());
    return entry->second;
  }

  void describe(std::string_view what, std::string_view title, std::int64_t number, ThreadId thread, Time time) {
    begin_record('M', thread, time);
    append_json_string(out_ += fmt::format(R"(,"name":"{}_name","args":{{"name":)", what), title);
    out_ += "}}";
    begin_record('M', thread, time);
    out_ += fmt::format(R"(,"name":"{}_sort_index","args":{{"sort_index":{}}}}})", what, number);
  }

  void write_out() {
    file_.write(out_);
    out_.clear();
  }

  OutputFile file_;
  const trace::Catalog& catalog_;
  Time window_begin_;
  std::string out_ = R"({"traceEvents":[)";
  std::string_view separator_ = "\n";
  std::unordered_map<trace::SiteId, std::string> sites_;
  trace::ByThread<std::string> thread_names_;  // Of all threads, most of which have none.
  TaskArrows tasks_{[this](const Arrow& arrow) { add(arrow); }};
  std::uint64_t arrows_ = 0;
};

trace::Integrity write_trace_events(const Request& request) {
  const auto trace = request.open();
  TraceEventWriter writer(request.output, trace->catalog(), request.selection.from);
  trace::Integrity integrity =
      read_slices(*trace, request.selection, writer, [&](const Arrow& arrow) { writer.add(arrow); });
  writer.finish(integrity, request.selection);
  return integrity;
}

}  // namespace

Format json_format() { return {.name = "json", .reader = "Perfetto", .write = write_trace_events}; }

}  // namespace hpctrace::output::exports
