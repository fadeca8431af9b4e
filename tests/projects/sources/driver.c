/* The part of a stand-in driver that answers: it reports one GPU of compute capability 8.0, and runs nothing. */
enum { MAX_THREADS_PER_BLOCK = 1, MAX_SHARED_MEMORY_PER_BLOCK = 8, COMPUTE_CAPABILITY_MAJOR = 75 };

int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  switch (attribute) {
    case MAX_THREADS_PER_BLOCK: *value = 1024; break;
    case MAX_SHARED_MEMORY_PER_BLOCK: *value = 48 * 1024; break;
    case COMPUTE_CAPABILITY_MAJOR: *value = 8; break;
    default: *value = 0;
  }
  return 0;
}
