#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "host.h"

namespace clscope::runtime::opencl::test {
namespace {

TEST_CASE("a user event holds a command, and through it another queue") {
  Host host;
  cl_kernel kernel = host.kernel(kIncrement);
  cl_mem buffer = host.buffer({0});
  cl_event gate = cl.clCreateUserEvent(host.context, nullptr);
  cl_event first = nullptr;
  host.launch(kernel, buffer, 1, gate, &first);
  host.queue = host.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event second = nullptr;
  host.launch(kernel, buffer, 1, first, &second);
  CHECK(status_of(second) == CL_QUEUED);
  CHECK(host.read(buffer, 1) == std::vector{0});

  const cl_int outcome = GENERATE(CL_COMPLETE, -1);
  const std::jthread opener([&] { cl.clSetUserEventStatus(gate, outcome); });
  CHECK(cl.clWaitForEvents(1, &second) ==
        (outcome < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS));
  CHECK(host.read(buffer, 1) == std::vector{outcome < 0 ? 0 : 2});
}

TEST_CASE("a callback comes without a wait, and may call the driver") {
  const Host host;
  cl_event event = nullptr;
  host.launch(host.kernel(kIncrement), host.buffer({0}), 1, nullptr, &event);
  static std::promise<cl_int> seen;
  cl.clSetEventCallback(
      event, CL_COMPLETE, [](cl_event done, cl_int, void*) { seen.set_value(status_of(done)); },
      nullptr);
  cl.clFlush(host.queue);
  CHECK(seen.get_future().get() == CL_COMPLETE);
}

TEST_CASE("the timeline does not depend on the host's speed") {
  const Host host(kEvergreen);
  cl_kernel kernel = host.kernel(kIncrement);
  cl_mem buffer = host.buffer(std::vector<int>(4096));
  const auto span = [&](int pause_ms) {
    std::array<cl_event, 2> events{};
    for (cl_event& event : events) {
      host.launch(kernel, buffer, 4096, nullptr, &event);
      cl.clFlush(host.queue);
      std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    }
    cl.clFinish(host.queue);
    return time_of(events[1], CL_PROFILING_COMMAND_START) -
           time_of(events[0], CL_PROFILING_COMMAND_END) +
           time_of(events[1], CL_PROFILING_COMMAND_QUEUED) -
           time_of(events[0], CL_PROFILING_COMMAND_QUEUED);
  };
  CHECK(span(0) == span(20));
}

TEST_CASE("sixteen threads share one context") {
  constexpr int kLaunches = 40;
  const Host host;
  cl_kernel original = host.kernel(kIncrement);
  std::vector<std::future<std::vector<int>>> results(16);
  for (auto& result : results) {
    result = std::async(std::launch::async, [own = host, original]() mutable {
      own.queue = own.new_queue();
      cl_kernel kernel = cl.clCloneKernel(original, nullptr);
      cl_mem buffer = own.buffer(std::vector<int>(1024));
      for (int turn = 0; turn < kLaunches; ++turn) {
        own.launch(kernel, buffer, 1024);
        if (turn % 7 == 0) cl.clFinish(own.queue);
      }
      return own.read(buffer, 1024);
    });
  }
  for (auto& result : results) CHECK(result.get() == std::vector(1024, kLaunches));
}

TEST_CASE("the driver works on both sides of a fork") {
  const Host host;
  cl_kernel kernel = host.kernel(kIncrement);
  cl_mem buffer = host.buffer(std::vector<int>(1 << 18));
  const auto increments_to = [&](int value) {
    host.launch(kernel, buffer, 1 << 18);
    return host.read(buffer, 1 << 18).back() == value;
  };
  REQUIRE(increments_to(1));
  const pid_t child = fork();
  if (child == 0) _exit(increments_to(2) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(increments_to(2));
}

}  // namespace
}  // namespace clscope::runtime::opencl::test
