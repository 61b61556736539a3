// The page of a job's trace, open in Chromium.
#pragma once

#include "test/system/pictures/browser.hpp"
#include "test/system/pictures/trace_events.hpp"

namespace hpctrace::test {

class Page : public Browser {
 public:
  explicit Page(const Sandbox& job) : Browser(job), job_(job) { load(""); }

  void load(const std::string& options) {
    job_.must("hpctrace report trace --html report.html " + options);
    open("report.html");
  }

  // In the strip of a rank's first thread. Times are microseconds, as in a JSON export.
  Point at(int rank, double time) { return in_row(fmt::format("rowOf({{rank: {}, thread: 0}})", rank), time); }

  Point in_row(const std::string& row, double time) {
    find("#rows");
    const json point =
        evaluate(fmt::format("(({{layout, canvas}}, box = canvas.getBoundingClientRect()) => "
                             "[box.left + layout.x({}), box.top + layout.y(layout.{}) + 9])(timeline)",
                             1000 * time, row));
    return {point[0], point[1]};
  }

  Point finding_about(const std::string& words) {
    const int index = evaluate(
        fmt::format("[...document.querySelectorAll('#findings li')].findIndex(item => item.innerText.includes({}))",
                    json(words).dump()));
    if (index < 0) throw Error("no finding is about " + words + ": " + text("#findings"));
    return find(fmt::format("#findings li:nth-child({})", index + 1));
  }

  std::string tooltip(Point point) {
    hover(point);
    return text("#tooltip");
  }

  // Of the timeline's pixel, as "#rrggbb".
  std::string colour(Point point) {
    return evaluate(
        fmt::format("(({{canvas}}, box = canvas.getBoundingClientRect()) => '#' + "
                    "[...canvas.getContext('2d').getImageData({} - box.left, {} - box.top, 1, 1).data]"
                    ".slice(0, 3).map(byte => byte.toString(16).padStart(2, '0')).join(''))(timeline)",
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

}  // namespace hpctrace::test
