#include "test/system/pictures/browser.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpctrace::test {
namespace {

Descriptor make_pipe(const fs::path& path) {
  if (mkfifo(path.c_str(), 0600) != 0) fail_on("create", path);
  return open_file(path, O_RDWR);
}

std::string command_line() {
  return fmt::format(
      "HOME=$PWD exec ${{CHROMIUM:-chromium}} --headless --disable-gpu --disable-quic --no-first-run "
      "--disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage "
      "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=profile --window-size=1280,900 "
      "--remote-debugging-pipe "
      "{} about:blank 3<commands 4>replies",
      geteuid() == 0 ? "--no-sandbox" : "");
}

}  // namespace

Browser::Browser(const Sandbox& sandbox)
    : sandbox_(sandbox),
      commands_(make_pipe(sandbox.path() / "commands")),
      replies_(make_pipe(sandbox.path() / "replies")),
      chromium_(sandbox.start(command_line())) {
  sandbox.must("command -v ${CHROMIUM:-chromium}");
  const json tab = call("Target.createTarget", {{"url", "about:blank"}});
  session_ = call("Target.attachToTarget", {{"targetId", tab.at("targetId")}, {"flatten", true}}).at("sessionId");
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
  for (const std::string domain : {"Page", "Runtime", "Log", "Network"}) call(domain + ".enable");
}

Browser::~Browser() {
  EXPECT_THAT(complaints_, testing::IsEmpty());
  write_all(commands_, json{{"id", ++last_call_}, {"method", "Browser.close"}}.dump() + '\0');
  chromium_.wait(60s);
}

void Browser::open(const std::string& address) {
  // By way of an empty page, so that a change after the # loads it anew.
  for (const std::string& next : {std::string("about:blank"), address}) {
    evaluate("0");
    is_loaded_ = false;
    if (next == address) address_ = address.substr(0, address.find('#'));
    call("Page.navigate", {{"url", next}});
    while (!is_loaded_) receive();
  }
  settle();
}

json Browser::evaluate(const std::string& script) {
  const json reply =
      call("Runtime.evaluate", {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}});
  if (reply.contains("exceptionDetails")) throw Error(script + " threw " + reply.dump());
  return reply.at("result").value("value", json());
}

std::string Browser::text(const std::string& selector) {
  return evaluate(
      fmt::format("(e => e.checkVisibility() ? e.innerText : '')(document.querySelector({}))", json(selector).dump()));
}

Browser::Point Browser::find(const std::string& selector) {
  const json box = evaluate(fmt::format(
      "(e => (e.scrollIntoView({{block: 'center'}}), e.getBoundingClientRect().toJSON()))(document.querySelector({}))",
      json(selector).dump()));
  const auto middle = [&](const char* one, const char* other) {
    return (box[one].get<double>() + box[other].get<double>()) / 2;
  };
  return {middle("left", "right"), middle("top", "bottom")};
}

void Browser::hover(Point point) { use_mouse("mouseMoved", point, json::object()); }

void Browser::click(Point point, int clicks) {
  for (int count = 1; count <= clicks; ++count) {
    for (const char* type : {"mousePressed", "mouseReleased"})
      use_mouse(type, point, {{"button", "left"}, {"clickCount", count}});
  }
}

void Browser::drag(Point from, Point to, Keys keys) {
  const json held{{"button", "left"}, {"buttons", 1}, {"modifiers", keys}};
  use_mouse("mousePressed", from, held);
  use_mouse("mouseMoved", to, held);
  use_mouse("mouseReleased", to, {{"button", "left"}});
}

void Browser::turn_wheel(Point point, double distance, Keys keys) {
  use_mouse("mouseWheel", point, {{"deltaX", 0}, {"deltaY", distance}, {"modifiers", keys}});
}

void Browser::use_mouse(const std::string& type, Point point, json details) {
  details.update({{"type", type}, {"x", point.x}, {"y", point.y}});
  call("Input.dispatchMouseEvent", details);
  settle();
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{{"Tab", 9}, {"Enter", 13}};
  json details{{"key", key}, {"windowsVirtualKeyCode", codes.contains(key) ? codes.at(key) : 0}};
  if (key == "Enter") details["text"] = "\r";
  for (const char* type : {"keyDown", "keyUp"}) {
    details["type"] = type;
    call("Input.dispatchKeyEvent", details);
  }
  if (key != "Tab") settle();
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

void Browser::go_back() {
  // A user is slower than the page's delay in noting its view.
  evaluate("address.write()");
  evaluate("new Promise(done => (addEventListener('popstate', () => done()), history.back()))");
  settle();
}

void Browser::emulate(int width, const std::map<std::string, std::string>& features) {
  json list = json::array();
  for (const auto& [name, value] : features) list.push_back({{"name", name}, {"value", value}});
  call("Emulation.setEmulatedMedia", {{"features", list}});
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
  settle();
}

void Browser::settle() { evaluate(settling_script); }

json Browser::call(const std::string& method, const json& parameters) {
  json command{{"id", ++last_call_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  if (!write_all(commands_, command.dump() + '\0')) fail_on("write to", "Chromium");
  for (;;) {
    const json message = receive();
    if (message.value("id", 0) != last_call_) continue;
    if (message.contains("error")) throw Error(method + " failed: " + message.dump());
    return message.at("result");
  }
}

json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    constexpr int deadline = 120'000;
    pollfd ready{replies_.get(), POLLIN, 0};
    std::array<char, 65536> bytes;
    const ssize_t size = poll(&ready, 1, deadline) == 1 ? read(ready.fd, bytes.data(), bytes.size()) : -1;
    if (size <= 0) throw Error("Chromium does not answer: " + chromium_.peek().err);
    unread_.append(bytes.data(), size);
  }
  json message = json::parse(unread_.substr(0, unread_.find('\0')));
  unread_.erase(0, unread_.find('\0') + 1);

  const std::string event = message.value("method", "");
  // The browser's own controls have pictures as data.
  const auto is_own = [&](const std::string& url) { return url.starts_with(address_) || url.starts_with("data:"); };
  if (event == "Page.loadEventFired") is_loaded_ = true;
  if (event == "Runtime.exceptionThrown" ||
      (event == "Log.entryAdded" && message["params"]["entry"]["level"] == "error") ||
      (event == "Network.requestWillBeSent" && !is_own(message["params"]["request"]["url"]))) {
    complaints_.push_back(message.dump());
  }
  return message;
}

}  // namespace hpctrace::test
