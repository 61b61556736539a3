// The relay's end of a connection, over a pair of sockets.
#include "collector/relay/remote_node.hpp"

#include <sys/socket.h>

#include "test/support/matchers.hpp"
#include "test/support/sandbox.hpp"

namespace hpctrace::test {
namespace {

class RemoteNode : public testing::Test {
 protected:
  void connect(relay::Credentials wanted) {
    fs::create_directories(folder.raw());
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    collector.emplace(Descriptor(ends[0]));
    node.emplace(Descriptor(ends[1]), folder, std::move(wanted));
  }

  std::optional<Message> ask(MessageType type, std::string_view body) {
    collector->send(type, body);
    do {
      collector->flush();
      node->serve("", true);
    } while (collector->has_unsent() && !node->is_over());
    return collector->receive();
  }

  Message answer_to(const std::string& secret, const std::string& run_id = "") {
    const Hello hello{.run_id = run_id, .job = "j", .host = "n1", .session = "s", .raw = "/raw", .secret = secret};
    return ask(MessageType::hello, hello.text()).value();
  }

  Sandbox sandbox;
  TraceFolder folder{sandbox.path() / "trace"};
  std::optional<Connection> collector;
  std::optional<relay::RemoteNode> node;
};

TEST_F(RemoteNode, AJobWithAnotherSecretLeavesNothingAndDoesNotTakeTheRelay) {
  for (const std::string wrong : {"", "sesam", "sesama", "sesame2"}) {
    connect({.run_id = {}, .secret = "sesame"});
    EXPECT_THAT(answer_to(wrong).body, HasSubstr("HPCTRACE_RELAY_SECRET"));
    EXPECT_TRUE(node->is_over());
    EXPECT_TRUE(fs::is_empty(folder.raw()));
  }
  connect({.run_id = {}, .secret = "sesame"});
  EXPECT_EQ(answer_to("sesame").type, MessageType::accepted);
}

TEST_F(RemoteNode, AnOpenRelayIsNotForAJobThatHasASecret) {
  connect({});
  EXPECT_EQ(answer_to("sesame").type, MessageType::refused);
  connect({});
  EXPECT_EQ(answer_to("").type, MessageType::accepted);
}

TEST_F(RemoteNode, TheRelayOfARunTakesNoOtherRun) {
  connect({.run_id = "7", .secret = ""});
  EXPECT_EQ(answer_to("", "8").body, "serves another job");
}

TEST_F(RemoteNode, OnlyAnAcceptedPeerMaySendMuch) {
  const std::string large = "notes\n" + std::string(4 << 20, 'x');
  connect({});
  ask(MessageType::hello, large);
  EXPECT_TRUE(node->is_over());
  EXPECT_TRUE(collector->has_unsent()) << "the relay has read it all";

  connect({});
  answer_to("");
  ask(MessageType::file, large);
  EXPECT_EQ(fs::file_size(folder.node("n1").notes()), 4 << 20);
}

}  // namespace
}  // namespace hpctrace::test
