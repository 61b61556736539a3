#include "collector/relay/remote_node.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "collector/lttng/common/user.hpp"
#include "core/job/checkpoint.hpp"
#include "core/support/text.hpp"

namespace hpctrace::relay {
namespace {

using namespace std::chrono_literals;

constexpr auto hello_deadline = 5s;
constexpr auto metadata_timeout = 300ms;

// Its time does not tell how much was right.
bool is_same_secret(std::string_view given, std::string_view wanted) {
  unsigned difference = given.size() != wanted.size() ? 1 : 0;
  for (std::size_t i = 0; i < std::min(given.size(), wanted.size()); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ wanted[i]);
  return difference == 0;
}

}  // namespace

RemoteNode::RemoteNode(Descriptor socket, TraceFolder trace, Credentials wanted)
    : connection_(std::move(socket)), trace_(std::move(trace)), wanted_(std::move(wanted)) {}

RemoteNode::~RemoteNode() {
  if (identity_ && access(folder().seal().c_str(), F_OK) != 0) try_open(folder().disconnect_mark(), O_WRONLY | O_CREAT);
}

bool RemoteNode::is_over() const {
  if (is_broken_ || !connection_.is_open()) return true;
  return identity_ ? ranks_ && !connection_.has_unsent() : is_refused_ || Clock::now() - connected_ > hello_deadline;
}

void RemoteNode::serve(const std::string& request, bool is_daemon_running) {
  try {
    // A peer gets one small message to say who it is.
    if (const auto first = identity_ ? std::nullopt : connection_.receive(Hello::largest)) authorize(*first);
    for (std::optional<Message> message; identity_ && (message = connection_.receive());) handle(*message);
  } catch (const std::exception& error) {
    refuse(fmt::format("has failed ({})", error.what()));
    is_broken_ = true;
  }
  if (identity_) {
    send_acks();
    if (!is_daemon_running) refuse("has lost its lttng-relayd");
    if (request != request_) connection_.send(MessageType::checkpoint_request, request_ = request);
  }
  connection_.flush();
}

void RemoteNode::authorize(const Message& first) {
  const auto hello = first.type == MessageType::hello ? Hello::parse(first.body) : std::nullopt;
  if (!hello) return refuse("is from another version of hpctrace");
  if (!is_same_secret(hello->secret, wanted_.secret))
    return refuse(fmt::format("and this job do not have the same {}", relay_secret_variable));
  if ((wanted_.run_id && hello->run_id != *wanted_.run_id) || !trace_.claim_job(hello->job))
    return refuse("serves another job");
  const NodeFolder node = trace_.node(hello->host);
  if (node.is_sealed()) return refuse("already has this node's part of the job");
  // The folder is there already if the node's first collector died.
  create_lttng_folder(node.path());
  node.mark_job(hello->job);
  unlink(node.disconnect_mark().c_str());
  stream_file_.emplace(node.path() / hello->session);
  identity_ = hello;
  connection_.send(MessageType::accepted);
}

void RemoteNode::handle(const Message& message) {
  if (message.type == MessageType::packet && message.body.size() == sizeof(PacketHeader)) {
    if (!first_announced_) first_announced_ = Clock::now();
    if (!is_refused_) announced_.push_back(message.body);
  } else if (message.type == MessageType::file) {
    store_file(message.body);
  } else if (message.type == MessageType::seal) {
    if (!replace_file(folder().seal(), message.body)) fail_on("write", folder().seal());
    unlink(folder().checkpoint().c_str());
  } else if (const auto words = split(message.body, " "); message.type == MessageType::done && words.size() == 2) {
    ranks_ = {.on_node = parse_number<int>(words[0]).value_or(0), .in_job = parse_number<int>(words[1]).value_or(0)};
    connection_.send(MessageType::done_ack);
  } else {
    throw Error("it got a message that it does not know");
  }
}

void RemoteNode::store_file(std::string_view name_and_content) const {
  for (const fs::path& file : mirrored_files(folder())) {
    const std::string name = file.filename().string() + "\n";
    if (name_and_content.starts_with(name)) replace_file(file, name_and_content.substr(name.size()));
  }
}

void RemoteNode::send_acks() {
  if (announced_.empty() || !stream_file_->refresh()) return;
  // The node ends its session with the last ack, whether or not the metadata has come.
  if (Clock::now() - *first_announced_ < metadata_timeout && !stream_file_->has_metadata()) return;
  std::size_t stored = 0;
  for (; !announced_.empty() && stream_file_->find_next(announced_.front()); announced_.pop_front()) ++stored;
  if (stored > 0) connection_.send(MessageType::ack, std::to_string(stored));
}

void RemoteNode::refuse(std::string_view reason) {
  if (!std::exchange(is_refused_, true)) connection_.send(MessageType::refused, reason);
  announced_.clear();
}

}  // namespace hpctrace::relay
