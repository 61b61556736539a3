#include "user/thread_regions.hpp"

#include "core/support/text.hpp"
#include "user/program_text.hpp"

namespace hpctrace::user {

[[gnu::noinline]] const Name& RecentNames::find_by_content(const char* text, Recent& recent) noexcept {
  if (text == nullptr) return table_.find(text);
  if (recent.text != text) {
    recent = {is_constant(text) ? text : "", text, &table_.find(text)};
  } else if (std::strcmp(text, recent.name->given.c_str()) != 0) {
    recent.name = &table_.find(text);
  }
  return *recent.name;
}

void ThreadRegions::begin_too_deep() noexcept {
  ++depth_;
  warn_once(Misuse::deep_nesting, [] {
    return "regions nest over " + std::to_string(max_depth) +
           " deep, and deeper ones are not recorded. Look for a begin without an end.";
  });
}

void ThreadRegions::pop_unkept() noexcept {
  if (depth_ > 0) {
    --depth_;
    return;
  }
  warn_once(Misuse::end_without_begin, [] {
    return "a region was popped with none open, which is ignored. Pair each pop with a push on the same thread.";
  });
}

void ThreadRegions::end_out_of_order(const Name& name) noexcept {
  if (depth_ > max_depth) {
    --depth_;
    return;
  }
  std::size_t level = depth_;
  while (level > 0 && open_[level - 1].name != &name) --level;
  // The end of a region that an earlier mistake has ended is no new mistake.
  if (level == 0 && ended_early_ > 0) {
    --ended_early_;
    return;
  }
  if (level > 0) ended_early_ += depth_ - level;
  warn_once(level == 0 ? Misuse::end_without_begin : Misuse::end_out_of_order, [&] {
    const auto quote = [](const Name& region) { return "'" + printable(region.shown) + "'"; };
    return "region " + quote(name) +
           (level == 0
                ? " was ended without a begin on that thread, which is ignored."
                : " was ended while " + quote(*open_[depth_ - 1].name) + " was open inside it, so both end there.") +
           " End each region once, innermost first.";
  });
  while (level > 0 && depth_ >= level) leave();
}

bool ThreadRegions::end_overlapping(RangeOwner owner) noexcept {
  if (depth_ > max_depth) {
    --depth_;
    return true;
  }
  std::size_t level = depth_;
  while (level > 0 && open_[level - 1].owner != owner) --level;
  if (level == 0) return false;
  const std::size_t depth = depth_;
  while (depth_ >= level) leave();
  for (; level < depth; ++level) {
    Open inner = open_[level];
    // A kernel cannot begin twice, so its rest goes without a slice.
    if (inner.exit != region_exit.id || !is_wanted(region_enter.id)) inner.exit = 0;
    open_[depth_++] = inner;
    if (inner.exit != 0) record(region_enter, inner.name->number, inner.site);
  }
  return true;
}

}  // namespace hpctrace::user
