// Takes the OTF2 writer's place in a build without libotf2.
#include "output/export/formats.hpp"

namespace hpctrace::output::exports {

Format otf2_format() {
  return {"otf2", "an OTF2 viewer", "traces.otf2", [](const Request& /*request*/) -> trace::Integrity {
            throw Error(
                "this hpctrace was built without OTF2. Install OTF2 3 (Debian: libopen-trace-format2-dev) and build it "
                "again, "
                "or choose --format json.");
          }};
}

}  // namespace hpctrace::output::exports
