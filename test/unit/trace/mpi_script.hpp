// MPI events written one by one, and what matching makes of them. Times are in nanoseconds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/model/catalog.hpp"

namespace hpctrace::test {

class MpiScript {
 public:
  using Fields = std::map<std::string, std::int64_t>;
  static constexpr int any = -1;  // Source and tag alike.

  struct Matches {
    // Each message as the bytes that were sent and the time at which its receive was posted.
    std::vector<std::pair<std::uint64_t, std::int64_t>> messages;
    std::vector<std::string> others;  // One line each. Both lists are sorted.
    std::uint64_t unmatched = 0;
    std::uint64_t unknown = 0;
    std::uint64_t mismatched = 0;
  };

  // Each rank has the world as communicator 0.
  explicit MpiScript(int ranks);

  // The next event comes at this time, and each after it a nanosecond later.
  MpiScript& at(std::int64_t time) { return now_ = time, *this; }
  [[nodiscard]] std::int64_t now() const { return now_; }

  // An event of core/events/, by its name without the provider.
  MpiScript& note(int rank, const std::string& name, const Fields& fields = {});
  // A function, by its name without MPI_. Fields go to whichever end has them.
  MpiScript& enter(int rank, const std::string& function, const Fields& fields = {});
  MpiScript& leave(int rank, const std::string& function, const Fields& fields = {});
  MpiScript& call(int rank, const std::string& function, const Fields& fields = {}) {
    return enter(rank, function, fields).leave(rank, function, fields);
  }
  // An MPI_Wait that completes a request.
  MpiScript& wait(int rank, int request, int source = 0, int tag = 0);

  [[nodiscard]] Matches match(std::size_t workers = 1) const;

 private:
  struct Stored {
    trace::Event event;
    Scalars scalars{};
  };

  int ranks_;
  std::int64_t now_ = 0;
  trace::Catalog catalog_;
  std::map<std::string, const trace::Type*> types_;
  std::vector<Stored> events_;
};

}  // namespace hpctrace::test
