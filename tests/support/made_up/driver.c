/* A driver library and NVML in one file. driver.rs defines the upper-case names. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const int capabilities[] = {CAPABILITIES 0};
static const int gpus = sizeof capabilities / sizeof *capabilities - 1;

static int name(int index, char *text, unsigned size) {
  snprintf(text, size, NAME " %d", capabilities[index]);
  return 0;
}

#ifdef NVML
int nvmlInit_v2(void) { NVML_INIT; }
int nvmlSystemGetDriverVersion(char *text, unsigned size) { return snprintf(text, size, "999.1") < 0; }
int nvmlSystemGetCudaDriverVersion(int *release) { *release = RELEASE; return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = gpus; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, const int **device) { *device = capabilities + index; return 0; }
int nvmlDeviceGetName(const int *device, char *text, unsigned size) { return name(device - capabilities, text, size); }
int nvmlDeviceGetCudaComputeCapability(const int *device, int *major, int *minor) {
  *major = *device / 10, *minor = *device % 10;
  return 0;
}
#else
/* The mock takes CUDA_VISIBLE_DEVICES to be one index. */
static const char *visible(void) { return getenv("CUDA_VISIBLE_DEVICES"); }
int cuInit(unsigned flags) { CUDA_INIT; }
int cuDriverGetVersion(int *release) { *release = RELEASE; return 0; }
int cuDeviceGetCount(int *count) { *count = visible() ? 1 : gpus; return 0; }
int cuDeviceGet(int *device, int index) { *device = visible() ? atoi(visible()) : index; return 0; }
int cuDeviceGetName(char *text, int size, int device) { return name(device, text, size); }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 75 ? capabilities[device] / 10 : capabilities[device] % 10;
  return attribute != 75 && attribute != 76;
}
#endif
