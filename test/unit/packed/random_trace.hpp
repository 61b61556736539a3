// A trace in memory whose events have all sorts of values, in loops with exceptions, and no meaning.
#pragma once

#include <fmt/format.h>

#include <random>

#include "core/events/mpi.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::test {

// Each event as text, with everything that it says.
struct Transcript final : trace::EventSink {
  void add(const trace::Event& event) override {
    std::string line =
        fmt::format("{} {} {} {} {} {} {} {} {} '{}'", event.time.count(), event.type->name, event.rank, event.thread,
                    event.depth, event.site, event.path, event.context.thread, event.context.parallel, event.label);
    for (const Field& field : event.type->fields) {
      if (field.kind != FieldKind::site) line += fmt::format(" {} '{}'", event.bits(&field), event.text(&field));
    }
    lines.push_back(std::move(line));
  }

  std::vector<std::string> lines;
};

class RandomTrace final : public trace::Trace {
 public:
  RandomTrace(std::uint64_t seed, int ranks, std::uint64_t events) : seed_(seed), ranks_(ranks), events_(events) {
    catalog_.add_type("0 hpctrace_mpi:MPI_Wtime_exit other return_value:" + std::string(code_of_real()));
    for (const Declaration event : std::initializer_list<Declaration>{
             omp::parallel_enter, omp::parallel_exit, omp::implicit_task_enter, pmpi::failed_polls,
             pmpi::request_completed, user::region_enter, user::counter, sampling::sample})
      catalog_.add_type(event);
    for (int line = 1; line < sites; ++line) {
      const trace::SiteId site = catalog_.add_site({.function = "f", .file = "f.c", .line = line});
      catalog_.paths().add({.caller = site - 1, .site = site});
    }
  }

  trace::Integrity read(trace::EventSink& sink) override {
    trace::Integrity all = known_integrity();
    all.include(read_ranks({all.ranks.begin(), all.ranks.end()}, sink));
    return all;
  }
  [[nodiscard]] std::vector<std::pair<int, std::uint64_t>> rank_sizes() const override {
    std::vector<std::pair<int, std::uint64_t>> sizes;
    for (int rank = 0; rank < ranks_; ++rank) sizes.emplace_back(rank, events_);
    return sizes;
  }
  trace::Integrity read_ranks(const std::vector<int>& ranks, trace::EventSink& sink) override {
    trace::Integrity found;
    for (const int rank : ranks) Player(catalog_, seed_ * 100 + bits_of(rank)).play(rank, events_, sink);
    found.events = events_ * ranks.size();
    return found;
  }
  [[nodiscard]] trace::Integrity known_integrity() const override {
    trace::Integrity known;
    for (int rank = 0; rank < ranks_; ++rank) known.ranks.insert(rank);
    return known;
  }

 private:
  static constexpr int sites = 20;

  std::string code_of_real() { return catalog_.add_type(user::counter).find("value")->code; }

  class Player {
   public:
    Player(const trace::Catalog& catalog, std::uint64_t seed) : catalog_(catalog), random_(seed) {}

    void play(int rank, std::uint64_t events, trace::EventSink& sink) {
      const std::uint64_t threads = 1 + below(4);
      trace::Event event;
      event.rank = rank;
      for (std::uint64_t count = 0; count < events; ++count) {
        const trace::Type& type = catalog_.types()[(below(8) == 0 ? random_() : count) % catalog_.types().size()];
        event.type = &type;
        event.time += trace::Time(below(3) == 0 ? 0 : random_() >> (below(500) == 0 ? 20 : 44 + below(20)));
        if (below(3) == 0) event.thread = static_cast<std::uint32_t>(below(threads) << 23);
        event.depth =
            type.shape == Shape::instant ? 0 : 1 + static_cast<std::uint32_t>(below(20) == 0 ? below(300) : 0);
        event.site = static_cast<trace::SiteId>(below(10) == 0 ? below(sites) : type.index);
        event.path = static_cast<trace::PathId>(below(4) == 0 ? below(sites) : event.site);
        event.label = type.shape == Shape::enter ? text(0) : "";
        event.context = {event.thread, count / 50};
        for (const Field& field : type.fields) {
          if (field.is_variable()) {
            variables_.at(field.slot) = text(1 + field.slot);
          } else {
            scalars_.at(field.slot) = scalar(field, event) & (UINT64_MAX >> (64 - 8 * field.width));
          }
        }
        event.values = {scalars_.data(), variables_.data()};
        sink.add(event);
      }
    }

   private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

    std::string_view text(std::size_t place) {
      std::string& own = texts_.at(place);
      if (below(10) == 0) own = std::string(below(3) * below(600), static_cast<char>(below(4) * 85));
      return own;
    }

    std::uint64_t scalar(const Field& field, const trace::Event& event) {
      if (below(40) == 0) return random_() >> below(64);
      if (field.kind == FieldKind::real) {
        constexpr auto odd = std::to_array<double>({0, -0.0, 1e300, -5.5, NAN, INFINITY, 1e-320});
        return bits_of(below(20) == 0 ? odd.at(below(odd.size())) : 1e-9 * static_cast<double>(event.time.count()));
      }
      const std::array<std::uint64_t, 4> habits{event.context.parallel, UINT64_MAX, event.thread, below(3) * 4096};
      return habits.at((field.slot + event.type->index) % habits.size());
    }

    const trace::Catalog& catalog_;
    std::mt19937_64 random_;
    Scalars scalars_{};
    std::array<std::string, 1 + max_variable_fields> texts_;
    std::array<std::string_view, max_variable_fields> variables_;
  };

  std::uint64_t seed_;
  int ranks_;
  std::uint64_t events_;
};

}  // namespace hpctrace::test
