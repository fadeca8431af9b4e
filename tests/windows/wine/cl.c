/* Stands in for MSVC. It compiles nothing, and shows the profile's values, which nvcc hands on as variables. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  fprintf(stderr, "cl got %s %s\n", getenv("INCLUDES"), getenv("LIBRARIES"));
  return 2;
}
