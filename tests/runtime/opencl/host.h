// A host program's view of the driver, through its dispatch table.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <vector>

#include "runtime/opencl/driver.h"

namespace clscope::runtime::opencl::test {

inline const cl_icd_dispatch& cl = dispatch_table();

inline constexpr const char* kIncrement =
    "__kernel void increment(__global int* data) { data[get_global_id(0)] += 1; }";

// Calls an entry point whose last parameter is its error code.
template <class Function, class... Values>
cl_int code_of(Function function, Values... values) {
  cl_int code = CL_SUCCESS;
  function(values..., &code);
  return code;
}

enum Card : std::uint8_t { kRdna, kOtherRdna, kEvergreen, kR700 };

struct Host {
  explicit Host(Card card = kRdna) {
    setenv("CLSCOPE_DEVICE", "rx5700xt;rx5700xt;hd5870;hd4870", 1);
    setenv("CLSCOPE_QUIET", "1", 1);
    setenv("CLSCOPE_CACHE", "off", 1);
    std::array<cl_device_id, 4> all{};
    cl.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, all.size(), all.data(), nullptr);
    device = all.at(card);
    context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = new_queue();
  }

  cl_command_queue new_queue(cl_command_queue_properties more = 0) const {
    return cl.clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE | more, nullptr);
  }
  cl_program program(const char* source) const {
    return cl.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  }
  cl_kernel kernel(const char* source, const char* options = "") const {
    cl_program built = program(source);
    REQUIRE(cl.clBuildProgram(built, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS);
    return only_kernel(built);
  }
  static cl_kernel only_kernel(cl_program program) {
    cl_kernel kernel = nullptr;
    REQUIRE(cl.clCreateKernelsInProgram(program, 1, &kernel, nullptr) == CL_SUCCESS);
    return kernel;
  }
  cl_mem buffer(std::vector<int> values) const {
    return cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int),
                             values.data(), nullptr);
  }
  std::vector<int> read(cl_mem buffer, std::size_t count) const {
    std::vector<int> values(count);
    cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), values.data(), 0,
                           nullptr, nullptr);
    return values;
  }
  cl_int launch(cl_kernel kernel, cl_mem argument, std::size_t items, cl_event after = nullptr,
                cl_event* out = nullptr) const {
    cl.clSetKernelArg(kernel, 0, sizeof(void*), static_cast<void*>(&argument));
    return cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr,
                                     after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                     out);
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

inline cl_int status_of(cl_event event) {
  cl_int status = 0;
  cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

inline cl_ulong time_of(cl_event event, cl_profiling_info which) {
  cl_ulong time = 0;
  REQUIRE(cl.clGetEventProfilingInfo(event, which, sizeof time, &time, nullptr) == CL_SUCCESS);
  return time;
}

}  // namespace clscope::runtime::opencl::test
