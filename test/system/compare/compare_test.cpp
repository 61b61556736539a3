// `hpctrace compare` on real runs of programs/versions.c. Effects are large, as a busy machine adds time of its own.
#include <fmt/format.h>

#include "test/support/job.hpp"
#include "test/system/pictures/browser.hpp"

namespace hpctrace::test {
namespace {

void record(const Sandbox& sandbox, const std::string& folder, const std::string& command,
            const std::string& options = {}, int ranks = 1) {
  sandbox.must(fmt::format("hpctrace run -o {} {} -- $MPICH/mpiexec -n {} $MPICH/{}", folder, options, ranks, command));
}

json compared(const Sandbox& sandbox, const std::string& operands) {
  json result = json::parse(sandbox.must("hpctrace compare --json " + operands).out);
  double sum = 0;
  for (const json& change : result["changes"]) sum += change["after"].get<double>() - change["before"].get<double>();
  EXPECT_NEAR(sum, result["after"].get<double>() - result["before"].get<double>(), 1e-6) << operands;
  return result;
}

json first_function(const json& result) { return rows(result["changes"], {{"kind", "function"}}).at(0); }

TEST(Compare, SlowerFunctionIsNamedAfterARebuildInEveryFormOfTrace) {
  const Sandbox sandbox;
  record(sandbox, "old", "versions_old 10");
  record(sandbox, "summary", "versions_old 10", "--store summary");
  record(sandbox, "unsampled", "versions_old 10", "--sample off");
  record(sandbox, "new", "versions_new 10 150");
  sandbox.must("hpctrace report old --json > old.json && cp -r new packed && hpctrace pack packed");
  for (const char* operands : {"old new", "old.json new", "summary packed", "old old.json vs new packed"}) {
    const json result = compared(sandbox, operands);
    EXPECT_EQ(first_function(result)["function"], "solve") << operands;
    EXPECT_THAT(first_function(result)["site"].get<std::string>(), HasSubstr("versions.c:50")) << operands;
    EXPECT_THAT(result["warnings"], IsEmpty()) << operands;
  }
  EXPECT_THAT(sandbox.must("hpctrace compare unsampled new").out,
              AllOf(HasSubstr("the code before MPI_Barrier in main"), HasSubstr("unsampled has no samples")));

  const Result failed = sandbox.run("hpctrace compare old.json new --fail-if-slower 5");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, AllOf(StartsWith("new is "), HasSubstr("slower than old.json"), HasSubstr("gate fails")));
  sandbox.must("hpctrace compare new old --fail-if-slower 5 && hpctrace compare old old.json --fail-if-slower 0");
}

TEST(Compare, SaysThatProgramsDifferOrARunIsIncomplete) {
  const Sandbox sandbox;
  record(sandbox, "one", "versions_old 10");
  sandbox.must("hpctrace run -o other -- $MPICH/main_loops one_region");
  EXPECT_THAT(sandbox.must("hpctrace compare one other").out, HasSubstr("look like different programs"));
  (void)sandbox.run("hpctrace run -o killed -- $MPICH/mpiexec -n 1 $MPICH/versions_old 10 5 killed");
  EXPECT_THAT(sandbox.must("hpctrace compare one killed").out, HasSubstr("killed is incomplete"));
  EXPECT_EQ(sandbox.run("hpctrace compare one killed --fail-if-slower 5").status, 2);
}

TEST(Compare, PageHasPlotsAndKeepsNamesAsText) {
  Sandbox sandbox;
  record(sandbox, "'<i>1'", "versions_old 10");
  record(sandbox, "2", "versions_old 10", "", 2);
  EXPECT_EQ(compared(sandbox, "2 '<i>1' --scaling weak")["scaling"]["sizes"].at(1)["ranks"], 2);
  sandbox.must("hpctrace compare '<i>1' 2 --html scaling.html && hpctrace compare 2 2 2 --html history.html");
  Browser browser(sandbox);
  browser.open("file://" + (sandbox.path() / "scaling.html").string());
  EXPECT_THAT(browser.text("#verdict"), AllOf(HasSubstr("<i>1"), HasSubstr("scaling from 1 to 2 threads")));
  EXPECT_THAT(browser.text("#scaling-table"), HasSubstr("Computation scaling"));
  EXPECT_EQ(browser.evaluate("document.querySelectorAll('#scaling svg').length"), 2);
  browser.click(browser.find("#flame canvas"));
  EXPECT_THAT(browser.text("#flame .readout"), HasSubstr(", then "));
  browser.open("file://" + (sandbox.path() / "history.html").string());
  EXPECT_THAT(browser.text("#history-table"), HasSubstr("within noise"));
}

TEST(Compare, BadInputIsRefusedWithItsFix) {
  const Sandbox sandbox;
  sandbox.must("echo '{\"program\": 3}' > bad.json && echo mine > notes.txt");
  for (const auto& [operands, hint] : {std::pair("bad.json", "needs two sides"),
                                       {"bad.json vs", "needs two sides"},
                                       {"bad.json bad.json", "report DIR --json"},
                                       {"absent bad.json", "cannot read absent"},
                                       {"a b --fail-if-slower some", "Give a percentage"},
                                       {"a b --scaling both", "strong or weak"},
                                       {"a b --html notes.txt", "already exists"}}) {
    const Result refused = sandbox.run(std::string("hpctrace compare ") + operands);
    EXPECT_EQ(refused.status, 2) << operands;
    EXPECT_THAT(refused.err, HasSubstr(hint));
  }
}

}  // namespace
}  // namespace hpctrace::test
