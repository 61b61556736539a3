#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "analysis/summary/summary_report.hpp"
#include "cli/commands.hpp"
#include "cli/trace_choice.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "output/html/page.hpp"
#include "output/view/seekable.hpp"
#include "output/view/viewer.hpp"

namespace hpctrace::cli {
namespace {

int chosen_port(const Arguments& arguments) {
  const std::string text = arguments.get("port").value_or("0");
  const auto port = parse_number<std::uint16_t>(text);
  if (!port) throw Error(fmt::format("--port '{}' is not a port. Give a number from 1024 to 65535.", printable(text)));
  return *port;
}

void print_way_in(const output::view::Server& server) {
  const passwd* user = getpwuid(geteuid());  // NOLINT(concurrency-mt-unsafe): no other thread looks users up.
  fmt::print(
      "Open {0}\n"
      "From another computer, first run there: ssh -N -L {1}:127.0.0.1:{1} {2}\n"
      "Whoever has this address can read the trace and its source lines. Ctrl-C stops the server.\n",
      server.address(), server.port(),
      shell_word(user != nullptr ? fmt::format("{}@{}", user->pw_name, host_name()) : host_name()));
  std::fflush(stdout);
}

// It does not wait for an analysis, which may take minutes to notice.
void end_at_signal(const fs::path& scratch) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, scratch] {
    int number = 0;
    sigwait(&signals, &number);
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
    _exit(0);
  }).detach();
}

output::view::Answerer answerer_for(const fs::path& trace, const fs::path& scratch) {
  if (!analysis::is_summary(trace))
    return std::bind_front(&output::view::Viewer::answer, std::make_shared<output::view::Viewer>(trace, scratch));
  // It has no detail to fetch.
  return [page = output::html::page(analysis::summary_report(trace))](const output::view::Question& question) {
    return question.topic.empty() ? std::optional(page) : std::nullopt;
  };
}

int view(const Arguments& arguments) {
  const fs::path trace = chosen_trace(arguments);
  // Before the index, which may take minutes.
  output::view::Server server(chosen_port(arguments));
  const output::view::TemporaryFolder scratch(fs::temp_directory_path());
  end_at_signal(scratch.path());
  const output::view::Answerer answerer = answerer_for(trace, scratch.path());
  mention_choice(arguments, trace);
  print_way_in(server);
  server.serve(answerer);
  throw Error(fmt::format("cannot go on listening on port {}: {}.", server.port(), describe_errno(errno)));
}

}  // namespace

Command view_command() {
  return {.name = "view",
          .summary = "Explore a whole trace in a browser, while it stays on the cluster",
          .operand = trace_operand(),
          .options = {{"port", "N", "Listen on this port of the loopback address; by default, on any free one"}},
          .examples = {"hpctrace view hpctrace-trace", "hpctrace view hpctrace-trace --port 8123"},
          .run = view};
}

}  // namespace hpctrace::cli
