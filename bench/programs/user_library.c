#include "user_library.h"

int cheap_call(const void* buffer, int count, int type, int peer, int tag, int group) { return count - 1; }
