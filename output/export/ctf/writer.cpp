// A part of a trace, as a finished trace of its own.
#include <fmt/format.h>

#include "core/events/core.hpp"
#include "core/job/trace_folder.hpp"
#include "core/support/installation.hpp"
#include "output/common/warnings.hpp"
#include "output/export/formats.hpp"
#include "output/slices/cut.hpp"
#include "trace/ctf/metadata.hpp"
#include "trace/ctf/stream_writer.hpp"

namespace hpctrace::output::exports {
namespace {

constexpr std::array<std::string_view, max_variable_fields> blanks{};

class CtfWriter final : public SliceSink {
 public:
  CtfWriter(fs::path folder, const trace::Catalog& source, analysis::Selection selection)
      : folder_(std::move(folder)), source_(source), selection_(std::move(selection)) {
    contents_.widths = ctf::Widths::widest(source);
  }

  void enter(const Event& event) override { write(event); }
  void instant(const Event& event) override { write(event); }

  void leave(const SliceEnd& end) override {
    if (end.exit != nullptr) return write(*end.exit);
    // `hpctrace where` finds in the copy what it finds in the trace.
    if (end.reason == SliceEnd::Reason::trace_end) return;
    const trace::Type& entered = *end.entered;
    const trace::Type* exit = source_.exit_of(entered);
    // The outcome is not known, and must not read as success.
    const Scalars scalars{entered.is_openmp() ? end.subject : UINT32_MAX};
    stream(end.thread.rank)
        .add({.type = exit != nullptr ? &own_type(*exit)
                                      : &types_.add_type(fmt::format("0 {}:{}_exit {}", entered.provider, entered.stem,
                                                                     entered.group)),
              .time = end.time,
              .rank = end.thread.rank,
              .thread = end.thread.thread,
              .depth = end.depth,
              .label = {},
              .context = {},
              .values = {scalars.data(), blanks.data()}});
  }

  void finish(const trace::Integrity& whole) {
    contents_.integrity = part_of(whole);
    for (auto& [rank, writer] : streams_) {
      writer->finish();
      writer->describe(rank, contents_);
    }
    write_file(folder_ / "metadata", ctf::write_metadata(contents_, source_));
  }

 private:
  struct Copy {
    explicit Copy(const trace::Type& /*original*/) {}
    const trace::Type* type = nullptr;
  };

  const trace::Type& own_type(const trace::Type& original) {
    const trace::Type*& type = copies_[original].type;
    if (type == nullptr) type = &types_.add_type("0 " + original.signature());
    return *type;
  }

  void write(Event event) {
    event.type = &own_type(*event.type);
    stream(event.rank).add(event);
  }

  ctf::StreamWriter& stream(int rank) {
    std::unique_ptr<ctf::StreamWriter>& writer = streams_[rank];
    if (writer) return *writer;
    writer = std::make_unique<ctf::StreamWriter>(folder_ / ctf::stream_file_name(rank), contents_.widths,
                                                 ctf::DurableFile::Company::crowd);
    if (selection_.from > Time{}) mark_unknown_past(*writer, rank);
    return *writer;
  }

  // Messages pair by their order, which the copy's reader cannot know. Without this it would pair the wrong ones.
  void mark_unknown_past(ctf::StreamWriter& writer, int rank) {
    const Scalars zeros{};
    writer.add({.type = &types_.add_type(core::overwritten),
                .time = selection_.from,
                .rank = rank,
                .label = {},
                .context = {},
                .values = {zeros.data(), blanks.data()}});
  }

  [[nodiscard]] trace::Integrity part_of(const trace::Integrity& whole) const {
    trace::Integrity part = whole;
    part.end = selection_.clip(whole.end);
    if (!selection_.is_everything()) part.notes.insert(selection_note(selection_, whole));
    if (whole.is_running) part.notes.emplace("the job was still running when this copy was made.");
    return part;
  }

  fs::path folder_;
  const trace::Catalog& source_;
  analysis::Selection selection_;
  trace::Catalog types_;  // The copy may need some that the trace lacks.
  trace::PerType<Copy> copies_;
  ctf::Contents contents_;
  trace::ByRank<std::unique_ptr<ctf::StreamWriter>> streams_;
};

trace::Integrity write_ctf(const Request& request) {
  const auto trace = request.open();
  const TraceFolder folder(request.output);
  fs::create_directory(folder.ctf());
  CtfWriter writer(folder.ctf(), trace->catalog(), request.selection);
  trace::Integrity integrity = read_cut(*trace, request.selection, writer);
  writer.finish(integrity);
  if (const auto analysis = read_file(Installation::of_command().analysis_xml()))
    write_file(folder.analysis_xml(), *analysis);
  return integrity;
}

}  // namespace

Format ctf_format() { return {.name = "ctf", .reader = "Trace Compass", .opened_file = "ctf", .write = write_ctf}; }

}  // namespace hpctrace::output::exports
