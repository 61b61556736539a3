#include "test/unit/trace/mpi_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "core/support/text.hpp"
#include "trace/matching/traffic.hpp"
#include "trace/workers/threads.hpp"

namespace hpctrace::test {
namespace {

using trace::Call;
using trace::Operation;
using trace::OperationPtr;

// Each function's fields at its enter and at its exit.
const std::vector<std::array<const char*, 3>> functions{{"Send", "comm:x64 dest:s32 tag:s32", "sent_bytes:u64"},
                                                        {"Irecv", "comm:x64 source:s32 tag:s32", "request:x64"},
                                                        {"Wait", "request:x64", ""},
                                                        {"Barrier", "comm:x64", ""},
                                                        {"Bcast", "comm:x64 root:s32", ""},
                                                        {"Comm_idup", "comm:x64", "request:x64"},
                                                        {"Comm_create_group", "comm:x64", "newcomm:x64"},
                                                        {"File_write_all_begin", "fh:x64", ""},
                                                        {"File_write_all_end", "fh:x64", ""},
                                                        {"Put", "win:x64 target_rank:s32", ""},
                                                        {"Rget", "win:x64 target_rank:s32", "request:x64"},
                                                        {"Win_fence", "win:x64", ""},
                                                        {"Win_post", "win:x64", ""},
                                                        {"Win_start", "win:x64", ""},
                                                        {"Win_complete", "win:x64", ""},
                                                        {"Win_wait", "win:x64", ""},
                                                        {"Win_lock", "win:x64 arg_rank:s32 lock_type:s32", ""},
                                                        {"Win_unlock", "win:x64 arg_rank:s32", ""},
                                                        {"Win_lock_all", "win:x64", ""},
                                                        {"Win_flush_all", "win:x64", ""}};

// "0:Win_wait@120".
std::string text_of(int rank, const Call& call) {
  return fmt::format("{}:{}@{}", rank, call.type->stem.substr(4), call.enter.count());
}

class Recorder final : public trace::TrafficListener {
 public:
  MpiScript::Matches found;

  void on_message(const Operation& send, const Operation& receive, bool /*is_ordered*/) override {
    found.messages.emplace_back(send.sent_bytes, receive.posted.enter.count());
  }
  void on_unreceived(const Operation& send) override { add("unreceived " + text_of(send.rank, send.posted)); }
  void on_collective(std::span<const OperationPtr> parts) override { add_parts("collective", parts); }
  void on_gathering(std::span<const OperationPtr> parts) override { add_parts("gathering", parts); }
  void on_epoch(int rank, const Call& waiting, int peer, const Call& awaited) override {
    add(text_of(rank, waiting) + " needs " + text_of(peer, awaited));
  }
  void on_remote_access(int rank, const Call& call, int target) override {
    add(fmt::format("{} reaches {}", text_of(rank, call), target));
  }

 private:
  void add(std::string line) { found.others.push_back(std::move(line)); }
  void add_parts(std::string line, std::span<const OperationPtr> parts) {
    for (const OperationPtr& part : parts) {
      line += " " + text_of(part->rank, part->posted);
      if (part->completed.enter != part->posted.enter) line += fmt::format("-{}", part->completed.enter.count());
    }
    add(line);
  }
};

}  // namespace

MpiScript::MpiScript(int ranks) : ranks_(ranks) {
  std::string schema = schema_text(core::provider, core::events) + schema_text(pmpi::provider, pmpi::events);
  for (const auto& [name, enter, exit] : functions) {
    schema += fmt::format("0 {0}:MPI_{1}_enter - {2}\n0 {0}:MPI_{1}_exit - return_value:s32 {3}\n", pmpi::provider,
                          name, enter, exit);
  }
  for (const std::string_view line : split(schema, "\n")) {
    const trace::Type& type = catalog_.add_type(line);
    types_[type.name] = &type;
  }
  for (int rank = 0; rank < ranks; ++rank) {
    at(0).note(rank, "constants", {{"any_source", any}, {"any_tag", any}, {"proc_null", -2}, {"root", -3}});
    note(rank, "comm_members", {{"stride", 1}, {"count", ranks}}).note(rank, "comm_defined", {{"parent", 99}});
  }
  at(100);
}

MpiScript& MpiScript::note(int rank, const std::string& name, const Fields& fields) {
  Stored& stored = events_.emplace_back();
  stored.event.type = types_.at(name);
  stored.event.time = trace::Time(now_++);
  stored.event.rank = rank;
  stored.event.depth = 1;
  for (const auto& [field_name, value] : fields) {
    if (const Field* field = stored.event.type->find(field_name)) stored.scalars.at(field->slot) = value;
  }
  return *this;
}

MpiScript& MpiScript::enter(int rank, const std::string& function, const Fields& fields) {
  return note(rank, "MPI_" + function + "_enter", fields);
}

MpiScript& MpiScript::leave(int rank, const std::string& function, const Fields& fields) {
  return note(rank, "MPI_" + function + "_exit", fields);
}

MpiScript& MpiScript::wait(int rank, int request, int source, int tag) {
  const Fields fields{{"request", request}, {"status_source", source}, {"status_tag", tag}};
  return enter(rank, "Wait", fields).note(rank, "request_completed", fields).leave(rank, "Wait");
}

MpiScript::Matches MpiScript::match(std::size_t workers) const {
  static constexpr std::array<std::string_view, max_variable_fields> no_texts{};
  trace::Integrity integrity;
  std::vector<trace::Partition::Load> loads;
  for (int rank = 0; rank < ranks_; ++rank) {
    integrity.ranks.insert(rank);
    loads.emplace_back(rank, 1);
  }
  const trace::Partition partition(loads, workers);
  Matches all;
  std::mutex lock;
  trace::Alone alone;
  trace::on_threads(alone, workers, [&](trace::Workers& own) {
    Recorder recorder;
    trace::Router router(own, partition, catalog_);
    trace::Traffic traffic({&recorder}, &router);
    for (std::size_t i = 0; i < events_.size(); ++i) {
      trace::Event event = events_[i].event;
      event.values = {events_[i].scalars.data(), no_texts.data()};
      if (partition.owner(event.rank) == own.index()) traffic.add(event);
      if (workers > 1 && i % 97 == 0) traffic.trade();
    }
    traffic.finish(integrity);
    const std::lock_guard guard(lock);
    std::ranges::copy(recorder.found.messages, std::back_inserter(all.messages));
    std::ranges::copy(recorder.found.others, std::back_inserter(all.others));
    all.unmatched += traffic.messages().unmatched();
    all.unknown += traffic.messages().unknown();
    all.mismatched += traffic.collectives().mismatched();
  });
  std::ranges::sort(all.messages);
  std::ranges::sort(all.others);
  return all;
}

}  // namespace hpctrace::test
