// The Python package, and the exports of tables and samples. Every value is from the comment in programs/tabled.c.
#include "core/support/text.hpp"
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

TEST(Python, InstallsFromAGitUrlAndGivesEachTable) {
  const Job job("tabled");
  job.must(
      "mkdir -p copy/docs && cp -r $SOURCE/{pyproject.toml,python} copy && cp $SOURCE/docs/python.md copy/docs && "
      "git -C copy init -q && git -C copy add . && git -C copy -c user.name=t -c user.email=t@localhost commit -qm t");
  job.must(
      "/usr/bin/python3 -m venv --system-site-packages --without-pip env && "
      "env/bin/python -m pip install --no-index --no-build-isolation --no-cache-dir git+file://$PWD/copy && "
      "test -e env/lib/*/site-packages/hpctrace/py.typed");
  job.must("env/bin/python -W error::UserWarning $SOURCE/test/system/python/frames.py");
  job.must("MPLCONFIGDIR=plots env/bin/python $SOURCE/examples/message_times.py trace times.svg");
  EXPECT_THAT(job.must("cat times.svg").out, HasSubstr("40,000 messages"));
}

TEST(Python, WarnsOfATraceThatIsNotWhole) {
  const Job job("endings", {.arguments = "killed", .status = 9});
  const Result result = job.must(
      "PYTHONPATH=$SOURCE/python /usr/bin/python3 -B -c \"import hpctrace; "
      "print(len(hpctrace.open('trace').messages()))\"");
  EXPECT_EQ(result.out, "100\n");
  EXPECT_THAT(result.err, testing::ContainsRegex("TraceWarning: .*did not end normally"));
}

TEST(SampleExports, EachHasTheSampledFunction) {
  const Job job("tabled");
  const std::string folded = job.must("hpctrace export trace --format folded").out;
  double burning = 0;
  for (const std::string_view line : split(folded, "\n")) {
    const double microseconds = parse_number<double>(line.substr(line.rfind(' ') + 1)).value();
    if (line.find("main;burn") != std::string_view::npos) burning += microseconds;
  }
  EXPECT_NEAR(burning, 600'000, 300'000);

  const json shown = json::parse(job.must("hpctrace export trace --format json --ranks 1 -o -").out)["traceEvents"];
  EXPECT_THAT(rows(shown, {{"ph", "i"}, {"name", "burn"}}).at(0)["args"]["path"], EndsWith("main;burn"));
  EXPECT_THAT(rows(shown, {{"ph", "C"}, {"name", "resident_bytes"}}), Not(IsEmpty()));

  job.must("hpctrace export trace --format otf2 -o out");
  job.must("otf2-print -Werror out/traces.otf2 >printed && grep '^CALLING_CONTEXT_SAMPLE.*\"burn' printed");
}

TEST(SampleExports, FoldedNamesTheCauseOfHavingNone) {
  const Job job("showcase", {.options = "--sample off", .arguments = "tasks"});
  const Result result = job.run("hpctrace export trace --format folded -o stacks");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("--sample off"));
  EXPECT_FALSE(fs::exists(job.path() / "stacks"));
}

// A reader that stalls makes the command long.
TEST(Progress, ShowsOnATerminalOnly) {
  const Job job("tabled");
  const std::string slow = "hpctrace export trace --format json -o - | (sleep 1.5; cat >/dev/null)";
  EXPECT_THAT(job.must("script -qec '" + slow + "' /dev/null </dev/null").out,
              testing::ContainsRegex("\rhpctrace: reading: [0-9]+%"));
  EXPECT_EQ(job.must(slow).err, "");
}

}  // namespace
}  // namespace hpctrace::test
