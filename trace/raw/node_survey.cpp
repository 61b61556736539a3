#include "trace/raw/node_survey.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"
#include "trace/raw/process_definitions.hpp"

namespace hpctrace::raw {

NodeSurvey NodeSurvey::of(const NodeFolder& node, const PacketIndex& index, bool runs_elsewhere,
                          std::set<std::string>& types) {
  NodeSurvey survey;
  survey.host = node.path().filename();
  trace::Catalog catalog;
  for (const auto& [id, streams] : index.processes()) {
    const ProcessDefinitions definitions(streams, catalog);
    Process& process = survey.processes.emplace_back(
        Process{id, 0, definitions.rank, definitions.threads, definitions.started, definitions.started_wall_time});
    for (const auto& [thread, stream] : streams) {
      for (const auto& [sequence, packet] : stream) {
        process.bytes += packet.size();
        if (thread == definitions_thread && is_compressed(packet.bytes)) packet.forget();
      }
    }
  }
  for (std::string& line : catalog.type_lines()) types.insert(std::move(line));
  if (const auto samples = index.clock_samples()) std::tie(survey.first_sample, survey.last_sample) = *samples;
  survey.broken_packets = index.damage();

  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(node.path(), ignored)) {
    if (const std::string name = entry.path().filename(); name.starts_with(NodeFolder::job_prefix))
      survey.jobs.insert(name);
  }

  trace::Integrity& integrity = survey.integrity;
  integrity.transport = index.used_fallback() ? "file" : "lttng";
  integrity.is_running = index.is_running();
  if (!runs_elsewhere && !node.shm() && !node.is_sealed()) {
    integrity.damage.insert(fmt::format("node {} stopped before it had stored everything; {}", survey.host,
                                        fs::exists(node.disconnect_mark())
                                            ? "fetch its own raw/ and run 'hpctrace finish' to add the rest"
                                            : "if it has not restarted, 'hpctrace finish' there recovers the rest"));
  }
  const std::string notes = read_file(node.notes()).value_or("");
  for (const std::string_view note : split(notes, "\n")) integrity.notes.emplace(note);
  return survey;
}

const NodeSurvey::Process* NodeSurvey::first_process() const {
  const Process* first = nullptr;
  for (const Process& process : processes) {
    if (process.started && (first == nullptr || process.started->ticks < first->started->ticks)) first = &process;
  }
  return first;
}

}  // namespace hpctrace::raw
