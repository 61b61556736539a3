// Prints "8 caught, 0 alive". Each of 8 tasks has its own copy of an object, and throws and catches an exception.
#include <atomic>
#include <cstdio>
#include <stdexcept>

static std::atomic<int> alive;

struct Tracked {
  Tracked() { ++alive; }
  Tracked(const Tracked& /*other*/) { ++alive; }
  ~Tracked() { --alive; }
  void fail() const {
    if (self == this) throw std::runtime_error("as planned");
  }
  const Tracked* self = this;
};

int main() {
  std::atomic<int> caught{0};
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    Tracked object;
#pragma omp taskloop firstprivate(object) num_tasks(8)
    for (int i = 0; i < 8; i++) {
      try {
        object.fail();
      } catch (const std::exception&) {
        ++caught;
      }
    }
  }
  std::printf("%d caught, %d alive\n", caught.load(), alive.load());
}
