// The matchers that most tests use.
#pragma once

#include <gmock/gmock.h>

namespace hpctrace::test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAre;

// For a warning that must be given once, however many ranks have cause.
MATCHER_P(HasOnce, part, "holds \"" + std::string(part) + "\" once") {
  const std::string& text = arg;
  return text.find(part) != std::string::npos && text.find(part) == text.rfind(part);
}

}  // namespace hpctrace::test
