#include "trace/model/catalog.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "core/support/file.hpp"
#include "core/support/text.hpp"

namespace hpctrace::test {
namespace {

using trace::Frame;

// "main:3 stub:9" has a line in each function. A function's name says what is known of it.
trace::PathId add_call(trace::Catalog& catalog, std::string_view frames, Frame::Trait end = Frame::ends_call) {
  Frame frame;
  trace::PathId path = trace::no_path;
  for (const std::string_view word : split(frames, " ")) {
    const std::string function(word.substr(0, word.find(':')));
    const int line = parse_number<int>(word.substr(word.find(':') + 1)).value_or(0);
    frame = {.caller = path,
             .site = catalog.add_site(
                 {.function = function, .file = "/a.c", .line = line, .is_unnamed = function.starts_with("app+")})};
    if (function.starts_with("stub")) frame.traits = Frame::is_short;
    if (function.starts_with("known")) frame.traits = Frame::is_layer;
    if (function.starts_with("each")) frame.traits = Frame::takes_code;
    path = catalog.paths().add(frame);
  }
  frame.traits = end;
  return catalog.paths().add(frame);
}

std::vector<std::string> places_of(const std::vector<std::string>& calls, Frame::Trait end = Frame::ends_call) {
  trace::Catalog catalog;
  std::vector<trace::PathId> paths;
  for (const std::string& call : calls) paths.push_back(add_call(catalog, call, end));
  const trace::Renumbering ids = catalog.settle();
  std::vector<std::string> places;
  for (const trace::PathId path : paths)
    places.push_back(catalog.site(catalog.paths().place(ids.paths[path])).function);
  return places;
}

TEST(Catalog, APlaceLiesOutsideWhatIsShortAndShared) {
  using testing::Each;
  EXPECT_THAT(places_of({"main:1 stub:9", "main:2 stub:9"}), Each("main"));
  EXPECT_THAT(places_of({"main:1 stub:9 stub2:8", "main:2 stub:9 stub2:8"}), Each("main"));
  EXPECT_THAT(places_of({"main:1 known:5 helper:7 inner:9"}), Each("main"));
  EXPECT_THAT(places_of({"main:1 stub:9"}), Each("stub"));
  EXPECT_THAT(places_of({"main:1 halo:9", "main:2 halo:9"}), Each("halo"));
  EXPECT_THAT(places_of({"main:1 halo:9 stub:8", "main:2 halo:9 stub:8"}), Each("stub"));
  EXPECT_THAT(places_of({"main:1 stub:9", "main:2 stub:9"}, Frame::ends_construct), Each("stub"));
  EXPECT_THAT(places_of({"main:1 each:9", "main:2 each:9"}, Frame::ends_construct), Each("main"));
}

// 20 functions reach the one at 0x9100 through four from 0x9000 on. Once it calls back, those are no library.
TEST(Catalog, ALayerInAStrippedBinaryLiesAfterItsUsers) {
  std::vector<std::string> calls;
  std::vector<std::string> users;
  for (int call = 0; call < 40; ++call) {
    users.push_back("app+0x" + std::to_string(1000 + call / 2));
    calls.push_back("app+0x100 " + users.back() + " app+0x" + std::to_string(9000 + call % 4) + " app+0x9100");
  }
  EXPECT_EQ(places_of(calls), users);
  calls.emplace_back("app+0x100 app+0x9100 app+0x1000");
  EXPECT_EQ(places_of(calls).front(), "app+0x9100");
}

TEST(Catalog, IsTheSameInWhateverOrderItWasFilledAndAfterSaving) {
  std::mt19937 random(1);
  std::vector<std::string> calls(300);
  for (std::string& call : calls) {
    for (auto depth = 1 + random() % 6; depth > 0; --depth)
      call +=
          (random() % 2 == 0 ? "stub" : "f") + std::to_string(random() % 3) + ":" + std::to_string(random() % 3) + " ";
  }
  trace::Catalog whole;
  for (const std::string& call : calls) add_call(whole, call);
  whole.settle();
  const std::string text = trace::save_catalog(whole);

  std::ranges::shuffle(calls, random);
  std::array<trace::Catalog, 2> parts;
  for (const std::string& call : calls) add_call(parts.at(random() % 2), call);
  parts[0].include(parts[1].locations());
  parts[0].settle();
  EXPECT_EQ(trace::save_catalog(parts[0]), text);

  trace::Catalog loaded;
  trace::load_catalog(text, loaded);
  EXPECT_EQ(trace::save_catalog(loaded), text);
}

TEST(Catalog, RefusesDamagedText) {
  for (const char* text : {"", R"({"types":[],"sites":[],"paths":[0,5,0,0]})", R"({"types":[],"sites":[[1]]})"}) {
    trace::Catalog catalog;
    EXPECT_THROW(trace::load_catalog(text, catalog), Error) << text;
  }
}

TEST(Catalog, OlderSitesLoseTheOffsetInTheirFunctionAndReadAsBefore) {
  trace::Catalog catalog;
  trace::load_catalog(R"({"types":[],"sites":[["solve+0x1c","/app",0,false],["0x28c","/app",0,false]]})", catalog);
  EXPECT_EQ(catalog.site(1).function, "solve");
  EXPECT_EQ(catalog.site(1).full(), "solve+0x1c in /app");
  EXPECT_EQ(catalog.site(2).function, "app+0x28c");
  EXPECT_EQ(catalog.site(2).full(), "0x28c in /app");
}

}  // namespace
}  // namespace hpctrace::test
