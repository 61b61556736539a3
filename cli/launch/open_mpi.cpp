#include "cli/launch/open_mpi.hpp"

#include <algorithm>

#include "core/support/child.hpp"

namespace hpctrace::launch {
namespace {

bool is_open_mpi(const std::string& program) {
  const auto found = find_program(program);
  const fs::path real = found ? fs::canonical(*found) : fs::path();
  // From version 5 it has no name of its own, but for Debian's.
  return real.filename() == "orterun" || real.extension() == ".openmpi" ||
         (real.filename() == "mpirun" && fs::exists(real.parent_path() / "ompi_info"));
}

std::vector<std::string> our_variables(const Environment& environment) {
  const Environment original = Environment::current();
  std::vector<std::string> names;
  for (const std::string& entry : environment.entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (name.starts_with("HPCTRACE_") || original.get(name) != environment.get(name)) names.push_back(name);
  }
  return names;
}

}  // namespace

void forward_variables(std::vector<std::string>& command, Environment& environment) {
  if (!is_open_mpi(command.front())) return;
  const std::vector<std::string> names = our_variables(environment);
  // It refuses -x beside this list.
  constexpr const char* list_variable = "OMPI_MCA_mca_base_env_list";
  const auto option = std::ranges::find(command, "mca_base_env_list");
  const bool is_option = command.end() - option > 1;
  if (auto list = is_option ? option[1] : environment.get(list_variable)) {
    for (const std::string& name : names) list->append(";").append(name);
    if (is_option)
      option[1] = *list;
    else
      environment.set(list_variable, *list);
    return;
  }
  std::vector<std::string> words;
  for (const std::string& word : command) {
    words.push_back(word);
    if (words.size() > 1 && word != ":") continue;
    for (const std::string& name : names) words.insert(words.end(), {"-x", name});
  }
  command = std::move(words);
}

}  // namespace hpctrace::launch
