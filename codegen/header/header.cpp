#include "codegen/header/header.hpp"

#include <clang-c/Index.h>
#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <memory>

#include "core/support/child.hpp"

namespace hpctrace::generator {
namespace {

std::string take(CXString string) {
  std::string text = clang_getCString(string);
  clang_disposeString(string);
  return text;
}

CType::Kind kind_of(CXType canonical) {
  switch (canonical.kind) {
    case CXType_Void: return CType::Kind::nothing;
    case CXType_Char_S:
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_Long:
    case CXType_LongLong:
    case CXType_Enum: return CType::Kind::signed_integer;
    case CXType_Bool:
    case CXType_Char_U:
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULong:
    case CXType_ULongLong: return CType::Kind::unsigned_integer;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble: return CType::Kind::real;
    case CXType_Pointer:
    case CXType_FunctionNoProto:
    case CXType_FunctionProto: return CType::Kind::pointer;
    case CXType_IncompleteArray:
    case CXType_VariableArray:
    case CXType_ConstantArray: return CType::Kind::array;
    case CXType_Complex:
    case CXType_Record: return CType::Kind::record;
    default: return CType::Kind::other;
  }
}

CType describe(CXType type);

bool is_char(CXType canonical) { return canonical.kind == CXType_Char_S || canonical.kind == CXType_Char_U; }

std::vector<Enumerator> enumerators_of(CXType enumeration) {
  std::vector<Enumerator> all;
  const auto visit = [](CXCursor cursor, CXCursor /*parent*/, CXClientData found) {
    if (cursor.kind == CXCursor_EnumConstantDecl) {
      static_cast<decltype(all)*>(found)->push_back(
          {take(clang_getCursorSpelling(cursor)), clang_getEnumConstantDeclValue(cursor)});
    }
    return CXChildVisit_Continue;
  };
  clang_visitChildren(clang_getTypeDeclaration(enumeration), visit, &all);
  return all;
}

std::vector<Member> members_of(CXType canonical) {
  constexpr long long longest_array = 4;
  std::vector<Member> all;
  if (canonical.kind == CXType_Complex) {
    const CType part = describe(clang_getElementType(canonical));
    all = {{"real", "(__real__ {})", part}, {"imag", "(__imag__ {})", part}};
  } else if (canonical.kind == CXType_ConstantArray && clang_getArraySize(canonical) <= longest_array) {
    for (long long i = 0; i < clang_getArraySize(canonical); ++i)
      all.push_back({std::to_string(i), "{}[" + std::to_string(i) + "]", describe(clang_getElementType(canonical))});
  } else if (canonical.kind == CXType_Record) {
    const auto visit = [](CXCursor cursor, CXClientData found) {
      const CXType type = clang_getCursorType(cursor);
      const bool is_anonymous = clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type)) != 0;
      const std::string name = is_anonymous ? "" : take(clang_getCursorSpelling(cursor));
      // A bit-field without a name is padding.
      if (is_anonymous || !name.empty())
        static_cast<decltype(all)*>(found)->push_back({name, is_anonymous ? "{}" : "{}." + name, describe(type)});
      return CXVisit_Continue;
    };
    clang_Type_visitFields(canonical, visit, &all);
  }
  return all;
}

CType describe(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  const CType::Kind kind = kind_of(canonical);
  const bool has_size = kind != CType::Kind::other && kind != CType::Kind::nothing;
  const CXType pointee = clang_getPointeeType(canonical);
  return {.spelling = take(clang_getTypeSpelling(type)),
          .kind = kind,
          .size = has_size ? static_cast<std::size_t>(std::max(0LL, clang_Type_getSizeOf(canonical))) : 0,
          .is_string = kind == CType::Kind::array ? is_char(clang_getElementType(canonical))
                                                  : is_char(pointee) && clang_isConstQualifiedType(pointee) != 0,
          .is_union = clang_getTypeDeclaration(canonical).kind == CXCursor_UnionDecl,
          .enumerators = canonical.kind == CXType_Enum ? enumerators_of(canonical) : std::vector<Enumerator>(),
          .members = members_of(canonical)};
}

CType describe_pointee(CXType type) {
  // The header's own spelling, unless a typedef hides the pointer.
  if (type.kind == CXType_Pointer) return describe(clang_getPointeeType(type));
  const CXType canonical = clang_getCanonicalType(type);
  if (canonical.kind == CXType_Pointer) return describe(clang_getPointeeType(canonical));
  return kind_of(canonical) == CType::Kind::array ? describe(clang_getElementType(canonical)) : CType{};
}

// As a parameter, an array is a pointer, and text only if it is const.
CType describe_parameter(CXType type) {
  CType described = describe(type);
  if (described.kind != CType::Kind::array) return described;
  described.members.clear();
  described.is_string = described.is_string && clang_isConstQualifiedType(clang_getCanonicalType(type)) != 0;
  return described;
}

std::string file_of(CXCursor cursor) {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return file != nullptr ? take(clang_getFileName(file)) : "";
}

Function describe(CXCursor cursor) {
  Function function;
  function.name = take(clang_getCursorSpelling(cursor));
  function.result = describe(clang_getCursorResultType(cursor));
  function.is_variadic = clang_Cursor_isVariadic(cursor) != 0;
  function.is_inline =
      clang_Cursor_isFunctionInlined(cursor) != 0 || clang_getCursorLinkage(cursor) != CXLinkage_External;
  function.has_prototype = clang_getCanonicalType(clang_getCursorType(cursor)).kind != CXType_FunctionNoProto;
  function.symbol = take(clang_Cursor_getMangling(cursor));
  function.file = file_of(cursor);
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i) {
    const CXCursor argument = clang_Cursor_getArgument(cursor, static_cast<unsigned>(i));
    const CXType type = clang_getCursorType(argument);
    std::string name = take(clang_getCursorSpelling(argument));
    function.parameters.push_back({.name = name.empty() ? "argument" + std::to_string(i) : std::move(name),
                                   .type = describe_parameter(type),
                                   .pointee = describe_pointee(type)});
  }
  return function;
}

void check_diagnostics(CXTranslationUnit unit) {
  std::string errors;
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit); ++i) {
    const std::unique_ptr<void, decltype(&clang_disposeDiagnostic)> found(clang_getDiagnostic(unit, i),
                                                                          clang_disposeDiagnostic);
    if (clang_getDiagnosticSeverity(found.get()) < CXDiagnostic_Error) continue;
    errors += "\n" + take(clang_formatDiagnostic(found.get(), clang_defaultDiagnosticDisplayOptions()));
  }
  if (!errors.empty()) throw Error("the header does not parse:" + errors);
}

// Only Debian's libclang finds its own stddef.h.
std::vector<std::string> with_builtin_headers(std::vector<std::string> flags) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&clang_createIndex), &library);
  std::error_code ignored;
  for (const auto& version :
       std::filesystem::directory_iterator(std::filesystem::path(library.dli_fname).parent_path() / "clang", ignored))
    flags.push_back("-idirafter" + (version.path() / "include").string());
  return flags;
}

}  // namespace

std::string include_line(const std::string& header) {
  return header.starts_with('/') ? "#include \"" + header + "\"\n" : "#include <" + header + ">\n";
}

std::vector<Function> read_header(const std::string& header, const std::vector<std::string>& given_flags) {
  const std::vector<std::string> flags = with_builtin_headers(given_flags);
  const std::string source = include_line(header);
  CXUnsavedFile file{.Filename = "header.c", .Contents = source.c_str(), .Length = source.size()};
  const std::unique_ptr<void, decltype(&clang_disposeIndex)> index(clang_createIndex(0, 0), clang_disposeIndex);
  const std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit(
      clang_parseTranslationUnit(index.get(), file.Filename, exec_array(flags).data(), static_cast<int>(flags.size()),
                                 &file, 1, CXTranslationUnit_SkipFunctionBodies),
      clang_disposeTranslationUnit);
  if (!unit) throw Error("libclang could not read " + header);
  check_diagnostics(unit.get());

  std::map<std::string, Function> found;
  const auto visit = [](CXCursor cursor, CXCursor /*parent*/, CXClientData functions) {
    if (cursor.kind == CXCursor_FunctionDecl) {
      Function function = describe(cursor);
      // A later declaration may give it another symbol.
      static_cast<decltype(found)*>(functions)->try_emplace(function.name, function).first->second.symbol =
          function.symbol;
    }
    return CXChildVisit_Continue;
  };
  clang_visitChildren(clang_getTranslationUnitCursor(unit.get()), visit, &found);
  std::vector<Function> functions;
  functions.reserve(found.size());
  for (auto& [name, function] : found) functions.push_back(std::move(function));
  return functions;
}

}  // namespace hpctrace::generator
