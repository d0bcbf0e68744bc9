// The words that a launch file has for each choice, and what each stands for. The reader and the
// writer both use these tables, and nothing outside this folder includes them.
#pragma once

#include <CL/cl.h>

#include <array>

#include "runtime/launch_file/launch_file.h"

namespace clscope::launch_file {

template <class Value>
struct Word {
  const char* name;
  Value value;
};

struct ImageKindWord {
  const char* name;
  runtime::ImageType value;
  std::size_t sizes;  // How many the key `size` has.
};

struct ChannelTypeWord {
  const char* name;
  std::uint32_t value;
  const char* element;  // The OpenCL C type that stores one channel.
};

inline constexpr auto kAccesses = std::to_array<Word<Access>>({{"read_write", Access::read_write},
                                                               {"read_only", Access::read_only},
                                                               {"write_only", Access::write_only}});

inline constexpr auto kIsHostMemory = std::to_array<Word<bool>>({{"vram", false}, {"host", true}});

inline constexpr auto kSvmKinds = std::to_array<Word<Svm>>(
    {{"coarse", Svm::coarse}, {"fine", Svm::fine}, {"atomics", Svm::atomics}});

inline constexpr auto kDecimalMarks = std::to_array<Word<char>>({{".", '.'}, {",", ','}});

inline constexpr auto kSeparators =
    std::to_array<Word<char>>({{",", ','}, {";", ';'}, {"\t", '\t'}, {"|", '|'}, {" ", ' '}});

inline constexpr auto kFileFormats = std::to_array<Word<FileFormat>>({{"raw", FileFormat::raw},
                                                                      {"npy", FileFormat::npy},
                                                                      {"npz", FileFormat::npz},
                                                                      {"csv", FileFormat::csv}});

// The first three are the defaults for an image with one, two and three sizes.
inline constexpr auto kImageKinds =
    std::to_array<ImageKindWord>({{"1d", runtime::ImageType::image1d, 1},
                                  {"2d", runtime::ImageType::image2d, 2},
                                  {"3d", runtime::ImageType::image3d, 3},
                                  {"1d_array", runtime::ImageType::image1d_array, 2},
                                  {"2d_array", runtime::ImageType::image2d_array, 3},
                                  {"1d_buffer", runtime::ImageType::image1d_buffer, 1}});

inline constexpr auto kChannelOrders =
    std::to_array<Word<std::uint32_t>>({{"R", CL_R},
                                        {"RG", CL_RG},
                                        {"RGBA", CL_RGBA},
                                        {"BGRA", CL_BGRA},
                                        {"A", CL_A},
                                        {"intensity", CL_INTENSITY},
                                        {"luminance", CL_LUMINANCE},
                                        {"depth", CL_DEPTH},
                                        {"sRGBA", CL_sRGBA}});

// The first is the default.
inline constexpr auto kChannelTypes =
    std::to_array<ChannelTypeWord>({{"float", CL_FLOAT, "float"},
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
    std::to_array<Word<std::uint32_t>>({{"none", CL_ADDRESS_NONE},
                                        {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                        {"clamp", CL_ADDRESS_CLAMP},
                                        {"repeat", CL_ADDRESS_REPEAT},
                                        {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}});

inline constexpr auto kFilterModes = std::to_array<Word<std::uint32_t>>(
    {{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}});

}  // namespace clscope::launch_file
