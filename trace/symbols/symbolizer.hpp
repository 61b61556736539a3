// Finds the source line of a call from its return address, also when tail calls have hidden it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "trace/model/source_line.hpp"

namespace hpctrace {

class Binary;

struct Module {
  std::string path;
  std::string build_id;
  std::uint64_t bias = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool operator==(const Module&) const = default;
};

// Whether the traced call could have been to a function of this name.
using CalleeTest = std::function<bool(std::string_view)>;

// All ranks share one, from several threads.
class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();

  SourceLine find_call(std::span<const Module> process, const Module& module, std::uint64_t return_address,
                       const CalleeTest& is_callee);

  // Files with call sites that are gone, or were rebuilt after the run.
  [[nodiscard]] const std::set<std::string>& unreadable_files() const { return unreadable_; }

 private:
  class TailCallSearch;

  Binary& open(const Module& module);

  std::mutex lock_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Binary>> binaries_;
  std::map<std::pair<const Binary*, std::uint64_t>, SourceLine> lines_;
  std::set<std::string> unreadable_;
};

}  // namespace hpctrace
