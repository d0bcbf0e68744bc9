#include "runtime/engine/commands/transfer.h"

namespace clscope::runtime {
namespace {

using sim::TransferKind;

bool in_video_memory(const Box& box) {
  return box.memory && !box.memory->storage->in_host_memory();
}

std::uint64_t device_address(const Box& box) {
  if (!in_video_memory(box)) return 0;
  const Storage& storage = *box.memory->storage;
  return storage.device_address() + (box.start - storage.data());
}

void use_as_target(Command& command, const Box& to) {
  if (to.memory) command.use(to.memory, to.bytes() < to.memory->storage->size(), true);
}

// At least one of the two is in video memory.
TransferKind direction_of(const Box& from, const Box& to) {
  if (!in_video_memory(from)) return TransferKind::to_device;
  if (!in_video_memory(to)) return TransferKind::to_host;
  return to.memory->peer() != nullptr ? TransferKind::to_peer : TransferKind::on_device;
}

// A command that has the cost of a copy, and moves nothing.
Command timed_transfer(CommandKind kind, const Box& from, const Box& to, bool is_pinned) {
  Command command{.kind = kind};
  if (from.memory) command.use(from.memory, true, false);
  use_as_target(command, to);
  if (in_video_memory(from) || in_video_memory(to))
    command.transfer = {direction_of(from, to), from.bytes(), is_pinned, device_address(to)};
  return command;
}

}  // namespace

Command copy_command(const Box& from, const Box& to, const PinnedRanges& pinned) {
  const Box& host_side = in_video_memory(from) ? to : from;
  Command command = timed_transfer(CommandKind::copy, from, to,
                                   host_side.memory || pinned.contains(host_side.start));
  command.touches = {{from, Touch::Action::read}, {to, Touch::Action::write}};
  command.on_start = [from, to] { copy(from, to); };
  return command;
}

Command fill_command(const Box& box, std::vector<std::byte> pattern) {
  Command command{.kind = CommandKind::fill};
  use_as_target(command, box);
  command.touches = {{box, Touch::Action::write}};
  command.on_start = [box, pattern = std::move(pattern)] { fill(box, pattern); };
  if (in_video_memory(box))
    command.transfer = {TransferKind::fill, box.bytes(), false, device_address(box)};
  return command;
}

// AMD's driver maps and unmaps through pinned memory.
Command map_command(const Box& box, bool keeps_contents, bool for_writing) {
  Command command{.kind = CommandKind::map};
  if (keeps_contents) command = timed_transfer(CommandKind::map, box, {}, true);
  command.touches = {
      {box, for_writing ? Touch::Action::map_for_writing : Touch::Action::map_for_reading}};
  return command;
}

Command unmap_command(const Ref<Memory>& memory, const Mapping& mapping) {
  const Box host = Box::in_host(mapping.pointer, mapping.bytes);
  Box target = host;
  target.memory = memory;
  Command command{.kind = CommandKind::unmap};
  if (mapping.for_writing) command = timed_transfer(CommandKind::unmap, host, target, true);
  command.touches = {{target, Touch::Action::unmap}};
  return command;
}

Command migrate_command(std::span<const Ref<Memory>> objects, bool to_host, bool keeps_contents) {
  Command command{.kind = CommandKind::migrate};
  std::uint64_t bytes_to_host = 0;
  for (const Ref<Memory>& memory : objects) {
    // Needing the contents brings them to the device; writing them claims it at no cost.
    command.use(memory, keeps_contents && !to_host, !keeps_contents && !to_host);
    if (keeps_contents && to_host && !memory->storage->in_host_memory())
      bytes_to_host += memory->size;
  }
  if (bytes_to_host > 0) command.transfer = {TransferKind::to_host, bytes_to_host, true};
  return command;
}

}  // namespace clscope::runtime
