#include "codegen/header/template.hpp"

#include "core/support/text.hpp"

namespace hpctrace::generator {

std::string fill(const fs::path& template_file, const Pieces& pieces) {
  const std::string text = read_file(template_file).value_or("");
  if (text.empty()) fail_on("read", template_file);
  std::string result;
  for (std::size_t at = 0;;) {
    const std::size_t open = text.find('@', at);
    result += text.substr(at, open - at);
    if (open == std::string::npos) return result;
    at = text.find('@', open + 1) + 1;
    const std::string& piece = pieces.at(text.substr(open + 1, at - open - 2));
    const std::string indentation = result.substr(result.rfind('\n') + 1);
    if (!trim(indentation).empty() || text[at] != '\n') {
      result += piece;
      continue;
    }
    result.resize(result.size() - indentation.size());
    for (const std::string_view line : split(piece, "\n")) result.append(indentation).append(line).append("\n");
    ++at;
  }
}

}  // namespace hpctrace::generator
