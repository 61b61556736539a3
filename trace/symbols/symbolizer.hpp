// Finds the functions and source lines at a process's addresses, also when tail calls have hidden a call.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "trace/symbols/code_frame.hpp"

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

  // Addresses are the file's own. Each of these gives at least one frame.
  const CodeFrames& frames_at(const Module& module, std::uint64_t address);
  // Those of a recorded call, down to the line that makes it.
  CodeFrames find_call(std::span<const Module> process, const Module& module, std::uint64_t return_address,
                       const CalleeTest& is_callee);

  // Files with sites that are gone, or were rebuilt after the run.
  [[nodiscard]] const std::set<std::string>& unreadable_files() const { return unreadable_; }

 private:
  class TailCallSearch;

  Binary& open(const Module& module);
  const CodeFrames& look_up(const Module& module, std::uint64_t address);

  std::mutex lock_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Binary>> binaries_;
  std::map<std::pair<const Binary*, std::uint64_t>, CodeFrames> frames_;
  std::set<std::string> unreadable_;
};

}  // namespace hpctrace
