#include "tools/generator/header.hpp"

#include <clang-c/Index.h>

#include <map>
#include <memory>

#include "core/support/process.hpp"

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
    case CXType_Double: return CType::Kind::real;
    case CXType_Pointer:
    case CXType_FunctionProto: return CType::Kind::pointer;
    case CXType_IncompleteArray:
    case CXType_ConstantArray: return CType::Kind::array;
    default: return CType::Kind::other;
  }
}

CType describe(CXType type) {
  const CXType canonical = clang_getCanonicalType(type);
  const CType::Kind kind = kind_of(canonical);
  const bool has_size = kind != CType::Kind::other && kind != CType::Kind::nothing;
  return {.spelling = take(clang_getTypeSpelling(type)),
          .kind = kind,
          .size = has_size ? static_cast<std::size_t>(std::max(0LL, clang_Type_getSizeOf(canonical))) : 0};
}

Function describe(CXCursor cursor) {
  Function function;
  function.name = take(clang_getCursorSpelling(cursor));
  function.result = describe(clang_getCursorResultType(cursor));
  function.is_variadic = clang_Cursor_isVariadic(cursor) != 0;
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i) {
    const CXCursor argument = clang_Cursor_getArgument(cursor, static_cast<unsigned>(i));
    const CXType type = clang_getCursorType(argument);
    std::string name = take(clang_getCursorSpelling(argument));
    function.parameters.push_back(
        {.name = name.empty() ? "argument" + std::to_string(i) : std::move(name),
         .type = describe(type),
         .pointee = type.kind == CXType_Pointer ? describe(clang_getPointeeType(type)) : CType{}});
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

}  // namespace

std::vector<Function> read_header(const std::string& header, const std::vector<std::string>& flags) {
  const std::string source = "#include <" + header + ">\n";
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
    if (cursor.kind == CXCursor_FunctionDecl && clang_getCursorLinkage(cursor) == CXLinkage_External) {
      Function function = describe(cursor);
      static_cast<decltype(found)*>(functions)->try_emplace(std::string(function.name), std::move(function));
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
