// A web server for one user of a shared machine. It listens on the loopback address, answers only under a random
// token, and only to a browser that believes it is talking to its own host.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace httplib {
class Server;
}

namespace hpctrace::output::view {

struct Question {
  std::string topic;  // Empty for the page itself.
  std::multimap<std::string, std::string> parameters;
  std::optional<std::string> body;  // Of a POST.

  // Throws Error if it is missing, or out of this range.
  [[nodiscard]] std::int64_t number(const std::string& name, std::int64_t least, std::int64_t most) const;
};

// Gives HTML for the page and JSON for all else, or nothing for a topic that it does not know. The text of what it
// throws goes to the browser. Several threads call it at once.
using Answerer = std::function<std::optional<std::string>(const Question&)>;

class Server {
 public:
  // Takes the port, or any free one for 0. Throws Error if it cannot.
  explicit Server(int port);
  ~Server();

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string address() const;
  // Returns only if listening fails.
  void serve(const Answerer& answer);

 private:
  std::unique_ptr<httplib::Server> http_;
  std::string token_;
  int port_;
};

}  // namespace hpctrace::output::view
