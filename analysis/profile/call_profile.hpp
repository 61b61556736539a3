// The profile of all ranks, as plain data.
#pragma once

#include "analysis/model/overview.hpp"
#include "analysis/profile/profile.hpp"
#include "trace/model/catalog.hpp"

namespace hpctrace::analysis {

struct OpenCall {
  ThreadId thread;
  std::string name;
  SourceLine site;
  Time duration{};
  SiteId place = unknown_site;     // The user's line, past any wrappers.
  std::vector<SourceLine> path{};  // Outermost first. Empty if none was recorded.

  static auto members(auto& self) {
    return std::tie(self.thread, self.name, self.site, self.duration, self.place, self.path);
  }
};

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end);

struct CallProfile {
  std::vector<Profile::Row> profile;
  std::vector<Profile::PathRow> call_paths;     // Longest first. `Overview::frames` gives each one's frames.
  std::map<int, Profile::OpenMpCounts> openmp;  // For every rank.
  std::vector<OpenCall> open_calls;
};

void analyse(Pass& pass, CallProfile& result);

}  // namespace hpctrace::analysis
