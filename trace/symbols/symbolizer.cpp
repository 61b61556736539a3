#include "trace/symbols/symbolizer.hpp"

#include <cstdlib>

#include "core/support/text.hpp"
#include "trace/symbols/branches.hpp"

namespace hpctrace {

// Follows a called function's tail calls, across libraries, to those that reach the callee.
class Symbolizer::TailCallSearch {
 public:
  TailCallSearch(Symbolizer& symbolizer, std::span<const Module> process, const CalleeTest& is_callee)
      : symbolizer_(symbolizer), process_(process), is_callee_(is_callee) {}

  void follow(Binary& binary, const Branch& branch) {
    if (is_callee_(branch.target)) {
      found.insert(binary.line_at(branch.address));
    } else if (branch.local_target != nullptr) {
      search(binary, *branch.local_target);
    } else {
      follow_import(branch.target);
    }
  }

  std::set<SourceLine> found;

 private:
  void follow_import(std::string_view name) {
    for (const Module& module : process_) {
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

SourceLine Symbolizer::find_call(std::span<const Module> process, const Module& module, std::uint64_t return_address,
                                 const CalleeTest& is_callee) {
  const std::lock_guard guard(lock_);
  const std::uint64_t address = return_address - module.bias;
  Binary& binary = open(module);
  if (!binary) {
    unreadable_.insert(module.path);
    return SourceLine::of_address(address - 1, module.path);
  }
  // On libgomp, a region or task is known by its outlined function's address plus 1, which no call returns to.
  if (const auto* body = binary.function_at(address - 1); body != nullptr && body->address == address - 1)
    return binary.first_line_of(*body);
  const auto [entry, is_new] = lines_.try_emplace({&binary, address});
  if (is_new) entry->second = binary.line_at(address - 1);
  SourceLine caller = entry->second;
  if (!binary.is_x86_64()) return caller;

  const auto call = call_before(binary, address);
  if (call && is_callee(call->target)) {
    // A PMPI layer that is linked into the program, and was inlined there.
    if (lower_case(call->target).starts_with("pmpi") && is_callee(caller.function))
      return binary.inlined_call(address - 1).value_or(caller);
    // GCC gives these calls the line of the statement before.
    for (const std::string_view prefix : {"GOMP_single_", "GOMP_sections", "GOMP_taskgroup_"})
      caller.is_approximate = caller.is_approximate || call->target.starts_with(prefix);
    return caller;
  }
  TailCallSearch search(*this, process, is_callee);
  if (call) search.follow(binary, *call);
  if (search.found.size() == 1) return *search.found.begin();
  caller.is_approximate = true;
  return caller;
}

}  // namespace hpctrace
