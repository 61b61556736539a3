#include "codegen/wrap/request.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "codegen/wrap/recipes.hpp"
#include "core/support/installation.hpp"
#include "core/support/text.hpp"

namespace hpctrace::wrap {
namespace {

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

void check_name(const std::string& name) {
  if (name.empty() || name.size() > 40 || !std::ranges::all_of(name, is_name_letter))
    throw Error("--name cannot be '" + printable(name) + "'. Use up to 40 letters, digits and underscores.");
  if (name == "core" || name == "mpi" || name == "omp" || name == "user")
    throw Error("hpctrace_" + name + " is one of hpctrace's own providers. Choose another --name.");
}

}  // namespace

fs::path templates_folder() { return Installation::of_helper().analysis_xml().parent_path() / "wrap"; }

bool matches(const std::string& glob, const std::string& name) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; }

OutputRule OutputRule::parse(const std::string& text) {
  const std::size_t colon = text.find(':');
  return colon == std::string::npos ? OutputRule{"*", text} : OutputRule{text.substr(0, colon), text.substr(colon + 1)};
}

bool OutputRule::selects(const std::string& function_name, const std::string& argument_name) const {
  return matches(function, function_name) && matches(argument, argument_name);
}

Request Request::from(const std::vector<std::string>& words) {
  Request request;
  for (const std::string& word : words) {
    const std::string option = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(option.size() + 1, word.size()));
    if (value.empty()) throw Error("the " + option + " is empty. See 'hpctrace wrap --help'.");
    if (option == "header") request.header = value;
    if (option == "name") request.name = value;
    if (option == "output") request.plugin = value;
    if (option == "include-dir") request.flags.push_back("-I" + value);
    if (option == "define") request.flags.push_back("-D" + value);
    for (const std::string_view item : split(value, ",")) {
      if (option == "match") request.globs.emplace_back(trim(item));
      if (option == "out") request.outputs.push_back(OutputRule::parse(std::string(trim(item))));
    }
  }
  std::error_code ignored;
  if (!apply_recipe(request) && fs::is_regular_file(request.header, ignored))
    request.header = fs::absolute(request.header);
  if (request.name.empty()) {
    request.name = fs::path(request.header).stem();
    std::ranges::replace_if(request.name, std::not_fn(is_name_letter), '_');
  }
  check_name(request.name);
  if (request.globs.empty()) request.globs = {"*"};
  if (request.plugin.empty()) request.plugin = "hpctrace-" + request.name + ".so";
  if (fs::equivalent(request.plugin, request.header, ignored) || fs::is_directory(request.plugin, ignored))
    throw Error(request.plugin.string() + " is the header or a folder. Give -o the file to make.");
  return request;
}

}  // namespace hpctrace::wrap
