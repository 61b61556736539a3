#include "core/job/trace_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/support/process.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

// The first writer wins. It needs no lock, which shared file systems may lack.
bool stake(const fs::path& path, const std::string& claimant) {
  const std::string line = claimant + "\n";
  if (const Descriptor file = try_open(path, O_WRONLY | O_CREAT | O_EXCL)) {
    if (write_all(file, line)) return true;
    const int reason = errno;
    unlink(path.c_str());
    errno = reason;
    fail_on("write", path);
  }
  if (errno != EEXIST) fail_on("create", path);
  for (int attempt = 0; attempt < 200; ++attempt) {
    const std::string winner = read_file(path).value_or("\n");
    if (winner.ends_with('\n')) return winner == line;
    usleep(1000);
  }
  return false;
}

// "trace-3-2" is "trace" with 3 and 2.
std::pair<std::string, std::vector<int>> name_and_numbers(const TraceFolder& folder) {
  std::string name = folder.path().filename();
  std::vector<int> numbers;
  for (std::size_t dash = 0; (dash = name.rfind('-')) != std::string::npos; name.resize(dash)) {
    const auto number = parse_number<int>(name.substr(dash + 1));
    if (!number) break;
    numbers.insert(numbers.begin(), *number);
  }
  return {name, numbers};
}

std::vector<TraceFolder> folders_in(const fs::path& parent) {
  std::vector<TraceFolder> folders;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent.empty() ? "." : parent, ignored))
    folders.emplace_back((parent / entry.path().filename()).lexically_normal());
  return folders;
}

// Empty for a folder that holds no trace.
std::optional<fs::file_time_type> written(const TraceFolder& folder) {
  std::error_code error;
  // The claim's time is the job's start, however late the trace was finished.
  for (const fs::path& file : {folder.owner(), folder.analysis_xml(), folder.ctf() / "metadata",
                               folder.packed() / "metadata", folder.summary() / "totals"}) {
    const auto time = fs::last_write_time(file, error);
    if (!error) return time;
  }
  return std::nullopt;
}

std::optional<TraceFolder> newest_of(std::vector<TraceFolder> folders) {
  std::erase_if(folders, [](const TraceFolder& folder) { return !written(folder); });
  const auto age = [](const TraceFolder& folder) {
    return std::pair(written(folder), name_and_numbers(folder).second);
  };
  return folders.empty() ? std::nullopt : std::optional(std::ranges::max(folders, {}, age));
}

}  // namespace

TraceFolder NodeFolder::trace() const { return TraceFolder(path_.parent_path().parent_path()); }

void NodeFolder::mark_job(std::string_view job) const {
  try_open(path_ / (std::string(job_prefix) + std::to_string(checksum(job))), O_WRONLY | O_CREAT);
}

std::optional<ShmFolder> NodeFolder::shm() const {
  try {
    ShmFolder shm = ShmFolder::attach(read_file(shm_link()).value_or(""));
    // A folder that was moved still owns its shm folder. A copy does not, while the original is there.
    const fs::path owner = shm.control().node_folder.data();
    std::error_code ignored;
    if (!fs::exists(owner, ignored) || fs::equivalent(owner, path_, ignored)) return shm;
  } catch (const Error&) {
    return std::nullopt;  // The collector has removed it, so all is on disk.
  }
  return std::nullopt;
}

TraceFolder TraceFolder::candidate(const std::optional<fs::path>& wanted, int number) {
  fs::path path = fs::absolute(wanted.value_or("hpctrace-trace")).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  if (number > 1) path += "-" + std::to_string(number);
  return TraceFolder(path);
}

std::optional<TraceFolder> TraceFolder::newest_in(const fs::path& parent) { return newest_of(folders_in(parent)); }

std::vector<TraceFolder> TraceFolder::namesakes() const {
  const TraceFolder own(path_.has_filename() ? path_ : path_.parent_path());
  const std::string name = name_and_numbers(own).first;
  std::vector<TraceFolder> folders = folders_in(own.path().parent_path());
  std::erase_if(folders, [&](const TraceFolder& other) { return name_and_numbers(other).first != name; });
  std::ranges::sort(folders, {}, name_and_numbers);
  return folders;
}

std::optional<TraceFolder> TraceFolder::newer() const {
  std::error_code ignored;
  const auto newest = newest_of(namesakes());
  return newest && written(*this) && !fs::equivalent(newest->path(), path_, ignored) ? newest : std::nullopt;
}

std::vector<NodeFolder> TraceFolder::nodes() const {
  std::vector<NodeFolder> found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(raw(), ignored)) {
    if (entry.is_directory(ignored)) found.emplace_back(entry.path());
  }
  std::ranges::sort(found, {}, &NodeFolder::path);
  return found;
}

bool TraceFolder::has_result() const {
  std::error_code ignored;
  return fs::exists(ctf(), ignored) || fs::exists(packed(), ignored) || fs::exists(summary(), ignored);
}

bool TraceFolder::claim(const std::string& owner_id) const {
  return claim_for(owner_id) && claim_finishing(host_name());
}

bool TraceFolder::claim_for(const std::string& owner_id) const {
  std::error_code error;
  if (has_result()) return false;
  // Finishing removes raw/, so one that holds anything but a trace is not for us.
  if (fs::exists(raw(), error) && !fs::is_empty(raw(), error) && !fs::exists(owner(), error)) return false;
  fs::create_directories(raw(), error);
  if (error) {
    errno = error.value();
    fail_on("create the output folder", path_);
  }
  if (!stake(owner(), owner_id)) return false;
  if (!has_result()) return true;
  // Another job finished here, and took its raw/ away, since we first looked.
  fs::remove_all(raw(), error);
  return false;
}

bool TraceFolder::claim_finishing(const std::string& host) const {
  try {
    return stake(raw() / "finisher", host);
  } catch (const Error&) {
    return fs::exists(raw()) && nodes().size() <= 1;  // The disk is full, or another node has finished already.
  }
}

void TraceFolder::release_finishing() const { unlink((raw() / "finisher").c_str()); }

bool TraceFolder::claim_job(const std::string& job) const { return stake(raw() / "job", job); }

std::string TraceFolder::job() const {
  const std::string line = read_file(raw() / "job").value_or("");
  return line.substr(0, line.find('\n'));
}

bool TraceFolder::claim_node(const std::string& owner_id, const std::string& job, const std::string& host) const {
  if (!claim_for(owner_id) || !claim_job(job)) return false;
  if (mkdir(node(host).path().c_str(), 0777) == 0) return true;
  if (errno != EEXIST) fail_on("create", node(host).path());
  return false;
}

}  // namespace hpctrace
