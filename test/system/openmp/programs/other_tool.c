/* Takes OpenMP's one place for a tool, and declines it. */
void* ompt_start_tool(unsigned version, const char* runtime) { return 0; }
