// The report's page, used with a mouse. Every value here is from the comments in the programs.
#include "test/system/pictures/page.hpp"

#include <csignal>

#include "test/system/pictures/showcase.hpp"

namespace hpctrace::test {
namespace {

// The page must use those of the Trace Compass analysis.
std::string colour_named(const Sandbox& job, const std::string& name) {
  return job
      .must(fmt::format(
          R"(xmllint --xpath 'string(//timeGraphView/definedValue[@name="{}"]/@color)' trace/hpctrace.xml)", name))
      .out.substr(0, 7);
}

TEST(Page, LeadsFromAFindingToItsLineInTheTimeline) {
  const Job job("showcase", {.arguments = "late_sender"});
  const TraceEvents events(job);
  const ShownSlice receive = events.slices(1, "MPI_Recv").at(0);
  const ShownSlice send = events.slices(0, "MPI_Send").at(0);
  Page page(job);
  EXPECT_EQ(page.text("#missing"), "");
  EXPECT_THAT(page.text("#efficiency"),
              HasSubstr(fmt::format("{:.0f}%", 100 * job.report()["efficiency"]["parallel"].get<double>())));
  EXPECT_EQ(page.text("#detail"), full_detail);

  EXPECT_EQ(page.colour(page.at(0, middle(receive))), colour_named(job, "Work"));
  EXPECT_EQ(page.colour(page.at(1, middle(receive))), colour_named(job, "MPI"));
  EXPECT_THAT(page.tooltip(page.at(1, middle(receive))),
              AllOf(StartsWith("MPI_Recv"), HasSubstr(line_with(showcase, "/* waits */"))));
  EXPECT_THAT(page.tooltip(page.at(0, middle(receive))), HasSubstr(line_with(showcase, "/* late */")));

  // The critical path runs just above the strip of the rank that is late.
  const auto above = [&](int rank) {
    const Browser::Point strip = page.at(rank, middle(receive));
    return page.colour({strip.x, strip.y - 10.5});
  };
  const std::string path_colour = page.evaluate("ink.path");
  EXPECT_EQ(above(0), path_colour);
  EXPECT_NE(above(1), path_colour);

  for (const bool by_table : {false, true}) {
    page.click(page.find("#zoom-all"));
    page.drag(page.at(0, receive.begin / 4), page.at(0, receive.begin / 2), Browser::shift);
    ASSERT_LT(page.window().second, receive.begin);
    page.click(by_table ? page.find("#causes tbody tr") : page.finding_about(line_with(showcase, "/* late */")));
    EXPECT_THAT(page.window(), testing::Pair(testing::Lt(middle(receive)), Gt(send.begin - 1000)));
  }

  page.evaluate(
      fmt::format("timeline.show({{begin: {0} - 1000, end: {0} + 1000}}), timeline.draw()", 1000 * send.begin));
  EXPECT_THAT(page.tooltip(page.at(0, send.begin)), HasSubstr("Message from rank 0 to rank 1\n100 B, tag 7"));
}

TEST(Page, ZoomsMovesSortsAndShowsTheMatrix) {
  const Job job("showcase", {.arguments = "late_sender"});
  const ShownSlice receive = TraceEvents(job).slices(1, "MPI_Recv").at(0);
  Page page(job);
  const auto whole = page.window();
  page.click(page.find("#zoom-in"));
  EXPECT_NEAR(length(page.window()) / length(whole), 0.5, 0.02);
  const auto half = page.window();
  const Browser::Point centre = page.find("#rows");
  page.drag(centre, {centre.x - 100, centre.y});
  EXPECT_GT(page.window().first, half.first);
  EXPECT_NEAR(length(page.window()) / length(half), 1, 0.02);
  page.turn_wheel(centre, -200, Browser::control);
  EXPECT_LT(length(page.window()), 0.9 * length(half));
  page.click(page.find("#zoom-all"));
  EXPECT_EQ(page.window(), whole);

  page.click(page.find("#profile th:nth-child(4) button"));
  EXPECT_THAT(page.column("#profile", 4), ElementsAre("3", "3", "2", "2", "2", "2", "2", "2", "1", "1"));
  page.click(page.find("#profile th:nth-child(1) button"));
  EXPECT_EQ(page.column("#profile", 1).front(), "MPI_Allreduce");
  page.click(page.find("#profile th:nth-child(1) button"));
  EXPECT_EQ(page.column("#profile", 1).front(), "MPI_Waitall");

  const Browser::Point matrix = page.find("#matrix canvas");
  EXPECT_EQ(page.tooltip({matrix.x + 50, matrix.y - 10}), "From rank 0 to rank 1\n1 message, 100 B");
  EXPECT_EQ(page.tooltip({matrix.x - 20, matrix.y + 60}), "From rank 1 to rank 0\n3 messages, 24 B");

  page.load(fmt::format("--ranks 1 --from {:.0f}us --to {:.0f}us", receive.begin + 1000, receive.begin + 2000));
  EXPECT_THAT(page.text("#missing"), HasSubstr("a part of a trace: rank 1,"));
  EXPECT_NEAR(length(page.window()), 1000, 1);
  EXPECT_THAT(
      page.tooltip(page.at(1, receive.begin + 1500)),
      AllOf(StartsWith("MPI_Recv\n"), HasSubstr("of which 1.00 ms is on this page"),
            HasSubstr(
                page.evaluate(fmt::format("formatTime({})", 1000 * (receive.end - receive.begin))).get<std::string>() +
                " from")));

  // The cause of that wait lies on the rank that this page leaves out.
  const auto narrow = page.window();
  EXPECT_EQ(page.text("#notice"), "");
  page.click(page.find("#causes tbody tr"));
  EXPECT_THAT(page.text("#notice"), AllOf(StartsWith("That lies outside this page."), HasSubstr("--ranks 0 --from")));
  EXPECT_EQ(page.window(), narrow);
}

TEST(Page, OfALargeTraceIsSmallAndSaysWhereItIsASummary) {
  const Job job("showcase", {.arguments = "many_calls"});
  Page page(job);
  EXPECT_LT(fs::file_size(job.path() / "report.html"), 5'000'000);
  EXPECT_THAT(page.text("#detail"), AllOf(StartsWith("Summary: strips are averaged"), HasSubstr("--from")));
  EXPECT_THAT(page.column("#profile", 4), Contains("600,000"));
  const json wait =
      page.evaluate("timeline.source.longest.find(slice => timeline.source.labels[slice.label].name === 'MPI_Recv')");
  const double begin = wait.at("begin").get<double>() / 1000;
  const Browser::Point waiting = page.at(1, (begin + wait.at("end").get<double>() / 1000) / 2);
  EXPECT_EQ(page.colour(waiting), colour_named(job, "MPI"));
  EXPECT_THAT(page.tooltip(waiting), AllOf(StartsWith("MPI_Recv"), HasSubstr(line_with(showcase, "/* waits */"))));

  // Around a finding, the page has more than it has of the whole.
  page.click(page.finding_about(line_with(showcase, "/* late */")));
  EXPECT_EQ(page.text("#detail"), full_detail);
  page.load(fmt::format("--from {:.0f}us", begin - 1000));
  EXPECT_EQ(page.text("#detail"), full_detail);
}

// From 1 ms on, each step's loop takes at least 500 us, and 800 on rank 341. Then the first threads are in MPI.
TEST(Page, OfAThousandRanksShowsTheLateOneInTheHeatMap) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 1024 2 2 && hpctrace finish trace");
  Page page(job);
  EXPECT_EQ(page.evaluate("timeline.layout.threads.length"), 128);
  EXPECT_THAT(page.text("#detail"), HasSubstr("only 128 threads have rows"));
  EXPECT_THAT(page.text("#heat-legend"), HasSubstr("the busiest of 4 ranks"));
  EXPECT_THAT(page.tooltip(page.in_heat_map(900, 1250)), HasSubstr(": 100% work"));
  EXPECT_THAT(page.tooltip(page.in_heat_map(900, 1700)), HasSubstr(": 0% work"));
  const Browser::Point late = page.in_heat_map(341, 1700);
  EXPECT_THAT(page.tooltip(late), StartsWith("Rank 341: 50% work"));
  EXPECT_NE(page.colour(late), page.colour({late.x, late.y + 3}));
  page.click(late);
  EXPECT_EQ(page.evaluate("timeline.mark.rank"), 341);
  page.click(page.in_heat_map(900, 1700));
  EXPECT_THAT(page.text("#notice"), AllOf(StartsWith("That lies outside this page."), HasSubstr("--ranks 89")));

  page.click(page.finding_about("rank 341"));
  EXPECT_THAT(page.tooltip(page.in_row("rowOf(timeline.mark)", page.window().first + length(page.window()) / 2)),
              HasSubstr("rank 341 thread 1"));
  page.load("--ranks 512-515");
  EXPECT_EQ(page.evaluate("timeline.layout.threads.length"), 8);
}

TEST(Page, WorksByKeyboardAloneAndKeepsItsViewInTheAddress) {
  const Job job("showcase", {.options = "--sample off", .arguments = "late_sender"});
  const TraceEvents events(job);
  Page page(job);
  const auto whole = page.window();
  EXPECT_THAT(page.text("#keys"), HasSubstr("? lists all"));
  page.tab_to("#findings button");
  page.press("Enter");
  EXPECT_TRUE(page.has_focus("#scroller"));
  page.press("?");
  EXPECT_THAT(page.text("#keys"), HasSubstr("Page Up"));

  page.press("/");
  page.type("mpi_recv");
  page.press("Enter");
  const ShownSlice receive = events.slices(1, "MPI_Recv").at(0);
  EXPECT_THAT(page.text("#selected"), AllOf(StartsWith("MPI_Recv"), HasSubstr(line_with(showcase, "/* waits */")),
                                            HasSubstr(exact_start(receive)), HasSubstr("100 B, tag 7")));
  for (const ShownSlice& send : events.slices(1, "MPI_Isend")) {
    page.press("ArrowRight");
    EXPECT_THAT(page.text("#selected"), AllOf(StartsWith("MPI_Isend"), HasSubstr(exact_start(send))));
  }
  page.press("g");
  EXPECT_THAT(page.text("#selected"), HasSubstr(exact_start(events.slices(0, "MPI_Waitall").at(0))));
  page.go_back();
  EXPECT_THAT(page.text("#selected"), HasSubstr(exact_start(events.slices(1, "MPI_Isend").back())));
  page.press("ArrowUp");
  EXPECT_THAT(page.text("#selected-what"), HasSubstr("on rank 0"));

  page.press("/");
  page.type("MPI_Send");
  page.press("Enter");
  const auto narrow = page.window();
  ASSERT_LT(length(narrow), length(whole) / 2);
  ASSERT_TRUE(eventually([&] {
    return page.evaluate("location.hash.startsWith(`#time=${timeline.layout.begin},`) && /slice=0/.test(location.hash)")
        .get<bool>();
  }));
  page.open(page.evaluate("location.href"));
  EXPECT_EQ(page.window(), narrow);
  EXPECT_THAT(page.text("#selected"), HasSubstr(exact_start(events.slices(0, "MPI_Send").at(0))));

  page.tab_to("#matrix canvas");
  page.press("ArrowRight");
  EXPECT_EQ(page.text("#matrix .readout"), "From rank 0 to rank 1. 1 message, 100 B");
}

TEST(Page, FitsAPhoneAndFollowsTheColourScheme) {
  const Job job("showcase", {.arguments = "late_sender"});
  const ShownSlice receive = TraceEvents(job).slices(1, "MPI_Recv").at(0);
  Page page(job);
  // Of the canvas's paper, and of the page's text.
  const auto brightness = [&] {
    const Browser::Point strip = page.at(1, middle(receive));
    EXPECT_EQ(page.colour(strip), colour_named(job, "MPI"));
    const int text = page.evaluate("Number(getComputedStyle(document.body).color.match(/[0-9]+/)[0])");
    return std::pair(std::stoi(page.colour({strip.x, page.find("#scroller").y -
                                                         page.evaluate("timeline.layout.height / 2 - 1").get<double>()})
                                   .substr(1, 2),
                               nullptr, 16),
                     text);
  };
  EXPECT_THAT(brightness(), testing::Pair(Gt(200), testing::Lt(60)));
  page.emulate(375, {{"prefers-color-scheme", "dark"}});
  EXPECT_THAT(brightness(), testing::Pair(testing::Lt(60), Gt(200)));
  EXPECT_LE(page.evaluate("document.documentElement.scrollWidth"), 375);
  EXPECT_LT(page.evaluate("Math.max(...[...document.querySelectorAll('tr')].map(row => row.offsetHeight))"), 30);
  page.emulate(640, {{"prefers-color-scheme", "dark"}, {"forced-colors", "active"}});
  EXPECT_THAT(brightness(), testing::Pair(0, 255));
  EXPECT_EQ(page.evaluate("getComputedStyle(document.querySelector('#legend i')).backgroundColor"), "rgb(0, 158, 115)");
}

TEST(Page, ShowsDeepSlicesFunctionsAndSteps) {
  const Job job("stepping", {.ranks = 1});
  const TraceEvents events(job);
  Page page(job);
  EXPECT_THAT(page.column("#functions", 1).at(0), "crunch");
  EXPECT_THAT(page.column("#call-paths", 2), Contains(testing::ContainsRegex("^exchange .* main ")));
  page.tab_to("#flame canvas");
  for (int depth = 0; depth < 3; ++depth) page.press("ArrowDown");
  EXPECT_THAT(page.text("#flame .readout"), StartsWith("crunch"));

  const ShownSlice slow = events.slices(0, "MPI_Barrier").at(29);
  page.click(page.find("#zoom-all"));
  page.evaluate("document.querySelector('#steps canvas').focus()");
  EXPECT_THAT(page.text("#steps .readout"), testing::ContainsRegex("^Step (29|30):"));
  page.press("Enter");
  EXPECT_THAT(page.window(), testing::Pair(testing::Lt(slow.end), Gt(slow.end + 100'000)));

  const ShownSlice deepest = events.slices(0, "innermost").at(0);
  page.press("/");
  page.type("innermost");
  page.press("Enter");
  const Browser::Point strip = page.at(0, middle(deepest));
  const Browser::Point level{strip.x, strip.y + 9 + 20 * 14 + 7};
  EXPECT_THAT(page.tooltip(level), StartsWith("innermost"));
  // The pointer stays where it is, and something else comes under it.
  page.press("0");
  EXPECT_THAT(page.text("#tooltip"), Not(HasSubstr("innermost")));
}

TEST(Page, ShowsTheProgramsNamesAsText) {
  const NamedJob job;
  const TraceEvents events(job);
  const ShownSlice region = events.slices(1, odd_name).at(0);
  const ShownSlice call = events.slices(1, "getppid").at(0);
  Page page(job);
  EXPECT_EQ(page.evaluate("document.querySelectorAll('img, td b').length"), 0);
  EXPECT_THAT(page.column("#profile", 1), AllOf(Contains(odd_name), Contains("getppid")));
  EXPECT_THAT(page.column("#phases", 1), Contains(odd_name));
  EXPECT_THAT(page.tooltip(page.at(1, region.begin + 50'000)),
              AllOf(StartsWith(odd_name), HasSubstr("\ufffd odd \"<b>\" */.c:2")));
  EXPECT_EQ(page.tooltip(page.in_row("counters.find(c => c.name === 'residual' && c.rank === 1)", call.end + 50'000)),
            "residual\n0.5\nrank 1");
  page.click(page.at(1, region.begin + 50'000), 2);
  EXPECT_LT(page.window().second - page.window().first, 1.21 * (region.end - region.begin));
  EXPECT_LT(page.window().first, region.begin);
}

TEST(Page, CarriesTheWarningsOfTheTextAndTheJson) {
  const Job job("showcase", {.arguments = "never_received"});
  const std::string warning = "20 messages had no other end: sent and never received, or the reverse.";
  EXPECT_THAT(job.report()["warnings"], ElementsAre(warning));
  EXPECT_EQ(job.report()["unreceived_messages"], json::parse(R"([{"from": 1, "to": 0, "count": 20, "bytes": 2000}])"));
  EXPECT_THAT(job.must("hpctrace report trace").out, StartsWith(warning + "\n\n"));
  Page page(job);
  EXPECT_EQ(page.text("#missing"), warning);
  const Browser::Point matrix = page.find("#matrix canvas");
  EXPECT_EQ(page.tooltip({matrix.x - 20, matrix.y + 60}),
            "From rank 1 to rank 0\n20 messages, 1.95 KiB\nOf these, 20 found no receive (1.95 KiB)");
  EXPECT_THAT(page.text("#matrix-note"), HasSubstr("The strongest cell holds 1.95 KiB"));
}

TEST(Page, DrawsOverwrittenAndUnseenTimeAsAGap) {
  const Job job("showcase", {.options = "--flight-recorder 256K", .arguments = "many_calls"});
  const TraceEvents events(job);
  Page page(job);
  const double first_kept = events.slices(0, "MPI_Send").at(0).begin;
  EXPECT_EQ(page.colour(page.at(0, 0.75 * first_kept)), colour_named(job, "Not recorded"));
  EXPECT_THAT(page.tooltip(page.at(0, 0.75 * first_kept)),
              testing::ContainsRegex("^(not recorded|[0-9]+ events overwritten)"));
  EXPECT_EQ(page.colour(page.at(0, events.slices(0, "MPI_Barrier").at(0).begin - 500'000)), colour_named(job, "Work"));

  // Without the preload, only OpenMP is seen.
  job.must(
      "rm -r trace && HPCTRACE_OUTPUT=trace OMP_TOOL_LIBRARIES=$LIBRARY $MPICH/mpiexec -n 1 $MPICH/showcase one_long");
  page.load("");
  EXPECT_THAT(page.text("#missing"), StartsWith("This trace is not complete"));
  EXPECT_EQ(page.evaluate("timeline.layout.threads[0].outside.name"),
            "the program's own code, or MPI that was not seen");
  EXPECT_EQ(page.evaluate("colours[timeline.layout.threads[0].outside.colour].name"), "Not recorded");
}

TEST(Page, OfAHungJobOpensWithTheDeadlock) {
  const Sandbox job;
  Running running = job.start("exec " + tracing("hangs", {.arguments = "two_roots"}));
  const std::string verdict = "Deadlock: rank 0 waits for rank 1, which waits for rank 0.";
  ASSERT_TRUE(
      eventually([&] { return job.run("sleep 0.3; hpctrace where trace").out.find(verdict) != std::string::npos; }));
  for (const pid_t pid : job.processes("hangs")) kill(pid, SIGKILL);
  running.wait();
  const std::string line = line_with("faults/programs/hangs.c", "1 - rank, WORLD); }");
  for (const std::string options : {"", "--profile"})
    EXPECT_THAT(job.must("hpctrace report trace " + options).out, AllOf(StartsWith(verdict), HasSubstr(line)));
  EXPECT_EQ(job.report()["ending"]["deadlock"], json({0, 1}));
  Page page(job);
  EXPECT_THAT(page.text("body"), StartsWith(verdict));
  EXPECT_THAT(page.text("#verdict"), HasSubstr(line));
}

TEST(Page, ShowsWhatIsMissingFirst) {
  const Job killed("endings", {.arguments = "killed", .status = 9});
  const ShownSlice last = TraceEvents(killed).slices(1, "MPI_Recv").back();
  Page page(killed);
  EXPECT_THAT(page.text("body"), StartsWith("Rank 0 died"));
  EXPECT_THAT(killed.must("hpctrace report trace").out, StartsWith("Rank 0 died"));
  EXPECT_THAT(page.text("#missing"), StartsWith("This trace is not complete\n\nThe job did not end normally"));
  const auto colour_at_end = [&](int rank) {
    const Browser::Point end = page.at(rank, page.evaluate("timeline.layout.end").get<double>() / 1000);
    return page.colour({end.x - 3, end.y});
  };
  EXPECT_EQ(colour_at_end(0), page.evaluate("ink.fault").get<std::string>());
  EXPECT_EQ(colour_at_end(1), colour_named(killed, "MPI"));
  EXPECT_THAT(page.column("#open-calls", 1), ElementsAre("MPI_Recv"));
  EXPECT_THAT(page.tooltip(page.at(1, middle(last))), StartsWith("MPI_Recv"));

  killed.must("rm -r trace && " + tracing("showcase", {.arguments = "paused"}));
  const json pause = rows(TraceEvents(killed).records(), {{"name", "recording_paused"}}).at(0);
  page.load("");
  EXPECT_THAT(page.text("#missing"), HasSubstr("recording was paused"));
  EXPECT_EQ(page.colour(page.at(0, pause["ts"].get<double>() + 150'000)), colour_named(killed, "Not recorded"));

  killed.must("rm -r trace && " + tracing("crowded", {.ranks = 0}));
  damage_rank_0(killed);
  page.load("");
  EXPECT_THAT(page.text("#missing"), HasSubstr("is cut short or broken"));
}

}  // namespace
}  // namespace hpctrace::test
