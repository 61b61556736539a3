// NVTX's tool. Each library that uses NVTX calls it once, to have its table of functions filled in.
// NVTX's interface is frozen, so its few types stand here and the build needs none of its headers.
#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "core/support/system_calls.hpp"
#include "user/ranges.hpp"

namespace hpctrace::user {
namespace {

struct Attributes {
  enum class Message : std::int32_t { none, narrow, wide, registered };

  std::array<std::uint32_t, 8> unused;
  Message kind;
  const void* message;
};

struct Callbacks {
  std::size_t size;
  int (*get_table)(int module, void**** table, unsigned* size);
};

// What a push and a pop give without a tool.
constexpr int no_depth = -2;

std::string narrowed(const wchar_t* text) {
  std::string result;
  for (; text != nullptr && *text != 0; ++text) {
    const auto code = static_cast<std::uint32_t>(*text);
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    result += static_cast<char>((more == 0 ? 0 : 0xff80U >> more) | code >> 6 * more);
    while (more-- > 0) result += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
  }
  return result;
}

void with_text(const char* text, const auto& use) { use(text != nullptr ? text : "(unnamed)"); }
void with_text(const wchar_t* text, const auto& use) { use(narrowed(text).c_str()); }
void with_text(const Attributes* attributes, const auto& use) {
  const Attributes::Message kind = attributes != nullptr ? attributes->kind : Attributes::Message::none;
  if (kind == Attributes::Message::wide) return with_text(static_cast<const wchar_t*>(attributes->message), use);
  with_text(kind != Attributes::Message::none ? static_cast<const char*>(attributes->message) : nullptr, use);
}

// A handle for a string or a domain is its text, of which there is one copy.
const char* keep_text(const char* text) {
  static constinit std::mutex lock;
  static auto& kept = *new std::set<std::string>;
  const std::lock_guard guard(lock);
  return kept.emplace(text).first->c_str();
}

constinit std::atomic<std::uint64_t> ranges_started = 0;

RangeOwner stack_of(const void* domain) { return owner_at(domain != nullptr ? domain : &ranges_started); }
RangeOwner owner_of(std::uint64_t range) { return RangeOwner{range << 2 | 1}; }

template <class Text>
struct Calls {
  static void mark_in(const void* /*domain*/, Text text) {
    with_text(text, [from = __builtin_return_address(0)](const char* name) { mark(name, from); });
  }
  static std::uint64_t start_in(const void* /*domain*/, Text text) {
    return start_from(text, __builtin_return_address(0));
  }
  static int push_in(const void* domain, Text text) { return push_from(domain, text, __builtin_return_address(0)); }
  static const char* keep_in(const void* /*domain*/, Text text) { return keep(text); }

  static void mark_here(Text text) {
    with_text(text, [from = __builtin_return_address(0)](const char* name) { mark(name, from); });
  }
  static std::uint64_t start(Text text) { return start_from(text, __builtin_return_address(0)); }
  static int push(Text text) { return push_from(nullptr, text, __builtin_return_address(0)); }
  static const char* keep(Text text) {
    const char* kept = nullptr;
    with_text(text, [&](const char* name) { kept = keep_text(name); });
    return kept;
  }
  static void name_own_thread(std::uint32_t thread, Text text) {
    if (thread == static_cast<std::uint32_t>(thread_id())) with_text(text, name_thread);
  }

  static std::uint64_t start_from(Text text, const void* from) {
    const std::uint64_t range = ++ranges_started;
    with_text(text, [&](const char* name) { begin_range(owner_of(range), name, from); });
    return range;
  }
  static int push_from(const void* domain, Text text, const void* from) {
    with_text(text, [&](const char* name) { begin_range(stack_of(domain), name, from); });
    return no_depth;
  }
};

int pop_in(const void* domain) {
  end_range(stack_of(domain));
  return no_depth;
}
int pop() { return pop_in(nullptr); }
void end(std::uint64_t range) { end_shared_range(owner_of(range)); }
void end_in(const void* /*domain*/, std::uint64_t range) { end(range); }

// From slot 1 on. NVTX makes no-ops of those that stay null.
void fill(const Callbacks& callbacks, int module, auto... functions) {
  void*** table = nullptr;
  unsigned size = 0;
  if (callbacks.get_table(module, &table, &size) == 0) return;
  unsigned slot = 0;
  for (void* function : {reinterpret_cast<void*>(functions)...}) {
    if (++slot <= size && function != nullptr && table[slot] != nullptr) *table[slot] = function;
  }
}

}  // namespace
}  // namespace hpctrace::user

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t)) {
  using namespace hpctrace::user;
  using Ex = Calls<const Attributes*>;
  using A = Calls<const char*>;
  using W = Calls<const wchar_t*>;
  constexpr std::uint32_t callback_table = 1;
  constexpr int core = 1;
  constexpr int domains = 5;
  constexpr void* none = nullptr;
  const auto* callbacks = static_cast<const Callbacks*>(get_export_table(callback_table));
  if (callbacks == nullptr) return 0;
  fill(*callbacks, core, &Ex::mark_here, &A::mark_here, &W::mark_here, &Ex::start, &A::start, &W::start, &end,
       &Ex::push, &A::push, &W::push, &pop, none, none, &A::name_own_thread, &W::name_own_thread);
  fill(*callbacks, domains, &Ex::mark_in, &Ex::start_in, &end_in, &Ex::push_in, &pop_in, none, none, none, none,
       &A::keep_in, &W::keep_in, &A::keep, &W::keep);
  return 1;
}
