// The life of the recorder in one process: start, fork and exit.
#include "core/recorder/recorder.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <mutex>

#include "core/events/core.hpp"
#include "core/format/schema.hpp"
#include "core/job/collector_start.hpp"
#include "core/recorder/control.hpp"
#include "core/recorder/module_map.hpp"
#include "core/recorder/openmp.hpp"
#include "core/recorder/sample_support.hpp"
#include "core/recorder/shm_transport.hpp"
#include "core/recorder/threads.hpp"
#include "core/recorder/unseen_mpi.hpp"
#include "core/support/file.hpp"
#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

constinit const std::atomic<std::uint8_t> stopped{paused_for_good};

Environment& presets() {
  static auto& variables = *new Environment;
  return variables;
}

Environment environment_with_presets() {
  Environment environment = Environment::current();
  for (const Setting& setting : all_settings()) {
    const auto preset = presets().get(setting.variable());
    if (preset && !environment.get(setting.variable())) environment.set(setting.variable(), *preset);
  }
  return environment;
}

// Never destroyed: the OpenMP runtime calls back after all destructors have run.
struct Process {
  Environment environment = environment_with_presets();
  Settings settings = Settings::from(environment);
  Launch launch = Launch::of_this_process(environment);
  pid_t pid = getpid();
  Transport* transport = nullptr;
  bool is_buffered = false;
  bool has_ended = false;
  std::recursive_timed_mutex definitions_lock;
  ThreadRecorder* definitions = nullptr;  // Null when the process is not recorded, or no longer.
};

Process* process = nullptr;
constinit thread_local bool starts_recorder = false;

Installation find_installation() {
  Dl_info self{};
  dladdr(&process, &self);
  return Installation(fs::canonical(self.dli_fname).parent_path().parent_path().parent_path());
}

Transport* open_direct(const Installation& installation) {
  void* library = dlopen(installation.part("libhpctrace-direct.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "hpctrace_open_direct") : nullptr;
  if (entry == nullptr)
    throw Error(fmt::format(
        "direct mode needs lttng-ust: {}. Install lttng-ust 2.13 or later, and build hpctrace with it.", dlerror()));
  return reinterpret_cast<OpenDirect*>(entry)(process->launch.rank);
}

void open_transport() {
  const Installation installation = find_installation();
  const Mode mode = process->settings.mode;
  process->is_buffered = mode == Mode::collector ||
                         (mode == Mode::automatic && !user_session_wants_events(installation, process->environment));
  process->transport = process->is_buffered
                           ? new ShmTransport({process->settings, process->launch, installation, process->environment})
                           : open_direct(installation);
  explain(fmt::format("clock: {}", process->is_buffered ? describe(process->transport->clock()) : "LTTng's"));
  explain(process->is_buffered ? "transport: shared memory to the collector"
                               : "transport: direct, into your LTTng session");
}

void declare(std::string_view provider, std::span<const Declaration> events) {
  const std::string text = schema_text(provider, events);
  Definitions definitions;
  process->transport->add_events(text);
  for (std::size_t at = 0; process->is_buffered && at < text.size(); at += max_variable_bytes) {
    definitions.add(core::schema, Text(text).substr(at));
  }
  // No event can be read without its declaration, so a long schema must not wait in the ring for the job's end.
  if (text.size() > Ring::min_slot_size && may_record_again()) process->definitions->close_slot();
}

// And not a child that it has forked.
bool is_recorded_process() { return process->definitions != nullptr && getpid() == process->pid; }

// Also after recording has stopped for good.
void mark_process(const Event<>& event) {
  const Uninterrupted guard;
  const std::lock_guard lock(process->definitions_lock);
  process->definitions->append(process->definitions->now(), event);
}

void stop_in_child() {
  gate.paused = &stopped;
  process->definitions = nullptr;
  if (current_recorder != nullptr) current_recorder->abandon();
}

// A handler that is registered while ELF destructors run comes after all of them, and so after the last events.
[[gnu::destructor]] void schedule_end() {
  if (process != nullptr) abi::__cxa_atexit([](void*) { end_process(); }, nullptr, nullptr);
}

void describe_command(Definitions& definitions) {
  std::vector<std::string> words;
  std::ranges::transform(command_line_of(getpid()), std::back_inserter(words), shell_word);
  definitions.add(core::property, core::command_key, fmt::format("{}", fmt::join(words, " ")));
  for (const Text entry : process->environment.entries()) {
    const std::size_t equals = entry.find('=');
    const bool is_openmp = entry.starts_with("OMP_") || entry.starts_with("GOMP_") || entry.starts_with("KMP_");
    if (is_openmp && equals != Text::npos)
      definitions.add(core::property, entry.substr(0, equals), entry.substr(equals + 1));
  }
}

void describe_process() {
  const Settings& settings = process->settings;
  const bool left_out = !settings.records_rank(process->launch.rank);
  const ClockSample sample = sample_clock(process->transport->clock());
  const std::int64_t wall_time = read_nanoseconds(CLOCK_REALTIME);
  Definitions definitions;
  definitions.add(core::process_start, getpid(), process->launch.ranks, count(sample.ticks), sample.monotonic,
                  wall_time, host_name(), program_invocation_short_name);
  describe_command(definitions);
  if (left_out || !settings.include.empty() || !settings.exclude.empty()) {
    definitions.add(core::filter, left_out ? 1 : 0, fmt::format("{}", fmt::join(settings.include, ",")),
                    fmt::format("{}", fmt::join(settings.exclude, ",")));
  }
  if (left_out) process->transport->paused() |= paused_for_good;
  if (settings.start_paused) process->transport->paused() |= paused_by_program;
}

void see_new_modules(std::size_t first) {
  if (!may_record_again()) return;
  const Uninterrupted guard;
  define_loaded_modules();
  call_hook(recorder_hooks.on_new_modules, first);
}

// It starts itself, and is a source too: so this comes after the first has started the recorder.
void load_sampler() {
  static constinit std::atomic<bool> has_tried = false;
  const Settings& settings = process->settings;
  if (has_tried.exchange(true) || settings.sampling == Sampling::off || !may_record_again()) return;
  if (!process->is_buffered) {
    if (settings.sampling == Sampling::on || !settings.counters.empty())
      warn("direct mode takes no samples. Set HPCTRACE_MODE=collector to have them.");
  } else if (dlopen(find_installation().part(sampler_library).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    warn(fmt::format("there are no samples: {}. Install hpctrace again.", dlerror()));
  }
}

void start() {
  process = new Process;
  try {
    open_transport();
  } catch (const std::exception& error) {
    if (process->launch.rank == 0) say(fmt::format("{} The program runs untraced.", error.what()));
    return;
  }
  record_threads_through(*process->transport);
  pthread_atfork(nullptr, nullptr, stop_in_child);
  process->definitions = new ThreadRecorder(process->transport, definitions_thread);
  gate.paused = &process->transport->paused();
  declare(core::provider, core::events);
  describe_process();
  define_loaded_modules();
  if (LoaderHooks* const hooks = find_loader_hooks()) hooks->on_new_modules = see_new_modules;
  omp::warn_of_unseen();
  warn_of_unseen_mpi();
  for (const std::string& problem : process->settings.problems) warn(problem + " It is ignored.");
}

}  // namespace

constinit Gate gate{.paused = &stopped, .filtered = {}, .resumed_at = {}};

constinit RecorderHooks recorder_hooks{};

bool add_source(std::string_view provider, std::string_view family, std::span<const Declaration> events) noexcept {
  static std::once_flag once;
  const Uninterrupted guard;
  try {
    std::call_once(once, [] {
      starts_recorder = true;
      start();
      starts_recorder = false;
    });
    if (process->definitions == nullptr) return false;
    if (!events.empty()) declare(provider, events);
    for (const Declaration& event : events) {
      Text stem = event.name;
      if (stem.ends_with("_enter") || stem.ends_with("_exit")) stem = stem.substr(0, stem.rfind('_'));
      const bool wanted = event.group == Text(unfiltered) || process->settings.records(stem, event.group, family);
      gate.filtered.at(event.id) = wanted ? 0 : 1;
    }
    load_sampler();
    return true;
  } catch (const std::exception& error) {
    say(error.what());
    return false;
  }
}

bool may_record_again() noexcept { return (gate.paused->load(std::memory_order_relaxed) & paused_for_good) == 0; }

bool records_are_buffered() noexcept { return process->is_buffered; }

const Settings& recording_settings() noexcept { return process->settings; }

Transport& recording_transport() noexcept { return *process->transport; }

LoaderHooks* find_loader_hooks() noexcept {
  void* const hooks = dlsym(RTLD_DEFAULT, "hpctrace_loader_hooks");
  dlerror();
  return static_cast<LoaderHooks*>(hooks);
}

Definitions::Definitions() noexcept {
  if (!may_record_again()) return;
  process->definitions_lock.lock();
  stream_ = process->definitions;
  was_in_handler_ = may_be_in_handler;
}

Definitions::Definitions(std::chrono::milliseconds patience) noexcept {
  if (!may_record_again() || !process->definitions_lock.try_lock_for(patience)) return;
  stream_ = process->definitions;
  was_in_handler_ = std::exchange(may_be_in_handler, true);
}

Definitions::~Definitions() {
  if (stream_ == nullptr) return;
  may_be_in_handler = was_in_handler_;
  process->definitions_lock.unlock();
}

ThreadRecorder* open_device_log() noexcept {
  return process->is_buffered ? new ThreadRecorder(process->transport, device_log) : nullptr;
}

void end_process() noexcept {
  if (!is_recorded_process() || std::exchange(process->has_ended, true)) return;
  omp::warn_of_unseen();
  warn_of_unseen_mpi();
  call_hook(recorder_hooks.on_process_end);
  mark_process(core::process_end);
  process->transport->paused() |= paused_for_good;
  const Uncancelled guard;
  process->transport->finish();
}

void mark_finalized() noexcept {
  if (is_recorded_process() && !process->has_ended) mark_process(core::finalized);
}

void prepare_abort() noexcept {
  const Uncancelled guard;
  if (is_recorded_process()) process->transport->prepare_abort();
}

void set_world(int rank, int size) noexcept {
  const Uninterrupted guard;
  process->transport->set_world(rank, size);
  Definitions().add(core::world, rank, size);
}

void set_paused_by_program(bool paused) noexcept {
  if (!may_record_again()) return;
  if (paused) {
    process->transport->paused() |= paused_by_program;
    if (current_recorder != nullptr) current_recorder->mark_pause();
  } else {
    const bool ends_pause = process->transport->paused() == paused_by_program;
    if (ends_pause) gate.resumed_at = read_ticks(process->transport->clock());
    process->transport->paused() &= static_cast<std::uint8_t>(~paused_by_program);
    if (ends_pause && current_recorder != nullptr) current_recorder->mark_resume();
  }
}

void stop_recording() noexcept {
  if (may_record_again()) process->transport->paused() |= paused_for_good;
}

void preset(std::string_view option, std::string_view value) {
  const auto setting = std::ranges::find(all_settings(), option, &Setting::option);
  if (setting == all_settings().end()) throw Error("There is no such option; 'hpctrace run --help' lists them.");
  Settings trial;
  setting->apply(trial, trim(value));
  if (process != nullptr) throw Error("Recording has begun. Set it before MPI, OpenMP and any other hpctrace call.");
  presets().set(setting->variable(), value);
}

bool is_starting_recorder() noexcept { return starts_recorder; }

bool is_selected(std::string_view name, std::string_view group, std::string_view family) noexcept {
  return process->settings.records(name, group, family);
}

void flush_records() noexcept {
  if (may_record_again()) process->transport->ask_for_draining();
}

bool wants_omp_dispatch() noexcept { return process->settings.omp_dispatch; }

bool wants_call_paths() noexcept { return process->settings.call_paths; }

void warn(std::string_view message) noexcept {
  if (!process->transport->is_new_warning(message)) return;
  say(message);
  Definitions().add(core::note, message);
}

void warn_unseen(Runtime runtime, std::string_view reason) noexcept {
  Definitions().add(core::unseen, runtime, reason);
  warn(reason);
}

void explain(std::string_view message) noexcept {
  if (process->settings.verbose && process->launch.rank == 0) say(message);
}

}  // namespace hpctrace
