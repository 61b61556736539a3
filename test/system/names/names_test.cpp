// The names, lines and places of call paths. Every value here is from the text of the programs.
#include <fmt/format.h>

#include <regex>

#include "test/support/job.hpp"
#include "trace/open/open_trace.hpp"

namespace hpctrace::test {
namespace {

using Texts = std::vector<std::string>;

const JobOptions one_rank{.ranks = 1, .options = "--keep-raw"};

auto ends_at(const std::string& program, std::string_view text) {
  return EndsWith(line_with("names/programs/" + program, text));
}

void trace_alone(const Sandbox& sandbox, const std::string& program) {
  sandbox.must("rm -rf trace && hpctrace run -o trace -- $MPICH/mpiexec -n 1 " + program);
}

Texts paths_of(const Events& events, const std::string& call) {
  return events.named(call + "_enter").texts("call_path");
}

// What our own reader gives.
class Reading final : public trace::EventSink {
 public:
  explicit Reading(const fs::path& folder) : trace_(open_trace(folder)) { trace_->read(*this); }

  void add(const trace::Event& event) override {
    const trace::Catalog& catalog = trace_->catalog();
    if (event.path == trace::no_path) return;
    places[event.type->stem].push_back(catalog.site(catalog.place_of(event)).full());
    std::string& path = paths.emplace_back(event.type->name);
    for (const trace::SiteId id : catalog.paths().sites(event.path)) {
      path += " > " + catalog.site(id).full();
      owners[catalog.site(id).function].insert(catalog.site(id).owner);
    }
  }

  std::map<std::string, Texts> places;
  std::map<std::string, std::set<Owner>> owners;
  Texts paths;

 private:
  std::unique_ptr<trace::Trace> trace_;
};

class Kernels : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values("kernels", "kernels_gcc"),
                         [](const auto& instance) { return instance.param; });

TEST_P(Kernels, HaveTheirOwnNamesAndPlacesInEveryForm) {
  const Job job(GetParam(), one_rank);
  const Events events = job.events();
  EXPECT_THAT(paths_of(events, "MPI_Comm_rank"), ElementsAre(EndsWith(";main;step;for_all;step::{lambda}")));
  EXPECT_THAT(paths_of(events, "MPI_Comm_size"), ElementsAre(EndsWith(";main;step;for_all;step::{lambda}")));
  EXPECT_THAT(paths_of(events, "MPI_Query_thread"), ElementsAre(EndsWith(";main;step;for_all;Scale::operator()")));
  EXPECT_THAT(paths_of(events, "MPI_Is_thread_main"), AllOf(SizeIs(2), Each(EndsWith(";main;own_loop"))));
  EXPECT_THAT(paths_of(events, "MPI_Barrier"), ElementsAre(EndsWith(";main;mesh::Grid::sweep")));

  const auto at = [](std::string_view mark) { return ends_at("kernels.cc", mark); };
  const auto regions = ElementsAre(at("/* first"), at("/* second"), at("/* third"), at("/* own"), at("/* own"));
  EXPECT_THAT(events.named("parallel_enter").texts("name"), regions);
  EXPECT_THAT(events.named("implicit_task_enter").with("thread", 1).texts("name"), regions);
  const std::string pragma = line_with("names/programs/kernels.cc", "omp parallel for");
  for (const std::string_view construct : {"work_enter", "barrier_enter"})
    EXPECT_THAT(events.named(construct).texts("site"), Each(Not(EndsWith(pragma))));

  // A third of a second in the loop gives dozens of samples, and all else a few.
  const Events hot = events.named("sample").with("function", "hot_loop");
  EXPECT_THAT(hot.texts("site"), Contains(at("/* hot")));
  EXPECT_THAT(hot.texts("call_path"), Each(EndsWith(";main;mesh::Grid::sweep;hot_loop")));

  const Reading finished(job.path() / "trace");
  EXPECT_THAT(finished.owners.at("main"), ElementsAre(Owner::program));
  EXPECT_THAT(finished.owners.at("__libc_start_main"), ElementsAre(Owner::system));
  job.must("hpctrace export trace --format ctf -o copy && mv trace/ctf finished");
  EXPECT_EQ(Reading(job.path() / "trace").paths, finished.paths);
  EXPECT_EQ(Reading(job.path() / "copy").paths, finished.paths);
}

TEST(Places, LieOutsideTheWrappersThatCallsShare) {
  for (const std::string program : {"wrappers", "wrappers_gcc"}) {
    const Job job(program, one_rank);
    Reading reading(job.path() / "trace");
    const auto at = [](const std::string& mark) { return ends_at("wrappers.c", mark); };
    for (const std::string call : {"Barrier", "Bcast", "Allreduce"})
      EXPECT_THAT(reading.places["MPI_" + call], ElementsAre(at(call + " 1"), at(call + " 2"))) << program;
    EXPECT_THAT(reading.places["MPI_Comm_rank"], ElementsAre(at("int only_once"))) << program;

    const Events events = job.events();
    EXPECT_THAT(events.named("MPI_Barrier_enter").texts("site"), Each(at("int meet"))) << program;
    EXPECT_THAT(paths_of(events, "MPI_Barrier"), Each(EndsWith(";main;meet"))) << program;
    EXPECT_THAT(paths_of(events, "MPI_Bcast"), Each(EndsWith(";main;share"))) << program;
  }
}

TEST(Names, OfFortranAreAsWrittenWithAndWithoutDebugInformation) {
  const Sandbox sandbox;
  trace_alone(sandbox, "$MPICH/modules");
  EXPECT_THAT(paths_of(Events::read(sandbox), "MPI_Barrier"), ElementsAre(EndsWith(";heat;advance;relax;inner")));
  sandbox.must("strip -g -o modules $MPICH/modules");
  trace_alone(sandbox, "./modules");
  EXPECT_THAT(paths_of(Events::read(sandbox), "MPI_Barrier"), ElementsAre(EndsWith(";MAIN;advance;relax;inner")));
}

TEST(Names, AFunctionWithoutASymbolIsItsFileAndStart) {
  const Sandbox sandbox;
  sandbox.must("strip -K meet -K sum -K main -o few $MPICH/wrappers");
  const auto start_of = [&](const std::string& function) {
    return std::stoull(sandbox.must("nm $MPICH/wrappers | grep ' " + function + "$'").out, nullptr, 16);
  };
  trace_alone(sandbox, "./few");
  const Events events = Events::read(sandbox);
  EXPECT_THAT(paths_of(events, "MPI_Allreduce"),
              Each(EndsWith(fmt::format(";main;sum;few+{:#x}", start_of("sum_of")))));
  EXPECT_THAT(events.named("MPI_Comm_rank_enter").texts("site"),
              ElementsAre(AllOf(StartsWith(fmt::format("{:#x}+0x", start_of("only_once"))), EndsWith("/few"))));
}

TEST(Names, OfPluginsThatShareAnAddressStayApart) {
  for (const std::string options : {"", "--call-paths off"}) {
    EXPECT_THAT(
        Job("plugins_in_turn", {.ranks = 1, .options = options}).events().named("MPI_Barrier_enter").texts("site"),
        ElementsAre(StartsWith("first_step at"), StartsWith("second_step at"), StartsWith("first_step at")))
        << options;
  }
}

TEST(Names, ATraceWithoutPathsOrSamplesKeepsTheOlderFormat) {
  const Job job("wrappers", {.ranks = 1, .options = "--sample off --call-paths off"});
  EXPECT_THAT(job.must("head -n 2 trace/ctf/metadata").out, HasSubstr("hpctrace format 2 "));
}

void expect_source_lines(const Sandbox& sandbox) {
  EXPECT_THAT(Events::read(sandbox).named("MPI_Bcast_enter").texts("site"),
              AllOf(SizeIs(2), Each(AllOf(StartsWith("share at /"), ends_at("wrappers.c", "void share")))));
}

TEST(DebugFiles, MayBeCompressedWithZstd) {
  const Sandbox sandbox;
  sandbox.must(
      "objcopy --compress-debug-sections=zstd $MPICH/wrappers whole && readelf -t whole | grep -q ZSTD && "
      "objcopy --only-keep-debug --compress-debug-sections=zstd whole split.debug && "
      "objcopy --strip-all --add-gnu-debuglink=split.debug $MPICH/wrappers split");
  for (const std::string program : {"./whole", "./split"}) {
    trace_alone(sandbox, program);
    expect_source_lines(sandbox);
  }
}

TEST(DebugFiles, ComeFromTheUsersDebuginfodServer) {
  Sandbox sandbox;
  sandbox.must(
      "folder=served/buildid/$(readelf -n $MPICH/wrappers | sed -n 's/.*Build ID: //p') && mkdir -p $folder && "
      "objcopy --only-keep-debug $MPICH/wrappers $folder/debuginfo && strip -o bare $MPICH/wrappers");
  const Running server = sandbox.start("exec python3 -u -m http.server --bind 127.0.0.1 --directory served 0");
  std::string said;
  std::smatch url;
  ASSERT_TRUE(
      eventually([&] { return std::regex_search(said = server.peek().out, url, std::regex("http://[0-9.:]+/")); }));
  sandbox.set("DEBUGINFOD_URLS", url.str());
  sandbox.set("DEBUGINFOD_CACHE_PATH", (sandbox.path() / "cache").native());
  sandbox.set("DEBUGINFOD_TIMEOUT", "60");
  sandbox.set("no_proxy", "127.0.0.1");
  trace_alone(sandbox, "./bare");
  expect_source_lines(sandbox);
}

}  // namespace
}  // namespace hpctrace::test
