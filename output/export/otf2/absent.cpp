// Takes the OTF2 writer's place in a build without libotf2.
#include "output/export/formats.hpp"

namespace hpctrace::output::exports {

Format otf2_format() {
  return {.name = "otf2",
          .reader = "an OTF2 viewer",
          .opened_file = "traces.otf2",
          .write = [](const Request& /*request*/) -> trace::Integrity {
            throw Error(
                "this hpctrace was built without OTF2. Install OTF2 3 (Debian: libopen-trace-format2-dev) and build it "
                "again, "
                "or choose --format json.");
          }};
}

}  // namespace hpctrace::output::exports
