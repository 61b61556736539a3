// Records the calls that plug-ins wrap. A function's events are declared on its first call, so a header of any size
// costs only what the program uses.
#include <dlfcn.h>

#include <mutex>

#include "core/format/plugin.h"
#include "core/format/schema.hpp"
#include "core/format/user_events.hpp"
#include "core/recorder/control.hpp"
#include "user/misuse.hpp"
#include "user/program_text.hpp"
#include "user/runtime_fields.hpp"

namespace hpctrace::user {
namespace {

constexpr std::size_t longest_text = 256;

struct Caller {
  std::uint64_t next_id = 0;
  bool is_in_slow_path = false;  // What the recorder calls meanwhile is not the program's doing.
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Caller caller;

class SlowPath {
 public:
  SlowPath() { caller.is_in_slow_path = true; }
  SlowPath(const SlowPath&) = delete;
  SlowPath& operator=(const SlowPath&) = delete;
  ~SlowPath() { caller.is_in_slow_path = false; }

 private:
  KeepErrno kept_;
};

// Threads take ids in blocks, so that they share no counter on the recording path.
std::uint64_t new_correlation_id() {
  constexpr std::uint64_t block = std::uint64_t{1} << 24;
  static constinit std::atomic<std::uint64_t> blocks = 0;
  if (caller.next_id % block == 0) [[unlikely]]
    caller.next_id = blocks++ * block + 1;
  return caller.next_id++;
}

// One end of a wrapped function's slice.
struct End {
  // It fills in the host's own scalars. `value` is the return address for an enter, the correlation id for an exit.
  using Write = std::uint64_t(const End&, std::uint64_t value, std::uint64_t* scalars,
                              const char* const* texts) noexcept;

  Write* write;
  EventId id;
  std::uint8_t text_count;
  std::array<std::uint8_t, max_scalar_fields> widths;
};

struct FunctionEvents {
  End enter;
  End exit;
};

template <Shape shape, std::size_t count>
[[gnu::always_inline]] inline std::uint64_t append(const End& end, std::uint64_t value, std::uint64_t* scalars,
                                                   std::span<const Text> texts) noexcept {
  using Fields = RuntimeFields<count>;
  ThreadRecorder& thread = this_thread();
  if constexpr (shape == Shape::enter) {
    const std::uint64_t id = scalars[count - 2] = new_correlation_id();
    scalars[count - 1] = value;
    thread.add(thread.now(), Event<Site, Fields>(end.id, "", "", ""), Site{value}, {scalars, end.widths.data(), texts});
    return id;
  } else {
    scalars[count - 1] = value;
    thread.add(thread.now(), Event<Fields>(end.id, "", "", ""), {scalars, end.widths.data(), texts});
    return value;
  }
}

class Texts {
 public:
  Texts(const char* const* pointers, std::size_t count) : count_(count) {
    const SlowPath slow;
    for (std::size_t i = 0; i < count; ++i) texts_.at(i) = read_text(pointers[i], buffers_.at(i));
  }
  [[nodiscard]] std::span<const Text> all() const { return {texts_.data(), count_}; }

 private:
  std::array<std::array<char, longest_text>, max_variable_fields> buffers_;
  std::array<Text, max_variable_fields> texts_;
  std::size_t count_;
};

template <Shape shape, std::size_t count, bool has_texts>
std::uint64_t write(const End& end, std::uint64_t value, std::uint64_t* scalars, const char* const* texts) noexcept {
  if (!is_wanted(end.id)) return 0;
  if constexpr (has_texts) {
    return append<shape, count>(end, value, scalars, Texts(texts, end.text_count).all());
  } else {
    return append<shape, count>(end, value, scalars, {});
  }
}

// One unrolled copy for each number of scalars makes a wrapped call about as cheap as a compiled event.
template <Shape shape>
End plan(const EventType& type) {
  constexpr std::size_t fewest = shape == Shape::enter ? 2 : 1;
  static constexpr auto writers = []<std::size_t... more>(std::index_sequence<more...>) {
    return std::array{std::array{write<shape, fewest + more, false>, write<shape, fewest + more, true>}...};
  }(std::make_index_sequence<max_scalar_fields - fewest + 1>());
  return {writers.at(type.scalar_count - fewest).at(type.variable_count > 0 ? 1 : 0), type.id, type.variable_count,
          type.scalar_widths};
}

std::uint64_t write_nothing(const End& /*end*/, std::uint64_t /*value*/, std::uint64_t* /*scalars*/,
                            const char* const* /*texts*/) noexcept {
  return 0;
}
constinit FunctionEvents unrecorded{{write_nothing, 0, 0, {}}, {write_nothing, 0, 0, {}}};

// An EventType in the form that the recorder takes.
class Declared {
 public:
  Declared(unsigned id, const hpctrace_function& function, const std::string& suffix, const std::string& fields)
      : type(parse_event_type(std::to_string(id) + " " + function.provider + ":" + function.name + suffix +
                              " wrapped " + fields)) {
    for (const Field& field : type.fields) {
      names_ += field.name + " ";
      codes_.push_back(field.code.c_str());
    }
  }
  [[nodiscard]] Declaration declaration() const {
    return {type.id, type.name.c_str(), type.group.c_str(), names_.c_str(), codes_};
  }

  const EventType type;

 private:
  std::string names_;
  std::vector<const char*> codes_;
};

FunctionEvents* declare(const hpctrace_function& function) {
  static constinit unsigned next_id = first_wrapped_event;
  if (!is_selected(function.name, "wrapped", "wrapped")) return &unrecorded;
  if (next_id + 2 > event_id_limit) {
    warn_once(Misuse::many_functions, [] {
      return "the program calls over " + std::to_string((event_id_limit - first_wrapped_event) / 2) +
             " different wrapped functions, and further ones are not recorded. Narrow --match, or use --exclude.";
    });
    return &unrecorded;
  }
  const Declared enter(next_id++, function, "_enter",
                       std::string(function.enter_fields) + " correlation_id:u64 site:site");
  const Declared exit(next_id++, function, "_exit", std::string(function.exit_fields) + " correlation_id:u64");
  if (!add_source(function.provider, "wrapped", std::array{enter.declaration(), exit.declaration()}))
    return &unrecorded;
  return new FunctionEvents{plan<Shape::enter>(enter.type), plan<Shape::exit>(exit.type)};
}

[[gnu::cold]] const FunctionEvents* start_function(hpctrace_function& function) noexcept {
  static constinit std::mutex lock;
  const SlowPath slow;
  const std::atomic_ref events(function.events);
  if (!add_source(function.provider, "wrapped", {})) {
    events = &unrecorded;
    return &unrecorded;
  }
  const std::lock_guard guard(lock);
  try {
    if (events == nullptr) events = declare(function);
  } catch (const std::exception& error) {
    warn(std::string(error.what()) + ". Make the plug-in again with 'hpctrace wrap'.");
    events = &unrecorded;
  }
  return static_cast<const FunctionEvents*>(events.load());
}

// Pages of code, each with a low bit that says whether it is the tracer's own.
constinit std::array<std::atomic<std::uintptr_t>, 1024> known_pages{};

[[gnu::cold]] bool is_tracers_own(const void* address) noexcept {
  const SlowPath slow;
  Dl_info module{};
  if (dladdr(address, &module) == 0 || module.dli_fname == nullptr) return false;
  const std::string_view path = module.dli_fname;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file == "libhpctrace.so" || path.find("/hpctrace/libhpctrace-") != std::string_view::npos ||
         path.find("/hpctrace/mpi/") != std::string_view::npos || file.starts_with("liblttng-ust");
}

// A plug-in may wrap a function that the tracer itself uses, even in the middle of a record.
bool is_programs_call(const void* return_address) noexcept {
  if (caller.is_in_slow_path) return false;
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(return_address) >> 12;
  std::atomic<std::uintptr_t>& entry = known_pages[page % known_pages.size()];
  std::uintptr_t known = entry.load(std::memory_order_relaxed);
  if (known >> 1 != page) [[unlikely]] {
    known = page << 1 | (is_tracers_own(return_address) ? 1 : 0);
    entry.store(known, std::memory_order_relaxed);
  }
  return (known & 1) == 0;
}

std::uint64_t enter(hpctrace_function* function, const void* return_address, std::uint64_t* scalars,
                    const char* const* texts) noexcept {
  if (!is_programs_call(return_address)) return 0;
  const auto* events =
      static_cast<const FunctionEvents*>(std::atomic_ref(function->events).load(std::memory_order_acquire));
  if (events == nullptr) [[unlikely]] {
    if (is_starting_recorder()) return 0;
    events = start_function(*function);
  }
  return events->enter.write(events->enter, reinterpret_cast<std::uintptr_t>(return_address), scalars, texts);
}

void leave(hpctrace_function* function, std::uint64_t correlation_id, std::uint64_t* scalars,
           const char* const* texts) noexcept {
  const End& exit = static_cast<const FunctionEvents*>(function->events)->exit;
  exit.write(exit, correlation_id, scalars, texts);
}

constexpr hpctrace_host host{enter, leave};

}  // namespace
}  // namespace hpctrace::user

extern "C" [[gnu::visibility("default")]] const hpctrace_host* hpctrace_open_host() { return &hpctrace::user::host; }
