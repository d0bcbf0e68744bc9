// What the writer writes, the reader must read back.
#include "runtime/launch_file/writer.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <catch2/catch.hpp>

namespace clscope::launch_file {
namespace {

using Kind = Argument::Kind;

// The reader opens the source, so the launch file is placed beside one.
constexpr const char* kPath = SOURCE_DIR "/bench/launch.toml";

TEST_CASE("a written launch file reads back with every kind of argument") {
  const runtime::ImageFormat format = runtime::supported_formats({}).front();
  const SavedLaunch saved{
      .device = "Radeon HD 5870",
      .program = {.sources = {{.file = "speed.cl", .options = "-D A=\"\\\t\u00e9\""}},
                  .address = 0x1000},
      .spec = {.kernel = "k",
               .global = {8, 4},
               .group = {2, 2},
               .offset = {0, 1},
               .arguments = {{.numbers = {-7}},
                             {.kind = Kind::bytes, .bytes = {'\0', '\xff'}},
                             {.kind = Kind::local, .size = 64},
                             {.kind = Kind::null},
                             {.kind = Kind::sampler,
                              .sampler = {true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR}},
                             {.kind = Kind::buffer, .buffer = "data", .offset = 256, .size = 16},
                             {.kind = Kind::buffer, .buffer = "picture"}}},
      .buffers = {{.name = "data",
                   .address = 0x2000,
                   .in_host_memory = true,
                   .data_file = "data.bin",
                   .expected_file = "data.result.bin"},
                  {.name = "picture",
                   .image = {{.type = runtime::ImageType::image1d_array,
                              .format = format,
                              .extent = {5, 1, 3}}},
                   .is_read_only = true,
                   .data_file = "picture.bin"}}};
  const LaunchFile file = parse_launch_file(to_toml(saved), kPath, {});

  CHECK(file.device == saved.device);
  CHECK(file.program_address == 0x1000);
  CHECK_THAT(file.source.options, Catch::StartsWith(saved.program.sources[0].options));
  REQUIRE(file.launches.size() == 1);
  const LaunchSpec& launch = file.launches.front();
  CHECK(std::tie(launch.kernel, launch.global, launch.group, launch.offset) ==
        std::tie(saved.spec.kernel, saved.spec.global, saved.spec.group, saved.spec.offset));
  const auto fields = [](const Argument& each) {
    return std::tie(each.kind, each.numbers, each.bytes, each.buffer, each.offset, each.size,
                    each.sampler.normalized, each.sampler.addressing, each.sampler.filter);
  };
  CHECK(std::ranges::equal(launch.arguments, saved.spec.arguments, {}, fields, fields));

  REQUIRE(file.buffers.size() == 2);
  const Buffer& data = file.buffers[0];
  CHECK(data.address == 0x2000);
  CHECK(data.in_host_memory);
  CHECK(data.tolerance == 1e-3);
  CHECK(data.expected.path == SOURCE_DIR "/bench/data.result.bin");
  const Buffer& picture = file.buffers[1];
  CHECK(picture.access == Access::read_only);
  CHECK(picture.image.value().type == runtime::ImageType::image1d_array);
  CHECK(picture.image.value().format == format);
  CHECK(picture.shape == std::vector<std::size_t>{3, 5});
}

}  // namespace
}  // namespace clscope::launch_file
