// Requests through MPI_Start, MPI_Wait and MPI_Test in all their forms.
#pragma once

#include <memory>

#include "pmpi/arguments.hpp"
#include "pmpi/call.hpp"
#include "pmpi/status.hpp"

namespace hpctrace::pmpi {

// On the stack for all but very long lists.
template <class T, std::size_t usual>
class ScratchArray {
 public:
  T* get(std::size_t size) {
    if (size <= usual) [[likely]]
      return inside_.data();
    outside_ = std::make_unique<T[]>(size);  // NOLINT(*-avoid-c-arrays)
    return outside_.get();
  }

 private:
  std::array<T, usual> inside_;
  std::unique_ptr<T[]> outside_;  // NOLINT(*-avoid-c-arrays)
};

// Over libfabric, MVAPICH 4.1 marks some receives as cancelled that nobody has cancelled.
inline constinit std::atomic<bool> has_cancelled = false;

// MPI overwrites a request's handle when it completes, so this keeps the handles from before the call.
class Completions {
 public:
  Completions(int count, const MPI_Request* requests, MPI_Status*& statuses, int status_count) noexcept
      : count_(requests != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0),
        handles_(handle_space_.get(count_)) {
    for (std::size_t i = 0; i < count_; ++i) handles_[i] = bits(requests[i]);
    if (statuses == MPI_STATUSES_IGNORE && count_ > 0) {
      statuses = status_space_.get(static_cast<std::size_t>(status_count));
      std::fill_n(statuses, status_count, MPI_Status{});
    }
    statuses_ = statuses;
  }

  [[nodiscard]] List awaited() const noexcept { return {handles_, count_}; }

  // `flag` is null for the forms that wait.
  void record_all(Call& call, int error, const int* flag) const noexcept {
    if (!has_statuses(error) || (error == MPI_SUCCESS && flag != nullptr && *flag == 0)) return;
    for (std::size_t i = 0; i < count_; ++i) record(call, i, statuses_[i], error);
  }

  void record_any(Call& call, int error, const int* flag, const int* index) const noexcept {
    if (!has_statuses(error) || (error == MPI_SUCCESS && flag != nullptr && *flag == 0)) return;
    record(call, static_cast<std::size_t>(*index), *statuses_, error);
  }

  void record_some(Call& call, int error, const int* done, const int* indices) const noexcept {
    if (!has_statuses(error)) return;
    for (int i = 0; i < *done; ++i) record(call, static_cast<std::size_t>(indices[i]), statuses_[i], error);
  }

 private:
  static std::uint64_t bits(MPI_Request request) noexcept { return static_cast<std::uint64_t>(handle(request)); }

  [[nodiscard]] bool has_statuses(int error) const noexcept {
    const int kind = class_of(error);
    return count_ > 0 && (kind == MPI_SUCCESS || kind == MPI_ERR_IN_STATUS || kind == MPI_ERR_TRUNCATE);
  }

  void record(Call& call, std::size_t index, const MPI_Status& status, int error) const noexcept {
    if (index >= count_ || handles_[index] == bits(MPI_REQUEST_NULL)) return;
    if (class_of(error) == MPI_ERR_IN_STATUS) error = status.MPI_ERROR;
    if (class_of(error) == MPI_ERR_PENDING) return;
    const Outcome outcome = error != MPI_SUCCESS                    ? Outcome::failed
                            : is_cancelled(status) && has_cancelled ? Outcome::cancelled
                                                                    : Outcome::done;
    // For a send, MPI leaves these undefined, and readers ignore them.
    const Arrival arrival = arrival_in(status, error, outcome != Outcome::cancelled);
    call.add(request_completed, Hex64{handles_[index]}, outcome, arrival.source, arrival.tag, arrival.bytes);
  }

  ScratchArray<std::uint64_t, 128> handle_space_;
  ScratchArray<MPI_Status, 128> status_space_;
  std::size_t count_;
  std::uint64_t* handles_;
  const MPI_Status* statuses_ = nullptr;
};

inline void record_starts(Call& call, int count, const MPI_Request* requests) noexcept {
  for (int i = 0; i < count; ++i) call.add(request_started, handle(requests[i]));
}

}  // namespace hpctrace::pmpi
