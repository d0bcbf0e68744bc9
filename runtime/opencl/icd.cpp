// The three symbols that ICD loaders look for. exports.map hides all others.
#include "runtime/opencl/driver.h"

using clscope::runtime::opencl::dispatch_table;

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
