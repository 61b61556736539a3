#include "codegen/wrap/compiler.hpp"

#include <unistd.h>

#include "core/support/child.hpp"
#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace hpctrace::wrap {
namespace {

// Beside the plug-in, so that a rename finishes the work and a running job keeps the old file.
class WorkFolder {
 public:
  explicit WorkFolder(const fs::path& plugin) {
    std::string pattern = fs::absolute(plugin).parent_path() / ".hpctrace-wrap-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
      throw Error("cannot write " + plugin.string() + ": " + describe_errno(errno) + ". Choose another path with -o.");
    path_ = pattern;
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path file(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

std::vector<std::string> find_compiler() {
  const std::string named = Environment::current().get("CC").value_or("");
  const auto words = split(named, " ");
  if (!words.empty()) {
    if (!find_program(std::string(words.front())))
      throw Error("CC is '" + printable(named) + "', which cannot be run. Set it to a C compiler.");
    return {words.begin(), words.end()};
  }
  for (const char* name : {"cc", "gcc", "clang"}) {
    if (find_program(name)) return {name};
  }
  throw Error("a plug-in needs a C compiler, and there is no cc in PATH. Install GCC or Clang, or set CC.");
}

}  // namespace

void build_plugin(const Request& request, const std::string& source) {
  const fs::path templates = templates_folder();
  const auto compile = [compiler = find_compiler()](std::vector<std::string> words) {
    words.insert(words.begin(), {"-O2", "-fPIC", "-fexceptions", "-fvisibility=hidden", "-w"});
    words.insert(words.begin(), compiler.begin(), compiler.end());
    Child child([&] { return execvp(words.front().c_str(), exec_array(words).data()); });
    if (child.wait() != 0)
      throw Error(compiler.front() +
                  " cannot compile the wrappers; its message is above. Leave that function out of --match, or set CC "
                  "to another compiler.");
  };
  const WorkFolder work(request.plugin);
  write_file(work.file("wrappers.c"), source);
  // The header's flags are not for our own file.
  compile({"-c", templates / "runtime.c", "-o", work.file("runtime.o")});
  std::vector<std::string> words{"-shared", "-Wl,-z,nodelete", "-iquote", templates};
  words.insert(words.end(), request.flags.begin(), request.flags.end());
  words.insert(words.end(), {work.file("wrappers.c"), work.file("runtime.o"), "-ldl", "-o", work.file("plugin.so")});
  compile(words);
  // A rename would put the plug-in in the place of a device such as /dev/null.
  if (fs::exists(request.plugin) && !fs::is_regular_file(request.plugin))
    throw Error(request.plugin.string() + " is no ordinary file. Choose another path with -o.");
  fs::rename(work.file("plugin.so"), request.plugin);
}

}  // namespace hpctrace::wrap
