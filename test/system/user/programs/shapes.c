/* With LIBRARY, the library of shapes.h; without, a program that calls it. */
#define SHAPES_WITH_NUMBERS
#include "shapes.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/support/scenario.h"

#ifdef LIBRARY

double shapes_numbers(int8_t tiny, unsigned short small, int64_t big, float single, bool yes, void* pointer, int rank) {
  return 2 * single;
}
shapes_status shapes_check(shapes_status status) { return status == SHAPES_LARGE ? SHAPES_FAILED : SHAPES_OK; }
shapes_point shapes_move(struct shapes_box box) { return (shapes_point){box.corner.x + 10, box.corner.y + 10}; }
long shapes_sum(shapes_huge huge, int after) { return huge.d[3] + after; }
const char* shapes_text(const char* name) { return "answer"; }
void shapes_measure(int* width, shapes_point* middle, char* words) {
  if (width != NULL) *width = 12;
  if (middle != NULL) *middle = (shapes_point){6, 7};
  if (words != NULL) strcpy(words, "wide");
}
int shapes_apply(int (*function)(int), int count, const int values[count]) { return function(values[0]); }
int shapes_fail(int code) {
  const int before = errno;
  errno = code;
  return before;
}
int shapes_old_style(int whole, double part) { return whole + (int)part; }

#else

static void texts(void) {
  const size_t page = getpagesize();
  char* memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(memory, 'x', page);
  REQUIRE(mprotect(memory + page, page, PROT_NONE) == 0);
  shapes_text("plain");
  shapes_text(NULL);
  shapes_text(memory);
  shapes_text(memory + page - 3);
  shapes_text(memory + page);
  shapes_text("a\xff\xfe");
}

int main(void) {
  errno = EDOM;
  REQUIRE(shapes_fail(ERANGE) == EDOM && errno == ERANGE);
  REQUIRE(shapes_numbers(-3, 65535, -5000000000, 1.25F, true, (void*)0xabc0, 9) == 2.5);
  REQUIRE(shapes_check(SHAPES_LARGE) == SHAPES_FAILED);
  REQUIRE(shapes_move((struct shapes_box){{1, -2}, {0.5F, 4}, "lid", 1, {8}}).y == 8);
  REQUIRE(shapes_sum((shapes_huge){.a = {3}, .d = {0, 0, 0, 40}}, 2) == 42);
  REQUIRE(shapes_apply(shapes_fail, 1, (int[]){EINVAL}) == ERANGE);
  REQUIRE(shapes_old_style(40, 2.0) == 42);
  int width = 0;
  shapes_point middle;
  char words[8];
  shapes_measure(&width, &middle, words);
  shapes_measure(NULL, NULL, NULL);
  errno = EDOM;
  texts();
  REQUIRE(errno == EDOM);
  REQUIRE(getppid() > 0 && write(STDOUT_FILENO, "done\n", 5) == 5);
  return 0;
}

#endif
