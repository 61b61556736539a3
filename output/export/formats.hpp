// The formats of `hpctrace export`. Each streams: its memory does not grow with the number of events.
#pragma once

#include <functional>

#include "analysis/model/selection.hpp"
#include "trace/model/trace.hpp"

namespace hpctrace::output::exports {

struct Request {
  std::function<std::unique_ptr<trace::Trace>()> open;  // Once for each reading.
  analysis::Selection selection;
  fs::path output;    // For a format of several files, an empty folder.
  std::string table;  // Empty for all, in a folder.
};

struct Format {
  std::string name;
  std::string reader;         // "Perfetto".
  std::string opened_file{};  // Where the output is a folder: what the reader opens in it.
  bool has_tables = false;
  // Returns the integrity of the whole trace, and throws Error if the selection is not in it.
  trace::Integrity (*write)(const Request&);
};

std::vector<Format> all_formats();

}  // namespace hpctrace::output::exports
