#include "sim/isa/terascale/registers.h"

namespace clscope::sim::terascale {
namespace {

using Kind = Operand::Kind;

constexpr std::uint32_t kSign = 0x80000000;

Lanes in_all_lanes(std::uint32_t bits) {
  Lanes lanes;
  lanes.fill(bits);
  return lanes;
}

Lanes* find_in(std::map<std::uint32_t, Lanes>& file, std::uint32_t index) {
  const auto found = file.find(index);
  return found != file.end() ? &found->second : nullptr;
}

Lanes& written(Lanes* lanes, const char* otherwise) {
  if (lanes == nullptr) throw StepError(otherwise);
  return *lanes;
}

}  // namespace

Registers::Registers(const GroupMemory& memory)
    : memory_(memory), gprs_(kChannels * memory.launch().kernel.resources.vector_registers) {}

// After the arguments, the driver puts the low halves of the objects' addresses, and then the high
// halves.
std::uint32_t Registers::constant(std::uint32_t buffer, std::uint32_t dword) const {
  const LaunchState& launch = memory_.launch();
  const std::uint32_t arguments = launch.kernel.argument_block_bytes / 4;
  const std::size_t objects = launch.kernel.objects.size();
  if (buffer == 0 && dword >= arguments && dword - arguments < 2 * objects)
    return launch.regions[(dword - arguments) % objects].start >>
           (dword - arguments) / objects * 32;
  const std::uint64_t start =
      buffer == 0 ? memory_.arguments()
                  : launch.regions[launch.kernel.machine.constant_buffers.at(buffer - 1)].start;
  return memory_.load({program::Space::constant, start + 4 * std::uint64_t{dword}}, 4);
}

// Null beyond the wave's registers.
std::uint32_t* Registers::relative(const Operand& operand, unsigned lane) {
  if (!address_) throw StepError("the address register was not loaded in this clause");
  const std::uint64_t index = operand.index + std::uint64_t{kChannels} * (*address_)[lane];
  return index < gprs_.size() ? &gprs_[index][lane] : nullptr;
}

Lanes Registers::read_unmodified(const Operand& operand) {
  Lanes lanes{};
  switch (operand.kind) {
    case Kind::literal: return in_all_lanes(operand.index);
    case Kind::constant: return in_all_lanes(constant(operand.buffer, operand.index));
    case Kind::gpr:
      return written(operand.index < gprs_.size() ? &gprs_[operand.index] : nullptr,
                     "the register is beyond the kernel's count");
    case Kind::temporary:
      return written(find_in(temporaries_, operand.index),
                     "the temporary was not written in this clause");
    case Kind::forwarded:
      return written(find_in(forwarded_, operand.index), "the last bundle has no such result");
    case Kind::relative:
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        if (const std::uint32_t* word = relative(operand, lane)) lanes[lane] = *word;
      }
      return lanes;
    case Kind::queue:
      if (queues_[operand.index].empty()) throw StepError("the LDS's output queue is empty");
      lanes = queues_[operand.index].front();
      queues_[operand.index].pop_front();
      return lanes;
    case Kind::none:
    case Kind::address: break;
  }
  throw StepError("an operand cannot be read");
}

Lanes Registers::read(const Operand& operand) {
  Lanes lanes = read_unmodified(operand);
  for (std::uint32_t& bits : lanes)
    bits = (operand.absolute ? bits & ~kSign : bits) ^ (operand.negate ? kSign : 0);
  return lanes;
}

void Registers::write(const Operand& operand, const Lanes& values, Mask lanes) {
  const auto merge = [&](Lanes& into) {
    for_each_lane(lanes, [&](unsigned lane) { into[lane] = values[lane]; });
  };
  switch (operand.kind) {
    case Kind::none: return;
    case Kind::gpr:
      return merge(written(operand.index < gprs_.size() ? &gprs_[operand.index] : nullptr,
                           "the register is beyond the kernel's count"));
    case Kind::temporary: return merge(temporaries_[operand.index]);
    case Kind::address: return merge(address_.emplace());
    case Kind::queue: return queues_[operand.index].push_back(values);
    case Kind::relative:
      return for_each_lane(lanes, [&](unsigned lane) {
        if (std::uint32_t* word = relative(operand, lane)) *word = values[lane];
      });
    case Kind::literal:
    case Kind::constant:
    case Kind::forwarded: break;
  }
  throw StepError("a result cannot be written");
}

void Registers::open_clause() {
  temporaries_.clear();
  forwarded_.clear();
  address_.reset();
  queues_ = {};
}

std::uint32_t* Registers::find(const program::Location& location, unsigned lane) {
  using program::Storage;
  Lanes* lanes = nullptr;
  if (location.storage == Storage::vector && location.index < gprs_.size())
    lanes = &gprs_[location.index];
  if (location.storage == Storage::temporary) lanes = find_in(temporaries_, location.index);
  if (location.storage == Storage::forwarded) lanes = find_in(forwarded_, location.index);
  return lanes != nullptr ? &(*lanes)[lane] : nullptr;
}

}  // namespace clscope::sim::terascale
