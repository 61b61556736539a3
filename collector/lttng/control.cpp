#include "collector/lttng/control.hpp"

#include <lttng/lttng.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

#include "collector/lttng/common/stream_file.hpp"

namespace hpctrace {
namespace {

constexpr const char* session_name = "hpctrace";

using Handle = std::unique_ptr<lttng_handle, decltype(&lttng_destroy_handle)>;

Handle user_space_of(const char* session) {
  lttng_domain domain{};
  domain.type = LTTNG_DOMAIN_UST;
  domain.buf_type = LTTNG_BUFFER_PER_UID;
  return {lttng_create_handle(session, &domain), lttng_destroy_handle};
}

void check(int result) {
  if (result < 0) throw Error(lttng_strerror(result));
}

void enable_channel(lttng_handle& handle, std::string_view name, BufferPlan buffers) {
  const std::unique_ptr<lttng_channel, decltype(&lttng_channel_destroy)> channel(lttng_channel_create(&handle.domain),
                                                                                 lttng_channel_destroy);
  name.copy(channel->name, name.size());
  channel->attr.overwrite = 0;
  channel->attr.subbuf_size = buffers.size;
  channel->attr.num_subbuf = buffers.count;
  channel->attr.switch_timer_interval = static_cast<unsigned>(flush_interval.count());
  lttng_channel_set_monitor_timer_interval(channel.get(), 0);
  check(lttng_enable_channel(&handle, channel.get()));
}

// `list` fills an array and returns its length, as liblttng-ctl does.
template <class Item>
bool any_listed(const auto& list, const auto& test) {
  Item* items = nullptr;
  const int count = list(&items);
  const std::unique_ptr<Item, decltype(&std::free)> owner(items, std::free);
  return count > 0 && std::ranges::any_of(std::span(items, static_cast<std::size_t>(count)), test);
}

bool asks_for_our_events(const lttng_session& session) {
  const Handle handle = user_space_of(session.name);
  const auto is_ours = [](const lttng_event& rule) {
    return rule.enabled != 0 && std::string_view(rule.name).starts_with("hpctrace");
  };
  return session.enabled != 0 &&
         any_listed<lttng_channel>(
             [&](auto* out) { return lttng_list_channels(handle.get(), out); },
             [&](const lttng_channel& channel) {
               return channel.enabled != 0 &&
                      any_listed<lttng_event>(
                          [&](auto* out) { return lttng_list_events(handle.get(), channel.name, out); }, is_ours);
             });
}

}  // namespace

bool is_built_with_lttng() { return true; }

void start_packet_session(const char* output, BufferPlan buffers) {
  while (lttng_session_daemon_alive() != 1) usleep(1000);
  check(lttng_create_session(session_name, output));
  const Handle handle = user_space_of(session_name);
  enable_channel(*handle, channel_name, buffers);

  const std::unique_ptr<lttng_event, decltype(&lttng_event_destroy)> rule(lttng_event_create(), lttng_event_destroy);
  std::string_view("hpctrace:packet").copy(rule->name, sizeof rule->name);
  rule->type = LTTNG_EVENT_TRACEPOINT;
  rule->loglevel = -1;
  check(lttng_enable_event(handle.get(), rule.get(), channel_name));
  check(lttng_start_tracing(session_name));
}

// A timer on the metadata's channel would do it too, but would wake two daemons all through the run.
void write_out_metadata() {
  check(lttng_stop_tracing_no_wait(session_name));
  check(lttng_start_tracing(session_name));
}

bool has_session_for_our_events() {
  alarm(3);  // A wedged daemon must not hold the program up.
  return any_listed<lttng_session>(lttng_list_sessions, asks_for_our_events);
}

}  // namespace hpctrace
