// What `hpctrace view` answers, and to whom.
#include <random>

#include "test/support/ordinary_user.hpp"
#include "test/system/pictures/trace_events.hpp"
#include "test/system/view/served.hpp"

namespace hpctrace::test {
namespace {

// Rank, thread, beginning, length and name. Times are nanoseconds.
using Drawn = std::tuple<int, int, std::int64_t, std::int64_t, std::string>;

std::int64_t nanoseconds(double microseconds) { return std::llround(1000 * microseconds); }

Drawn as_drawn(const ShownSlice& slice) {
  const std::int64_t begin = nanoseconds(slice.begin);
  return {slice.rank, slice.thread, begin, nanoseconds(slice.end) - begin, slice.name};
}

std::set<Drawn> slices_in(const json& stretch, const json& labels) {
  std::set<Drawn> slices;
  for (const json& track : stretch["tracks"]) {
    for (const std::string level : track["levels"]) {
      const std::vector<std::int64_t> numbers = json::parse("[" + level + "]");
      std::int64_t begin = 0;
      for (std::size_t at = 0; at < numbers.size(); at += 4)
        slices.emplace(track["rank"], track["thread"], begin += numbers[at], numbers[at + 1],
                       labels[numbers[at + 2]][0]);
    }
  }
  return slices;
}

std::string window(std::int64_t from, std::int64_t to, int last_rank = 1) {
  return fmt::format("stretch?from={}&to={}&rank=0&thread=0&lastRank={}&lastThread=9&columns=1000", from, to,
                     last_rank);
}

// Each step of made_up_job takes 1 ms, and has 30 events and 2 received messages on each rank. So 750 steps fill three
// of the index's leaves.
TEST(View, AnyWindowHasTheSlicesOfTheExportInEveryStore) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 2 2 750 && cp -r trace raw && hpctrace finish trace");
  job.must("cp -r trace packed && hpctrace pack packed");
  const TraceEvents events(job, "--ranks 1");
  std::mt19937 random(1);
  for (const std::string folder : {"trace", "packed", "raw"}) {
    const Served served(job, "hpctrace view " + folder);
    const json labels = served.ask("overview")["outline"]["labels"];
    // Together they cover the run, and so every edge of a leaf.
    for (std::int64_t from = 0, to = 0; from < 755'000'000; from = to) {
      to = from + static_cast<std::int64_t>(random() % 250'000'000);
      const json stretch = served.ask(window(from, to));
      std::set<Drawn> expected;
      for (const ShownSlice& slice : events.slices()) {
        if (nanoseconds(slice.begin) <= to && nanoseconds(slice.end) >= from) expected.insert(as_drawn(slice));
      }
      std::set<Drawn> drawn = slices_in(stretch, labels);
      std::erase_if(drawn, [](const Drawn& slice) { return std::get<0>(slice) != 1; });
      EXPECT_TRUE(drawn == expected) << folder << " from " << from << ": " << drawn.size() << ", " << expected.size();
      const double steps = static_cast<double>(std::min<std::int64_t>(to, 751'000'000) - from) / 1e6;
      EXPECT_NEAR(stretch["messages"].size(), 4 * steps, 20);
    }

    const auto label_of = [&](const std::string& name) {
      return std::ranges::find_if(labels, [&](const json& label) { return label[0] == name; }) - labels.begin();
    };
    const std::string sought = fmt::format("-d {}", label_of("MPI_Allreduce"));
    const std::vector<ShownSlice> all = events.slices(1, "MPI_Allreduce");
    for (const std::size_t step : {0, 272, 273, 341, 613, 748}) {
      const std::string after = fmt::format("next?rank=1&thread=0&level=0&time={}", nanoseconds(all.at(step).begin));
      EXPECT_EQ(served.ask(after, sought)["begin"], nanoseconds(all.at(step + 1).begin)) << folder;
    }
    EXPECT_EQ(served.ask("next?rank=0&thread=0&level=0&time=9000000000", sought)["begin"], nanoseconds(all[0].begin));
    EXPECT_EQ(served.ask("next?rank=1&thread=0&level=0&time=9000000000", sought), nullptr);
  }
  EXPECT_EQ(job.must("ls -d */view hpctrace-view-* 2>/dev/null; true").out, "packed/view\ntrace/view\n");
}

// Too many events to read for one picture, so it comes from the index alone. The last thread of rank 0 works for 800
// of each step's 1,000 us, and that of rank 1 for 500 to 550.
TEST(View, ALongRunComesFromTheIndex) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 2 2 11000 && hpctrace finish trace");
  const Served served(job);
  const json stretch = served.ask(window(1'000'000, 11'000'000'000));
  EXPECT_THAT(stretch["grains"]["slices"], AllOf(Gt(0), testing::Lt(200'000'000)));
  EXPECT_EQ(stretch["hasAllMessages"], false);
  for (const auto& [track, share] : {std::pair(1, 0.8), {3, 0.525}}) {
    const std::vector<double> numbers = json::parse("[" + stretch["tracks"][track]["bins"].get<std::string>() + "]");
    const std::string letters = stretch["tracks"][track]["shares"];
    EXPECT_THAT(numbers.size() / 3, AllOf(Gt(200), testing::Lt(2001)));
    double work = 0;
    for (std::size_t bin = 0; bin < numbers.size() / 3; ++bin)
      work += numbers[3 * bin + 1] * (letters[5 * bin] - (letters[5 * bin] >= 'a' ? 'a' - 26 : 'A')) / 50;
    EXPECT_NEAR(work / 11e9, share, 0.02);
  }
  EXPECT_LT(std::stod(job.must("du -sb trace/view/timeline").out), 0.05 * std::stod(job.must("du -sb trace/ctf").out));
}

TEST(View, AnswersOnlyItsUserAndOnlyAboutItsTrace) {
  const Sandbox job;
  job.must("$PLAIN/made_up_job trace 2 1 2 && hpctrace finish trace && echo secret > secret");
  const Served served(job);
  const std::string port = served.port();
  EXPECT_THAT(served.address(), testing::MatchesRegex("http://127.0.0.1:[0-9]+/[0-9a-f]{32}/"));
  EXPECT_THAT(served.printed(), HasSubstr(fmt::format("ssh -N -L {0}:127.0.0.1:{0} ", port)));
  const std::string listening = fmt::format("awk '$4 == \"0A\" && $2 ~ /:{:04X}$/ {{print $2}}'", std::stoi(port));
  EXPECT_THAT(job.must("cat /proc/net/tcp* | " + listening).out, testing::MatchesRegex("0100007F:....\n"));

  const std::string root = "http://127.0.0.1:" + port + "/";
  for (const std::string& wrong : {root, root + "overview", root + std::string(32, '0') + "/overview"})
    EXPECT_THAT(served.fetch(wrong), AllOf(StartsWith("The token is wrong."), EndsWith("403")));
  for (const std::string host : {"cluster.test", "localhost.test:80", "127.0.0.1.test"})
    EXPECT_THAT(served.fetch(served.address(), "-H 'Host: " + host + "'"), EndsWith("localhost.\n403"));
  EXPECT_THAT(served.fetch(served.address(), "-H 'Host: localhost:9999'"), EndsWith("</html>\n200"));
  for (const std::string file : {"secret", "../secret", "ctf/metadata"})
    EXPECT_THAT(served.fetch(served.address() + file, "--path-as-is"), EndsWith("404"));
  EXPECT_THAT(served.fetch(served.address() + "source?site=secret"), HasSubstr("site must be a whole number"));
  EXPECT_THAT(served.fetch(served.address() + "source?site=99999"), HasSubstr("no such site"));
  EXPECT_THAT(served.fetch(served.address() + window(5, 4)), EndsWith("400"));
  EXPECT_THAT(served.ask(window(0, 5, 99999))["messages"], IsEmpty());

  EXPECT_NE(split(Served(job).address(), "/").back(), split(served.address(), "/").back());
  EXPECT_THAT(job.run("hpctrace view trace --port " + port).err, HasSubstr("cannot listen on port " + port));
  EXPECT_THAT(job.run("hpctrace view trace --port 70000").err, HasSubstr("is not a port"));
  EXPECT_THAT(job.run("hpctrace view secret").err, HasSubstr("is not a trace"));
}

TEST(View, KeepsItsIndexBesideTheTraceOrElseInTheCache) {
  Sandbox job;
  job.must("$PLAIN/made_up_job trace 2 1 5 && hpctrace finish trace && cp -r trace shared && chmod -R a=rX shared");
  const auto picture = [&](const std::string& command) {
    const Served served(job, command);
    return std::pair(served.ask(window(0, 9'000'000))["messages"].size(), served.report()["findings"]);
  };
  const auto first = picture("hpctrace view trace");
  EXPECT_EQ(first.first, 5 * 4);
  job.must("touch -d yesterday trace/view/*");
  EXPECT_EQ(picture("hpctrace view trace"), first);
  EXPECT_EQ(job.must("find trace/view -type f -mmin -60").out, "");
  job.must("truncate -s -30 trace/view/*");
  EXPECT_EQ(picture("hpctrace view trace"), first);
  job.must(
      "mv trace/view . && rm -r trace && $PLAIN/made_up_job trace 2 1 6 && hpctrace finish trace && mv view trace");
  EXPECT_EQ(picture("hpctrace view trace").first, 6 * 4);

  job.must("cp $(command -v hpctrace) .");
  const std::string as_reader = as_ordinary_user() + "env -u XDG_CACHE_HOME ";
  EXPECT_EQ(picture(as_reader + "HOME=$PWD/home ./hpctrace view shared"), first);
  EXPECT_EQ(job.must("ls home/.cache/hpctrace/view-*").out, "findings\ntimeline\n");
  EXPECT_EQ(picture(as_reader + "HOME=$PWD/shared ./hpctrace view shared"), first);
  job.must("chmod -R u+w shared");
}

}  // namespace
}  // namespace hpctrace::test
