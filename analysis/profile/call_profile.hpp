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

  static auto members(auto& self) { return std::tie(self.thread, self.name, self.site, self.duration); }
};

std::vector<OpenCall> open_calls(const Profile& profile, const trace::Catalog& catalog, Time end);

struct CallProfile {
  std::vector<Profile::Row> profile;
  std::map<int, Profile::OpenMpCounts> openmp;  // For every rank.
  std::vector<OpenCall> open_calls;
};

void analyse(Pass& pass, CallProfile& result);

}  // namespace hpctrace::analysis
