// The page of `hpctrace view`. Every value here is from an export, or from the comments in the programs.
#include "test/system/pictures/page.hpp"

#include "test/system/cluster/launchers.hpp"
#include "test/system/pictures/showcase.hpp"
#include "test/system/view/firefox.hpp"
#include "test/system/view/served.hpp"

namespace hpctrace::test {
namespace {

TEST(ViewPage, LeadsFromAFindingToOneShortCallLateInALammpsRun) {
  const Sandbox job;
  // The uneven split makes rank 1 wait. With samples, a busy machine would be blamed instead.
  job.must(R"(sed -E 's/0 10 0 10 0 10/0 6 0 4 0 4/; s/^run\s.*/balance 1.0 x 0.8\nrun 1500/' )"
           "/usr/share/lammps/examples/melt/in.melt > in.melt && "
           "hpctrace run --sample off -o trace -- mpiexec.openmpi -n 2 lmp -in in.melt -log none");
  const json report = job.report();
  const Served served(job);
  Page page(job, served.address());
  EXPECT_THAT(page.text("#detail"), StartsWith("Summary: "));
  const auto whole = page.window();
  page.click(page.find("#findings .goes"));
  const json worst = *std::ranges::find_if(report["findings"], [](const json& one) { return one["worst"] != nullptr; });
  EXPECT_EQ(page.evaluate("timeline.mark.begin"), std::llround(1e9 * worst["worst"]["from"].get<double>()));
  EXPECT_LT(length(page.window()), length(whole));

  const double end = report["window"]["to"];
  const TraceEvents events(job,
                           fmt::format("--from {:.9f}", end - 0.2 * (end - report["window"]["from"].get<double>())));
  const std::vector<ShownSlice> calls = events.slices(1, "MPI_Irecv");
  ASSERT_THAT(calls, SizeIs(Gt(2)));
  const ShownSlice call = *std::ranges::min_element(calls.begin() + 1, calls.end() - 1, {},
                                                    [](const ShownSlice& one) { return one.end - one.begin; });
  page.press("0");
  while (length(page.window()) > 100 * (call.end - call.begin))
    page.turn_wheel(page.at(1, middle(call)), -700, Browser::control);
  EXPECT_THAT(page.text("#detail"), Not(HasSubstr("slices shorter")));
  page.click(page.at(1, middle(call)));
  EXPECT_THAT(
      page.text("#selected-what"),
      AllOf(StartsWith("MPI_Irecv"), HasSubstr(call.args["site"].get<std::string>()), HasSubstr(exact_start(call))));
  EXPECT_EQ(page.evaluate("timeline.chosen.item.end"), std::llround(1000 * call.end));
  for (const std::string name : {"buf", "count", "source", "tag", "request"}) {
    const json value = call.args.at(name);
    EXPECT_THAT(
        page.text("#selected-arguments") + "\n",
        HasSubstr(fmt::format("\n{} = {}\n", name, value.is_string() ? value.get<std::string>() : value.dump())));
  }
  EXPECT_THAT(page.text("#selected-path"), AllOf(HasSubstr("CommBrick::"), HasSubstr("Verlet::run")));
  EXPECT_THAT(page.text("#selected-messages"), HasSubstr("Message from rank 0 to rank 1"));

  page.press("n");
  const auto next = std::ranges::find(calls, call.begin, &ShownSlice::begin) + 1;
  EXPECT_THAT(page.text("#selected-what"), HasSubstr(exact_start(*next)));
  page.go_back();
  EXPECT_THAT(page.text("#selected-what"), HasSubstr(exact_start(call)));
  page.press("l");
  double longest = 0;
  for (const json& row : rows(report["calls"], {{"name", "MPI_Irecv"}}))
    longest = std::max(longest, row["longest_seconds"].get<double>());
  EXPECT_EQ(page.evaluate("timeline.chosen.item.end - timeline.chosen.item.begin"), std::llround(1e9 * longest));
}

TEST(ViewPage, GoesFromAWaitToItsCauseAndAnalysesARange) {
  const Job job("showcase", {.arguments = "late_sender"});
  const TraceEvents events(job);
  const ShownSlice receive = events.slices(1, "MPI_Recv").at(0);
  const Served served(job);
  Page page(job, served.address());
  page.click(page.at(1, middle(receive)));
  EXPECT_THAT(page.text("#selected-source mark"), HasSubstr("/* waits */"));
  EXPECT_THAT(page.text("#selected-waits"), HasSubstr("late sender: go to rank 0 thread 0"));
  page.click(page.find("#selected-waits button"));
  EXPECT_THAT(page.text("#selected-what"),
              AllOf(StartsWith("MPI_Send"), HasSubstr(exact_start(events.slices(0, "MPI_Send").at(0)))));
  EXPECT_THAT(page.text("#selected-source mark"), HasSubstr("/* late */"));

  page.press("0");
  EXPECT_THAT(page.column("#profile", 1), Contains("MPI_Init_thread"));
  const double fifth = (receive.end - receive.begin) / 5;
  page.drag(page.at(0, middle(receive) - fifth), page.at(0, middle(receive) + fifth), Browser::shift);
  EXPECT_THAT(page.text("#scope"), StartsWith("The findings, tables and flame graph are of"));
  EXPECT_THAT(page.column("#profile", 1), ElementsAre("MPI_Recv"));
  const json range = page.evaluate("analysis.range");
  const json report = json::parse(job.must(fmt::format("hpctrace report trace --json --from {}e-9 --to {}e-9",
                                                       range["begin"].dump(), range["end"].dump()))
                                      .out);
  EXPECT_THAT(page.text("#findings"), HasSubstr(report["findings"].at(0)["text"].get<std::string>()));

  ASSERT_TRUE(eventually([&] { return page.evaluate("location.hash.includes('range=')").get<bool>(); }));
  page.open(page.evaluate("location.href"));
  EXPECT_THAT(page.column("#profile", 1), ElementsAre("MPI_Recv"));
  page.click(page.find("#scope button"));
  EXPECT_THAT(page.column("#profile", 1), Contains("MPI_Init_thread"));
}

// From 1 ms on, each step's loop takes at least 500 us, and 800 on the last thread of rank 341.
TEST(ViewPage, ReachesAnyOfAThousandRanks) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 1024 2 2 && hpctrace finish trace");
  const Served served(job);
  Page page(job, served.address());
  EXPECT_EQ(page.evaluate("timeline.layout.threads.length"), 2048);
  page.click(page.in_heat_map(900, 1700));
  const int rank = page.evaluate("timeline.mark.rank");
  EXPECT_NEAR(rank, 900, 12);
  page.press("ArrowDown");
  EXPECT_THAT(page.text("#selected-what"), HasSubstr(fmt::format("on rank {} thread 0", rank)));
  page.press("0");
  page.click(page.at(rank, 1950));
  EXPECT_THAT(page.text("#selected-what"), StartsWith("MPI_"));
  page.click(page.finding_about("rank 341"));
  EXPECT_THAT(page.tooltip(page.in_row("rowOf(timeline.mark)", page.window().first + length(page.window()) / 2)),
              HasSubstr("rank 341 thread 1"));
}

// Without a message between them, nothing corrects the clocks that three_hosts plants.
TEST(ViewPage, WarnsOfNodesWhoseClocksAreNotAligned) {
  Sandbox job;
  job.set("EPOCH", std::to_string(std::time(nullptr)));
  write_file(job.path() / "job", "export LD_PRELOAD=$PLAIN/libfalse_clock.so\nhpctrace run -o trace -- " + open_mpi +
                                     "$OPENMPI/ring_exchange 0\n");
  job.must("$SOURCE/test/system/cluster/three_hosts bash job");
  const std::string warning = job.report()["warnings"].at(0);
  EXPECT_THAT(warning, HasSubstr("of 3 nodes could be placed in time only by the wall clock"));
  const Served served(job);
  Page page(job, served.address());
  EXPECT_THAT(page.text("#missing"), HasSubstr(warning));
  const TraceEvents events(job);
  for (const int rank : {0, 1, 2})
    EXPECT_THAT(page.tooltip(page.at(rank, middle(events.slices(rank, "MPI_Init").at(0)))), StartsWith("MPI_Init"));
}

TEST(ViewPage, OfARunningJobShowsWhereEachRankIs) {
  const Sandbox job;
  Running running = job.start("exec " + tracing("hangs", {.arguments = "two_roots"}));
  const std::string verdict = "Deadlock: rank 0 waits for rank 1, which waits for rank 0.";
  ASSERT_TRUE(
      eventually([&] { return job.run("sleep 0.3; hpctrace where trace").out.find(verdict) != std::string::npos; }));
  {
    const Served served(job);
    Page page(job, served.address());
    EXPECT_TRUE(eventually([&] { return page.text("#places").starts_with(verdict); }));
    EXPECT_THAT(page.text("#places"), HasSubstr(line_with("faults/programs/hangs.c", "1 - rank, WORLD); }")));
    const double end = page.window().second;
    EXPECT_THAT(page.tooltip(page.at(1, 0.99 * end)), AllOf(StartsWith("MPI_Bcast"), HasSubstr("at least")));
    EXPECT_EQ(served.ask("reload", "-d ''"), true);
    page.open(served.address());
    EXPECT_GT(page.window().second, end);
  }
  for (const pid_t pid : job.processes("hangs")) kill(pid, SIGKILL);
  running.wait();
  EXPECT_FALSE(fs::exists(job.path() / "trace/view"));
}

TEST(ViewPage, OfASummaryShowsTheCourseOfTheRun) {
  const Job job("showcase", {.options = "--store summary", .arguments = "late_sender"});
  const Served served(job);
  Page page(job, served.address());
  EXPECT_EQ(page.text("#timeline"), "");
  EXPECT_THAT(page.text("#course"), HasSubstr(job.report()["summary"]["limits"].at(0).get<std::string>()));
  EXPECT_THAT(page.tooltip(page.find("#course canvas")), testing::ContainsRegex("Work .*%, OpenMP 0%, MPI .*%"));
  EXPECT_THAT(page.column("#profile", 1), Contains("MPI_Recv"));
}

TEST(ViewPage, BothPagesWorkInFirefox) {
  const Job job("showcase", {.arguments = "late_sender"});
  const TraceEvents events(job);
  job.must("hpctrace report trace --html report.html");
  const Served served(job);
  Firefox firefox(job);
  for (const std::string& address : {served.address(), "file://" + (job.path() / "report.html").string()}) {
    firefox.open(address);
    EXPECT_THAT(firefox.text("#findings"), HasSubstr(line_with(showcase, "/* late */")));
    firefox.click("#query");
    firefox.type("MPI_Recv\ue007");
    EXPECT_THAT(firefox.text("#selected"), HasSubstr(exact_start(events.slices(1, "MPI_Recv").at(0))));
    EXPECT_EQ(firefox.evaluate("(({canvas, layout, chosen, centre}) => [...canvas.getContext('2d').getImageData("
                               "layout.x(centre), layout.y(chosen.row) + 9, 1, 1).data])(window.timeline)"),
              json({0x00, 0x72, 0xb2, 0xff}));
    firefox.type("g");
    EXPECT_THAT(firefox.text("#selected"), HasSubstr(exact_start(events.slices(0, "MPI_Send").at(0))));
  }
}

}  // namespace
}  // namespace hpctrace::test
