#include "test/system/view/firefox.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "test/system/pictures/browser.hpp"

namespace hpctrace::test {
namespace {

Running start_firefox(const Sandbox& sandbox) {
  // It looks up no name, so it reaches nothing but our own address.
  const json preferences{{"marionette.port", 0},
                         {"network.dns.disabled", true},
                         {"network.proxy.type", 0},
                         {"network.captive-portal-service.enabled", false},
                         {"network.connectivity-service.enabled", false},
                         {"network.trr.mode", 5},
                         {"dom.ipc.processPrelaunch.enabled", false},
                         {"fission.autostart", false}};
  std::string lines;
  for (const auto& item : preferences.items())
    lines += fmt::format("user_pref(\"{}\", {});\n", item.key(), item.value().dump());
  fs::create_directory(sandbox.path() / "firefox");
  write_file(sandbox.path() / "firefox/user.js", lines);
  sandbox.must("command -v ${FIREFOX:-firefox-esr}");
  return sandbox.start(
      "HOME=$PWD MOZ_CRASHREPORTER_DISABLE=1 exec ${FIREFOX:-firefox-esr} --headless --marionette --no-remote "
      "--profile firefox");
}

}  // namespace

Firefox::Firefox(const Sandbox& sandbox) : firefox_(start_firefox(sandbox)), socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  std::string port;
  const auto has_port = [&] {
    return !(port = read_file(sandbox.path() / "firefox/MarionetteActivePort").value_or("")).empty();
  };
  if (!eventually(has_port, 200s)) throw Error("Firefox did not start: " + firefox_.peek().err);
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    fail_on("connect to", "Firefox");
  receive();
  call("WebDriver:NewSession", {{"timeouts", {{"script", 120'000}}}});
}

Firefox::~Firefox() {
  const std::string command = json{0, ++last_call_, "Marionette:Quit", json::object()}.dump();
  write_all(socket_, fmt::format("{}:{}", command.size(), command));
  firefox_.wait();
}

void Firefox::open(const std::string& address) {
  call("WebDriver:Navigate", {{"url", address}});
  evaluate(settling_script);
}

void Firefox::click(const std::string& selector) {
  const json found = call("WebDriver:FindElement", {{"using", "css selector"}, {"value", selector}});
  call("WebDriver:ElementClick", {{"id", found.at("value").front()}});
  evaluate(settling_script);
}

void Firefox::type(const std::string& keys) {
  const json focused = call("WebDriver:GetActiveElement", json::object());
  call("WebDriver:ElementSendKeys", {{"id", focused.at("value").front()}, {"text", keys}});
  evaluate(settling_script);
}

json Firefox::evaluate(const std::string& expression) {
  return call("WebDriver:ExecuteScript", {{"script", "return " + expression}, {"args", json::array()}}).at("value");
}

std::string Firefox::text(const std::string& selector) {
  return evaluate(fmt::format("document.querySelector({}).innerText", json(selector).dump()));
}

json Firefox::call(const std::string& command, const json& parameters) {
  const std::string message = json{0, ++last_call_, command, parameters}.dump();
  if (!write_all(socket_, fmt::format("{}:{}", message.size(), message))) fail_on("write to", "Firefox");
  const json reply = receive();
  if (!reply.at(2).is_null()) throw Error(command + " failed: " + reply.dump());
  return reply.at(3);
}

// Its length, a colon, and JSON.
json Firefox::receive() {
  const auto take = [&](std::size_t size) {
    std::string bytes(size, '\0');
    if (recv(socket_.get(), bytes.data(), size, MSG_WAITALL) != std::ssize(bytes))
      throw Error("Firefox does not answer: " + firefox_.peek().err);
    return bytes;
  };
  std::string size;
  while (!size.ends_with(':')) size += take(1);
  return json::parse(take(std::stoul(size)));
}

}  // namespace hpctrace::test
