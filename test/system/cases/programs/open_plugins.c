/* Opens the libraries that it is given, in order, and calls the plugin_main of each that has one.
 * A word without a slash sets the mode for those after it: local, global, deep or deep-lazy. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  int mode = RTLD_NOW;
  for (int i = 1; i < argc; i++) {
    if (strchr(argv[i], '/') == NULL) {
      mode = (strstr(argv[i], "lazy") ? RTLD_LAZY : RTLD_NOW) | (strstr(argv[i], "global") ? RTLD_GLOBAL : 0) |
             (strstr(argv[i], "deep") ? RTLD_DEEPBIND : 0);
      continue;
    }
    void* library = dlopen(argv[i], mode);
    if (library == NULL) return puts(dlerror()), 1;
    int (*entry)(void) = (int (*)(void))dlsym(library, "plugin_main");
    if (entry != NULL && entry() != 0) return 1;
  }
  return 0;
}
