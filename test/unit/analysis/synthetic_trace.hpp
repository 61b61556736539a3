// A trace written by hand, with times in milliseconds. A site's number is its line.
#pragma once

#include <functional>

#include "analysis/report/report.hpp"

namespace hpctrace::test {

class SyntheticTrace final : public trace::Trace {
 public:
  using Fields = std::map<std::string, std::uint64_t>;

  // Writes one thread's events, in order.
  class Thread {
   public:
    Thread(SyntheticTrace& trace, int rank, std::uint32_t number) : trace_(trace), rank_(rank), number_(number) {}

    // `name` is like "omp:barrier".
    Thread& enter(int time, const std::string& name, Fields fields = {}, int line = 0, std::string label = {});
    Thread& leave(int time, Fields fields = {});
    Thread& note(int time, const std::string& name, Fields fields = {}, int line = 0);

    Thread& call(int from, int to, const std::string& function, Fields fields, int line);
    Thread& send(int from, int to, int peer, int line) { return call(from, to, "Send", {{"dest", peer}}, line); }
    Thread& receive(int from, int to, int peer, int line) { return call(from, to, "Recv", {{"source", peer}}, line); }
    // A non-blocking call, which takes 1.
    Thread& post(int time, const std::string& function, Fields fields, int request);
    Thread& wait(int from, int to, const std::vector<int>& requests, int line);
    // The first event of a thread that another has started.
    Thread& start(int time, int parent, int born);
    Thread& region(int time, const std::string& name) { return enter(time, "user:region", {}, 0, name); }
    Thread& fork(int time, int team, int size, int line);
    Thread& join_team(int time, int team, int place, int size, int line);
    // Waits in the team's last barrier, and leaves the team.
    Thread& end_team(int from, int to, int team);
    // A sample each millisecond, or as often as it has a core. `path` is like "main solve"; see `path_of`.
    Thread& run(int from, int to, const std::string& path, int without_core = 0);
    Thread& block(int from, int to, const std::string& path, sampling::Blocking kind = sampling::Blocking::sleep);
    Thread& bind(const std::string& cpus);
    // Gives the last event a call path.
    Thread& from(const std::string& path);
    // Events are missing from here on, and so are the ends of its slices.
    Thread& lose(int time);

   private:
    SyntheticTrace& trace_;
    int rank_;
    std::uint32_t number_;
    std::vector<std::string> open_;
  };

  // Each rank lives from 0 to `end`, which a later event moves.
  SyntheticTrace(int ranks, int end);

  Thread& on(int rank, std::uint32_t thread = 0) {
    return threads_.try_emplace({rank, thread}, *this, rank, thread).first->second;
  }
  // From the names of functions, outermost first. "libc:write" is the system's, and "mpi:poll" is MPI's.
  trace::PathId path_of(const std::string& names);
  // As damage would. It spares the definitions.
  void drop_if(const std::function<bool()>& drops);
  void shift_clock(int rank, int by);

  trace::Integrity read(trace::EventSink& sink) override;
  [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override;
  trace::Integrity read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override;
  [[nodiscard]] trace::Integrity known_integrity() const override;

 private:
  struct Stored {
    trace::Event event;
    Scalars scalars{};
    std::string label;
  };

  void add(trace::Event event, const std::string& name, const Fields& fields);

  int ranks_;
  trace::Time end_;
  std::map<std::pair<int, std::uint32_t>, Thread> threads_;
  std::map<std::string, const trace::Type*> types_;
  std::vector<Stored> events_;
};

}  // namespace hpctrace::test
