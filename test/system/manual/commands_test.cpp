// The commands that the manual shows. Those in a block marked "sh" are run as they stand.
#include <fmt/format.h>

#include <set>

#include "test/support/job.hpp"
#include "test/support/ordinary_user.hpp"

namespace hpctrace::test {
namespace {

using Lines = std::vector<std::string>;

// Paths from the source folder.
Lines files_in(const std::string& folder, std::string_view extension) {
  Lines files;
  for (const auto& entry : fs::directory_iterator(source_folder() / folder)) {
    if (entry.path().extension() == extension) files.push_back(folder / entry.path().filename());
  }
  std::ranges::sort(files);
  return files;
}

Lines pages() {
  Lines all = files_in("docs", ".md");
  all.emplace_back("README.md");
  return all;
}

struct Code {
  Lines shell;  // The lines of the blocks marked "sh".
  Lines all;    // Those of every block, and what stands between backquotes.
};

Code code_of(const std::string& page) {
  const std::string text = read_file(source_folder() / page).value();
  Code code;
  std::string prose;
  std::optional<std::string_view> language;
  std::string continued;
  for (const std::string_view indented : split(text, "\n")) {
    const std::string_view line = trim(indented);
    if (line.starts_with("```")) {
      language = language ? std::nullopt : std::optional(line.substr(3));
    } else if (!language) {
      prose.append(" ").append(line);
    } else if (line.ends_with('\\')) {
      continued += line.substr(0, line.size() - 1);
    } else {
      code.all.push_back(std::exchange(continued, {}).append(line));
      if (language == "sh") code.shell.push_back(code.all.back());
    }
  }
  const auto pieces = split(prose, "`");
  for (std::size_t i = 1; i < pieces.size(); i += 2) code.all.emplace_back(pieces[i]);
  return code;
}

// These two need a cluster, or an hour.
Lines pages_to_run() {
  Lines all = pages();
  std::erase_if(all, [](const std::string& page) {
    return page == "docs/clusters.md" || page == "docs/performance.md" || code_of(page).shell.empty();
  });
  return all;
}

// A program that goes untraced still succeeds, so each run of ./app must also leave a trace.
std::string script_of(const Lines& commands) {
  std::string script = "traces() { find . -name metadata | wc -l; }\n";
  for (const std::string& command : commands) {
    script += fmt::format("echo + {} >&2; before=$(traces)\n{}\n", shell_word(command), command);
    if (command.find("./app") != std::string::npos && !command.starts_with("hpctrace doctor"))
      script += "test $(traces) -gt $before\n";
  }
  return script;
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, ItsCommandsWork) {
  const std::string script = script_of(code_of(GetParam()).shell);
  const auto has = [&](std::string_view text) { return script.find(text) != std::string::npos; };
  Sandbox sandbox;
  install_into(sandbox, "prefix");
  sandbox.set("PREFIX", (sandbox.path() / "prefix").native());
  sandbox.set("OMP_NUM_THREADS", "2");
  sandbox.must("cp $MPICH/checkpoint app && cp $MPICH/mpiexec prefix/bin");
  if (!has("hpctrace run")) sandbox.must("tar -xf $SOURCE/test/formats/1.tar.gz && mv trace hpctrace-trace");
  const Result result =
      has("lttng create") ? run_with_lttng_daemon(sandbox, script) : sandbox.must("set -e\n" + script);
  EXPECT_THAT(result.err, AllOf(Not(HasSubstr("not whole")), Not(HasSubstr("not traced"))));
}

INSTANTIATE_TEST_SUITE_P(, Manual, testing::ValuesIn(pages_to_run()), [](const auto& page) {
  std::string name = fs::path(page.param).stem();
  std::ranges::replace(name, '-', '_');
  return name;
});

// Knows the commands and their options from --help.
class Usage {
 public:
  Usage() {
    const std::string names =
        sandbox_.must("hpctrace --help | sed -n '/^Subcommands/,/^$/s/^  \\(\\w*\\).*/\\1/p'").out;
    for (const std::string_view name : split(names, "\n")) {
      const std::string help = sandbox_.must(fmt::format("hpctrace {} --help", name)).out;
      for (const std::string_view line : split(help, "\n")) {
        if (line.starts_with("  hpctrace ")) examples_.emplace_back(line);
        if (!line.starts_with("  -")) continue;
        for (const std::string_view option : split(split(line, " ").front(), ","))
          options_[std::string(name)].emplace(option);
      }
    }
  }

  [[nodiscard]] const Lines& examples() const { return examples_; }

  // The words that hpctrace would refuse, in each of its command lines within `code`.
  [[nodiscard]] Lines refused_in(std::string_view code) const {
    Lines refused;
    const auto words = split(code, " ");
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
      if (words[at] != "hpctrace" && !words[at].ends_with("bin/hpctrace")) continue;
      const std::string name(words[++at]);
      const auto command = options_.find(name);
      if (command == options_.end()) {
        // "hpctrace format" is a mark in a trace's metadata.
        if (name != "--help" && name != "--version" && name != "format") refused.push_back(name);
        continue;
      }
      for (; at + 1 < words.size() && !ends_options(words[at + 1]); ++at) {
        const std::string_view word = words[at + 1];
        const std::string option(word.starts_with("--") ? word.substr(0, word.find('=')) : word.substr(0, 2));
        if (word.size() > 1 && word.starts_with('-') && !command->second.contains(option)) refused.push_back(option);
      }
    }
    return refused;
  }

 private:
  static bool ends_options(std::string_view word) {
    return word == "--" || word == "|" || word == "&&" || word == "#" || word.ends_with(';');
  }

  Sandbox sandbox_;
  std::map<std::string, std::set<std::string>> options_;
  Lines examples_;
};

TEST(ShownCommands, UseOnlyCommandsAndOptionsThatExist) {
  const Usage usage;
  ASSERT_THAT(usage.refused_in("hpctrace run -x --ranks=0 --rank 1 -- a -b | hpctrace show"),
              ElementsAre("-x", "--rank", "show"));
  ASSERT_THAT(code_of("README.md").shell, Contains(StartsWith("hpctrace run")));
  for (const std::string& page : pages()) {
    for (const std::string& code : code_of(page).all)
      EXPECT_THAT(usage.refused_in(code), IsEmpty()) << page << ": " << code;
  }
  for (const std::string& example : usage.examples()) EXPECT_THAT(usage.refused_in(example), IsEmpty()) << example;
  for (const std::string& file : files_in("examples", ".c")) {
    const std::string text = read_file(source_folder() / file).value();
    for (const std::string_view line : split(text, "\n")) {
      if (line.starts_with(" *   ")) {
        EXPECT_THAT(usage.refused_in(line), IsEmpty()) << file << ": " << line;
      }
    }
  }
}

// Commands that build and test take too long to run here.
TEST(ShownCommands, NameOnlyScriptsAndCMakeOptionsThatExist) {
  const std::string cache = read_file(programs_folder().parent_path() / "CMakeCache.txt").value();
  const std::string presets = read_file(source_folder() / "CMakePresets.json").value();
  for (const std::string& page : pages()) {
    for (const std::string& code : code_of(page).all) {
      SCOPED_TRACE(page + ": " + code);
      std::string_view previous;
      for (const std::string_view word : split(code, " ")) {
        const std::string_view folder = word.substr(0, word.find('/') + 1);
        if (folder == "scripts/" || folder == "test/" || folder == "bench/" || folder == "examples/") {
          EXPECT_TRUE(word.find('*') != std::string::npos || fs::exists(source_folder() / word)) << word;
        } else if (word.starts_with("-DHPCTRACE_") && word.find('=') != std::string::npos) {
          EXPECT_NE(cache.find(fmt::format("\n{}:", word.substr(2, word.find('=') - 2))), std::string::npos) << word;
        } else if (previous == "--preset") {
          EXPECT_THAT(presets, HasSubstr(fmt::format(R"("name": "{}")", word)));
        }
        previous = word;
      }
    }
  }
}

}  // namespace
}  // namespace hpctrace::test
