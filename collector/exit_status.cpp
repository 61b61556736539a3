#include "collector/exit_status.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <string>

#include "core/support/system_calls.hpp"
#include "core/support/text.hpp"

namespace hpctrace {
namespace {

// The kernel's struct pidfd_info, which older headers lack.
struct PidfdInfo {
  static constexpr std::uint64_t has_exit = 8;

  std::uint64_t mask = has_exit;
  std::array<std::uint32_t, 13> unused{};
  std::int32_t exit_code = 0;
};

}  // namespace

ExitStatus::ExitStatus(pid_t pid) : pid_(pid), pidfd_(static_cast<int>(syscall(sys_pidfd_open, pid, 0))) {}

std::optional<int> ExitStatus::read() const {
  // In this order, since the parent may wait in between. The status is the last field of a zombie's stat.
  const std::string stat = read_file("/proc/" + std::to_string(pid_) + "/stat").value_or("");
  if (PidfdInfo info;
      ioctl(pidfd_.get(), _IOWR(0xff, 11, PidfdInfo), &info) == 0 && (info.mask & PidfdInfo::has_exit) != 0)
    return info.exit_code;
  const auto status = parse_number<int>(trim(std::string_view(stat).substr(stat.rfind(' ') + 1)));
  return status == 0 ? std::nullopt : status;
}

}  // namespace hpctrace
