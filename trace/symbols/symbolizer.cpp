#include "trace/symbols/symbolizer.hpp"

#include "core/support/text.hpp"
#include "trace/symbols/branches.hpp"
#include "trace/symbols/owners.hpp"

namespace hpctrace {

// Follows a called function's tail calls, across libraries, to those that reach the callee.
class Symbolizer::TailCallSearch {
 public:
  TailCallSearch(Symbolizer& symbolizer, std::span<const Module> process, const CalleeTest& is_callee)
      : symbolizer_(symbolizer), process_(process), is_callee_(is_callee) {}

  void follow(Binary& binary, const Branch& branch) {
    if (is_callee_(branch.target)) {
      CodeFrames frames = binary.frames_at(branch.address);
      found.try_emplace(frames.back().line, frames);
    } else if (branch.local_target != nullptr) {
      search(binary, *branch.local_target);
    } else {
      follow_import(branch.target);
    }
  }

  std::map<SourceLine, CodeFrames> found;

 private:
  void follow_import(std::string_view name) {
    for (const Module& module : process_) {
      if (owner_of_library(module.path) != Owner::program) continue;
      Binary& binary = symbolizer_.open(module);
      if (const Binary::Symbol* function = binary ? binary.function_named(name) : nullptr)
        return search(binary, *function);
    }
  }

  void search(Binary& binary, const Binary::Symbol& function) {
    constexpr std::size_t most_functions = 64;
    if (visited_.size() >= most_functions || !visited_.insert(&function).second) return;
    for (const Branch& branch : tail_calls_in(binary, function)) follow(binary, branch);
  }

  Symbolizer& symbolizer_;
  std::span<const Module> process_;
  const CalleeTest& is_callee_;
  std::set<const Binary::Symbol*> visited_;
};

Symbolizer::Symbolizer() = default;

Symbolizer::~Symbolizer() = default;

Binary& Symbolizer::open(const Module& module) {
  std::unique_ptr<Binary>& binary = binaries_[{module.path, module.build_id}];
  if (!binary) binary = std::make_unique<Binary>(module.path, module.build_id);
  return *binary;
}

const CodeFrames& Symbolizer::look_up(const Module& module, std::uint64_t address) {
  Binary& binary = open(module);
  const auto [entry, is_new] = frames_.try_emplace({&binary, address});
  if (!is_new) return entry->second;
  if (binary) return entry->second = binary.frames_at(address);
  // The kernel's own library is no file.
  const bool is_vdso = module.path.starts_with("linux-vdso");
  if (!is_vdso) unreadable_.insert(module.path);
  SourceLine line = is_vdso ? SourceLine{"[vdso]", module.path} : SourceLine::of_address(address, module.path);
  line.owner = binary.owner();
  return entry->second = {{line}};
}

const CodeFrames& Symbolizer::frames_at(const Module& module, std::uint64_t address) {
  const std::lock_guard guard(lock_);
  return look_up(module, address);
}

CodeFrames Symbolizer::find_call(std::span<const Module> process, const Module& module, std::uint64_t return_address,
                                 const CalleeTest& is_callee) {
  const std::lock_guard guard(lock_);
  CodeFrames frames = look_up(module, return_address - 1);
  Binary& binary = open(module);
  if (!binary) return frames;
  // On libgomp, a region or task is known by its outlined function's address plus 1, which no call returns to.
  if (const auto body = binary.bounds_at(return_address - 1); body && body->address == return_address - 1) {
    frames = {binary.first_frame_at(body->address)};
    frames.front().is_outlined = true;
    return frames;
  }
  if (!knows_branches_of(binary)) return frames;

  SourceLine& caller = frames.back().line;
  const auto call = call_before(binary, return_address);
  if (call && is_callee(call->target)) {
    // GCC gives these calls the line of the statement before.
    if (starts_with_any(call->target, {"GOMP_single_", "GOMP_sections", "GOMP_taskgroup_"}))
      caller.is_approximate = true;
    // A PMPI layer that is linked into the program, and was inlined there.
    if (frames.size() > 1 && lower_case(call->target).starts_with("pmpi") && is_callee(caller.function))
      frames.pop_back();
    return frames;
  }
  TailCallSearch search(*this, process, is_callee);
  if (call) search.follow(binary, *call);
  if (search.found.size() == 1) {
    std::ranges::copy(search.found.begin()->second, std::back_inserter(frames));
  } else {
    caller.is_approximate = true;
  }
  return frames;
}

}  // namespace hpctrace
