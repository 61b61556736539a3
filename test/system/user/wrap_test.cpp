// `hpctrace wrap`, and the plug-ins that it makes.
#include <set>

#include "test/support/ordinary_user.hpp"
#include "test/system/user/outline.hpp"

namespace hpctrace::test {
namespace {

const std::string wrap_shapes =
    "hpctrace wrap shapes.h -I $SOURCE/test/system/user/programs -DSHAPES_WITH_NUMBERS --name shapes --match "
    "'shapes_*' "
    "--out shapes_measure:width,middle --out words -o shapes.so";

void expect_fields(const Events& events, const std::string& name, const std::string& fields) {
  EXPECT_THAT(events.named("shapes_" + name).at(0).fields, HasSubstr(", " + fields + ", correlation_id = "));
}

void expect_shapes(const Events& events) {
  EXPECT_THAT(outline(events), StartsWith("shapes_fail() shapes_numbers() shapes_check() shapes_move() shapes_sum() "
                                          "shapes_apply(shapes_fail()) shapes_old_style() shapes_measure()"));
  EXPECT_EQ(events.named("shapes_move_enter").at(0).provider, "hpctrace_shapes");
  expect_fields(events, "numbers_enter",
                "tiny = -3, small = 65535, big = -5000000000, single = 1.25, yes = 1, pointer = 0xABC0, arg_rank = 9");
  expect_fields(events, "numbers_exit", "return_value = 2.5");
  expect_fields(events, "check_enter", "status = ( \"SHAPES_LARGE\" : container = 1000 )");
  expect_fields(events, "check_exit", "return_value = ( \"SHAPES_FAILED\" : container = -1 )");
  expect_fields(events, "move_enter",
                "box__corner__x = 1, box__corner__y = -2, box__size__0 = 0.5, box__size__1 = 4, box__label = \"lid\", "
                "box__flag = 1, box__tag = 8");
  expect_fields(events, "move_exit", "return_value__x = 11, return_value__y = 8");
  expect_fields(events, "sum_enter", "huge__d__0 = 0, after = 2");
  expect_fields(events, "measure_exit", "width = 12, middle__x = 6, middle__y = 7, words = \"wide\"");
  EXPECT_EQ(events.named("shapes_measure_exit").at(1).text("words"), "(null)");
  EXPECT_THAT(events.named("shapes_text_enter").texts("arg_name"),
              ElementsAre("plain", "(null)", std::string(256, 'x'), "xxx", "(unreadable)", "a??"));
  EXPECT_THAT(events.named("shapes_text_exit").texts("return_value"), Each("answer"));

  EXPECT_EQ(events.named("shapes_apply_exit").numbers("correlation_id"),
            events.named("shapes_apply_enter").numbers("correlation_id"));
  const std::vector<std::int64_t> ids = events.named("shapes_text_enter").numbers("correlation_id");
  EXPECT_EQ(events.named("shapes_text_exit").numbers("correlation_id"), ids);
  EXPECT_THAT(std::set(ids.begin(), ids.end()), SizeIs(6));
}

TEST(Wrap, FieldsAreTypedAndTheTraceNeedsNoPlugin) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must(wrap_shapes).out,
              AllOf(HasSubstr("(inline): shapes_twice\n"), HasSubstr("(variadic): shapes_print\n"),
                    HasSubstr("unsupported type): shapes_sum\n"), HasSubstr("Wrapped 9 functions")));
  EXPECT_EQ(sandbox.must("hpctrace run -o trace --plugin shapes.so $PLAIN/shapes && rm shapes.so").out, "done\n");
  const Events events = Events::read(sandbox);
  expect_shapes(events);
  EXPECT_THAT(events.named("shapes_check_enter").at(0).text("site"),
              EndsWith(line_with("user/programs/shapes.c", "REQUIRE(shapes_check")));
  EXPECT_THAT(rows(sandbox.report()["calls"], {{"name", "shapes_text"}, {"count", 6}}), SizeIs(1));
}

TEST(Wrap, TheVariableServesAPlainPreload) {
  const Sandbox sandbox;
  sandbox.must(wrap_shapes +
               " && LD_PRELOAD=$LIBRARY HPCTRACE_PLUGIN=shapes.so HPCTRACE_OUTPUT=trace HPCTRACE_EXCLUDE='*_text' "
               "$PLAIN/shapes");
  const Events events = Events::read(sandbox);
  expect_fields(events, "numbers_exit", "return_value = 2.5");
  EXPECT_THAT(events.named("shapes_text_enter"), IsEmpty());

  const Result alone = sandbox.must("LD_PRELOAD=./shapes.so $PLAIN/shapes");
  EXPECT_EQ(alone.out, "done\n");
  EXPECT_THAT(alone.err, HasOnce("records nothing"));
}

TEST(Wrap, TheTracersOwnCallsAreNotThePrograms) {
  const Sandbox sandbox;
  sandbox.must("hpctrace wrap unistd.h && hpctrace run -o trace --plugin hpctrace-unistd.so -- sh -c $PLAIN/shapes");
  EXPECT_THAT(outline(Events::read(sandbox)), EndsWith("getppid() write()"));
  EXPECT_THAT(Events::read(sandbox).named("write_enter"), SizeIs(1));
}

TEST(Wrap, ALibraryOpenedLocallyIsFound) {
  const Sandbox sandbox;
  sandbox.must(wrap_shapes +
               " && hpctrace run -o trace --plugin shapes.so $PLAIN/open_locally $PLAIN/libshapes_program.so");
  expect_shapes(Events::read(sandbox));
}

TEST(Wrap, DirectModeHasTheSameEvents) {
  Sandbox sandbox;
  install_into(sandbox, "prefix");
  sandbox.must(wrap_shapes + " && cp $PLAIN/{shapes,libshapes.so,timers_c} .");
  run_with_lttng_daemon(sandbox, R"(
    for program in shapes timers_c; do
      lttng create -o $program.trace; lttng enable-event -u 'hpctrace_*'; lttng start
      hpctrace run --mode direct --plugin shapes.so ./$program
      lttng destroy
    done)");
  expect_shapes(Events::read(sandbox, "shapes.trace"));
  EXPECT_THAT(rows(sandbox.report("shapes.trace")["calls"], {{"name", "shapes_check"}, {"count", 1}}), SizeIs(1));
  EXPECT_EQ(outline(Events::read(sandbox, "timers_c.trace")), "outer(inner() inner() inner()) last()");
  EXPECT_THAT(rows(sandbox.report("timers_c.trace")["calls"], {{"name", "inner"}, {"count", 3}}), SizeIs(1));
}

TEST(Wrap, BadInputIsNamed) {
  const Sandbox sandbox;
  write_file(sandbox.path() / "broken.h", "int f(int);\nmystery g(void);\n");
  for (const auto& [command, message] : std::map<std::string, std::string>{
           {"hpctrace wrap broken.h", "broken.h:2:1: error: unknown type name 'mystery'"},
           {"hpctrace wrap absent.h", "cannot find the header absent.h"},
           {"hpctrace wrap zlib.h --match 'nothing*'", "'nothing*' matches no function in zlib.h"},
           {"hpctrace wrap zlib.h --match gzprintf", "no function that matches can be wrapped"},
           {"hpctrace wrap zlib.h --name a-b", "--name cannot be 'a-b'"},
           {"hpctrace wrap zlib.h --name mpi", "Choose another --name"},
           {"hpctrace wrap zlib.h --out compress:sourceLen", "--out compress:sourceLen matches no argument"},
           {"hpctrace wrap zlib.h -o absent/z.so", "cannot write absent/z.so"},
           {"CC=absent hpctrace wrap zlib.h", "CC is 'absent'"},
           {"hpctrace run --plugin absent.so true", "there is no plug-in absent.so"},
           {"hpctrace run --plugin $PLAIN/libshapes.so true", "is no plug-in"}}) {
    const Result result = sandbox.run(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_EQ(sandbox.must("ls -A").out, "broken.h\n");
}

TEST(Example, RegionsMpiOpenMpAndZlibShareOneTimeline) {
  const Sandbox sandbox;
  sandbox.must("hpctrace wrap zlib.h --name zlib --match 'compress*' --out destLen -o zlib.so");
  const Result result = sandbox.must(
      "OMP_NUM_THREADS=2 " + tracing("checkpoint", {.options = "--plugin zlib.so --exclude barriers,worksharing"}));
  const Events events = Events::read(sandbox);
  const std::string packing = "implicit_task(pack(compress2()) pack(compress2()))";
  const std::string checkpoint = "checkpoint(parallel(" + packing + ") MPI_Allreduce())";
  for (const int rank : {0, 1}) {
    EXPECT_THAT(outline(events, rank), HasSubstr(checkpoint + " " + checkpoint + " " + checkpoint + " MPI_Finalize()"));
    EXPECT_EQ(outline(events, rank, 1), packing + " " + packing + " " + packing);
    EXPECT_THAT(events.named("compress2_enter").with("rank", rank).with("omp_thread", 1), SizeIs(6));
  }
  std::int64_t packed = 0;
  for (const std::int64_t bytes : events.named("compress2_exit").numbers("destLen")) packed += bytes;
  EXPECT_EQ(result.out, "packed " + std::to_string(packed) + " bytes\n");
  std::int64_t counted = 0;
  for (const std::int64_t bytes : events.named("counter").numbers("value")) counted += bytes;
  EXPECT_EQ(counted, packed);
}

TEST(Recipes, HipCallsHaveTheRuntimesAnswers) {
  const Sandbox sandbox;
  const Result result =
      sandbox.must("hpctrace wrap hip >&2 && hpctrace run -o trace --plugin hpctrace-hip.so $PLAIN/gpu_hip");
  const Events events = Events::read(sandbox);
  const ReadEvent answer = events.named("hipGetDeviceCount_exit").at(0);
  EXPECT_EQ(answer.provider, "hpctrace_hip");
  EXPECT_EQ(result.out, answer.text("return_value") + "\n" + answer.text("count") + "\n");
  EXPECT_THAT(events.named("hipConfigureCall_enter").at(0).fields, HasSubstr("gridDim__x = 4, gridDim__y = 2"));
}

TEST(Recipes, HsaCallsHaveTheRuntimesAnswers) {
  const Sandbox sandbox;
  const Result result =
      sandbox.must("hpctrace wrap hsa >&2 && hpctrace run -o trace --plugin hpctrace-hsa.so $PLAIN/gpu_hsa");
  const Events events = Events::read(sandbox);
  const ReadEvent answer = events.named("hsa_init_exit").at(0);
  EXPECT_THAT(answer.text("return_value"), StartsWith("HSA_STATUS_"));
  EXPECT_THAT(answer.fields, HasSubstr("container = " + std::to_string(std::stoi(result.out)) + " )"));
  EXPECT_THAT(events.named("hsa_signal_destroy_enter").numbers("signal__handle"), ElementsAre(0));
}

}  // namespace
}  // namespace hpctrace::test
