// Folds a run of failed polls into one record for each call site, which is counted up in place.
#pragma once

#include <tuple>

#include "pmpi/arguments.hpp"
#include "pmpi/call.hpp"

namespace hpctrace::pmpi {

// What a poll is looking for.
struct Polled {
  Polled() = default;
  explicit Polled(List awaited) : requests(awaited) {}
  Polled(MPI_Comm in, int from, int with_tag) : comm(handle(in)), source(from), tag(with_tag) {}

  Hex64 comm{};
  int source = 0;
  int tag = 0;
  List requests;
};

// Whether this thread's last record is a failed poll. MPI_Wtime then joins the run, as polling loops often read it.
bool is_polling(const Call& call) noexcept;
void add_failed_poll(const Call& call, Ticks start, const char* function, const Polled& polled) noexcept;

extern constinit bool folds_polls;

// Holds a poll's enter event back until its result is known.
template <class... Fields>
class Poll {
 public:
  Poll(Call& call, const Event<Fields...>& enter, std::type_identity_t<Fields>... values) noexcept
      : call_(call), enter_(enter), values_(values...) {
    call.start_clock();
    if (!folds_polls) record_enter();
  }

  // Stops the clock. If this returns false, the call is recorded as any other.
  bool folds(bool failed, const char* function, const Polled& polled) noexcept {
    const Ticks start = call_.time();
    if (folds_polls && !failed) record_enter();
    call_.stop_clock();
    if (folds_polls && failed) add_failed_poll(call_, start, function, polled);
    return folds_polls && failed;
  }

 private:
  void record_enter() noexcept {
    std::apply([this](const auto&... values) { call_.add(enter_, values...); }, values_);
  }

  Call& call_;
  const Event<Fields...>& enter_;
  std::tuple<Fields...> values_;
};

}  // namespace hpctrace::pmpi
