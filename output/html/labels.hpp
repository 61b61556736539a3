// The names that the timeline shows, each with its source line and its colour.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "trace/model/catalog.hpp"

namespace hpctrace::output::html {

// In the order of `colours` in web/theme.js. share/hpctrace.xml sorts events the same way.
enum class Colour : std::uint8_t { work, openmp, mpi, waiting, unrecorded };
inline constexpr std::size_t colour_count = 5;

Colour colour_of(const trace::Type& enter);

using LabelId = std::uint32_t;

// It may be used from several threads.
class Labels {
 public:
  struct Label {
    std::string name;
    trace::SiteId site = trace::unknown_site;
    Colour colour{};

    auto operator<=>(const Label&) const = default;
    static auto members(auto& self) { return std::tie(self.name, self.site, self.colour); }
  };

  // One thread's quick way to the labels.
  class Finder {
   public:
    explicit Finder(Labels& labels) : labels_(labels) {}

    LabelId find(std::string_view name, trace::SiteId site, Colour colour) {
      const std::size_t ending = name.empty() ? 0 : 7 * static_cast<unsigned char>(name.back());
      auto& [label, id] = recent_[(31 * std::size_t{site} + name.size() + ending) % recent_.size()];
      if (label == nullptr || label->site != site || label->colour != colour || label->name != name) [[unlikely]]
        std::tie(label, id) = labels_.find({std::string(name), site, colour});
      return id;
    }
    Colour colour(const trace::Type& enter) { return colours_[enter].colour; }

   private:
    struct Painted {
      explicit Painted(const trace::Type& type) : colour(colour_of(type)) {}
      Colour colour;
    };

    Labels& labels_;
    std::array<std::pair<const Label*, LabelId>, 1021> recent_{};
    trace::PerType<Painted> colours_;
  };

  explicit Labels(const trace::Catalog& catalog) : catalog_(catalog) {}

  // A program can make up names without end. Past a limit, new ones share one label for each colour.
  std::pair<const Label*, LabelId> find(const Label& label);

  [[nodiscard]] std::vector<Label> all() const;
  // Gives those of `all` their ids again.
  void restore(const std::vector<Label>& labels);
  [[nodiscard]] bool has_overflowed() const { return bytes_ > most_bytes; }

 private:
  static constexpr std::size_t most_bytes = 1'000'000;

  std::pair<const Label*, LabelId> add(const Label& label);

  const trace::Catalog& catalog_;
  mutable std::mutex lock_;
  std::map<Label, LabelId> ids_;
  std::size_t bytes_ = 0;
};

}  // namespace hpctrace::output::html
