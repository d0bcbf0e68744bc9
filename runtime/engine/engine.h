// The engine: simulated devices, their memory, and the commands that run on them. It knows nothing
// of OpenCL's handles or error codes; runtime/opencl puts those on top of it.
//
//   HostInterface host;
//   const EngineLock lock;
//   Engine engine(parse_settings({{"device", "hd7970"}}), host);
//   Device& device = *engine.devices().front();
//   const Build build = engine.build(device, {.units = {{.text = source}}});
//   const Ref<Queue> queue = engine.make_queue(device);
//   engine.scheduler().enqueue(queue, engine.launch_command(device, request));
//   engine.scheduler().finish(*queue);
//
// Hold the EngineLock to make, use or destroy an engine or anything that came from it, and release
// what came from an engine before the engine itself. Engines share nothing but that lock.
#pragma once

#include <span>

#include "runtime/engine/commands/launch.h"
#include "runtime/engine/commands/peer.h"
#include "runtime/engine/compiler/replacer.h"
#include "runtime/engine/host_interface.h"
#include "runtime/engine/recording/recorder.h"
#include "runtime/engine/scheduler/scheduler.h"
#include "runtime/engine/settings.h"
#include "runtime/engine/unmatched_options.h"

namespace clscope::runtime {

// The outcome of compiling for one device.
struct Build {
  program::BuildStatus status = program::BuildStatus::failed;
  std::string log;
  // After a success it also holds the files that were included, so it can be built again anywhere.
  // It is always the host's own: what --replace has changed is only in the executable.
  program::BuildRequest request;
  Ref<Executable> executable;  // Null unless the goal was an executable and the build succeeded.
};

class Engine {
 public:
  // Loads the cards that the settings name, and throws std::runtime_error if one cannot be loaded.
  // `host` must outlive the engine.
  Engine(Settings settings, HostInterface& host);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const Devices& devices() const { return devices_; }
  CommandScheduler& scheduler() { return scheduler_; }
  AddressSpace& addresses() { return addresses_; }
  const PinnedRanges& pinned() const { return pinned_; }
  BusDirectory& bus() { return bus_; }

  // Gives up the lock while the compiler runs. Every failure is reported in the result.
  Build build(const Device& device, program::BuildRequest request);

  // Both may first run commands, to free the memory that only those keep alive.
  // Zeroed video memory, charged to whichever of the devices has the most free. Throws EngineError.
  Ref<Storage> allocate_video_memory(std::size_t size, std::span<Device* const> devices,
                                     void* borrowed = nullptr);
  // Pinned host memory: the host's own at `borrowed`, or else a zeroed block. Throws EngineError.
  Ref<Storage> allocate_host_memory(std::size_t size, void* borrowed = nullptr);

  // `QueueType` is Queue, or a class derived from it with the same constructor.
  template <class QueueType = Queue>
  Ref<QueueType> make_queue(Device& device, std::uint32_t hardware_index = 0) {
    scheduler_.order().queue_made();
    return std::make_shared<QueueType>(device, queues_made_++, hardware_index);
  }

  // Throws EngineError for a launch that is not valid, or that the device cannot hold.
  Command launch_command(const Device& device, const LaunchRequest& request);

  // Writes the reports that the settings ask for. Nothing is recorded afterwards.
  void finish_recording();
  // Call it in the child of a fork, which has none of the parent's other threads.
  void after_fork();

 private:
  const Settings settings_;
  HostInterface& host_;
  Devices devices_;
  AddressSpace addresses_;
  PinnedRanges pinned_;
  BusDirectory bus_;
  std::uint32_t queues_made_ = 0;
  Replacer replacer_;
  UnmatchedOptions unmatched_;
  Recorder recorder_;
  CommandScheduler scheduler_;  // Last, because its threads use the rest until it is destroyed.
};

}  // namespace clscope::runtime
