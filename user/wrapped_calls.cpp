// Records the calls that plug-ins wrap. A function's events are declared on its first call, so a header of any size
// costs only what the program uses.
#include <dlfcn.h>

#include <mutex>

#include "core/events/user.hpp"
#include "core/format/correlation.hpp"
#include "core/format/plugin.h"
#include "core/format/schema.hpp"
#include "core/recorder/control.hpp"
#include "core/recorder/misuse.hpp"
#include "core/stacks/calls.hpp"
#include "user/program_text.hpp"
#include "user/runtime_fields.hpp"

namespace hpctrace::user {
namespace {

constexpr std::size_t longest_text = 256;

// What the recorder calls meanwhile is not the program's doing.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_slow_path = false;

class SlowPath {
 public:
  SlowPath() { is_in_slow_path = true; }
  SlowPath(const SlowPath&) = delete;
  SlowPath& operator=(const SlowPath&) = delete;
  ~SlowPath() { is_in_slow_path = false; }

 private:
  KeepErrno kept_;
};

enum Origin : std::uint8_t { program, plugin, tracer };

[[gnu::cold]] Origin find_origin(const hpctrace_function& function, std::uintptr_t return_address) noexcept {
  const SlowPath slow;
  Dl_info module{};
  Dl_info wrappers{};
  if (dladdr(std::bit_cast<void*>(return_address), &module) == 0 || module.dli_fname == nullptr) return program;
  if (dladdr(&function, &wrappers) != 0 && wrappers.dli_fbase == module.dli_fbase) return plugin;
  const std::string_view path = module.dli_fname;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  // UCX's libucm runs inside malloc, which the recorder needs.
  const bool is_tracer = file == "libhpctrace.so" || path.find("/hpctrace/libhpctrace-") != std::string_view::npos ||
                         path.find("/hpctrace/mpi/") != std::string_view::npos || file.starts_with("liblttng-ust") ||
                         file.starts_with("libucm.");
  return is_tracer ? tracer : program;
}

// The call site to record, or 0 if the call is not the program's: a plug-in may wrap a function that the tracer
// itself uses, even in the middle of a record.
[[gnu::always_inline]] inline std::uintptr_t site_of(const hpctrace_function& function,
                                                     std::uintptr_t return_address) noexcept {
  // Pages of code, each with its Origin in two low bits.
  static constinit std::array<std::atomic<std::uintptr_t>, 1024> known_pages{};
  if (is_in_slow_path) [[unlikely]]
    return 0;
  const std::uintptr_t page = return_address >> 12;
  std::atomic<std::uintptr_t>& entry = known_pages[page % known_pages.size()];
  std::uintptr_t known = entry.load(std::memory_order_relaxed);
  if (known == (page << 2 | program)) [[likely]]
    return return_address;
  if (known >> 2 != page) {
    known = page << 2 | find_origin(function, return_address);
    entry.store(known, std::memory_order_relaxed);
  }
  // A tail call from another wrapped function returns into its wrapper. For an address in this library, finishing
  // gives the enclosing call's line.
  if ((known & 3) == plugin) return reinterpret_cast<std::uintptr_t>(&find_origin);
  return (known & 3) == program ? return_address : 0;
}

struct EventLayout {
  explicit EventLayout(const EventType& type)
      : id(type.id), text_count(type.variable_count), widths(type.scalar_widths) {}

  EventId id;
  std::uint8_t text_count;
  std::array<std::uint8_t, max_scalar_fields> widths;
};

struct Layouts {
  EventLayout enter;
  EventLayout exit;
};

template <Shape shape, std::size_t count>
[[gnu::always_inline]] inline void append(const EventLayout& layout, std::uintptr_t site, const std::uint64_t* scalars,
                                          std::span<const Text> texts) noexcept {
  using Fields = RuntimeFields<count>;
  const Fields fields{scalars, layout.widths.data(), texts};
  if constexpr (shape == Shape::enter) {
    const Site path = stacks::path_of_call(std::bit_cast<const void*>(site));
    ThreadRecorder& thread = this_thread();
    thread.add(thread.now(), Event<Fields, Site>(layout.id, "", "", ""), fields, path);
  } else {
    ThreadRecorder& thread = this_thread();
    thread.add(thread.now(), Event<Fields>(layout.id, "", "", ""), fields);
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
int write(hpctrace_function* function, std::uintptr_t return_address, const std::uint64_t* scalars,
          const char* const* texts) noexcept {
  const auto& layouts = *static_cast<const Layouts*>(function->layouts);
  const EventLayout& layout = shape == Shape::enter ? layouts.enter : layouts.exit;
  const std::uintptr_t site = shape == Shape::enter ? site_of(*function, return_address) : 0;
  if ((shape == Shape::enter && site == 0) || !is_wanted(layout.id)) [[unlikely]]
    return 0;
  if constexpr (has_texts) {
    append<shape, count>(layout, site, scalars, Texts(texts, layout.text_count).all());
  } else {
    append<shape, count>(layout, site, scalars, {});
  }
  return 1;
}

// One unrolled copy for each number of scalars makes a wrapped call about as cheap as a compiled event.
template <Shape shape>
hpctrace_writer* writer_for(const EventType& type) {
  constexpr std::size_t hosts = shape == Shape::enter ? 2 : 1;
  static constexpr auto writers = []<std::size_t... count>(std::index_sequence<count...>) {
    return std::array{std::array{write<shape, count, false>, write<shape, count, true>}...};
  }(std::make_index_sequence<max_scalar_fields - hosts + 1>());
  return writers.at(type.scalar_count - hosts).at(type.variable_count > 0 ? 1 : 0);
}

int write_nothing(hpctrace_function* /*function*/, std::uintptr_t /*return_address*/, const std::uint64_t* /*scalars*/,
                  const char* const* /*texts*/) noexcept {
  return 0;
}

// An EventType in the form that the recorder takes.
class Declared {
 public:
  Declared(unsigned id, const hpctrace_function& function, const std::string& suffix, const std::string& fields)
      : type(parse_event_type(std::to_string(id) + " " + function.provider + ":" + function.name + suffix + " " +
                              std::string(wrapped_group) + " " + fields)) {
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

// Returns the writer of its enter.
hpctrace_writer* declare(hpctrace_function& function) {
  static constinit unsigned next_id = wrapped_ids.first;
  if (!is_selected(function.name, wrapped_group, wrapped_group)) return write_nothing;
  if (next_id + 2 > wrapped_ids.limit) {
    warn_once(Misuse::many_functions, [] {
      return "the program calls over " + std::to_string(wrapped_ids.size() / 2) +
             " different wrapped functions, and further ones are not recorded. Narrow --match, or use --exclude.";
    });
    return write_nothing;
  }
  const auto correlated = [](std::string fields) { return fields.append(" ").append(correlation_id_field) + ":u64"; };
  const Declared enter(next_id++, function, "_enter", correlated(function.enter_fields) + " site:site");
  const Declared exit(next_id++, function, "_exit", correlated(function.exit_fields));
  if (!add_source(function.provider, wrapped_group, std::array{enter.declaration(), exit.declaration()}))
    return write_nothing;
  function.layouts = new Layouts{EventLayout(enter.type), EventLayout(exit.type)};
  function.exit = writer_for<Shape::exit>(exit.type);
  return writer_for<Shape::enter>(enter.type);
}

void start_function(hpctrace_function& function) noexcept {
  static constinit std::mutex lock;
  const SlowPath slow;
  const std::atomic_ref enter(function.enter);
  // Before the lock, which a forked child must not reach.
  if (!add_source(function.provider, wrapped_group, {})) return enter.store(write_nothing);
  if (stacks::start()) stacks::hide_wrappers_at(&function);
  const std::lock_guard guard(lock);
  try {
    if (function.layouts == nullptr) enter = declare(function);
  } catch (const std::exception& error) {
    warn(std::string(error.what()) + ". Make the plug-in again with 'hpctrace wrap'.");
    enter = write_nothing;
  }
}

}  // namespace
}  // namespace hpctrace::user

extern "C" [[gnu::visibility("default")]] int hpctrace_first_call(hpctrace_function* function,
                                                                  std::uintptr_t return_address,
                                                                  const std::uint64_t* scalars,
                                                                  const char* const* texts) {
  using namespace hpctrace;
  if (user::site_of(*function, return_address) == 0 || is_starting_recorder()) return 0;
  user::start_function(*function);
  return std::atomic_ref(function->enter).load()(function, return_address, scalars, texts);
}
