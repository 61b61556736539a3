/* For programs whose first argument names the function to run. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUN_IF_NAMED(function) \
  if (argc > 1 && strcmp(argv[1], #function) == 0) function()

#define REQUIRE(condition)                                  \
  if (!(condition)) {                                       \
    fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
    exit(99);                                               \
  }
