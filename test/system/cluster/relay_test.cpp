// Jobs on hosts that share no folder, with a real lttng-relayd on the login node.
#include <csignal>

#include "test/support/job.hpp"
#include "test/system/cluster/launchers.hpp"

namespace hpctrace::test {
namespace {

const std::string busy_ring = "$OPENMPI/busy_ring";
// Holds busy_ring half way, until the test makes the file "go".
const std::string held = "until [ -e go ]; do sleep 0.02; done | ";
const std::string start_relay =
    "hpctrace relay -o trace login 2>relay.log & until grep -qs ready relay.log; do sleep 0.02; done\n";
const std::string list_leftovers =
    "\nfor node in n1 n2 n3; do $SSH $node 'find . /dev/shm -mindepth 1 ! -name ssh'; done";

std::string fetch_from(const std::string& nodes) {
  return "\nfor node in " + nodes + "; do $SSH $node 'tar -c trace/raw' | tar -x; done; hpctrace finish trace";
}

class Relay : public testing::Test {
 protected:
  Running start(const std::string& script) {
    sandbox.set("EPOCH", std::to_string(std::time(nullptr)));
    sandbox.set("SHARE_NOTHING", "1");
    write_file(sandbox.path() / "job", "set -e; export LD_PRELOAD=$PLAIN/libfalse_clock.so\n" + script + "\n");
    return sandbox.start("$SOURCE/test/system/cluster/three_hosts bash job");
  }

  void wait_until_all_nodes_stream() {
    ASSERT_TRUE(
        eventually([&] { return sandbox.run("find trace/raw -name packets_0 -size +500k | wc -l").out == "3\n"; }));
  }
  void go() { write_file(sandbox.path() / "go", ""); }
  pid_t relay_daemon() { return sandbox.processes("lttng-relayd").at(0); }

  void expect_whole_busy_ring(const Result& result, const std::string& transport,
                              const std::string& files = "ctf\nhpctrace.xml\n") {
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(sandbox.must("ls -A trace").out, files) << result.err;
    const json report = sandbox.report();
    EXPECT_THAT(report["flaws"], IsEmpty());
    EXPECT_EQ(report["transport"], transport) << result.err;
    EXPECT_EQ(report["clock_violations"], 0);
    EXPECT_THAT(messages_in(report), AllOf(SizeIs(6), Each(testing::Field(&Traffic::count, 100))));
    EXPECT_THAT(rows(report["calls"], {{"name", "MPI_Comm_rank"}, {"count", 100 * 2000}}), SizeIs(3));
  }

  Sandbox sandbox;
};

TEST_F(Relay, TheTraceIsWholeAndNothingStaysOnTheNodes) {
  Running job =
      start(held + "hpctrace run -o trace --relay login -- " + open_mpi + busy_ring + " slow" + list_leftovers);
  wait_until_all_nodes_stream();
  // The relay passes the question on to the nodes, and their answers back.
  EXPECT_THAT(sandbox.run("hpctrace finish trace").err, HasSubstr("still running"));
  // A relay that is slow for a while is no failure, though packets trickle into more buffers than LTTng has.
  kill(relay_daemon(), SIGSTOP);
  go();
  usleep(700'000);
  kill(relay_daemon(), SIGCONT);
  const Result result = job.wait();
  expect_whole_busy_ring(result, "lttng");
  EXPECT_EQ(result.out, "");
}

TEST_F(Relay, APackedJobIsReadWhileItRunsAndFinishedPackedThoughTheRelayWasNotTold) {
  Running job = start(start_relay + held + open_mpi + "hpctrace run --store packed --relay login -- " + busy_ring +
                      "\nwait" + list_leftovers);
  const auto has_calls_of_all = [&] {
    const Result running = sandbox.run("hpctrace report --json --profile trace");
    return running.status == 0 && rows(json::parse(running.out)["calls"], {{"name", "MPI_Comm_rank"}}).size() >= 3;
  };
  ASSERT_TRUE(eventually(has_calls_of_all));
  go();
  const Result result = job.wait();
  expect_whole_busy_ring(result, "lttng", "packed\n");
  EXPECT_EQ(result.out, "");
}

TEST_F(Relay, TheRelayCommandServesOneJobAndEndsWithIt) {
  const std::string preload = "env HPCTRACE_RELAY=login LD_PRELOAD=$LIBRARY:$LD_PRELOAD ";
  Running job = start(start_relay + held + open_mpi + preload + busy_ring + " &\n" +
                      "until [ -e intrude ]; do sleep 0.02; done\n" +
                      "hpctrace relay login || true\n"
                      "mpiexec.openmpi -n 1 hpctrace run -o other --relay login -- $OPENMPI/ring_exchange 1\n"
                      "touch go; wait %1; wait" +
                      list_leftovers);
  wait_until_all_nodes_stream();
  write_file(sandbox.path() / "intrude", "");
  const Result result = job.wait();
  expect_whole_busy_ring(result, "lttng");
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr("cannot listen on port 5344 of login: Address already in use"));
  EXPECT_THAT(result.err, HasSubstr("the relay at login:5342 serves another job"));
  sandbox.must("hpctrace finish other");
  EXPECT_EQ(sandbox.report("other")["complete"], true);
}

TEST_F(Relay, WithASecretItTakesOnlyTheJobThatHasIt) {
  const std::string secret = "open-sesame-7351";
  sandbox.set("SECRET", secret);
  const std::string stranger = "mpiexec.openmpi -n 1 hpctrace run -o other --relay login -- $OPENMPI/ring_exchange 1\n";
  const Result result =
      start("export HPCTRACE_RELAY_SECRET=$SECRET HPCTRACE_KEEP_RAW=1\n" + start_relay + "HPCTRACE_RELAY_SECRET= " +
            stranger + "rm -r other\nHPCTRACE_RELAY_SECRET=open-sesame-7352 " + stranger + open_mpi +
            "-x HPCTRACE_RELAY_SECRET hpctrace run -o trace --relay login -- $OPENMPI/ring_exchange 1\n"
            "wait; cat relay.log >&2; ls -d trace/raw/*/")
          .wait();
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, EndsWith("trace/raw/n1/\ntrace/raw/n2/\ntrace/raw/n3/\n"));
  EXPECT_THAT(result.err, AllOf(testing::ContainsRegex("(do not have the same HPCTRACE_RELAY_SECRET.*){2}"),
                                Not(HasSubstr("whoever started it")), Not(HasSubstr(secret))));
  EXPECT_EQ(sandbox.report()["complete"], true);
  EXPECT_EQ(sandbox.run("grep -rl $SECRET trace other").out, "");
}

TEST_F(Relay, AKilledRelayLeavesTheRestOnTheNodes) {
  Running job = start(held + "hpctrace run -o trace --relay login -- " + open_mpi + busy_ring + fetch_from("n1 n2 n3"));
  wait_until_all_nodes_stream();
  kill(relay_daemon(), SIGKILL);
  go();
  const Result result = job.wait();
  expect_whole_busy_ring(result, "file");
  const std::string raw = sandbox.path() / "trace/raw";
  EXPECT_THAT(result.err, AllOf(HasSubstr("node n2 keeps its data in " + raw + "/n2"), HasSubstr("rsync -a n2:" + raw),
                                HasSubstr("the relay lacks data from n1, n2, n3"), HasSubstr("It is not whole")));
}

TEST_F(Relay, ANodeThatIsCutOffKeepsItsPartAndIsNamed) {
  // The relay has an address of its own, so that MPI's traffic goes on.
  Running job = start(
      "PATH=$PATH:/usr/sbin; ip address add 10.77.0.253/24 dev switch\n"
      "(until [ -e cut ]; do sleep 0.02; done; $SSH n2 ip route add blackhole 10.77.0.253; touch go) &\n" +
      held + "hpctrace run -o trace --relay 10.77.0.253:6000 -- " + open_mpi + busy_ring + fetch_from("n2"));
  wait_until_all_nodes_stream();
  write_file(sandbox.path() / "cut", "");
  const Result result = job.wait();
  expect_whole_busy_ring(result, "file");
  EXPECT_THAT(result.err, AllOf(HasSubstr("node n2 keeps its data"), HasSubstr("the relay lacks data from n2. "),
                                HasSubstr("node n2 stopped before it had stored everything")));
}

TEST_F(Relay, WithoutARelayTheProgramRunsOn) {
  const Result result =
      start(open_mpi + "hpctrace run -o trace --relay login -- " + busy_ring + fetch_from("n1 n2 n3")).wait();
  expect_whole_busy_ring(result, "file");
  EXPECT_THAT(result.err, HasSubstr("the relay at login:5342 cannot be reached (Connection refused)"));
}

TEST_F(Relay, ItListensOnOneAddressAndEndsWhenInterrupted) {
  const Result result =
      start(start_relay + "ss -Hltn | awk '{print $4}' | sort; kill %1; wait %1; cat relay.log >&2").wait();
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              testing::MatchesRegex("10.77.0.254:5342\n10.77.0.254:5343\n10.77.0.254:5344\n127.0.0.1:[0-9]+\n"));
  EXPECT_THAT(result.err, AllOf(HasSubstr("whoever started it"), HasSubstr("nothing reached the relay")));
  EXPECT_EQ(sandbox.run("ls -d trace hpctrace-*").out, "");
}

TEST_F(Relay, BadInputIsRefusedBeforeTheProgramStarts) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hpctrace run --relay login:http -- touch ran", "--relay cannot be 'login:http'. Give a host name"},
      {"hpctrace relay login:65534", "address cannot be 'login:65534'"},
      {"hpctrace run --relay n1 -- touch ran", "n1, which is not an address of this host (login)"},
      {"HPCTRACE_RELAY_SECRET=$(seq 400) hpctrace relay login", "HPCTRACE_RELAY_SECRET is too long"},
      {"hpctrace relay 0.0.0.0", "listens on one address"},
      {"hpctrace run --relay login --mode direct -- touch ran", "does not go with --mode direct"},
      {"PATH=$PREFIX/bin hpctrace run --relay login -- /bin/touch ran", "not in PATH. Install lttng-tools."},
  };
  std::string script;
  for (const auto& [command, message] : cases) script += command + " || echo $?\n";
  const Result result = start(script).wait();
  for (const auto& [command, message] : cases) EXPECT_THAT(result.err, HasSubstr(message));
  EXPECT_EQ(result.out, "2\n2\n2\n2\n2\n2\n2\n");
  EXPECT_EQ(sandbox.run("ls -d ran hpctrace-*").out, "");
}

}  // namespace
}  // namespace hpctrace::test
