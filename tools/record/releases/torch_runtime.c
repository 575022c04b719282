// Stands in for CUDA's runtime on a machine with no GPU, so that a release of PyTorch runs its own
// host code there. Nothing is executed: each launch and copy goes to torch_trace.py. Device memory
// is only addresses.

#include <driver_types.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const void* stub;
  const char* name;
  const void* fatbin;
} Kernel;

typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
} Shape;

// The tracer sets these.
int sm_count, threads_per_sm, capability;
uintptr_t next_address;
void (*on_launch)(const char* name, const void* fatbin, const Shape* shape, void** arguments);
void (*on_copy)(void* to, const void* from, size_t bytes, int kind);

static Kernel kernels[1 << 18];
static size_t kernel_count;
static Shape pushed;

// The names and the parameters are CUDA's.
// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, *-unused-parameters, *-macro-parentheses)

// The wrapper is two words, and then the address of the images.
void* __cudaRegisterFatBinary(void** wrapper) { return wrapper[1]; }

void __cudaRegisterFunction(void* fatbin, const void* stub, char* unused, const char* name) {
  kernels[kernel_count++ % (sizeof kernels / sizeof *kernels)] = (Kernel){stub, name, fatbin};
}

int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes) {
  pushed = (Shape){grid, block, shared_bytes};
  return 0;
}

int __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void** stream) {
  *grid = pushed.grid;
  *block = pushed.block;
  *shared_bytes = pushed.shared_bytes;
  *stream = NULL;
  return 0;
}

int cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared) {
  for (const Kernel* kernel = kernels; kernel < kernels + kernel_count; ++kernel) {
    if (kernel->stub == stub) {
      on_launch(kernel->name, kernel->fatbin, &(Shape){grid, block, shared}, arguments);
      return 0;
    }
  }
  abort();  // PyTorch ignores this call's status.
}

int __cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared) {
  return cudaLaunchKernel(stub, grid, block, arguments, shared);
}

int cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* stub, void** arguments) {
  return cudaLaunchKernel(stub, launch->gridDim, launch->blockDim, arguments,
                          launch->dynamicSmemBytes);
}

int cudaMalloc(uintptr_t* address, size_t bytes) {
  *address = next_address;
  next_address += (bytes + 511) / 512 * 512;
  return 0;
}

int cudaMemcpyAsync(void* to, const void* from, size_t bytes, enum cudaMemcpyKind kind) {
  on_copy(to, from, bytes, kind);
  return 0;
}

int cudaMemsetAsync(void* to, int value, size_t bytes) {
  void* const filled = memset(malloc(bytes + 1), value, bytes);
  const int status = cudaMemcpyAsync(to, filled, bytes, cudaMemcpyHostToDevice);
  free(filled);
  return status;
}

int cudaGetDeviceProperties(struct cudaDeviceProp* device) {
  *device = (struct cudaDeviceProp){.totalGlobalMem = (size_t)1 << 36,
                                    .sharedMemPerBlock = 48 << 10,
                                    .sharedMemPerBlockOptin = 227 << 10,
                                    .sharedMemPerMultiprocessor = 228 << 10,
                                    .warpSize = 32,
                                    .maxThreadsPerBlock = 1024,
                                    .maxThreadsDim = {1024, 1024, 64},
                                    .maxGridSize = {INT32_MAX, 65535, 65535},
                                    .major = capability / 10,
                                    .minor = capability % 10,
                                    .multiProcessorCount = sm_count,
                                    .maxThreadsPerMultiProcessor = threads_per_sm};
  return 0;
}

int cudaGetDeviceProperties_v2(struct cudaDeviceProp* device) {
  return cudaGetDeviceProperties(device);
}

int cudaDeviceGetAttribute(int* value, enum cudaDeviceAttr attribute) {
  const int known[][2] = {{cudaDevAttrMultiProcessorCount, sm_count},
                          {cudaDevAttrMaxThreadsPerMultiProcessor, threads_per_sm},
                          {cudaDevAttrMaxBlocksPerMultiprocessor, 32},
                          {cudaDevAttrMaxRegistersPerMultiprocessor, 1 << 16},
                          {cudaDevAttrWarpSize, 32},
                          {cudaDevAttrMaxThreadsPerBlock, 1024},
                          {cudaDevAttrMaxGridDimX, INT32_MAX},
                          {cudaDevAttrComputeCapabilityMajor, capability / 10},
                          {cudaDevAttrComputeCapabilityMinor, capability % 10},
                          {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10},
                          {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
                          {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10}};
  for (size_t i = 0; i < sizeof known / sizeof *known; ++i) {
    if (known[i][0] == (int)attribute) {
      return *value = known[i][1], 0;
    }
  }
  return cudaErrorNotSupported;
}

int cudaFuncGetAttributes(struct cudaFuncAttributes* function) {
  *function = (struct cudaFuncAttributes){
      .maxThreadsPerBlock = 1024, .ptxVersion = capability, .binaryVersion = capability};
  return 0;
}

// These give one value, or nothing but success.
#define ANSWERS(name, type, value) \
  int name(type* answer) { return *answer = (value), 0; }
#define SUCCEEDS(name) \
  int name(void) { return 0; }

ANSWERS(cudaGetDeviceCount, int, 1)
ANSWERS(cudaGetDevice, int, 0)
ANSWERS(cudaDriverGetVersion, int, 13000)
ANSWERS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int, 1)
ANSWERS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
SUCCEEDS(__cudaRegisterFatBinaryEnd)
SUCCEEDS(__cudaUnregisterFatBinary)
SUCCEEDS(__cudaRegisterVar)
SUCCEEDS(cudaSetDevice)
SUCCEEDS(cudaFree)
SUCCEEDS(cudaFuncSetAttribute)
SUCCEEDS(cudaGetLastError)
SUCCEEDS(cudaPeekAtLastError)
SUCCEEDS(cudaStreamSynchronize)
SUCCEEDS(cudaDeviceSynchronize)

int __cudaGetKernel(const void** kernel, const void* stub) { return *kernel = stub, 0; }

int cudaDeviceGetStreamPriorityRange(int* least, int* greatest) { return *least = *greatest = 0; }

int cudaStreamIsCapturing(void* stream, int* status) { return *status = 0; }

int cudaStreamGetCaptureInfo(void* stream, int* status) { return *status = 0; }

int cudaStreamGetCaptureInfo_v2(void* stream, int* status) { return *status = 0; }

int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
  *flags = 0;
  *active = 1;
  return 0;
}

// NOLINTEND(*-reserved-identifier, *-identifier-naming, *-unused-parameters, *-macro-parentheses)
