#include <cstring>

#include "host.h"
#include "runtime/opencl/commands/peer.h"
#include "support/files.h"

namespace clscope::runtime::opencl::test {
namespace {

using Catch::Contains;

cl_program from_binary(const Host& host, const std::string& binary, cl_int& code) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  return cl.clCreateProgramWithBinary(host.context, 1, &host.device, &size, &bytes, nullptr, &code);
}

TEST_CASE("no slot of the dispatch table is null") {
  std::array<void*, sizeof cl / sizeof(void*)> slots{};
  std::memcpy(static_cast<void*>(slots.data()), &cl, sizeof cl);
  CHECK(std::ranges::count(slots, nullptr) == 0);
}

TEST_CASE("a released or foreign handle is rejected") {
  const Host host;
  cl_mem buffer = host.buffer({1});
  cl_kernel kernel = host.kernel(kIncrement);
  cl.clSetKernelArg(kernel, 0, sizeof(void*), static_cast<void*>(&buffer));
  CHECK(cl.clReleaseMemObject(buffer) == CL_SUCCESS);
  CHECK(cl.clReleaseMemObject(buffer) == CL_INVALID_MEM_OBJECT);
  CHECK(cl.clEnqueueTask(host.queue, kernel, 0, nullptr, nullptr) == CL_INVALID_KERNEL_ARGS);
  CHECK(cl.clFinish(reinterpret_cast<cl_command_queue>(kernel)) == CL_INVALID_COMMAND_QUEUE);
}

TEST_CASE("each card enforces its own limits and says which") {
  const Host host(kEvergreen);
  CHECK(code_of(cl.clCreateBuffer, host.context, 0, 512 << 20, nullptr) == CL_INVALID_BUFFER_SIZE);
  CHECK_THAT(last_error_reason(), Contains("Radeon HD 5870's CL_DEVICE_MAX_MEM_ALLOC_SIZE"));
  cl_kernel kernel = host.kernel("__kernel void k(__local int* tile) { tile[0] = 1; }");
  cl.clSetKernelArg(kernel, 0, 32769, nullptr);
  CHECK(cl.clEnqueueTask(host.queue, kernel, 0, nullptr, nullptr) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(last_error_reason(), Contains("CL_DEVICE_LOCAL_MEM_SIZE is 32768"));
  CHECK(cl.clSVMAlloc(host.context, 0, 4, 0) == nullptr);
  CHECK_THAT(last_error_reason(), Contains("RX 5700 XT has"));
  CHECK(code_of(cl.clCreateSampler, Host(kR700).context, CL_FALSE, CL_ADDRESS_NONE,
                CL_FILTER_NEAREST) == CL_INVALID_OPERATION);
}

TEST_CASE("a global barrier over more groups than fit is rejected with the numbers") {
  const Host host;
  cl_kernel kernel =
      host.kernel("__kernel void k(__global int* p) { global_barrier(CLK_GLOBAL_MEM_FENCE); }");
  CHECK(host.launch(kernel, nullptr, 256 * 1000) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(last_error_reason(), Contains("all its 1000 groups") && Contains("holds 200"));
}

TEST_CASE("a broken program fails alike each time, and can be mended by an option") {
  const Host host;
  cl_program program = host.program("\n__kernel void k(__global int* p) { *p = VALUE; }");
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK(cl.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE);
    CHECK_THAT(last_error_reason(), Contains(":2:") && Contains("VALUE"));
  }
  REQUIRE(cl.clBuildProgram(program, 0, nullptr, "-D \"VALUE=3 + 4\"", nullptr, nullptr) ==
          CL_SUCCESS);
  cl_mem buffer = host.buffer({0});
  host.launch(Host::only_kernel(program), buffer, 1);
  CHECK(host.read(buffer, 1) == std::vector{7});
}

TEST_CASE("a binary of format 1 runs, and any damage to it is rejected") {
  const Host host(kEvergreen);
  const std::string binary =
      support::read_file(SOURCE_DIR "/tests/runtime/opencl/format1.bin", 4096);
  cl_int code = CL_SUCCESS;
  cl_mem buffer = host.buffer({41});
  host.launch(Host::only_kernel(from_binary(host, binary, code)), buffer, 1);
  CHECK(host.read(buffer, 1) == std::vector{42});
  for (std::size_t at = 1; at < binary.size(); ++at) {
    std::string flipped = binary;
    flipped[at] ^= 0x40;
    for (const std::string& damaged : {flipped, binary.substr(0, at)}) {
      CHECK(from_binary(host, damaged, code) == nullptr);
      CHECK(code == CL_INVALID_BINARY);
    }
  }
}

TEST_CASE("a peer writes into bus-addressable memory and signals it") {
  const Host receiver(kRdna);
  const Host sender(kOtherRdna);
  const auto call = [](const char* name, auto... values) {
    return reinterpret_cast<cl_int (*)(decltype(values)...)>(
        cl.clGetExtensionFunctionAddress(name))(values...);
  };
  const cl_event* none = nullptr;
  cl_mem target = cl.clCreateBuffer(receiver.context, 1U << 30, 8, nullptr, nullptr);
  BusAddress address{};
  cl_event* no_event = nullptr;
  REQUIRE(call("clEnqueueMakeBuffersResidentAMD", receiver.queue, 1U, &target, cl_bool{CL_TRUE},
               &address, 0U, none, no_event) == CL_SUCCESS);
  cl_mem window = cl.clCreateBuffer(sender.context, 1U << 31, 8, &address, nullptr);

  cl_event waited = nullptr;
  cl_event copied = nullptr;
  call("clEnqueueWaitSignalAMD", receiver.queue, target, 1U, 0U, none, &waited);
  CHECK(status_of(waited) == CL_QUEUED);
  cl.clEnqueueCopyBuffer(sender.queue, sender.buffer({5, 6}), window, 0, 0, 8, 0, nullptr, &copied);
  call("clEnqueueWriteSignalAMD", sender.queue, window, 1U, cl_ulong{0}, 0U, none, no_event);
  CHECK(receiver.read(target, 2) == std::vector{5, 6});
  CHECK(time_of(waited, CL_PROFILING_COMMAND_END) > time_of(copied, CL_PROFILING_COMMAND_END));
  // A window can only be written.
  std::array<int, 2> seen{};
  CHECK(cl.clEnqueueReadBuffer(sender.queue, window, CL_TRUE, 0, sizeof seen, seen.data(), 0,
                               nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(seen == std::array{0, 0});
}

}  // namespace
}  // namespace clscope::runtime::opencl::test
