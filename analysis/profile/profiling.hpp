// Fills in the CallProfile. While the trace is read, it knows what each thread is inside.
#pragma once

#include "analysis/model/pass.hpp"
#include "analysis/profile/call_profile.hpp"

namespace hpctrace::analysis {

class Profiling final : public Analysis {
 public:
  explicit Profiling(Pass& pass) : pass_(pass), profile_(pass.selection) {}

  [[nodiscard]] const Profile& profile() const { return profile_; }

  [[nodiscard]] bool takes(const trace::Type& /*type*/) const override { return true; }
  void add(const Event& event) override { profile_.add(event); }
  void finish() override;

 private:
  Pass& pass_;
  Profile profile_;
};

}  // namespace hpctrace::analysis
