// A samebits plug-in that answers with the kernels of kernels.cl, on the first OpenCL device.

#include <CL/cl.h>
#include <samebits/plugin.h>
#include <stdio.h>
#include <string.h>

enum { kMostArrays = 3 };

static cl_context context;
static cl_command_queue queue;
static cl_program program;

/// Keeps the first error of a series of calls.
static void note(cl_int* error, cl_int status) { *error = *error != CL_SUCCESS ? *error : status; }

/// The kernel of "triton.rand" is triton_rand.
static cl_kernel kernel_for(const samebits_plugin_request* request, cl_int* error) {
  char name[64];
  snprintf(name, sizeof name, "%s", request->name);
  for (char* dot = strchr(name, '.'); dot != NULL; dot = strchr(dot, '.')) {
    *dot = '_';
  }
  return clCreateKernel(program, name, error);
}

/// A kernel takes its output, its inputs, and then a recipe's seed, offset and rounds.
static int launch(const samebits_plugin_request* request) {
  static const char* const kNumbers[] = {"seed", "offset", "rounds"};
  const samebits_plugin_array* out = request->outputs[0];
  const size_t count = (size_t)out->count;
  const size_t bytes = count * sizeof(cl_uint);
  if (count == 0) {
    return SAMEBITS_PLUGIN_DONE;
  }
  cl_int error = CL_SUCCESS;
  cl_kernel kernel = kernel_for(request, &error);
  cl_mem buffers[kMostArrays] = {NULL};
  const cl_uint arrays = 1 + (cl_uint)request->input_count;
  for (cl_uint n = 0; n < arrays; ++n) {
    // The output goes there too, so that its poison shows what the kernel leaves unwritten.
    void* data = n == 0 ? out->data : request->inputs[n - 1]->data;
    cl_int status = CL_SUCCESS;
    buffers[n] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    note(&error, status);
    note(&error, clSetKernelArg(kernel, n, sizeof(cl_mem), (const void*)&buffers[n]));
  }
  for (cl_uint n = 0; n < 3 && request->input_count == 0; ++n) {
    const cl_ulong number = samebits_plugin_find_parameter(request, kNumbers[n])->integer;
    note(&error, clSetKernelArg(kernel, arrays + n, sizeof number, &number));
  }
  // PoCL compiles a kernel anew for each size of work-group.
  const size_t group = 1;
  note(&error, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL));
  note(&error, clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, bytes, out->data, 0, NULL, NULL));
  for (cl_uint n = 0; n < arrays; ++n) {
    clReleaseMemObject(buffers[n]);
  }
  clReleaseKernel(kernel);
  if (error != CL_SUCCESS) {
    snprintf(request->reason, request->reason_bytes, "OpenCL error %d", error);
    return SAMEBITS_PLUGIN_FAILED;
  }
  return SAMEBITS_PLUGIN_DONE;
}

static cl_int build_program(cl_device_id device) {
  static char text[1 << 16];
  FILE* file = fopen(KERNELS, "r");
  if (file == NULL) {
    perror(KERNELS);
    return CL_INVALID_VALUE;
  }
  const size_t length = fread(text, 1, sizeof text, file);
  fclose(file);
  const char* source = text;
  program = clCreateProgramWithSource(context, 1, &source, &length, NULL);
  const cl_int error = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (error != CL_SUCCESS) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
  }
  return error;
}

const samebits_plugin_description* samebits_plugin(void) {
  static const char* const supports[] = {
      "umulhi uint32",         "uniform.triton",     "math.log float32",    "math.cos float32",
      "triton.randint rounds", "triton.rand rounds", "triton.randn rounds", NULL,
  };
  static char device_name[256];
  static const samebits_plugin_description plugin = {
      .size = sizeof(samebits_plugin_description),
      .version = SAMEBITS_PLUGIN_VERSION,
      .supports = supports,
      .fill = launch,
      .evaluate = launch,
      .device = device_name,
  };
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("there is no OpenCL device\n", stderr);
    return NULL;
  }
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  return build_program(device) == CL_SUCCESS ? &plugin : NULL;
}
