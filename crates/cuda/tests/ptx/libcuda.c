// Stands in for NVIDIA's driver. It keeps the driver's rules, writes each launch to `launches.txt`, and
// knows what the kernels of the tests compute. FAIL="FUNCTION STATUS" makes that function fail.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK, INVALID_VALUE, INVALID_CONTEXT = 201, INVALID_PTX = 218, NOT_FOUND = 500 };
enum { STATIC_SHARED = 1024, USUAL_SHARED = 48 << 10, MOST_SHARED = 100 << 10, MOST_THREADS = 512 };

// The host faults on an address of the device, unless this bit is taken off.
#define DEVICE_BIT (1ull << 62)
#define ON_HOST(address) ((void *)((address) ^ DEVICE_BIT))
#define ARGUMENT(type, index) (*(type *)memcpy(&(type){0}, arguments[index], sizeof(type)))
#define REQUIRE(condition, status) if (!(condition)) return status
#define ENTER() if (failure(__func__)) return failure(__func__)
#define ENTER_CONTEXT() ENTER(); REQUIRE(is_current, INVALID_CONTEXT)

static int is_current, allowed_shared = USUAL_SHARED - STATIC_SHARED, launches;

static int failure(const char *function) {
  const char *wanted = getenv("FAIL");
  size_t length = strlen(function);
  return wanted && !strncmp(wanted, function, length) ? atoi(wanted + length) : OK;
}

int cuGetErrorString(int status, const char **text) {
  *text = status == 100 ? "no device" : status == 700 ? "an illegal access" : "a failure";
  return OK;
}

int cuInit(unsigned flags) { ENTER(); return OK; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return OK; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &is_current; return OK; }
int cuDevicePrimaryCtxRelease_v2(int device) { is_current = 0; return OK; }
int cuCtxSetCurrent(void *context) { is_current = context == &is_current; return OK; }
int cuCtxSynchronize(void) { ENTER_CONTEXT(); return OK; }

int cuDeviceGetAttribute(int *value, int which, int device) {
  *value = which == 75 ? 8 : which == 76 ? 6 : which == 97 ? MOST_SHARED : -1;
  return *value < 0 ? INVALID_VALUE : OK;
}

int cuModuleLoadDataEx(char **module, const char *ptx, unsigned count, int *options, void **values) {
  ENTER_CONTEXT();
  REQUIRE(count == 2 && options[0] == 5 && options[1] == 6, INVALID_VALUE);
  snprintf(values[0], (size_t)values[1], "line 1: the target is not sm_86\n");
  REQUIRE(strstr(ptx, ".target sm_86"), INVALID_PTX);
  *module = strdup(ptx);
  return OK;
}

int cuModuleUnload(char *module) { free(module); return OK; }

int cuModuleGetFunction(char **function, char *module, const char *name) {
  REQUIRE(strstr(module, name), NOT_FOUND);
  *function = strdup(name);
  return OK;
}

int cuFuncGetAttribute(int *value, int which, char *function) {
  *value = which == 0 ? MOST_THREADS : which == 1 ? STATIC_SHARED : -1;
  return *value < 0 ? INVALID_VALUE : OK;
}

int cuFuncSetAttribute(char *function, int which, int value) {
  REQUIRE(which == 8 && value <= MOST_SHARED - STATIC_SHARED, INVALID_VALUE);
  allowed_shared = value;
  return OK;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  ENTER_CONTEXT();
  REQUIRE(bytes > 0, INVALID_VALUE);
  *address = (uint64_t)malloc(bytes) ^ DEVICE_BIT;
  return OK;
}

int cuMemFree_v2(uint64_t address) { free(ON_HOST(address)); return OK; }
int cuMemcpyHtoD_v2(uint64_t to, void *from, size_t bytes) { memcpy(ON_HOST(to), from, bytes); return OK; }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes) { memcpy(to, ON_HOST(from), bytes); return OK; }

int cuLaunchHostFunc(void *stream, void (*function)(void *), void *data) { function(data); return OK; }

// An event holds the number of launches so far, and the nth launch takes n squared milliseconds.
int cuEventCreate(int **event, unsigned flags) { *event = calloc(1, sizeof(int)); return OK; }
int cuEventDestroy_v2(int *event) { free(event); return OK; }
int cuEventRecord(int *event, void *stream) { *event = launches; return OK; }
int cuEventElapsedTime(float *time, int *start, int *end) { *time = (*end - *start) * *end * *end; return OK; }

int cuLaunchKernel(char *function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                   unsigned depth, unsigned shared, void *stream, void **arguments, void **extra) {
  ENTER_CONTEXT();
  REQUIRE(x && y && z && width * height * depth <= MOST_THREADS, INVALID_VALUE);
  REQUIRE(shared <= allowed_shared && !extra, INVALID_VALUE);
  FILE *log = fopen("launches.txt", "a");
  fprintf(log, "%s %u,%u,%u x %u,%u,%u shared %u", function, x, y, z, width, height, depth, shared);
  launches++;
  if (strstr(function, "saxpy")) {
    float a = ARGUMENT(float, 0);
    float *xs = ON_HOST(ARGUMENT(uint64_t, 1)), *ys = ON_HOST(ARGUMENT(uint64_t, 2));
    for (unsigned i = 0; i < x * width; i++)
      ys[i] += a * xs[i];
  } else if (strstr(function, "layout")) {
    typedef struct { int x, y, z, padding; } int3;
    int3 vector = ARGUMENT(int3, 2);
    fprintf(log, ": %d at %u (%d %d %d) at %u in %uD", ARGUMENT(signed char, 0), ARGUMENT(uint32_t, 1),
            vector.x, vector.y, vector.z, ARGUMENT(uint32_t, 3), ARGUMENT(uint32_t, 4));
  } else {
    printf("launch %d\n", launches);
  }
  fprintf(log, "\n");
  return fclose(log);
}
