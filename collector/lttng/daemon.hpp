// A private lttng-sessiond with one running session. It shares nothing with the user's own LTTng.
#pragma once

#include "collector/lttng/control.hpp"
#include "core/support/child.hpp"
#include "core/support/installation.hpp"

namespace hpctrace {

class LttngDaemon {
 public:
  // Returns at once. Points this process's lttng-ust, which is not yet loaded, at the daemon.
  // With a `relay_url`, the session writes there, and `output` stays empty.
  LttngDaemon(const Installation& installation, fs::path home, fs::path output, BufferPlan buffers,
              const std::optional<std::string>& relay_url);
  LttngDaemon(const LttngDaemon&) = delete;
  LttngDaemon& operator=(const LttngDaemon&) = delete;
  // Kills the daemons. What they have not stored by then, nobody counts on.
  ~LttngDaemon();

  // Makes a control call, and returns at once.
  void ask(const std::function<void()>& request);
  // Whether the last one is done. Throws Error if the session cannot start.
  bool is_ready();
  bool is_running() { return !daemon_->poll(); }

 private:
  void start_guard();
  void prepare_child() const;

  fs::path home_;
  fs::path output_;
  Descriptor home_handle_;
  Descriptor log_;
  // Leads the daemons' process group, and kills it when this pipe closes: they outlive a killed collector otherwise.
  Descriptor lifeline_;
  std::optional<Child> guard_;
  std::optional<Child> daemon_;
  // Control calls can hang, so a child makes them.
  std::optional<Child> set_up_;
};

}  // namespace hpctrace
