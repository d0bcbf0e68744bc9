// An engine with one queue, whose output is kept in strings. A test must hold the EngineLock for as
// long as it has one.
#pragma once

#include <catch2/catch.hpp>
#include <cstring>

#include "runtime/engine/engine.h"
#include "runtime/engine/error.h"
#include "runtime/engine/lock.h"

#ifdef CL_SUCCESS
#error "the engine's headers must not bring in OpenCL's"
#endif

namespace clscope::runtime::test {

inline constexpr const char* kIncrement =
    "kernel void increment(global int* data) { data[get_global_id(0)] += 1; }";

class KeptOutput final : public HostInterface {
 public:
  void print(std::string_view text) override { printed += text; }
  void log(const std::string& text) override { logged += text; }
  bool log_is_terminal() const override { return false; }

  std::string printed;
  std::string logged;
};

inline Settings settings_for(std::vector<std::string> cards, Mode mode = Mode::timed) {
  Settings settings;
  settings.devices = std::move(cards);
  settings.mode = mode;
  settings.quiet = true;
  return settings;
}

struct Rig {
  explicit Rig(Settings settings = settings_for({"hd7970"}))
      : engine(std::move(settings), output) {}

  Ref<Executable> build(const char* source, const Device* target = nullptr) {
    const Build built =
        engine.build(target != nullptr ? *target : device, {.units = {{.text = source}}});
    INFO(built.log);
    REQUIRE(built.executable != nullptr);
    return built.executable;
  }

  // In video memory, with contents that the host has and no device has yet.
  Ref<Memory> buffer(const std::vector<int>& values) {
    auto memory = std::make_shared<Memory>();
    memory->size = values.size() * sizeof(int);
    memory->storage = engine.allocate_video_memory(memory->size, std::array{&device});
    memory->storage->residency.initialised_by_host();
    std::memcpy(memory->data(), values.data(), memory->size);
    return memory;
  }

  // Of the program's first kernel, whose one parameter is a buffer.
  Command launch(const Ref<Executable>& program, const Ref<Memory>& memory, NdRange range,
                 const Device* target = nullptr) {
    KernelArguments arguments(program->program().kernels.front());
    arguments.values.at(0) = MemoryArgument{memory};
    return engine.launch_command(target != nullptr ? *target : device,
                                 {.executable = program, .range = range, .arguments = arguments});
  }

  Ref<Event> enqueue(Command command, const std::vector<Ref<Event>>& wait_list = {}) {
    return scheduler.enqueue(queue, std::move(command), wait_list);
  }

  Ref<Event> run(Command command) {
    Ref<Event> event = enqueue(std::move(command));
    scheduler.wait(event);
    return event;
  }

  Command read_command(const Ref<Memory>& memory, int* to) const {
    return copy_command(Box::in_buffer(memory, 0, memory->size), Box::in_host(to, memory->size),
                        engine.pinned());
  }

  std::vector<int> read(const Ref<Memory>& memory) {
    std::vector<int> values(memory->size / sizeof(int));
    run(read_command(memory, values.data()));
    return values;
  }

  KeptOutput output;
  Engine engine;
  CommandScheduler& scheduler = engine.scheduler();
  Device& device = *engine.devices().front();
  Ref<Queue> queue = engine.make_queue(device);
};

inline NdRange items(std::size_t count) { return {.global = {count, 1, 1}}; }

// The error that `call` throws. The test fails if there is none.
template <class Call>
EngineError error_of(const Call& call) {
  try {
    call();
  } catch (const EngineError& error) {
    return error;
  }
  throw std::logic_error("the engine accepted the request");
}

}  // namespace clscope::runtime::test
