#include "sim/exec/launch/child_launches.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>
#include <utility>

#include "sim/exec/launch/group_size.h"
#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim {
namespace {

using program::DeviceCommand;
using program::DeviceEvent;
using program::DeviceQueue;

constexpr std::uint64_t kQueueAddress = 1ULL << 45;
constexpr int kComplete = 0;
constexpr int kFailed = -5;  // CL_OUT_OF_RESOURCES

// A launch or a marker. It is complete once it and all that it enqueued have ended.
struct ChildCommand {
  std::shared_ptr<ChildCommand> parent;
  DeviceCommand header{};
  std::vector<std::uint64_t> waits;
  std::vector<Argument> arguments;
  std::uint64_t unfinished = 1;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  bool failed = false;
};

}  // namespace

// Nothing in the queue is trusted, since a kernel's stray write may have reached it.
struct ChildLaunches::State {
  DeviceQueue& queue() { return *reinterpret_cast<DeviceQueue*>(memory.data()); }
  std::byte* commands() { return memory.data() + sizeof(DeviceQueue); }
  DeviceEvent& event(std::uint64_t handle) { return queue().events[(handle - 1) % kMostEvents]; }

  void list_free_events() {
    queue().free_event_count = 0;
    for (std::uint32_t index = kMostEvents; index-- > 0;) {
      if (queue().events[index].references == 0)
        queue().free_events[queue().free_event_count++] = index;
    }
  }

  void take_commands() {
    const std::uint64_t end = std::min(queue().used_bytes, kQueueBytes);
    for (std::uint64_t at = 0; at + sizeof(DeviceCommand) <= end;) {
      auto command = std::make_shared<ChildCommand>(ChildCommand{running});
      DeviceCommand& header = command->header;
      std::memcpy(&header, commands() + at, sizeof header);
      const std::uint64_t words = std::uint64_t{header.wait_count} + header.local_count;
      if (header.bytes % 8 != 0 || header.bytes < sizeof header + 8 * words ||
          at + header.bytes > end)
        break;
      const auto* word = reinterpret_cast<const std::uint64_t*>(commands() + at + sizeof header);
      command->waits.assign(word, word + header.wait_count);
      command->arguments.emplace_back(
          ValueBytes(commands() + at + sizeof header + 8 * words, commands() + at + header.bytes));
      for (std::uint64_t index = header.wait_count; index < words; ++index)
        command->arguments.emplace_back(LocalBytes{word[index]});
      at += header.bytes;
      ++running->unfinished;
      pending.push_back(std::move(command));
    }
    std::memset(commands(), 0, end);
    queue().used_bytes = 0;
    if (queue().free_event_count < static_cast<int>(kMostEvents / 2)) list_free_events();
  }

  // Whether the command describes a launch that the card can run.
  bool prepare(ChildCommand& command) {
    const DeviceCommand& header = command.header;
    const std::vector<program::Kernel>& kernels = child.program->program().kernels;
    if (header.block > kernels.size() || header.dimensions - 1 > 2) return false;
    const program::Kernel& kernel = kernels[header.block - 1];
    if (!kernel.is_block || kernel.syncs_all_groups ||
        kernel.parameters.size() != command.arguments.size())
      return false;
    std::uint64_t local_bytes = kernel.local_bytes;
    for (const Argument& argument : command.arguments) {
      if (const auto* local = std::get_if<LocalBytes>(&argument))
        local_bytes += std::min(local->size, max_local_bytes + 1);
    }
    child.dimensions = header.dimensions;
    std::ranges::copy(header.global_size, child.global_size.begin());
    choose_group(child, kernel);
    std::uint64_t room = kernel.max_group_size;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const std::uint64_t items = header.global_size[axis];
      const std::uint64_t size =
          header.group_size[0] != 0 ? header.group_size[axis] : child.group_size.at(axis);
      if (items >> 32 != 0 || size == 0 || size > room ||
          (kernel.needs_uniform_groups && items % size != 0))
        return false;
      room /= size;
      child.group_size.at(axis) = size;
      child.global_offset.at(axis) = header.offset[axis];
    }
    child.kernel = header.block - 1;
    child.arguments = std::move(command.arguments);
    return local_bytes <= max_local_bytes;
  }

  void write_profile(const ChildCommand& command, DeviceEvent& own) const {
    const std::array times = {command.end_ns - command.start_ns, now_ns - command.start_ns};
    const std::array kept = {static_cast<float>(times[0]), static_cast<float>(times[1])};
    const std::uint64_t address =
        std::exchange(own.profile_address, std::bit_cast<std::uint64_t>(kept));
    std::vector<BufferBinding> reachable =
        address != 0 ? child.other_memory : std::vector<BufferBinding>();
    for (const Region& data : child.program->state().data)
      reachable.push_back({reinterpret_cast<std::byte*>(data.start), data.writable_size});
    for (const BufferBinding& buffer : reachable) {
      const std::uint64_t offset = address - reinterpret_cast<std::uint64_t>(buffer.host);
      if (buffer.writable && offset < buffer.size && offset + sizeof times <= buffer.size)
        std::memcpy(buffer.host + offset, times.data(), sizeof times);
    }
  }

  void end(std::shared_ptr<ChildCommand> command) {
    while (command != nullptr && --command->unfinished == 0) {
      if (command->header.event != 0) {
        DeviceEvent& own = event(command->header.event);
        own.status = command->failed ? kFailed : kComplete;
        --own.references;
        write_profile(*command, own);
      }
      if (command->parent != nullptr)
        command->parent->failed = command->parent->failed || command->failed;
      command = std::move(command->parent);
    }
  }

  std::shared_ptr<ChildCommand> take_ready() {
    const auto ready = std::ranges::find_if(pending, [&](const auto& command) {
      return std::ranges::all_of(
          command->waits, [&](std::uint64_t handle) { return event(handle).status <= kComplete; });
    });
    if (ready == pending.end()) return nullptr;
    std::shared_ptr<ChildCommand> command = std::move(*ready);
    pending.erase(ready);
    command->start_ns = command->end_ns = now_ns;
    for (const std::uint64_t handle : command->waits) {
      command->failed = command->failed || event(handle).status < kComplete;
      --event(handle).references;
    }
    return command;
  }

  Launch child;
  std::uint64_t max_local_bytes = 0;
  AlignedBytes memory{sizeof(DeviceQueue) + kQueueBytes};
  std::shared_ptr<ChildCommand> root = std::make_shared<ChildCommand>();
  std::shared_ptr<ChildCommand> running = root;
  std::list<std::shared_ptr<ChildCommand>> pending;
  std::uint64_t now_ns = 0;
  bool is_abandoned = false;
};

ChildLaunches::ChildLaunches(Launch& root, bool has_default_queue, std::uint64_t max_local_bytes)
    : state_(std::make_unique<State>()) {
  root.device_queue = {state_->memory.data(), state_->memory.size(), kQueueAddress};
  state_->child = root;
  state_->max_local_bytes = max_local_bytes;
  for (const Argument& argument : root.arguments) {
    if (const auto* buffer = std::get_if<BufferBinding>(&argument))
      state_->child.other_memory.push_back(*buffer);
  }
  DeviceQueue& queue = state_->queue();
  queue.room_bytes = kQueueBytes;
  queue.default_queue = has_default_queue ? 1 : 0;
  queue.max_local_bytes = max_local_bytes;
  queue.max_group_size = root.program->program().kernels.back().max_group_size;
  state_->list_free_events();
}

// A long line of ancestors is let go one at a time, and not by recursion.
ChildLaunches::~ChildLaunches() {
  state_->pending.push_back(std::move(state_->running));
  for (std::shared_ptr<ChildCommand>& command : state_->pending) {
    while (command.use_count() == 1) command = std::shared_ptr(std::move(command->parent));
    command = nullptr;
  }
}

const Launch* ChildLaunches::next() {
  State& state = *state_;
  while (!state.is_abandoned && (state.running = state.take_ready()) != nullptr) {
    ChildCommand& command = *state.running;
    const bool has_work =
        command.header.block != 0 && std::ranges::count(command.header.global_size, 0) == 0;
    if (has_work && !command.failed) {
      if (state.prepare(command)) return &state.child;
      command.failed = true;
    }
    state.end(std::move(state.running));
  }
  return nullptr;
}

void ChildLaunches::finished(std::uint64_t start_ns, std::uint64_t end_ns, bool completed) {
  State& state = *state_;
  state.running->start_ns = start_ns;
  state.running->end_ns = state.now_ns = end_ns;
  state.is_abandoned = !completed;
  state.take_commands();
  state.end(std::move(state.running));
}

bool ChildLaunches::succeeded() const {
  return !state_->is_abandoned && state_->root->unfinished == 0 && !state_->root->failed;
}

}  // namespace clscope::sim
