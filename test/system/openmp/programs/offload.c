/* One target region with one kernel. 400 B go to the device and come back. */
int main(void) {
  int values[100] = {0};
#pragma omp target map(tofrom : values)
  for (int i = 0; i < 100; i++) values[i] = i;
  return values[99] != 99;
}
