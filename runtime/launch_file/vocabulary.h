// The words that launch files have for OpenCL's constants, both to read them and to capture.
#pragma once

#include <array>

#include "runtime/opencl/cl.h"

namespace clscope::runtime {

struct Named {
  const char* name;
  cl_uint value;
  const char* element = nullptr;  // Of a channel type: the OpenCL C type that stores it.
};

inline constexpr auto kImageKinds =
    std::to_array<Named>({{"1d", CL_MEM_OBJECT_IMAGE1D},
                          {"2d", CL_MEM_OBJECT_IMAGE2D},
                          {"3d", CL_MEM_OBJECT_IMAGE3D},
                          {"1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                          {"2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                          {"1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER}});

inline constexpr auto kChannelOrders = std::to_array<Named>({{"R", CL_R},
                                                             {"RG", CL_RG},
                                                             {"RGBA", CL_RGBA},
                                                             {"BGRA", CL_BGRA},
                                                             {"A", CL_A},
                                                             {"intensity", CL_INTENSITY},
                                                             {"luminance", CL_LUMINANCE},
                                                             {"depth", CL_DEPTH},
                                                             {"sRGBA", CL_sRGBA}});

inline constexpr auto kChannelTypeNames =
    std::to_array<Named>({{"float", CL_FLOAT, "float"},
                          {"half_float", CL_HALF_FLOAT, "half"},
                          {"unorm_int8", CL_UNORM_INT8, "uchar"},
                          {"unorm_int16", CL_UNORM_INT16, "ushort"},
                          {"snorm_int8", CL_SNORM_INT8, "char"},
                          {"snorm_int16", CL_SNORM_INT16, "short"},
                          {"signed_int8", CL_SIGNED_INT8, "char"},
                          {"signed_int16", CL_SIGNED_INT16, "short"},
                          {"signed_int32", CL_SIGNED_INT32, "int"},
                          {"unsigned_int8", CL_UNSIGNED_INT8, "uchar"},
                          {"unsigned_int16", CL_UNSIGNED_INT16, "ushort"},
                          {"unsigned_int32", CL_UNSIGNED_INT32, "uint"}});

inline constexpr auto kAddressingModes =
    std::to_array<Named>({{"none", CL_ADDRESS_NONE},
                          {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                          {"clamp", CL_ADDRESS_CLAMP},
                          {"repeat", CL_ADDRESS_REPEAT},
                          {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}});

inline constexpr auto kFilterModes =
    std::to_array<Named>({{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}});

}  // namespace clscope::runtime
