// Kills parts of a job at random moments, under full load and in tight places, and holds each trace against the
// program's own counters. CAMPAIGN_ROUNDS and CAMPAIGN_SEED make it longer and different, and CAMPAIGN_STORES
// lists the stores to take in turn. Every other round samples at the highest rate.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <numeric>
#include <random>

#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"
#include "test/support/job.hpp"

namespace hpctrace::test {
namespace {

constexpr int ranks = 2;

enum class Victim : std::uint8_t {
  one_rank,
  all_ranks,
  collector,
  session_daemon,
  consumer_daemon,
  everything,
  nobody
};
constexpr std::array victim_names{"one rank",        "all ranks",  "the collector", "lttng-sessiond",
                                  "lttng-consumerd", "everything", "nobody"};

struct Place {
  const char* name;
  const char* set_up;  // In a mount namespace of its own.
  int threads;
  bool may_lose;
};
constexpr std::array places{
    Place{"plenty of room", "", 2, false},
    Place{"64 MB of shared memory, 1024 descriptors, 256 threads",
          "mount -t tmpfs -o size=64m tmpfs $HPCTRACE_SHM_DIR; ulimit -n 1024", 128, false},
    Place{"a full disk", "mount -t tmpfs -o size=8m tmpfs disk", 2, true},
    Place{"plenty of room, one thread", "", 1, false},
    Place{"full shared memory", "mount -t tmpfs -o size=400k tmpfs $HPCTRACE_SHM_DIR", 8, true},
};

class Round {
 public:
  Round(Victim victim, const Place& place, const std::string& options, std::mt19937& random)
      : victim_(victim), place_(place), random_(random) {
    write_file(sandbox_.path() / "counters", std::string(sizeof(long) * (1 + ranks * place.threads), '\0'));
    words_ = Mapping(open_file(sandbox_.path() / "counters", O_RDWR), Mapping::Access::write);
    write_file(sandbox_.path() / "script",
               fmt::format("mkdir disk; {}\n"
                           "hpctrace run -o disk/trace {} -- $MPICH/mpiexec -n {} $MPICH/load counters {}\n"
                           "until test -e struck; do sleep 0.01; done\n"
                           // Its old options name an ordinary user's id, which does not exist in this namespace.
                           "if mountpoint -q disk; then mount --options-mode ignore -o remount,size=4g disk; fi\n"
                           "hpctrace finish disk/trace && hpctrace report --json --profile disk/trace > report && ! ls "
                           "-A $HPCTRACE_SHM_DIR | grep .\n",
                           place.set_up, options, ranks, place.threads));
  }

  void play() {
    Running job =
        sandbox_.start(fmt::format("unshare {} --mount bash script", geteuid() == 0 ? "" : "--map-root-user"));
    ASSERT_TRUE(eventually([this] { return calls_made(0) > 0 && calls_made(1) > 0; })) << job.peek().err;
    usleep(random_() % 300'000);
    strike();
    usleep(random_() % 100'000);
    std::atomic_ref(*words_.as<long>()) = 1;
    write_file(sandbox_.path() / "struck", "");
    const Result result = job.wait();
    ASSERT_EQ(result.status, 0) << result.out << result.err;
    SCOPED_TRACE(result.err);
    if (!kills_ranks()) {
      EXPECT_EQ(result.out, "ok\n");
    }
    check(json::parse(read_file(sandbox_.path() / "report").value_or("")));
  }

 private:
  [[nodiscard]] bool kills_ranks() const { return victim_ <= Victim::all_ranks || victim_ == Victim::everything; }

  [[nodiscard]] long calls_made(int rank) const {
    const volatile long* first = words_.as<long>() + 1 + static_cast<std::ptrdiff_t>(rank * place_.threads);
    return std::accumulate(first, first + place_.threads, 0L);
  }

  void strike() {
    const auto named = [this](std::string_view program) { return sandbox_.processes(program); };
    std::vector<pid_t> doomed;
    if (victim_ <= Victim::all_ranks) doomed = named("load");
    if (victim_ == Victim::one_rank) doomed = {doomed.at(random_() % doomed.size())};
    if (victim_ == Victim::collector) doomed = named("hpctrace-collector");
    if (victim_ == Victim::session_daemon) doomed = named("lttng-sessiond");
    if (victim_ == Victim::consumer_daemon) doomed = named("lttng-consumerd");
    // Again and again: a rank that is still alive starts a new collector.
    while (victim_ == Victim::everything) {
      std::vector<pid_t> left = sandbox_.processes();
      std::erase_if(left, [](pid_t pid) {
        const auto words = command_line_of(pid);
        return words.empty() || words.front() == "bash" || words.front() == "sleep";
      });
      if (left.empty()) break;
      for (const pid_t pid : left) kill(pid, SIGKILL);
    }
    for (const pid_t pid : doomed) kill(pid, SIGKILL);
  }

  void check(const json& report) const {
    if (!place_.may_lose) {
      EXPECT_EQ(report["lost_events"], 0);
      EXPECT_THAT(report["flaws"], SizeIs(kills_ranks() ? 1 : 0));
    }
    for (int rank = 0; rank < ranks; ++rank) {
      const json calls = rows(report["calls"], {{"rank", rank}, {"name", "MPI_Comm_size"}});
      const long missing = calls_made(rank) - (calls.empty() ? 0 : calls[0]["count"].get<long>());
      long lost = 0;
      for (const json& thread : rows(report["lost"], {{"rank", rank}})) lost += thread["events"].get<long>();
      // A killed thread may have entered one call more than it has counted.
      EXPECT_GE(missing, kills_ranks() ? -place_.threads : 0) << "rank " << rank;
      // A call is two events, and a gap may begin between them. Gaps are at least a packet apart.
      EXPECT_LE(2 * missing, lost + lost / 200 + (lost > 0 ? place_.threads : 0))
          << "rank " << rank << ": " << report["flaws"];
    }
  }

  Victim victim_;
  const Place& place_;
  std::mt19937& random_;
  Sandbox sandbox_;
  Mapping words_;
};

TEST(Campaign, NoSilentLossNoHangNoLeftovers) {
  const Environment environment = Environment::current();
  const std::size_t rounds = std::stoul(environment.get("CAMPAIGN_ROUNDS").value_or("14"));
  std::mt19937 random(std::stoul(environment.get("CAMPAIGN_SEED").value_or("1")));
  const std::string listed = environment.get("CAMPAIGN_STORES").value_or("ctf,packed,summary");
  const std::vector<std::string_view> stores = split(listed, ",");
  // The two lists' lengths share no factor, so 35 rounds try every pair.
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t victim = round % victim_names.size();
    const Place& place = places.at(round % places.size());
    const std::string options =
        fmt::format("--store {}{}", stores.at(round % stores.size()), round % 2 == 0 ? "" : " --sample 10000");
    SCOPED_TRACE(
        fmt::format("round {}: killing {}, with {} and {}", round, victim_names.at(victim), place.name, options));
    Round(static_cast<Victim>(victim), place, options, random).play();
  }
}

}  // namespace
}  // namespace hpctrace::test
