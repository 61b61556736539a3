// Takes the place of control.cpp in a build without LTTng, where no daemon is ever started.
#include "collector/lttng/control.hpp"

namespace hpctrace {

bool is_built_with_lttng() { return false; }

void start_packet_session(const char* /*output*/, BufferPlan /*buffers*/) {}

void write_out_metadata() {}

bool has_session_for_our_events() { return false; }

}  // namespace hpctrace
