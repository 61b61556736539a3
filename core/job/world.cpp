#include "core/job/world.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <chrono>
#include <map>

#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

using namespace std::chrono_literals;

// Times are those of files, so that nodes need no common clock.
struct Membership {
  std::string world;                 // Its size, and the folder that it asked for.
  std::vector<std::string> members;  // "RANK PROCESS"
  fs::file_time_type joined;
  fs::file_time_type left;

  [[nodiscard]] bool fits(const Membership& other) const {
    return world == other.world && std::chrono::abs(joined - other.joined) < 30s && joined <= other.left &&
           other.joined <= left;
  }
};

std::optional<Membership> membership_of(const NodeFolder& node) {
  const std::string lines = read_file(node.world()).value_or("");
  std::error_code error;
  Membership found{.world = {}, .members = {}, .joined = fs::last_write_time(node.world(), error), .left = {}};
  if (error || lines.empty()) return std::nullopt;
  found.left = fs::last_write_time(node.seal(), error);
  if (error) found.left = fs::file_time_type::max();
  for (const std::string_view line : split(lines, "\n")) {
    const std::size_t space = line.find(' ');
    found.world = line.substr(0, space);
    found.members.emplace_back(line.substr(space + 1));
  }
  return found;
}

}  // namespace

void note_world(const NodeFolder& node, const TraceFolder& wanted, int rank, int size) {
  write_all(try_open(node.world(), O_WRONLY | O_CREAT | O_APPEND),
            fmt::format("{}/{} {} {}\n", size, checksum(wanted.path().native()), rank, random_id()));
}

std::vector<NodeFolder> nodes_of_world(const NodeFolder& node) {
  const auto own = membership_of(node);
  if (!own) return {};
  std::vector<NodeFolder> nodes;
  std::map<std::string, std::string> ranks;
  bool has_rank_twice = false;
  for (const TraceFolder& folder : node.trace().namesakes()) {
    if (folder.has_result()) continue;
    for (const NodeFolder& other : folder.nodes()) {
      const auto theirs = membership_of(other);
      if (!theirs || !own->fits(*theirs)) continue;
      // A node that is being moved can be seen twice.
      for (const std::string& member : theirs->members)
        has_rank_twice |= ranks.try_emplace(member.substr(0, member.find(' ')), member).first->second != member;
      nodes.push_back(other);
    }
  }
  // Once some of them are finished, the rest would look like one job. So they are told first, and ask last.
  if (has_rank_twice) {
    for (const NodeFolder& other : nodes) try_open(other.ambiguity_mark(), O_WRONLY | O_CREAT);
  }
  if (has_rank_twice || fs::exists(node.ambiguity_mark())) return {};
  return nodes;
}

void move_node(const NodeFolder& node, const TraceFolder& home) {
  const TraceFolder own = node.trace();
  if (own.path() == home.path()) return;
  // A folder is never renamed over one that holds anything.
  const std::string host = node.path().filename();
  std::error_code error;
  fs::rename(node.path(), home.node(host).path(), error);
  for (int number = 2; error == std::errc::directory_not_empty || error == std::errc::file_exists; ++number)
    fs::rename(node.path(), home.node(NodeFolder::name_for(host, number)).path(), error);
  if (error || !own.nodes().empty()) return;
  fs::remove_all(own.raw(), error);
  fs::remove(own.path(), error);
}

}  // namespace hpctrace
