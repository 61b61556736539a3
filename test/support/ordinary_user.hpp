// Working as a user does: with an installed copy, and without root.
#pragma once

#include <unistd.h>

#include "core/support/text.hpp"
#include "test/support/sandbox.hpp"

namespace hpctrace::test {

// Installs, moves the tree to `folder` in the sandbox, and makes it the one in PATH.
inline void install_into(Sandbox& sandbox, const std::string& folder) {
  sandbox.must("$CMAKE --install $PREFIX --prefix first && mv first " + shell_word(folder));
  sandbox.set("PATH", (sandbox.path() / folder / "bin").string() + ":/usr/bin:/bin");
}

// Goes in front of a command. Root runs it as another user, and anyone else is one already.
inline std::string as_ordinary_user() {
  return geteuid() == 0 ? "setpriv --reuid 4242 --regid 4242 --clear-groups " : "";
}

// Runs a script, which must succeed, beside a session daemon that ends with it. Root's would be the machine's.
inline Result run_with_lttng_daemon(const Sandbox& sandbox, const std::string& script) {
  write_file(sandbox.path() / "script",
             "set -e; lttng-sessiond --no-kernel --quiet & trap 'kill $(jobs -p); wait' EXIT\n"
             "until test -S .lttng/client-lttng-sessiond && lttng -n list >/dev/null 2>&1; do sleep 0.05; done\n" +
                 script + "\n");
  return sandbox.must("HOME=$PWD LTTNG_HOME=$PWD " + as_ordinary_user() + "bash script");
}

}  // namespace hpctrace::test
