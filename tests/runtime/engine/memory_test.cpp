// Device addresses, residency, and the cost that a transfer gets from where its ends live.
#include "rig.h"

namespace clscope::runtime::test {
namespace {

using sim::TransferKind;

TEST_CASE("addresses are given in whole pages, first fit, and freed ranges join") {
  AddressSpace space;
  const std::uint64_t first = space.reserve(1);
  CHECK(space.reserve(4097) == first + 4096);
  CHECK(space.reserve(0) == first + 3 * 4096);
  space.release(first, 1);
  space.release(first + 4096, 4097);
  CHECK(space.reserve(3 * 4096) == first);

  space.prefer(first + 100 * 4096);
  CHECK(space.reserve(1) == first + 100 * 4096);
  space.prefer(first);  // It is taken.
  CHECK(space.reserve(1) == first + 4 * 4096);
}

TEST_CASE("contents migrate once, and between devices through the host") {
  using Steps = std::vector<std::pair<unsigned, TransferKind>>;
  Residency residency;
  const auto bring_to = [&](unsigned device) {
    Steps steps;
    for (const Migration& each : residency.bring_to(device))
      steps.emplace_back(each.device, each.direction);
    return steps;
  };
  CHECK(bring_to(0).empty());
  residency.initialised_by_host();
  CHECK(bring_to(0) == Steps{{0, TransferKind::to_device}});
  CHECK(bring_to(0).empty());
  CHECK(bring_to(2) == Steps{{0, TransferKind::to_host}, {2, TransferKind::to_device}});
  CHECK(residency.holder(0) == 2U);
  residency.written_on(2);
  CHECK(bring_to(0) == Steps{{2, TransferKind::to_host}, {0, TransferKind::to_device}});
}

TEST_CASE("a copy's direction and pinning follow from its ends") {
  const EngineLock lock;
  Rig rig;
  const Box video = Box::in_buffer(rig.buffer({0, 0}), 0, 8);
  const Box other_video = Box::in_buffer(rig.buffer({0, 0}), 0, 8);
  std::array<int, 2> pageable{};
  const Box host = Box::in_host(pageable.data(), 8);
  const Ref<Storage> block = rig.engine.allocate_host_memory(64);
  const Box pinned = Box::in_host(block->data() + 56, 8);
  const auto transfer = [&](const Box& from, const Box& to) {
    return copy_command(from, to, rig.engine.pinned()).transfer;
  };
  CHECK(transfer(host, video).value().kind == TransferKind::to_device);
  CHECK(transfer(video, host).value().kind == TransferKind::to_host);
  CHECK(transfer(video, other_video).value().kind == TransferKind::on_device);
  CHECK(!transfer(host, pinned));
  CHECK(!transfer(host, video).value().pinned);
  CHECK(transfer(pinned, video).value().pinned);
}

TEST_CASE("video memory is bounded, and an unfinished command gives its buffers back") {
  const EngineLock lock;
  Rig rig;
  const std::size_t over_half = rig.device.limits.memory_bytes / 2 + 1;
  const auto allocate = [&] {
    return rig.engine.allocate_video_memory(over_half, std::array{&rig.device});
  };
  auto memory = std::make_shared<Memory>(Memory{.storage = allocate(), .size = over_half});
  CHECK(error_of(allocate).failure() == Failure::allocation_failure);

  const Ref<Event> fill = rig.enqueue(fill_command(Box::in_buffer(memory, 0, 4), {std::byte{1}}));
  memory.reset();
  CHECK(rig.device.allocated_bytes == over_half);
  CHECK(allocate() != nullptr);
  CHECK(fill->status == Status::complete);
  CHECK(rig.device.allocated_bytes == 0);
}

}  // namespace
}  // namespace clscope::runtime::test
