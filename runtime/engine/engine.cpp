#include "runtime/engine/engine.h"

#include <algorithm>

#include "runtime/engine/compiler/compiler.h"
#include "runtime/engine/compiler/host_compiler.h"
#include "runtime/engine/error.h"
#include "runtime/engine/lock.h"

namespace clscope::runtime {

Engine::Engine(Settings settings, HostInterface& host)
    : settings_(std::move(settings)),
      host_(host),
      devices_(load_devices(settings_)),
      replacer_(settings_, host),
      unmatched_(settings_),
      recorder_(settings_, host, devices_),
      scheduler_(settings_, host, devices_, recorder_) {}

Build Engine::build(const Device& device, program::BuildRequest request) {
  const auto call = scheduler_.host_call();
  request.target = device.target;
  program::BuildResult result;
  Ref<Executable> executable;
  try {
    {
      const Unlocked unlocked;
      result = compile(request, settings_.cache);
    }
    if (result.status == program::BuildStatus::built) {
      keep_included_files(request, result);
      if (request.goal == program::BuildGoal::executable) {
        unmatched_.note_build(result.program);
        program::BuildRequest built_from = request;
        replacer_.apply(built_from, result);
        if (result.status == program::BuildStatus::built) {
          executable = std::make_shared<Executable>(addresses_, std::move(built_from),
                                                    std::move(result.program));
          lend_host_compiler(*executable->loaded, settings_, host_);
        }
      }
    }
  } catch (const std::exception& error) {
    result.status = program::BuildStatus::failed;
    result.log += fmt::format("error: {}\n", error.what());
  }
  return {result.status, std::move(result.log), std::move(request), std::move(executable)};
}

Ref<Storage> Engine::allocate_video_memory(std::size_t size, std::span<Device* const> devices,
                                           void* borrowed) {
  const auto call = scheduler_.host_call();
  scheduler_.free_released_memory();
  Device& device = **std::ranges::max_element(devices, {}, &Device::free_bytes);
  // Commands that have not run yet may be all that keeps some buffers alive.
  scheduler_.run_until([&] { return size <= device.free_bytes(); });
  ensure(size <= device.free_bytes(), Failure::allocation_failure,
         "{} bytes do not fit: the {} has {} of its {} bytes of memory free", size,
         device.product(), device.free_bytes(), device.limits.memory_bytes);
  return std::make_shared<Storage>(addresses_, size, device, borrowed);
}

Ref<Storage> Engine::allocate_host_memory(std::size_t size, void* borrowed) {
  const auto call = scheduler_.host_call();
  scheduler_.free_released_memory();
  return std::make_shared<Storage>(addresses_, size, pinned_, borrowed);
}

Command Engine::launch_command(const Device& device, const LaunchRequest& request) {
  Command command = runtime::launch_command(device, request, settings_, host_);
  unmatched_.note_launch(command.launch->kernel().name);
  return command;
}

void Engine::finish_recording() {
  recorder_.finish();
  for (const std::string& warning : unmatched_.warnings()) host_.warn(warning);
}

void Engine::after_fork() {
  unmatched_.after_fork();
  scheduler_.after_fork();
  recorder_.after_fork();
}

}  // namespace clscope::runtime
