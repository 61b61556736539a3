#include "collector/lttng/provider/packet_tracepoint.hpp"

#include <lttng/ust-compiler.h>
extern "C" {
#include <lttng/ust-getcpu.h>
}

#define TRACEPOINT_CREATE_PROBES
#define TRACEPOINT_DEFINE
#include "collector/lttng/provider/packet_provider.h"

extern "C" [[gnu::visibility("default")]] const hpctrace::PacketTracepoint hpctrace_packet_tracepoint{
    .prepare =
        [] {
          // One stream keeps the packets in order, wherever the collector runs.
          lttng_ust_getcpu_override([] { return 0; });
          return tracepoint_enabled(hpctrace, packet) != 0;
        },
    .fire =
        [](std::int32_t rank, std::uint32_t thread, std::string_view packet) {
          do_tracepoint(hpctrace, packet, rank, thread, reinterpret_cast<const std::uint8_t*>(packet.data()),
                        static_cast<std::uint32_t>(packet.size()));
        },
};
