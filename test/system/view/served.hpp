// `hpctrace view`, running in a sandbox.
#pragma once

#include <fmt/format.h>

#include <csignal>

#include "core/support/text.hpp"
#include "test/support/sandbox.hpp"

namespace hpctrace::test {

class Served {
 public:
  explicit Served(const Sandbox& sandbox, const std::string& command = "hpctrace view trace")
      : sandbox_(sandbox), server_(sandbox.start("exec " + command)) {
    eventually([&] { return printed().ends_with("server.\n") || server_.peek().err.ends_with(".\n"); }, 120s);
    const std::string text = printed();
    if (!text.starts_with("Open ")) throw Error("hpctrace view did not start: " + server_.peek().err);
    address_ = split(text, " \n").at(1);
  }
  Served(const Served&) = delete;
  Served& operator=(const Served&) = delete;
  ~Served() {
    kill(server_.pid(), SIGTERM);
    EXPECT_EQ(server_.wait().status, 0);
  }

  [[nodiscard]] std::string printed() const { return server_.peek().out; }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] std::string port() const { return std::string(split(address_, ":/").at(2)); }

  // The body, and after it the status.
  [[nodiscard]] std::string fetch(const std::string& address, const std::string& options = "") const {
    return sandbox_.must(fmt::format("curl -qs --noproxy '*' -w '%{{http_code}}' {} '{}'", options, address)).out;
  }

  [[nodiscard]] json ask(const std::string& question, const std::string& options = "") const {
    const std::string answer = fetch(address_ + question, options);
    if (!answer.ends_with("200")) throw Error(question + " gave " + answer);
    return json::parse(answer.substr(0, answer.size() - 3));
  }

  [[nodiscard]] json report(const std::string& range = "") const {
    json answer;
    EXPECT_TRUE(eventually([&] { return !(answer = ask("report?" + range)).contains("done"); }, 120s));
    return answer;
  }

 private:
  const Sandbox& sandbox_;
  Running server_;
  std::string address_;
};

}  // namespace hpctrace::test
