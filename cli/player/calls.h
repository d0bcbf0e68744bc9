// Makes OpenCL calls for a launch file, and turns their failures into errors that name a place in
// it.
#pragma once

#include "runtime/launch_file/launch_file.h"
#include "runtime/opencl/driver.h"

namespace clscope::cli {

inline void check(cl_int code, const std::string& place) {
  if (code != CL_SUCCESS)
    throw launch_file::LaunchError(place + ": " + runtime::opencl::last_error_reason());
}

// Calls an entry point whose last parameter is its error code.
template <class Function, class... Values>
auto make(const std::string& place, Function function, Values... values) {
  cl_int code = CL_SUCCESS;
  const auto made = function(values..., &code);
  check(code, place);
  return made;
}

}  // namespace clscope::cli
