// Real jobs on the hosts that ./three_hosts makes, with the clock errors that it plants.
#include <csignal>

#include "test/support/job.hpp"
#include "test/system/cluster/launchers.hpp"

namespace hpctrace::test {
namespace {

const std::string ring = "$OPENMPI/ring_exchange ";

class Cluster : public testing::Test {
 protected:
  Cluster() { sandbox.set("EPOCH", std::to_string(epoch)); }

  Running start(const std::string& script) {
    write_file(sandbox.path() / "job", "export LD_PRELOAD=$PLAIN/libfalse_clock.so\n" + script + "\n");
    return sandbox.start("$SOURCE/test/system/cluster/three_hosts bash job");
  }

  void expect_whole(Running job, std::uint64_t rounds) {
    const Result result = job.wait();
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(sandbox.must("ls -A trace").out, "ctf\nhpctrace.xml\n") << result.err;
    const json report = sandbox.report();
    EXPECT_THAT(report["flaws"], IsEmpty());
    EXPECT_EQ(report["clock_violations"], 0);
    EXPECT_THAT(messages_in(report), AllOf(SizeIs(6), Each(testing::Field(&Traffic::count, rounds))));
  }

  // All the job's processes on a host, or only its rank.
  void kill_on(const std::string& host, std::string_view program = {}) {
    std::error_code ignored;
    const auto network_of = [&](const std::string& pid) {
      return fs::read_symlink("/proc/" + pid + "/ns/net", ignored);
    };
    const fs::path network =
        network_of(std::to_string(std::stoi(read_file(sandbox.path() / (host + ".pid")).value_or(""))));
    std::vector<pid_t> doomed = sandbox.processes(program);
    std::erase_if(doomed, [&](pid_t pid) { return network_of(std::to_string(pid)) != network; });
    for (const int signal : {SIGSTOP, SIGKILL}) {
      for (const pid_t pid : doomed) kill(pid, signal);
    }
  }

  void wait_for_deadlock() {
    ASSERT_TRUE(eventually([&] { return fs::exists(sandbox.path() / "ready"); }));
    EXPECT_TRUE(eventually(
        [&] { return json::parse(sandbox.must("hpctrace where --json trace").out)["deadlock"] == json{0, 1, 2}; }));
  }

  Sandbox sandbox;
  std::time_t epoch = std::time(nullptr);
};

TEST_F(Cluster, ClocksAreAlignedFromTheProgramsOwnMessages) {
  expect_whole(start("hpctrace run -o trace -- " + open_mpi + ring + "200"), 200);
  const json report = sandbox.report();
  const double age = report["start_time"].get<double>() - static_cast<double>(epoch);
  const std::array planted{0.0, 3 + 100e-6 * age, -2 - 100e-6 * age};

  // The quickest round trip: rank 0's two swaps with its neighbours.
  const Events events = Events::read(sandbox).with("rank", 0);
  const Events enters = events.named("MPI_Sendrecv_replace_enter");
  const Events exits = events.named("MPI_Sendrecv_replace_exit");
  double round_trip = 1;
  for (std::size_t i = 0; i < enters.size(); i += 2)
    round_trip = std::min(round_trip, exits.at(i + 1).time - enters[i].time);
  for (const std::size_t node : {1, 2}) {
    const json& timing = report["nodes"][node];
    EXPECT_EQ(timing["host"], "n" + std::to_string(node + 1));
    EXPECT_EQ(timing["clock"], "traffic");
    EXPECT_NEAR(timing["offset"].get<double>(), -planted.at(node), round_trip);
    EXPECT_NEAR(timing["drift"].get<double>(), node == 1 ? -100e-6 : 100e-6, 50e-6);
  }
}

TEST_F(Cluster, ThePreloadAloneGivesOneTrace) {
  expect_whole(start(open_mpi + "env HPCTRACE_OUTPUT=trace HPCTRACE_CLOCK=monotonic LD_PRELOAD=$LIBRARY:$LD_PRELOAD " +
                     ring + "5"),
               5);
}

TEST_F(Cluster, WhereSeesAllNodesAndAKilledHostIsNamed) {
  Running job = start("hpctrace run -o trace -- " + hydra + "$MPICH/ring_exchange 20 stuck");
  wait_for_deadlock();
  EXPECT_THAT(sandbox.run("hpctrace finish trace").err, HasSubstr("still running"));
  kill_on("n2");
  for (const std::string host : {"n1", "n3"}) kill_on(host, "ring_exchange");
  EXPECT_THAT(job.wait().err, HasSubstr("node n2 stopped before it had stored everything"));
  const json report = sandbox.report();
  EXPECT_EQ(report["clock_violations"], 0);
  EXPECT_THAT(messages_in(report), AllOf(SizeIs(6), Each(testing::Field(&Traffic::count, 20))));
}

TEST_F(Cluster, FoldersCopiedFromNodesAreMerged) {
  const std::string own_folders = open_mpi + "sh -c 'exec hpctrace run -o $(hostname)-trace \"$0\" 5' " + ring;
  expect_whole(start(own_folders + "\nmv n1-trace trace; cp -r n[23]-trace/raw/n? trace/raw; hpctrace finish trace"),
               5);
}

}  // namespace
}  // namespace hpctrace::test
