// The functions that a C header declares, as libclang sees them.
#pragma once

#include <string>
#include <vector>

namespace hpctrace::generator {

struct CType {
  enum class Kind : std::uint8_t { nothing, signed_integer, unsigned_integer, real, pointer, array, other };

  std::string spelling;  // As the header writes it, typedefs kept.
  Kind kind = Kind::other;
  std::size_t size = 0;
};

struct Parameter {
  std::string name;
  CType type;
  CType pointee;  // For a pointer.
};

struct Function {
  std::string name;
  CType result;
  std::vector<Parameter> parameters;
  bool is_variadic = false;
};

// Sorted by name. Throws Error with the compiler's messages if the header does not parse.
std::vector<Function> read_header(const std::string& header, const std::vector<std::string>& flags);

}  // namespace hpctrace::generator
