// What the manual promises.
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

TEST(Reference, EveryOptionOfRunIsInTheSettingsTheManualPageAndTheCompletion) {
  const Sandbox sandbox;
  const std::string options =
      sandbox.must("hpctrace run --help | grep -oE '^  (-o,)?--[a-z-]+' | grep -oE -- '--.*' | sort | tee options").out;
  ASSERT_THAT(options, HasSubstr("--hang-timeout\n"));
  EXPECT_EQ(sandbox
                .must("for option in $(cat options); do grep -q -- \"\\`$option\" $SOURCE/docs/settings.md || echo "
                      "$option; done")
                .out,
            "");
  EXPECT_EQ(sandbox
                .must("for option in $(cat options); do tr -d '\\\\' < $PREFIX/share/man/man1/hpctrace.1 | grep -q -- "
                      "\"^.B .*$option\" || echo $option; done")
                .out,
            "");
  const auto complete = [&](const std::string& words) {
    return sandbox
        .must(". $SOURCE/share/completion.bash; COMP_WORDS=(hpctrace " + words +
              "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
              "_hpctrace hpctrace; printf '%s\\n' \"${COMPREPLY[@]}\" | sort")
        .out;
  };
  EXPECT_EQ(complete("r"), "relay\nreport\nrun\n");
  EXPECT_EQ(complete("run -"), sandbox.must("(cat options; echo --help) | sort").out);
}

// A trace of recording/programs/hybrid.c, as each format version stored it: finished, and raw.
using Formats = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(, Formats, testing::Values(1, 2, 3, 4), testing::PrintToStringParamName());

TEST_P(Formats, StoredTracesOpenWhole) {
  const Sandbox sandbox;
  const std::string version = std::to_string(GetParam());
  sandbox.must("tar -xf $SOURCE/test/formats/" + version + ".tar.gz && grep 'hpctrace format " + version +
               " ' trace/ctf/metadata");
  for (const char* step : {"true", "rm -r trace/ctf && hpctrace finish trace"}) {
    sandbox.must(step);
    const json report = sandbox.report();
    EXPECT_EQ(report["complete"], true);
    EXPECT_THAT(messages_in(report), ElementsAre(Traffic{0, 1, 5, 40}, Traffic{1, 0, 5, 40}));
    EXPECT_THAT(rows(report["openmp"], {{"parallel_regions", 5}, {"implicit_tasks", 15}, {"explicit_tasks", 20}}),
                SizeIs(2));
    EXPECT_EQ(Events::read(sandbox).size(), report["events"]);
  }
}

}  // namespace
}  // namespace hpctrace::test
