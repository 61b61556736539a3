// The functions that a C header declares, as libclang sees them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hpctrace::generator {

struct Member;

struct Enumerator {
  std::string name;
  std::int64_t value;
};

struct CType {
  enum class Kind : std::uint8_t { nothing, signed_integer, unsigned_integer, real, pointer, array, record, other };

  std::string spelling;  // As the header writes it, typedefs kept.
  Kind kind = Kind::other;
  std::size_t size = 0;
  bool is_string = false;  // A pointer to const char, or an array of char.
  bool is_union = false;
  std::vector<Enumerator> enumerators{};
  std::vector<Member> members;  // Of a struct, a union, a short array or a complex number.
};

struct Member {
  std::string name;    // Empty for an anonymous struct or union.
  std::string access;  // C that reaches it from the whole, which "{}" stands for.
  CType type;
};

struct Parameter {
  std::string name;
  CType type;
  CType pointee;  // For a pointer or an array.
};

struct Function {
  std::string name;
  CType result;
  std::vector<Parameter> parameters;
  std::string symbol;  // Its name for the linker.
  std::string file;    // Of the declaration.
  bool is_variadic = false;
  bool is_inline = false;  // Or static: calls to it need not reach a library.
  bool has_prototype = true;
};

// `header` is an absolute path, or a name for the compiler to find.
std::string include_line(const std::string& header);

// Sorted by name. Throws Error with the compiler's messages if the header does not parse.
std::vector<Function> read_header(const std::string& header, const std::vector<std::string>& given_flags);

}  // namespace hpctrace::generator
