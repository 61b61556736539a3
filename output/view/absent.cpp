// Takes the server's place in a build without cpp-httplib.
#include "core/support/file.hpp"
#include "output/view/server.hpp"

class httplib::Server {};

namespace hpctrace::output::view {

Server::Server(int port) : port_(port) {
  throw Error(
      "this hpctrace was built without cpp-httplib. Install that (Debian: libcpp-httplib-dev) and build it again, or "
      "use 'hpctrace report --html'.");
}

Server::~Server() = default;

std::string Server::address() const { return token_; }

void Server::serve(const Answerer& /*answer*/) {}

}  // namespace hpctrace::output::view
