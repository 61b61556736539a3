// Each thread's calls, constructs and user regions in order, with its samples: all that steps are found from.
#pragma once

#include <string>
#include <vector>

#include "analysis/functions/samples.hpp"
#include "analysis/model/pass.hpp"
#include "analysis/waits/paged_vector.hpp"

namespace hpctrace::analysis::steps {

using waits::PagedVector;

// All calls of one function along one call path, or all regions of one name.
struct Callee {
  std::uint64_t key = 0;  // The same on every rank.
  std::string name;
  SiteId site = unknown_site;
  PathId path = no_path;
  bool is_mpi = false;
  bool is_query = false;
  bool is_region = false;

  std::uint64_t count = 0;
  // Places in the thread's calls.
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

struct LoggedCall {
  static constexpr std::uint64_t longest = (std::uint64_t{1} << 48) - 1;

  Time enter{};
  std::uint64_t nanoseconds : 48 = 0;
  std::uint64_t callee : 16 = 0;

  [[nodiscard]] Time length() const { return Time(nanoseconds); }
  [[nodiscard]] Time exit() const { return enter + length(); }
};

struct LoggedSample {
  Time time{};
  Time cpu{};
  Time blocked{};
  Time run_queue{};
  PathId path = no_path;  // None unless it is the program's.
  bool is_io = false;
};

struct ThreadLog {
  explicit ThreadLog(waits::PagePool& pool) : calls(pool), samples(pool) {}

  // The place of the first sample after that time.
  [[nodiscard]] std::size_t samples_until(Time time) const;

  std::vector<Callee> callees;  // In the order of their first calls.
  PagedVector<LoggedCall> calls;
  PagedVector<LoggedSample> samples;
  bool is_worker = false;
};

class CallLog final : public Analysis {
 public:
  explicit CallLog(Pass& pass);

  [[nodiscard]] bool takes(const trace::Type& type) const override { return Form(type).kind != Kind::ignored; }
  void add(const Event& event) override;
  void finish() override;

  std::map<ThreadId, ThreadLog> threads;
  waits::PagePool pool;

 private:
  enum class Kind : std::uint8_t { ignored, thread_begin, gap, exit, mpi, query, shared, construct, region, wrapped };
  struct Form {
    explicit Form(const trace::Type& type);
    Kind kind = Kind::ignored;
  };
  struct Open {
    std::size_t call = 0;
    std::uint32_t depth = 0;
    bool is_mpi = false;
  };
  struct Writer {
    ThreadLog* log = nullptr;
    NumberMap<std::uint32_t> callees;  // From 1.
    std::vector<Open> open;
    std::uint64_t last_key = 0;
  };

  Writer& writer_of(ThreadId thread);
  void enter(Writer& writer, const Event& event, Kind kind);
  static void leave(Writer& writer, std::uint32_t depth, Time time);

  Pass& pass_;
  trace::PerType<Form> forms_;
  ByThread<Writer> writers_;
};

}  // namespace hpctrace::analysis::steps
