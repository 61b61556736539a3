/* Runs the main of a shared library, opened as Python opens an extension. */
#include <dlfcn.h>

#include "test/support/scenario.h"

int main(int argc, char** argv) {
  void* library = argc == 2 ? dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL) : NULL;
  REQUIRE(library != NULL);
  return ((int (*)(void))dlsym(library, "main"))();
}
