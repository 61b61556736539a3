#include "codegen/wrap/selection.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <set>

#include "core/support/text.hpp"

namespace hpctrace::wrap {
namespace {

using generator::Function;

std::vector<Function> read_functions(const Request& request) {
  try {
    return generator::read_header(request.header, request.flags);
  } catch (const Error& error) {
    const std::string message = error.what();
    for (const std::string& header : {request.header, request.inner_header}) {
      if (message.find("'" + header + "' file not found") != std::string::npos)
        throw Error("cannot find the header " + printable(header) + ". " + request.missing_header_advice);
    }
    throw Error(message + "\nIt is read as C. Give the -I and -D options that your compiler gets.");
  }
}

// The C library's headers that the requested one brings along. '*' is not meant for those.
std::set<std::string> incidental_files(const std::vector<Function>& functions, const std::string& header) {
  void* const c_library = dlopen(LIBM_SO, RTLD_LAZY);  // It leads to libc too.
  std::set<std::string> files;
  for (const Function& function : functions) {
    const bool is_own = function.file == header || function.file.ends_with("/" + header);
    if (!is_own &&
        (function.file.find("/bits/") != std::string::npos || dlsym(c_library, function.symbol.c_str()) != nullptr))
      files.insert(function.file);
  }
  return files;
}

// Empty if it can be wrapped.
std::string obstacle(const Function& function) {
  static const auto returns_twice = split("setjmp _setjmp sigsetjmp __sigsetjmp vfork getcontext swapcontext", " ");
  static const auto loads_libraries = split(
      "malloc calloc realloc free dlopen dlmopen dlsym dlvsym dlclose dlerror dladdr dl_iterate_phdr __errno_location",
      " ");
  if (function.is_inline) return "inline";
  if (function.is_variadic) return "variadic";
  if (std::ranges::count(returns_twice, function.symbol) != 0) return "returning twice";
  if (std::ranges::count(loads_libraries, function.symbol) != 0) return "needed to load the tracer";
  return "";
}

void check_rule(const OutputRule& rule, const std::vector<Function>& functions) {
  for (const Function& function : functions) {
    for (const generator::Parameter& parameter : function.parameters) {
      if (!rule.selects(function.name, parameter.name)) continue;
      using Kind = generator::CType::Kind;
      const generator::CType& pointee = parameter.pointee;
      if (pointee.size > 0 || pointee.kind == Kind::pointer) return;
    }
  }
  throw Error(fmt::format(
      "--out {}:{} matches no argument that points to a known type. Give FUNCTION:ARGUMENT as the header names them.",
      printable(rule.function), printable(rule.argument)));
}

}  // namespace

Selection select_functions(const Request& request) {
  const std::vector<Function> functions = read_functions(request);
  const std::set<std::string> incidental = incidental_files(functions, request.header);
  std::set<const Function*> chosen;
  for (const std::string& glob : request.globs) {
    std::vector<const Function*> found;
    std::vector<std::string> names;
    for (const Function& function : functions) {
      if (matches(glob, function.name)) found.push_back(&function);
      names.push_back(function.name);
    }
    const auto is_incidental = [&](const Function* function) { return incidental.contains(function->file); };
    if (glob == "*" || !std::ranges::all_of(found, is_incidental)) std::erase_if(found, is_incidental);
    if (found.empty()) {
      if (glob == "*")
        throw Error("'*' matches no function of " + request.header +
                    " itself. Name those of the C library with --match.");
      const std::string hint = glob.find_first_of("*?[") == std::string::npos ? suggestion(glob, names) : "";
      throw Error(fmt::format("'{}' matches no function in {}.{}", printable(glob), request.header,
                              hint.empty() ? " Check --match; a macro is no function." : hint));
    }
    chosen.insert(found.begin(), found.end());
  }

  Selection selection;
  std::set<std::string> symbols;
  for (const Function* function : chosen) {
    std::string reason = obstacle(*function);
    if (reason.empty() && !symbols.insert(function->symbol).second) reason = "another name for a wrapped function";
    reason.empty() ? selection.wrapped.push_back(*function) : selection.left_out[reason].push_back(function->name);
  }
  for (const OutputRule& rule : request.outputs) {
    if (rule.must_match) check_rule(rule, selection.wrapped);
  }
  return selection;
}

}  // namespace hpctrace::wrap
