#include "frontend/vliw/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace clscope::frontend::vliw {
namespace {

using program::Clause;
using program::MachineInstruction;

std::string forwarded_name(int slot) {
  if (slot < int{kChannels}) return fmt::format("PV.{}", kChannelNames[slot]);
  return slot == kChannels ? "PS" : fmt::format("PS{}", slot - kChannels + 1);
}

std::string literal_name(std::uint32_t bits) {
  const auto number = static_cast<std::int32_t>(bits);
  if (bits == 0x3f800000 || bits == 0x3f000000) return bits == 0x3f800000 ? "1.0" : "0.5";
  return number >= -4096 && number <= 4096 ? fmt::format("{}", number) : fmt::format("{:#x}", bits);
}

std::string name_of(Operand operand, const VliwCode& code, const Allocation& allocation) {
  if (operand.is_literal()) return literal_name(operand.value);
  if (operand.is_constant()) {
    return fmt::format("KC{}[{}].{}", operand.value >> 16, (operand.value & 0xffff) / kChannels,
                       kChannelNames[operand.value % kChannels]);
  }
  const VirtualRegister& vreg = code.vregs[operand.value];
  const char channel = kChannelNames[std::countr_zero(vreg.channels)];
  if (vreg.kind == VirtualRegister::Kind::queue) return std::string(vreg.name);
  if (vreg.kind == VirtualRegister::Kind::element) {
    return vreg.is_relative ? fmt::format("R[AR.x+{}].{}", vreg.fixed_register, channel)
                            : fmt::format("R{}.{}", vreg.fixed_register, channel);
  }
  const RegisterAssignment& storage = allocation.vregs[operand.value];
  if (storage.segments.empty()) return "____";
  return fmt::format("{}{}.{}", storage.kind == RegisterAssignment::Kind::general ? 'R' : 'T',
                     storage.number, channel);
}

class ListingWriter {
 public:
  ListingWriter(const VliwCode& code, const Allocation& allocation)
      : code_(code), allocation_(allocation) {}

  void write_block(const program::Block& wave, program::BlockId id,
                   const std::vector<ScheduledInstruction>& issues, program::MachineBlock& out) {
    label_ = code_.blocks[id].predecessors.empty() ? "" : fmt::format("B{}", id);
    for (const ScheduledInstruction& issue : issues) {
      MachineInstruction instruction =
          issue.is_bundle() ? bundle(issue) : transfer(issue.operations[0]);
      instruction.opens_clause = issue.opens;
      live_ = allocation_.live_registers[issue_++];
      append(std::move(instruction), out);
    }
    MachineInstruction exit{.site = wave.exit_site, .opens_clause = Clause::control};
    // The text names each block that lanes go to, except the one that follows.
    const auto target = [&](std::string_view predicate, program::BlockId block) {
      return block == id + 1 ? "" : fmt::format(" {}B{}", predicate, block);
    };
    if (wave.exit == program::Exit::barrier) {
      exit.opcode = "GROUP_BARRIER";
      exit.text = exit.opcode + target("", wave.next);
    } else if (wave.exit == program::Exit::finish) {
      exit.text = exit.opcode = "END_OF_PROGRAM";
    } else {
      const bool branches = wave.exit == program::Exit::branch;
      if (!branches && wave.next == id + 1) return;
      const program::BlockId near = branches ? std::min(wave.next, wave.otherwise) : wave.next;
      exit.branch_target = branches && near > id ? std::max(wave.next, wave.otherwise) : near;
      exit.opcode = near <= id ? "LOOP_END" : branches ? "JUMP" : "ELSE";
      exit.text =
          exit.opcode + (branches ? target("true:", wave.next) + target("false:", wave.otherwise)
                                  : target("", wave.next));
    }
    append(std::move(exit), out);
  }

 private:
  void append(MachineInstruction instruction, program::MachineBlock& out) {
    if (instruction.opens_clause == Clause::alu || instruction.opens_clause == Clause::fetch) {
      label_ += label_.empty() ? "" : ": ";
      label_ += instruction.opens_clause == Clause::alu ? "ALU clause" : "fetch clause";
    }
    instruction.label = std::exchange(label_, {});
    instruction.position = position_++;
    instruction.live_vector_registers = live_;
    out.instructions.push_back(std::move(instruction));
  }

  std::string source(const PlacedOperation& placed, unsigned index) const {
    const Operand operand = placed.operation->operands[index];
    const std::int8_t slot = placed.forwarded_from[index];
    std::string text =
        slot == kNotForwarded ? name_of(operand, code_, allocation_) : forwarded_name(slot);
    if (operand.absolute) text = "|" + text + "|";
    return operand.negate ? "-" + text : text;
  }

  std::string result(const Operation& operation, unsigned index) const {
    return index < operation.results.size()
               ? name_of(Operand::vreg(operation.results[index]), code_, allocation_)
               : "____";
  }

  void note_registers(const PlacedOperation& placed, MachineInstruction& instruction) const {
    const auto note = [&](VregId id, std::vector<program::RegisterRange>& list) {
      const RegisterAssignment& storage = allocation_.vregs[id];
      if (storage.kind != RegisterAssignment::Kind::general ||
          std::ranges::count(list, storage.number, &program::RegisterRange::first) != 0)
        return;
      list.push_back({.first = static_cast<std::uint16_t>(storage.number)});
    };
    for (unsigned i = 0; i < placed.operation->operands.size(); ++i) {
      const Operand operand = placed.operation->operands[i];
      if (operand.is_vreg() && placed.forwarded_from[i] == kNotForwarded)
        note(operand.value, instruction.reads);
    }
    // Constants count as scalar registers, 4096 for each buffer, so that timing can fetch them.
    for (const Operand operand : placed.operation->operands) {
      if (!operand.is_constant()) continue;
      const auto number = static_cast<std::uint16_t>((operand.value >> 16) * 4096 +
                                                     (operand.value & 0xffff) / kChannels);
      instruction.reads.push_back({program::RegisterFile::scalar, number});
    }
    for (const VregId id : placed.operation->results) note(id, instruction.writes);
  }

  // The last slot of an fp64 operation reads the low halves, and the others the high ones.
  std::string slot_text(const PlacedOperation& placed, unsigned slot) const {
    const Operation& operation = *placed.operation;
    std::string text = fmt::format(
        "{} {}", operation.opcode,
        result(operation, std::has_single_bit(placed.slots) ? 0 : slot - placed.channel));
    if (operation.uses_lds() && operation.results.size() == 2) text += "+" + result(operation, 1);
    const unsigned first = operation.is_fp64 && placed.slots >> slot != 1 ? 1 : 0;
    for (unsigned i = first; i < operation.operands.size(); i += operation.is_fp64 ? 2 : 1)
      text += ", " + source(placed, i);
    return text;
  }

  MachineInstruction bundle(const ScheduledInstruction& issue) const {
    MachineInstruction instruction{.opcode = "ALU_BUNDLE"};
    for (const PlacedOperation& placed : issue.operations) {
      const Operation& operation = *placed.operation;
      note_registers(placed, instruction);
      if (instruction.site == program::SiteId::none) instruction.site = operation.site;
      for (std::uint8_t slot = 0; placed.slots >> slot != 0; ++slot) {
        if ((placed.slots >> slot & 1) == 0) continue;
        instruction.slots.push_back({slot, std::string(operation.opcode), operation.needs_t_unit,
                                     operation.site, slot_text(placed, slot), operation.memory});
      }
    }
    std::ranges::sort(instruction.slots, {}, &program::VliwSlot::slot);
    for (const program::VliwSlot& slot : instruction.slots) {
      instruction.text +=
          fmt::format("{}{}: {}", instruction.text.empty() ? "" : "; ",
                      slot.slot < kChannels ? kChannelNames[slot.slot] : 't', slot.text);
    }
    return instruction;
  }

  // A fetch or a store.
  MachineInstruction transfer(const PlacedOperation& placed) const {
    const Operation& operation = *placed.operation;
    MachineInstruction instruction{.opcode = std::string(operation.opcode),
                                   .memory = operation.memory,
                                   .site = operation.site,
                                   .text = std::string(operation.opcode)};
    note_registers(placed, instruction);
    for (unsigned i = 0; i < operation.results.size(); ++i)
      instruction.text += " " + result(operation, i);
    instruction.text += " <-";
    for (unsigned i = 0; i < operation.operands.size(); ++i)
      instruction.text += " " + source(placed, i);
    if (operation.address_offset != 0 || operation.operands.empty())
      instruction.text += fmt::format(" +{}", operation.address_offset);
    if (operation.narrow_bytes != 0)
      instruction.text += fmt::format(" FORMAT({})", 8 * operation.narrow_bytes);
    if (operation.resource != kNone)
      instruction.text += fmt::format(" RESOURCE({})", operation.resource);
    if (operation.sampler)
      instruction.text += " SAMPLER(" + name_of(*operation.sampler, code_, allocation_) + ")";
    return instruction;
  }

  const VliwCode& code_;
  const Allocation& allocation_;
  std::string label_;
  std::uint32_t issue_ = 0;
  std::uint32_t position_ = 0;
  std::uint16_t live_ = 0;
};

// A loop whose first block has no instruction starts in a later one, if only the loop's start leads
// there.
std::uint32_t trip_start(const VliwCode& code, const program::MachineCode& machine,
                         program::BlockId block) {
  const std::vector<program::BlockId>& predecessors = code.blocks[block].predecessors;
  if (predecessors.empty() || std::ranges::max(predecessors) < block) return kNone;
  while (machine.blocks[block].instructions.empty()) {
    if (code.blocks[++block].predecessors.size() != 1) return kNone;
  }
  return machine.blocks[block].instructions[0].position;
}

}  // namespace

program::MachineCode write_machine_code(const program::WaveCode& wave, const VliwCode& code,
                                        const BundleSchedule& schedule,
                                        const Allocation& allocation) {
  program::MachineCode machine;
  machine.blocks.resize(wave.blocks.size());
  ListingWriter writer(code, allocation);
  for (program::BlockId id = 0; id < wave.blocks.size(); ++id) {
    writer.write_block(wave.blocks[id], id, schedule[id], machine.blocks[id]);
  }
  for (program::BlockId id = 0; id < wave.blocks.size(); ++id)
    machine.blocks[id].trip_start = trip_start(code, machine, id);
  return machine;
}

}  // namespace clscope::frontend::vliw
