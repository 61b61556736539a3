#include "cli/staged_output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/ctf/metadata.hpp"

namespace hpctrace::cli {

StagedOutput::StagedOutput(const fs::path& target, Kind kind, Existing existing)
    : target_(target), kind_(kind), existing_(existing) {
  std::error_code error;
  if (target.empty()) throw Error("the output's path is empty. Give a name for it.");
  if (kind == Kind::file && (target == "-" || fs::is_other(target, error))) return;
  if (target == "-") throw Error("this format is a folder, and cannot go to standard output. Give -o a path.");
  // Through a link, the file that it names.
  if (fs::is_symlink(target, error) && fs::exists(target, error)) target_ = fs::canonical(target);
  if (kind == Kind::folder && !target_.has_filename()) target_ = target_.parent_path();
  check_target();

  const fs::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
  if (ctf::is_our_metadata(folder / "metadata")) {
    throw Error(
        fmt::format("{} holds a trace's events, and CTF readers fail on other files there. Choose another folder.",
                    folder.string()));
  }
  const fs::path stage = folder / fmt::format(".hpctrace-partial-{}", getpid());
  const bool is_made =
      kind == Kind::folder ? mkdir(stage.c_str(), 0777) == 0 : bool(try_open(stage, O_WRONLY | O_CREAT | O_EXCL));
  if (!is_made) {
    throw Error(fmt::format("cannot create {}: {}. Choose a path in a folder that you can write to.", target.string(),
                            describe_errno(errno)));
  }
  stage_ = stage;
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  if (!stage_.empty()) fs::remove_all(stage_, ignored);
}

void StagedOutput::check_target() const {
  std::error_code error;
  if (!fs::exists(target_, error)) return;
  const bool has_right_kind = fs::is_directory(target_, error) == (kind_ == Kind::folder);
  if (has_right_kind && (existing_ == Existing::replace || fs::is_empty(target_, error))) return;
  throw Error(fmt::format("{} already exists, and is left as it is. Choose another path, or remove it first.",
                          target_.string()));
}

void StagedOutput::publish() {
  if (stage_.empty()) return;
  check_target();
  if (rename(stage_.c_str(), target_.c_str()) != 0) fail_on("create", target_);
  stage_.clear();
}

}  // namespace hpctrace::cli
