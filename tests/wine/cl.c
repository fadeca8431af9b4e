/* Stands in for MSVC. It compiles nothing, and says that it was started. */
#include <stdio.h>

int main(int count, char **arguments) {
  fprintf(stderr, "started %s\n", arguments[0]);
  return 2;
}
