// The names that the timeline shows, each with its source line and its colour.
#pragma once

#include "trace/model/catalog.hpp"

namespace hpctrace::output::html {

// In the order of `colours` in web/colours.js. share/hpctrace.xml sorts events the same way.
enum class Colour : std::uint8_t { work, openmp, mpi, waiting, unrecorded };
inline constexpr std::size_t colour_count = 5;

Colour colour_of(const trace::Type& enter);

using LabelId = std::uint32_t;

class Labels {
 public:
  struct Label {
    std::string name;
    std::string site;
    Colour colour;
  };

  explicit Labels(const trace::Catalog& catalog) : catalog_(catalog) {}

  // A program can make up names without end. Past a limit, new ones share one label for each colour.
  LabelId find(std::string_view name, trace::SiteId site, Colour colour);

  [[nodiscard]] Colour colour(LabelId id) const { return labels_[id].colour; }
  [[nodiscard]] const std::vector<Label>& all() const { return labels_; }
  [[nodiscard]] bool has_overflowed() const { return bytes_ > most_bytes; }

 private:
  static constexpr std::size_t most_bytes = 1'000'000;

  const trace::Catalog& catalog_;
  std::vector<Label> labels_;
  // By site and colour, then by name.
  std::unordered_map<std::uint64_t, std::map<std::string, LabelId, std::less<>>> ids_;
  std::size_t bytes_ = 0;
};

}  // namespace hpctrace::output::html
