// The page of a job's trace, open in Chromium.
#pragma once

#include "test/system/pictures/browser.hpp"
#include "test/system/pictures/trace_events.hpp"

namespace hpctrace::test {

inline const std::string full_detail = "Full detail: every slice and message of this window.";

// Times are microseconds, as in a JSON export.
class Page : public Browser {
 public:
  // That of `report --html`.
  explicit Page(const Sandbox& job) : Browser(job), job_(job) { load(""); }
  Page(const Sandbox& job, const std::string& address) : Browser(job), job_(job) { open(address); }

  void load(const std::string& options) {
    job_.must("hpctrace report trace --html report.html " + options);
    open("file://" + (job_.path() / "report.html").string());
  }

  // In the strip of a rank's first thread.
  Point at(int rank, double time) { return in_row(fmt::format("rowOf({{rank: {}, thread: 0}})", rank), time); }

  Point in_row(const std::string& row, double time) {
    find("#scroller");
    const json point =
        evaluate(fmt::format("(({{layout, canvas}}, box = canvas.getBoundingClientRect()) => "
                             "[box.left + layout.x({}), box.top + layout.y(layout.{}) + 9])(timeline)",
                             1000 * time, row));
    return {point[0], point[1]};
  }

  Point in_heat_map(int rank, double time) {
    find("#heat canvas");
    const json point = evaluate(fmt::format(
        "(({{box, canvas}}, corner = canvas.getBoundingClientRect()) => [corner.left + box.x + box.width * {} / "
        "heat.step / heat.columns, corner.top + box.y + box.height * ({} + 0.5) / heat.rows])(heat.grid)",
        1000 * time, rank));
    return {point[0], point[1]};
  }

  Point finding_about(const std::string& words) {
    const int index = evaluate(
        fmt::format("[...document.querySelectorAll('#findings li')].findIndex(item => item.innerText.includes({}))",
                    json(words).dump()));
    if (index < 0) throw Error("no finding is about " + words + ": " + text("#findings"));
    return find(fmt::format("#findings li:nth-child({})", index + 1));
  }

  // Presses Tab until it is there.
  void tab_to(const std::string& selector) {
    for (int presses = 0; !has_focus(selector); ++presses) {
      if (presses == 100) throw Error("Tab does not reach " + selector);
      press("Tab");
    }
  }

  bool has_focus(const std::string& selector) {
    return evaluate(fmt::format("document.activeElement.matches({})", json(selector).dump()));
  }

  std::string tooltip(Point point) {
    hover(point);
    return text("#tooltip");
  }

  // Of a canvas's pixel, as "#rrggbb".
  std::string colour(Point point) {
    return evaluate(
        fmt::format("((canvas, box = canvas.getBoundingClientRect()) => '#' + "
                    "[...canvas.getContext('2d').getImageData({0} - box.left, {1} - box.top, 1, 1).data].slice(0, 3)"
                    ".map(byte => byte.toString(16).padStart(2, '0')).join(''))(document.elementFromPoint({0}, {1}))",
                    point.x, point.y));
  }

  // As the line under the timeline gives it.
  std::pair<double, double> window() {
    const std::string line = text("#window");
    return {1e6 * std::stod(line), 1e6 * std::stod(line.substr(line.find("to") + 2))};
  }

  std::vector<std::string> column(const std::string& table, int number) {
    return evaluate(fmt::format("[...document.querySelectorAll('{} td:nth-child({})')].map(cell => cell.innerText)",
                                table, number));
  }

 private:
  const Sandbox& job_;
};

inline double middle(const ShownSlice& slice) { return (slice.begin + slice.end) / 2; }
inline double length(std::pair<double, double> window) { return window.second - window.first; }

// As the details of a selected slice give it.
inline std::string exact_start(const ShownSlice& slice) {
  return fmt::format("from {:.9f} s, on rank {} thread {}", slice.begin / 1e6, slice.rank, slice.thread);
}

}  // namespace hpctrace::test
