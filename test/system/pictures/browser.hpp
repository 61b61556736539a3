// Headless Chromium on one of our pages, driven over its DevTools pipe. CHROMIUM names another binary.
#pragma once

#include <map>

#include "test/support/sandbox.hpp"

namespace hpctrace::test {

// Waits until the page has fetched and drawn all that it was asked for, and makes its parts global.
inline constexpr auto settling_script = R"((async () => {
  Object.assign(window, await page);
  do {
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    if (window.analysis) await analysis.shown;
  } while (document.querySelector('[aria-busy=true]'));
})())";

class Browser {
 public:
  struct Point {
    double x = 0;
    double y = 0;
  };
  enum Keys : std::uint8_t { no_key = 0, control = 2, shift = 8 };

  explicit Browser(const Sandbox& sandbox);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  // Fails the test if a page threw, logged an error, or asked for anything outside its own address.
  ~Browser();

  void open(const std::string& address);
  json evaluate(const std::string& script);
  // As the user sees it; empty if it is hidden.
  std::string text(const std::string& selector);
  // Scrolls to the element, and gives its middle.
  Point find(const std::string& selector);

  // Each returns once the page has drawn the result.
  void hover(Point point);
  void click(Point point, int clicks = 1);
  void drag(Point from, Point to, Keys keys = no_key);
  void turn_wheel(Point point, double distance, Keys keys);
  // A letter, or a name such as "ArrowLeft".
  void press(const std::string& key);
  void type(const std::string& text);
  void go_back();
  // `features` are those of media queries.
  void emulate(int width, const std::map<std::string, std::string>& features);

 private:
  void settle();
  json call(const std::string& method, const json& parameters = json::object());
  json receive();
  void use_mouse(const std::string& type, Point point, json details);

  const Sandbox& sandbox_;
  Descriptor commands_;
  Descriptor replies_;
  Running chromium_;
  std::string unread_;
  std::string session_;
  std::string address_;
  int last_call_ = 0;
  bool is_loaded_ = false;
  std::vector<std::string> complaints_;
};

}  // namespace hpctrace::test
