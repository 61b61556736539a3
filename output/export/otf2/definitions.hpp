// What the events of an OTF2 archive refer to by number: regions, counters, communicators, teams and locations.
#pragma once

#include "output/export/otf2/archive.hpp"
#include "output/export/otf2/teams.hpp"
#include "trace/matching/communicators.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::output::exports::otf2 {

class Definitions {
 public:
  explicit Definitions(const trace::Catalog& catalog) : catalog_(catalog) {}

  // One for each name and call site.
  OTF2_RegionRef region(const Event& enter);
  struct Context {
    OTF2_CallingContextRef number = OTF2_UNDEFINED_CALLING_CONTEXT;
    std::uint32_t depth = 0;
  };
  Context calling_context(trace::PathId path);
  void count_sample(Time weight) {
    sampled_time_ += weight;
    ++samples_;
  }
  static constexpr OTF2_InterruptGeneratorRef sampling_timer = 0;
  OTF2_MetricRef counter(std::string_view name);
  OTF2_CommRef communicator(const trace::Communicator& communicator) { return comm({&communicator, 0}); }
  OTF2_CommRef team(std::uint32_t number) { return comm({nullptr, number}); }
  void set_host(int rank, std::string_view host) { hosts_[rank] = host; }
  void set_thread_name(ThreadId thread, std::string_view name) { thread_names_[thread] = name; }

  // After the last event.
  void write(Archive& archive, const Teams& teams, const trace::Integrity& integrity, Time begin);

 private:
  struct Region {
    std::string name;
    std::pair<OTF2_Paradigm, OTF2_RegionRole> kind;
    trace::SiteId site;
  };
  struct SampledFrame {
    OTF2_CallingContextRef caller;
    OTF2_RegionRef function;
    trace::SiteId site;
  };
  // A communicator, or else a team.
  using Comm = std::pair<const trace::Communicator*, std::uint32_t>;

  OTF2_CommRef comm(const Comm& key);
  OTF2_StringRef string(const std::string& text);
  OTF2_GroupRef group(OTF2_GroupType type, OTF2_Paradigm paradigm, const std::vector<std::uint64_t>& members);
  [[nodiscard]] int count_ranks(const Archive& archive) const;
  void write_locations(const Archive& archive, const std::string& program, int ranks);
  void write_regions();
  void write_calling_contexts();
  void write_counters();
  void write_comms(const Archive& archive, const Teams& teams, int ranks);

  const trace::Catalog& catalog_;
  std::map<std::tuple<std::uint32_t, trace::SiteId, std::string>, OTF2_RegionRef, std::less<>> region_numbers_;
  std::vector<Region> regions_;
  std::map<std::string, OTF2_RegionRef> function_regions_;
  std::map<trace::PathId, Context> contexts_{{trace::no_path, {}}};
  std::vector<SampledFrame> frames_;
  Time sampled_time_{};
  std::int64_t samples_ = 0;
  std::map<std::string, OTF2_MetricRef, std::less<>> counter_numbers_;
  std::vector<std::string> counters_;
  std::map<Comm, OTF2_CommRef> comm_numbers_;
  std::vector<Comm> comms_;
  std::map<int, std::string> hosts_;
  std::map<ThreadId, std::string> thread_names_;

  OTF2_GlobalDefWriter* writer_ = nullptr;
  std::map<std::string, OTF2_StringRef> strings_;
  OTF2_GroupRef groups_ = 0;
};

}  // namespace hpctrace::output::exports::otf2
