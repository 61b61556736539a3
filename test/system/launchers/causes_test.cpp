// What goes wrong at a launch is named, and what the user says last counts.
#include <csignal>

#include "core/job/job_end.hpp"
#include "test/system/launchers/stand_ins.hpp"

namespace hpctrace::test {
namespace {

const std::string run = "hpctrace run -o trace -- ";
const auto blames_no_program = Not(HasSubstr("no process called MPI"));

TEST(Causes, TheLauncherOfAnotherMpi) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must(run + "$OPENMPI/mpiexec -n 2 " + ring_ends).err,
              AllOf(HasSubstr("the launcher does not belong to the program's MPI: Open MPI's mpiexec"),
                    Not(HasSubstr("rank 1"))));
  EXPECT_THAT(sandbox.must("hpctrace report trace").out, HasOnce("does not belong to the program's MPI"));
}

TEST(Causes, ACommandOrScriptOverwritesThePreload) {
  const Sandbox sandbox;
  write_file(sandbox.path() / "sets.sh", "# LD_PRELOAD=none\nexport LD_PRELOAD=libm.so.6\n\"$@\"\n");
  write_file(sandbox.path() / "adds.sh", "export LD_PRELOAD=\"$LD_PRELOAD:libm.so.6\"\n\"$@\"\n");
  for (const auto& [start, place] : std::map<std::string, std::string>{
           {"mpiexec.openmpi -x LD_PRELOAD=libm.so.6 -n 1 $OPENMPI/ring_ends", "'LD_PRELOAD=libm.so.6' in the command"},
           {"$MPICH/mpiexec -genv LD_PRELOAD libm.so.6 $PLAIN/regions", "'-genv LD_PRELOAD libm.so.6' in the command"},
           {"sh -c 'LD_PRELOAD= $PLAIN/regions'", "'LD_PRELOAD= $PLAIN/regions' in the command"},
           {"sh sets.sh $PLAIN/regions", "line 2 of sets.sh"}}) {
    EXPECT_THAT(sandbox.must(run + start).err,
                AllOf(HasSubstr("nothing was recorded, as " + place + " overwrites LD_PRELOAD"), blames_no_program));
  }
  EXPECT_THAT(sandbox.must(run + "sh adds.sh $PLAIN/regions").err, Not(HasSubstr("LD_PRELOAD")));
}

TEST(Causes, TheShmFolderDoesNotExist) {
  const Sandbox sandbox;
  EXPECT_THAT(sandbox.must("hpctrace run --shm-dir missing -- $PLAIN/regions && test -z \"$(ls -A)\"").err,
              AllOf(HasSubstr("nothing was recorded, as rank 0"), HasSubstr("/missing: No such file"),
                    HasSubstr("--shm-dir"), blames_no_program));
}

TEST(Causes, TheDiskIsFull) {
  const Sandbox sandbox;
  const auto on_small_disk = [&](const std::string& script) {
    return sandbox.run("mkdir -p disk; unshare -rm sh -c 'mount -t tmpfs -o size=64k tmpfs disk; cd disk; " + script +
                       "'");
  };
  const std::string fill = "cat /dev/zero >filler 2>/dev/null; ";
  const Result before = on_small_disk(fill + run + "echo ran; ls");
  EXPECT_EQ(before.out, "filler\n");
  EXPECT_THAT(before.err, HasSubstr("That file system is full"));
  const Result later = on_small_disk(run + "sh -c \"" + fill + "$PLAIN/regions\"");
  EXPECT_EQ(later.status, 0);
  EXPECT_THAT(later.err, AllOf(HasSubstr("nothing was recorded: the file system of"), blames_no_program));
}

TEST(Causes, TheCollectorIsStopped) {
  const Sandbox sandbox;
  Running job = sandbox.start(run + "$PLAIN/regions_together all 2");
  pid_t collector = 0;
  ASSERT_TRUE(eventually([&] {
    for (const pid_t pid : sandbox.processes("hpctrace-collector")) {
      if (!drained_by(pid).empty() && (collector == 0 || pid < collector)) collector = pid;
    }
    return collector != 0 && fs::exists(sandbox.path() / "all");
  }));
  kill(collector, SIGSTOP);
  write_file(sandbox.path() / "all/test", "");
  EXPECT_TRUE(eventually([&] { return job.peek().err.find("waiting") != std::string::npos; }));
  EXPECT_THAT(job.peek().err, HasSubstr("stopped. 'kill -CONT " + std::to_string(collector) + "'"));
  kill(collector, SIGCONT);
  EXPECT_THAT(job.wait().err, HasSubstr("It is whole"));
}

TEST(Flags, EachBeatsItsVariable) {
  Sandbox sandbox;
  for (const char* variable : {"HPCTRACE_START_PAUSED", "HPCTRACE_KEEP_RAW", "HPCTRACE_VERBOSE"})
    sandbox.set(variable, "1");
  EXPECT_THAT(sandbox.must("hpctrace run -o trace --start-paused=false --keep-raw=no --verbose=OFF $PLAIN/regions").err,
              Not(HasSubstr("clock: ")));
  EXPECT_THAT(Events::read(sandbox).named("implicit_task_enter"), SizeIs(8));
  EXPECT_FALSE(fs::exists(sandbox.path() / "trace/raw"));
  EXPECT_THAT(sandbox.run("hpctrace run --keep-raw=maybe true").err, HasSubstr("--keep-raw cannot be 'maybe'"));
  EXPECT_THAT(sandbox.must("hpctrace report --json=no trace").out, Not(StartsWith("{")));
}

TEST(Folders, TheNewestIsKnownWhateverItsNumber) {
  const Sandbox sandbox;
  EXPECT_FALSE(TraceFolder::newest_in(sandbox.path()));
  sandbox.must(
      "mkdir notes; day=0; for name in trace-10 trace trace-2 other; do mkdir -p $name/raw; "
      "touch -d 2020-01-0$((++day)) $name/raw/owner; done");
  const auto name_of = [](const std::optional<TraceFolder>& found) {
    return found ? found->path().filename() : "none";
  };
  EXPECT_EQ(name_of(TraceFolder::newest_in(sandbox.path())), "other");
  for (const auto& [asked, newer] : std::map<std::string, std::string>{
           {"trace/", "trace-2"}, {"trace-10", "trace-2"}, {"trace-2", "none"}, {"other", "none"}, {"notes", "none"}})
    EXPECT_EQ(name_of(TraceFolder(sandbox.path() / asked).newer()), newer) << asked;
}

}  // namespace
}  // namespace hpctrace::test
