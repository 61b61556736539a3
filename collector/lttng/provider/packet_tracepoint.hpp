// What libhpctrace-packet-provider.so exports as `hpctrace_packet_tracepoint`. It is a library of its own because
// lttng-ust looks for its daemon as soon as it is loaded.
#pragma once

#include <string_view>

#include "core/format/packet.hpp"

namespace hpctrace {

struct PacketTracepoint {
  // False if no session records it.
  bool (*prepare)();
  void (*fire)(std::int32_t rank, std::uint32_t thread, std::string_view packet);
};

}  // namespace hpctrace
