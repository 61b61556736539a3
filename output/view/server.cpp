#include "output/view/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <sys/random.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::output::view {
namespace {

// Not "localhost", which a browser may take as ::1, where another user could be listening for the token.
constexpr auto loopback = "127.0.0.1";

std::string random_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits) fail_on("get", "random numbers");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

// It takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int differences = 0;
  for (std::size_t at = 0; at < secret.size(); ++at) differences |= given[at] ^ secret[at];
  return differences == 0;
}

// A page from elsewhere can make its own name point here, but then that name is in the header. Any port is right,
// since a tunnel may begin at another.
bool names_own_host(std::string_view header) {
  const std::size_t colon = header.rfind(':');
  const bool has_port = colon != std::string_view::npos && parse_number<std::uint16_t>(header.substr(colon + 1));
  const std::string host = lower_case(has_port ? header.substr(0, colon) : header);
  return host == loopback || host == "localhost" || host == "[::1]";
}

// With a provider, the library does not compress it, which would take longer than a zoom may.
void reply(httplib::Response& response, int status, const char* type, std::string text) {
  const auto body = std::make_shared<const std::string>(std::move(text));
  response.status = status;
  response.set_content_provider(body->size(), fmt::format("{}; charset=utf-8", type),
                                [body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  return offset <= body->size() &&
                                         sink.write(body->data() + offset, std::min(length, body->size() - offset));
                                });
}

}  // namespace

Server::Server(int port) : http_(std::make_unique<httplib::Server>()), token_(random_token()), port_(port) {
  // In place of the library's SO_REUSEPORT, with which two servers would share the port and its questions.
  http_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  http_->set_tcp_nodelay(true);
  if (port == 0) port_ = http_->bind_to_any_port(loopback);
  if (port_ <= 0 || (port != 0 && !http_->bind_to_port(loopback, port))) {
    throw Error(fmt::format("cannot listen on port {}: {}. Give another --port, or leave it out for any free one.",
                            port, describe_errno(errno)));
  }
}

Server::~Server() = default;

std::string Server::address() const { return fmt::format("http://{}:{}/{}/", loopback, port_, token_); }

void Server::serve(const Answerer& answer) {
  constexpr std::size_t threads = 16;  // A browser holds six connections open, and each takes one.
  const std::string prefix = "/" + token_ + "/";
  http_->new_task_queue = [] { return new httplib::ThreadPool(threads); };  // NOLINT(*-owning-memory)
  http_->set_payload_max_length(std::size_t{1} << 20);
  http_->set_keep_alive_max_count(1000);
  http_->set_default_headers({{"Cache-Control", "no-store"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"}});
  // Before any body is read.
  http_->set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (!names_own_host(request.get_header_value("Host"))) {
      reply(response, 403, "text/plain", "hpctrace view answers only as 127.0.0.1 or localhost.\n");
    } else if (!is_same_secret(std::string_view(request.path).substr(0, prefix.size()), prefix)) {
      reply(response, 403, "text/plain",
            "The token is wrong. Open the whole address that hpctrace view last printed.\n");
    } else {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto handle = [&](const httplib::Request& request, httplib::Response& response) {
    const Question question{request.path.substr(prefix.size()),
                            {request.params.begin(), request.params.end()},
                            request.method == "POST" ? std::optional(request.body) : std::nullopt};
    try {
      std::optional<std::string> text = answer(question);
      if (!text) return reply(response, 404, "text/plain", "hpctrace view has nothing at this address.\n");
      reply(response, 200, question.topic.empty() ? "text/html" : "application/json", std::move(*text));
    } catch (const std::exception& error) {
      reply(response, 400, "text/plain", fmt::format("hpctrace view: {}\n", error.what()));
    }
  };
  http_->Get(".*", handle).Post(".*", handle).listen_after_bind();
}

}  // namespace hpctrace::output::view
