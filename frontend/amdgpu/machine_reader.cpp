#include "frontend/amdgpu/machine_reader.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bitset>

#include "arch/isa/opcodes.h"
#include "frontend/amdgpu/back_end.h"
#include "frontend/amdgpu/printed_operands.h"
#include "frontend/amdgpu/registers.h"
#include "frontend/ir_support.h"
#include "program/access_coverage.h"
#include "program/argument_block.h"

namespace clscope::frontend {
namespace {

namespace isa = arch::isa;
using llvm::MachineBasicBlock;
using llvm::MachineInstr;
using program::AddressSource;
using program::BlockId;
using program::kNone;
using program::MachineInstruction;
using program::RegisterFile;
using program::RegisterRange;

// The registers whose values will still be read, while going through a block backwards.
class LiveRegisters {
 public:
  void set(const RegisterRange& range, bool live) {
    if (range.file == RegisterFile::special) return;
    for (unsigned number = range.first; number < range.first + range.count; ++number) {
      (range.file == RegisterFile::vector ? vector_ : scalar_)[number % 256] = live;
    }
  }
  void record(MachineInstruction& instruction) const {
    instruction.live_vector_registers = vector_.count();
    instruction.live_scalar_registers = scalar_.count();
  }

 private:
  std::bitset<256> vector_;
  std::bitset<256> scalar_;
};

// Where the branches or the barrier that end a block begin.
auto start_of_exit(std::vector<MachineInstruction>& code) {
  return std::find_if(code.rbegin(), code.rend(),
                      [](const MachineInstruction& instruction) {
                        const isa::Unit unit = isa::unit_of(instruction);
                        return unit != isa::Unit::branch && unit != isa::Unit::barrier;
                      })
      .base();
}

class Reader {
 public:
  Reader(llvm::MachineFunction& function, const Translation& translation, const BlockOwners& owners,
         program::Kernel& kernel, Locations& locations)
      : function_(function),
        translation_(translation),
        owners_(owners),
        kernel_(kernel),
        locations_(locations),
        instructions_(*function.getSubtarget().getInstrInfo()),
        registers_(*function.getSubtarget().getRegisterInfo()),
        block_of_access_(program::blocks_of_accesses(kernel.code)) {}

  void run() {
    kernel_.machine.blocks.resize(kernel_.code.blocks.size());
    for (const MachineBasicBlock& block : function_) read_block(block);
    for (MachineInstruction& instruction : llvm::reverse(hoisted_)) {
      auto& code = code_with_access_of(instruction);
      code.insert(code.begin(), std::move(instruction));
    }
    for (MachineInstruction& instruction : sunk_) {
      auto& code = code_with_access_of(instruction);
      code.insert(start_of_exit(code), std::move(instruction));
    }
  }

 private:
  // Whether a branch only skips part of one IR block's code, as in a 64-bit division.
  static bool stays_in_its_block(const MachineBasicBlock& from, const MachineBasicBlock& to) {
    return from.getBasicBlock() == to.getBasicBlock() && to.getNumber() > from.getNumber();
  }

  void read_block(const MachineBasicBlock& block) {
    std::vector<MachineInstruction> read;
    std::vector<Tag> tags;
    std::vector<BlockId> owners;
    for (const MachineInstr& instruction : block.instrs()) {
      if (!is_printed(instruction)) continue;
      read.push_back(read_instruction(instruction));
      owners.push_back(owners_.owner_of(instruction));
      tags.push_back(tag_of(instruction.getDebugLoc().get()));
      if (isa::opcode_of(read.back().opcode).has(isa::kIndexesRegisters))
        locations_.indexes_registers.insert(tags.back());
    }
    if (read.empty()) return;
    if (!block.isEntryBlock())
      read.front().label = ".LBB" + std::to_string(function_.getFunctionNumber()) + "_" +
                           std::to_string(block.getNumber());
    count_live_registers(block, read);
    note_results(read, tags);
    for (const auto& [instruction, owner] : llvm::zip(read, owners)) place(instruction, owner);
  }

  // An access has addresses only in the block of wave code that makes it. If the back end moved it
  // to another, it goes back, to the nearer end of its own. Its waits stay with its result's users.
  void place(MachineInstruction& instruction, BlockId owner) {
    const std::vector<std::uint32_t>& accesses = instruction.memory.accesses;
    const BlockId home = accesses.empty() ? owner : block_of_access_[accesses.front()];
    if (home == owner) {
      kernel_.machine.blocks[owner].instructions.push_back(std::move(instruction));
    } else {
      (owner < home ? hoisted_ : sunk_).push_back(std::move(instruction));
    }
  }

  std::vector<MachineInstruction>& code_with_access_of(const MachineInstruction& instruction) {
    return kernel_.machine.blocks[block_of_access_[instruction.memory.accesses.front()]]
        .instructions;
  }

  MachineInstruction read_instruction(const MachineInstr& source) {
    MachineInstruction instruction;
    instruction.opcode = isa::mnemonic_of_llvm_opcode(instructions_.getName(source.getOpcode()));
    instruction.line = line_of(source.getDebugLoc().get());
    instruction.position = next_position_++;
    instruction.bytes = instructions_.getInstSizeInBytes(source);
    for (const llvm::MachineOperand& operand : source.operands()) {
      if (operand.isMBB() && !stays_in_its_block(*source.getParent(), *operand.getMBB())) {
        instruction.branch_target = owners_.first_reached_from(*operand.getMBB());
      }
      const std::optional<RegisterRange> range = registers_.range_of(operand);
      // An implicit operand in the ordinary registers only keeps a whole tuple alive.
      if (!range || (operand.isImplicit() && range->file != RegisterFile::special)) continue;
      if (operand.isDef()) {
        instruction.writes.push_back(*range);
      } else if (!operand.isUndef()) {
        instruction.reads.push_back(*range);
      }
    }
    const isa::Opcode opcode = isa::opcode_of(instruction.opcode);
    if (opcode.has(isa::kLoads) || opcode.has(isa::kStores))
      read_memory(source, opcode, instruction);
    return instruction;
  }

  void read_memory(const MachineInstr& source, const isa::Opcode& opcode,
                   MachineInstruction& instruction) {
    program::MemoryOperation& memory = instruction.memory;
    memory.kind = opcode.has(isa::kAtomic)   ? program::AccessKind::atomic
                  : opcode.has(isa::kStores) ? program::AccessKind::store
                                             : program::AccessKind::load;
    memory.returns_value = source.getNumExplicitDefs() > 0;
    memory.source = AddressSource::unknown;
    for (const llvm::MachineMemOperand* operand : source.memoperands()) {
      if (operand->getSize().hasValue()) memory.bytes += operand->getSize().getValue();
      locate(*operand, source, memory);
    }
    if (memory.bytes == 0) memory.bytes = 4;
    if (memory.source == AddressSource::arguments && !instruction.writes.empty()) {
      const RegisterRange& written = instruction.writes.front();
      for (std::uint16_t word = 0; word < written.count; ++word) {
        locations_.by_argument_offset[memory.offset / 4 * 4 + 4 * word].push_back(
            place_in({written.file, static_cast<std::uint16_t>(written.first + word)}));
      }
    }
  }

  // Finds where the addresses of one memory operand come from: a spill slot, an access of the wave
  // code, or the argument block.
  void locate(const llvm::MachineMemOperand& operand, const MachineInstr& source,
              program::MemoryOperation& memory) const {
    const auto* slot =
        llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(operand.getPseudoValue());
    if (slot != nullptr && function_.getFrameInfo().isSpillSlotObjectIndex(slot->getFrameIndex())) {
      memory.source = AddressSource::spill;
      memory.offset =
          function_.getFrameInfo().getObjectOffset(slot->getFrameIndex()) + operand.getOffset();
      return;
    }
    Tag tag = tag_of_scopes(operand.getAAInfo().Scope);
    if (tag == kNoTag) tag = tag_of(source.getDebugLoc().get());
    if (const auto found = translation_.accesses.find(tag); found != translation_.accesses.end()) {
      if (!llvm::is_contained(memory.accesses, found->second.front()))
        memory.accesses.push_back(found->second.front());
      memory.source = AddressSource::accesses;
      const program::Access& access = kernel_.code.accesses[found->second.front()];
      const bool is_inside =
          operand.getOffset() > 0 && operand.getOffset() < access.count * access.element_bytes;
      if (source.getNumMemOperands() == 1 && is_inside) memory.offset = operand.getOffset();
    } else if (const auto offset = argument_offset(operand); offset && memory.accesses.empty()) {
      memory.source = AddressSource::arguments;
      memory.offset = *offset;
    }
  }

  // Its offset in the argument block, if it lies there.
  std::optional<std::uint32_t> argument_offset(const llvm::MachineMemOperand& operand) const {
    if (operand.getAddrSpace() != kConstant) return std::nullopt;
    if (operand.getValue() == nullptr) return operand.getOffset();
    llvm::APInt offset(64, operand.getOffset(), true);
    const llvm::Value* base = operand.getValue()->stripAndAccumulateConstantOffsets(
        function_.getDataLayout(), offset, true);
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(base);
    switch (call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
      case llvm::Intrinsic::amdgcn_dispatch_ptr:
        offset += program::hidden::kDispatchPacket;
        [[fallthrough]];
      case llvm::Intrinsic::amdgcn_implicitarg_ptr:
        offset += kernel_.hidden_arguments_offset;
        [[fallthrough]];
      case llvm::Intrinsic::amdgcn_kernarg_segment_ptr: return offset.getZExtValue();
      default: return std::nullopt;
    }
  }

  void count_live_registers(const MachineBasicBlock& block, std::vector<MachineInstruction>& read) {
    LiveRegisters live;
    for (const MachineBasicBlock* next : block.successors()) {
      for (const auto& entering : next->liveins_dbg()) {
        if (const auto range = registers_.range_of(entering.PhysReg.id())) live.set(*range, true);
      }
    }
    for (MachineInstruction& instruction : llvm::reverse(read)) {
      live.record(instruction);
      for (const RegisterRange& range : instruction.writes) live.set(range, false);
      for (const RegisterRange& range : instruction.reads) live.set(range, true);
    }
  }

  // An IR instruction's result is whatever its machine instructions write and do not consume
  // themselves.
  void note_results(const std::vector<MachineInstruction>& read, const std::vector<Tag>& tags) {
    llvm::DenseMap<Tag, llvm::SmallVector<RegisterRange, 2>> results;
    for (const auto& [instruction, tag] : llvm::zip(read, tags)) {
      if (tag == kNoTag || instruction.writes.empty() ||
          instruction.memory.source == AddressSource::spill)
        continue;
      auto& ranges = results[tag];
      llvm::erase_if(ranges, [&](const RegisterRange& earlier) {
        return llvm::any_of(instruction.reads,
                            [&](const RegisterRange& used) { return overlap(earlier, used); });
      });
      const RegisterRange& written = instruction.writes.front();
      // EXEC and M0 steer the wave. Only VCC and SCC among the special registers hold values.
      const bool is_control =
          written.file == RegisterFile::special && written.first != 0 && written.first != 2;
      if (!is_control) ranges.push_back(written);
    }
    for (const auto& [tag, ranges] : results) {
      for (const RegisterRange& range : ranges) locations_.by_tag[tag].push_back(place_in(range));
    }
  }

  llvm::MachineFunction& function_;
  const Translation& translation_;
  const BlockOwners& owners_;
  program::Kernel& kernel_;
  Locations& locations_;
  const llvm::TargetInstrInfo& instructions_;
  Registers registers_;
  std::vector<BlockId> block_of_access_;
  // Accesses that the back end moved to an earlier block, and to a later one.
  std::vector<MachineInstruction> hoisted_;
  std::vector<MachineInstruction> sunk_;
  std::uint32_t next_position_ = 0;
};

}  // namespace

void read_machine_code(llvm::MachineFunction& function, const Translation& translation,
                       const BlockOwners& owners, program::Kernel& kernel, Locations& locations) {
  Reader(function, translation, owners, kernel, locations).run();
}

void add_listing(const std::vector<std::string>& lines, program::MachineCode& code) {
  for (program::MachineBlock& block : code.blocks) {
    for (MachineInstruction& instruction : block.instructions) {
      instruction.text = lines.at(instruction.position);
      read_printed_operands(instruction);
    }
  }
}

}  // namespace clscope::frontend
