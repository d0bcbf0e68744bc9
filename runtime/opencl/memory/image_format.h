// Image formats: which are valid, which the cards take, and how a colour is stored in each.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/opencl/cl.h"

namespace clscope::runtime {

struct ImageUse {
  bool has_opencl_2 = true;
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  bool is_written = false;  // By kernels.
};

std::vector<cl_image_format> supported_formats(const ImageUse& use);
bool is_supported(const cl_image_format& format, const ImageUse& use = {});

// 0 if the specification does not allow the format.
std::size_t pixel_bytes(const cl_image_format& format);

// `colour` is four floats, ints or uints, as the supported format's channel type asks.
std::vector<std::byte> pack_colour(const cl_image_format& format, const void* colour);

}  // namespace clscope::runtime
