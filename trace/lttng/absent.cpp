// Takes the reader's place in a build without libbabeltrace2.
#include "trace/lttng/direct_trace.hpp"

namespace hpctrace::direct {

trace::Integrity DirectTrace::read(trace::EventSink& /*sink*/) {
  throw Error(
      "this is a trace of direct mode, and this hpctrace was built without libbabeltrace2. Install that (Debian: "
      "libbabeltrace2-dev) and build it again.");
}

}  // namespace hpctrace::direct
