#include "core/stacks/tree.hpp"

#include <sys/mman.h>

#include "core/stacks/unwind/modules.hpp"

namespace hpctrace::unwind {
namespace {

// A node's children form a digital search tree, which branches on the bits of a frame's hash. Unlike a hash table,
// it touches memory only as it grows.
struct Node {
  Frame frame;
  PathId caller;
  U32 meaning;  // A path's own id.
  std::atomic<U32> first_child;
  std::array<std::atomic<U32>, 2> siblings;
};

// Paths come first. After them are nodes that only lead to something: to the path into which recursion is folded, or,
// under `python_root`, from the hash of a function's name and file to its number.
constexpr U32 path_limit = 1U << stacks::path_bits;
constexpr U32 python_root = path_limit;
constexpr U32 node_limit = path_limit + path_limit / 2;
constinit Node* nodes = nullptr;

// Under the lock of the definitions.
constinit U32 next_path = 1;
constinit U32 next_pointer = python_root + 1;
constinit U32 next_python_function = 1;

// The link that holds this child, or would.
std::atomic<U32>& link_to(U32 parent, const Frame& frame) {
  U64 hash = (U64{frame.unit} << 32 | frame.position) * 0x9e37'79b9'7f4a'7c15;
  std::atomic<U32>* link = &nodes[parent].first_child;
  for (U32 at = 0; (at = link->load(std::memory_order_acquire)) != 0 && nodes[at].frame != frame; hash <<= 1)
    link = &nodes[at].siblings[hash >> 63];
  return *link;
}

// 0 if there is none. A link that was empty may since have been given to another frame.
U32 meaning_of_child(U32 parent, const Frame& frame) {
  const Node& child = nodes[link_to(parent, frame).load(std::memory_order_acquire)];
  return child.frame == frame ? child.meaning : 0;
}

PathId nearest_with(const Frame& frame, PathId path) {
  while (path != 0 && nodes[path].frame != frame) path = nodes[path].caller;
  return path;
}

// Recursion that branches has more paths than any table holds. So a path goes back to where it last had this frame,
// if it loses no frame that way. Gives 0 if it does not.
PathId folded(PathId path, const Frame& frame) {
  const PathId earlier = nearest_with(frame, path);
  if (earlier == 0) return 0;
  if (earlier == path) {
    constexpr int most_repeats = 64;
    int repeats = 0;
    for (PathId at = path; at != 0 && nodes[at].frame == frame; at = nodes[at].caller) ++repeats;
    return repeats >= most_repeats ? path : 0;
  }
  for (PathId between = path; between != earlier; between = nodes[between].caller) {
    if (nearest_with(nodes[between].frame, earlier) == 0) return 0;
  }
  return earlier;
}

bool names_module(const Frame& frame) { return frame.kind != FrameKind::python && frame.unit != 0; }

}  // namespace

bool plant_tree() noexcept {
  void* memory = mmap(nullptr, node_limit * sizeof(Node), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return false;
  madvise(memory, node_limit * sizeof(Node), MADV_NOHUGEPAGE);
  nodes = static_cast<Node*>(memory);
  const Definitions first_in_line;
  for (const Missing reason : {Missing::table_full, Missing::table_busy}) PathBuilder(0, false).add(Frame::of(reason));
  return next_path > path_that_says(Missing::table_busy);
}

const Frame& innermost_frame(PathId path) noexcept { return nodes[path].frame; }
PathId caller_of(PathId path) noexcept { return nodes[path].caller; }

// The holder may be waiting for a lock that the code under this signal handler has, such as malloc's.
bool PathBuilder::lock() noexcept {
  if (!definitions_) definitions_.emplace(std::chrono::milliseconds(50));
  if (!*definitions_) failure_ = Missing::table_busy;
  return !failure_;
}

// Without a `meaning`, the new node is a path. Returns 0 if there is no room.
U32 PathBuilder::attach(U32 parent, const Frame& frame, U32 meaning) noexcept {
  U32& next = meaning != 0 ? next_pointer : next_path;
  if (next >= (meaning != 0 ? node_limit : path_limit) - (is_sample_ ? path_limit / 8 : 0)) {
    failure_ = Missing::table_full;
    return 0;
  }
  const U32 id = next++;
  Node& node = nodes[id];
  node.frame = frame;
  node.caller = parent;
  node.meaning = meaning != 0 ? meaning : id;
  if (meaning == 0) definitions_->add(stacks::frame, id, parent, frame.kind, frame.inside, frame.unit, frame.position);
  link_to(parent, frame).store(id, std::memory_order_release);
  return node.meaning;
}

U32 PathBuilder::define(const Frame& frame) noexcept {
  if (!lock()) return 0;
  if (const PathId added_meanwhile = meaning_of_child(path_, frame); added_meanwhile != 0) return added_meanwhile;
  if (names_module(frame)) {
    Module& file = module_numbered(static_cast<ModuleId>(frame.unit));
    if (!std::exchange(file.is_in_trace, true)) {
      definitions_->add(stacks::module, frame.unit, Hex64{file.bias}, Hex64{file.range.begin}, Hex64{file.range.end},
                        file.path, file.build_id);
    }
  }
  return attach(path_, frame, folded(path_, frame));
}

void PathBuilder::add(const Frame& frame) noexcept {
  if (failure_) return;
  const PathId known = meaning_of_child(path_, frame);
  path_ = known != 0 ? known : define(frame);
}

void PathBuilder::add_python(Text function, Text file, U32 line, Inside inside) noexcept {
  if (failure_) return;
  const U64 hash = std::hash<Text>{}(function) ^ std::rotl(std::hash<Text>{}(file), 1);
  const Frame key{.unit = static_cast<U32>(hash >> 32), .position = static_cast<U32>(hash)};
  U32 number = meaning_of_child(python_root, key);
  if (number == 0 && lock()) {
    number = meaning_of_child(python_root, key);
    if (number == 0 && attach(python_root, key, next_python_function) != 0) {
      number = next_python_function++;
      definitions_->add(stacks::python_function, number, function, file);
    }
  }
  add({.kind = FrameKind::python, .inside = inside, .unit = number, .position = line});
}

}  // namespace hpctrace::unwind
