/* A library with an argument of every kind. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { SHAPES_FAILED = -1, SHAPES_OK, SHAPES_LARGE = 1000 } shapes_status;
typedef struct {
  int x, y;
} shapes_point;
struct shapes_box {
  shapes_point corner;
  float size[2];
  const char* label;
  unsigned flag : 1;
  union {
    int tag;
  };
};
typedef struct {
  long a[4], b[4], c[4], d[4];
} shapes_huge;

#ifdef SHAPES_WITH_NUMBERS
double shapes_numbers(int8_t tiny, unsigned short small, int64_t big, float single, bool yes, void* pointer, int rank);
#endif
shapes_status shapes_check(shapes_status status);
shapes_point shapes_move(struct shapes_box box);
long shapes_sum(shapes_huge huge, int after);
const char* shapes_text(const char* name);
void shapes_measure(int* width, shapes_point* middle, char* words);
int shapes_apply(int (*function)(int), int count, const int values[count]);
int shapes_fail(int code);
int shapes_old_style();
int shapes_print(const char* format, ...);
static inline int shapes_twice(int value) { return 2 * value; }
