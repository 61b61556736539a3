// Where packets are stored. A sink that has failed throws Error from its constructor, `try_start` or `confirm_stored`,
// with a reason that reads on after "because".
#pragma once

#include <cstddef>
#include <string_view>

namespace hpctrace {

class Sink {
 public:
  virtual ~Sink() = default;

  // Called until it is true, before the first packet. It does not wait.
  virtual bool try_start() { return true; }
  // The share of its buffers that is in use. It takes another packet while that is at most 1.
  [[nodiscard]] virtual double fullness() const { return 0; }
  // The bytes stay as they are until the packet is confirmed.
  virtual void send(std::string_view packet) = 0;
  // How many more packets, oldest first, are now stored.
  virtual std::size_t confirm_stored() = 0;
  // Whether it has something besides packets to store before it is closed.
  [[nodiscard]] virtual bool is_busy() const { return false; }
};

}  // namespace hpctrace
