#include "core/direct/rank_context.hpp"

#include <lttng/ust-events.h>
#include <lttng/ust-ringbuffer-context.h>
#include <lttng/ust-utils.h>

#include <string_view>

namespace hpctrace {
namespace {

// lttng-ust 2.13 keeps this interface stable for its Java agent, but installs no header for it.
enum class Selector : int { none = 0, signed_32 = 3, signed_64 = 4 };

struct ContextValue {
  Selector selector;
  std::int64_t value;
};

struct RequestedContext {
  std::uint32_t struct_size;
  lttng_ust_event_field* field;
  const char* name;
};

struct ContextProvider {
  std::uint32_t struct_size;
  const char* name;
  std::size_t (*size)(void* requested, lttng_ust_probe_ctx*, std::size_t offset);
  void (*record)(void* requested, lttng_ust_probe_ctx*, lttng_ust_ring_buffer_ctx*, lttng_ust_channel_buffer*);
  void (*value)(void* requested, lttng_ust_probe_ctx*, ContextValue*);
  void* own_data;
};

extern "C" void* lttng_ust_context_provider_register(ContextProvider* provider);

const std::atomic<std::int32_t>* own_rank = nullptr;

bool asks_for_rank(void* requested) {
  return std::string_view(static_cast<RequestedContext*>(requested)->name).ends_with(":rank");
}

std::size_t size_of_rank(void* requested, lttng_ust_probe_ctx* /*probe*/, std::size_t offset) {
  if (!asks_for_rank(requested)) return 1;
  return 1 + lttng_ust_ring_buffer_align(offset + 1, lttng_ust_rb_alignof(std::int32_t)) + sizeof(std::int32_t);
}

void record_rank(void* requested, lttng_ust_probe_ctx* /*probe*/, lttng_ust_ring_buffer_ctx* slot,
                 lttng_ust_channel_buffer* channel) {
  const bool known = asks_for_rank(requested);
  const auto selector = static_cast<char>(known ? Selector::signed_32 : Selector::none);
  channel->ops->event_write(slot, &selector, 1, 1);
  const std::int32_t rank = *own_rank;
  if (known) channel->ops->event_write(slot, &rank, sizeof rank, lttng_ust_rb_alignof(std::int32_t));
}

void rank_for_filter(void* requested, lttng_ust_probe_ctx* /*probe*/, ContextValue* value) {
  *value = {asks_for_rank(requested) ? Selector::signed_64 : Selector::none, *own_rank};
}

}  // namespace

void provide_rank_context(const std::atomic<std::int32_t>& rank) {
  own_rank = &rank;
  static ContextProvider provider{sizeof provider, "$app.MPI", size_of_rank, record_rank, rank_for_filter, nullptr};
  lttng_ust_context_provider_register(&provider);
}

}  // namespace hpctrace
