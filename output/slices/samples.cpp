#include "output/slices/samples.hpp"

namespace hpctrace::output {

std::string folded_path(const trace::Catalog& catalog, trace::PathId path) {
  std::string folded;
  for (const trace::SiteId site : catalog.paths().sites(path)) {
    if (!folded.empty()) folded += ';';
    const std::string& name = catalog.site(site).function;
    for (const char letter : name.empty() ? "[unknown]" : name)
      folded += letter == ';' ? ':' : static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
  }
  return folded;
}

}  // namespace hpctrace::output
