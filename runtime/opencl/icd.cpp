// The driver as a loaded library: the three symbols that ICD loaders look for, and what happens at
// exit. exports.map hides all other symbols.
#include "runtime/opencl/driver.h"

using clscope::runtime::opencl::dispatch_table;

// A program may use OpenCL in its exit handlers and static destructors, and those that it
// registered before it loaded the driver run after the driver's. So the driver registers none: the
// linker sends each attempt here.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): --wrap's own name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// This runs after all of the program's exit handlers.
[[gnu::destructor]] static void write_reports() { clscope::runtime::opencl::finish_recording(); }

#pragma GCC visibility push(default)
extern "C" {

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                              cl_uint* num_platforms) {
  return dispatch_table().clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  return dispatch_table().clGetPlatformInfo(platform, param_name, param_value_size, param_value,
                                            param_value_size_ret);
}

void* clGetExtensionFunctionAddress(const char* func_name) {
  return dispatch_table().clGetExtensionFunctionAddress(func_name);
}
}
#pragma GCC visibility pop
