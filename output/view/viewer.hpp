// Answers the page's questions about one trace.
#pragma once

#include <mutex>

#include "core/support/file.hpp"
#include "output/view/server.hpp"

namespace hpctrace::output::view {

class Viewer {
 public:
  // Builds the trace's index, unless it is there. Throws Error if the folder holds no trace.
  Viewer(fs::path folder, fs::path scratch);

  // An Answerer.
  std::optional<std::string> answer(const Question& question);

 private:
  struct Session;

  std::shared_ptr<Session> session();

  fs::path folder_;
  fs::path scratch_;
  std::mutex lock_;
  std::shared_ptr<Session> session_;  // A running job gets a new one when the user asks for its newer events.
  std::mutex reading_job_;            // Only one question at a time reads it.
};

}  // namespace hpctrace::output::view
