// One rank's live requests. A handle is no identity: small sends share one, and a value comes back at once, also
// on another thread whose call is then recorded first.
#pragma once

#include <algorithm>

#include "trace/matching/operation.hpp"

namespace hpctrace::trace {

class Requests {
 public:
  // MPI_Isendrecv has two operations.
  struct Request {
    std::array<OperationPtr, 2> operations;
    Time since{};
  };

  void add(std::uint64_t handle, Request request) { live_[handle].push_back(std::move(request)); }

  // What the handle meant to a call that was entered at `time`: the last request made before then.
  [[nodiscard]] const Request* find(std::uint64_t handle, Time time) const {
    const auto found = live_.find(handle);
    if (found == live_.end()) return nullptr;
    const auto made = std::find_if(found->second.rbegin(), found->second.rend(),
                                   [time](const Request& request) { return request.since <= time; });
    return made == found->second.rend() ? nullptr : &*made;
  }

  // Without operations if there is none.
  Request take(std::uint64_t handle, Time time) {
    const Request* found = find(handle, time);
    if (found == nullptr) return {};
    std::vector<Request>& same_handle = live_[handle];
    const auto place = same_handle.begin() + (found - same_handle.data());
    Request request = std::move(*place);
    same_handle.erase(place);
    return request;
  }

  [[nodiscard]] const auto& all() const { return live_; }

  // What each start of a persistent request posts.
  std::unordered_map<std::uint64_t, Operation> persistent;

 private:
  std::unordered_map<std::uint64_t, std::vector<Request>> live_;
};

}  // namespace hpctrace::trace
