// Headless Firefox on one of our pages, driven over its Marionette port. FIREFOX names another binary.
#pragma once

#include "test/support/sandbox.hpp"

namespace hpctrace::test {

class Firefox {
 public:
  explicit Firefox(const Sandbox& sandbox);
  Firefox(const Firefox&) = delete;
  Firefox& operator=(const Firefox&) = delete;
  ~Firefox();

  // Each returns once the page has drawn the result.
  void open(const std::string& address);
  void click(const std::string& selector);
  // To whatever has the focus. Enter is "\ue007".
  void type(const std::string& keys);

  json evaluate(const std::string& expression);
  std::string text(const std::string& selector);

 private:
  json call(const std::string& command, const json& parameters);
  json receive();

  Running firefox_;
  Descriptor socket_;
  int last_call_ = 0;
};

}  // namespace hpctrace::test
