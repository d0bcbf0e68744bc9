#include "frontend/amdgpu/machine_reader.h"

#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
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

class Reader {
 public:
  Reader(llvm::MachineFunction& function, const Translation& translation, program::Kernel& kernel,
         Locations& locations)
      : function_(function),
        translation_(translation),
        kernel_(kernel),
        locations_(locations),
        instructions_(*function.getSubtarget().getInstrInfo()),
        registers_(*function.getSubtarget().getRegisterInfo()),
        dominators_(function),
        loops_(dominators_) {}

  void run() {
    kernel_.machine.blocks.resize(kernel_.code.blocks.size());
    for (const MachineBasicBlock& block : function_) read_block(block);
  }

 private:
  // The blocks of wave code that this block's IR became: one, and another after each barrier. Null
  // for a block that the back end added.
  const llvm::SmallVector<BlockId, 1>* segments_of(const MachineBasicBlock& block) const {
    if (block.getBasicBlock() == nullptr) return nullptr;
    const auto found = translation_.blocks.find(tag_of(*block.getBasicBlock()));
    return found != translation_.blocks.end() ? &found->second : nullptr;
  }

  // A block that the structuriser added runs about as often as the nearest block that dominates it
  // in the same loop. Failing that, it is charged to the block that it leads to.
  BlockId stand_in_for(const MachineBasicBlock& block) const {
    const llvm::MachineLoop* loop = loops_.getLoopFor(&block);
    for (const auto* node = dominators_.getNode(&block); node != nullptr; node = node->getIDom()) {
      if (loop != nullptr && !loop->contains(node->getBlock())) break;
      const auto* segments = segments_of(*node->getBlock());
      if (segments != nullptr && loops_.getLoopFor(node->getBlock()) == loop)
        return segments->back();
    }
    const BlockId following = first_reached_from(block);
    return following != kNone ? following : 0;
  }

  // The first block of wave code that control reaches from here with no choice on the way, or
  // kNone.
  BlockId first_reached_from(const MachineBasicBlock& start) const {
    const MachineBasicBlock* block = &start;
    for (int hops = 0; hops < 8; ++hops) {
      if (const auto* segments = segments_of(*block)) return segments->front();
      if (block->succ_size() != 1) break;
      block = *block->succ_begin();
    }
    return kNone;
  }

  // Whether a branch only skips part of one IR block's code, as in a 64-bit division.
  static bool stays_in_its_block(const MachineBasicBlock& from, const MachineBasicBlock& to) {
    return from.getBasicBlock() == to.getBasicBlock() && to.getNumber() > from.getNumber();
  }

  void read_block(const MachineBasicBlock& block) {
    std::vector<MachineInstruction> read;
    std::vector<Tag> tags;
    for (const MachineInstr& instruction : block.instrs()) {
      if (!is_printed(instruction)) continue;
      read.push_back(read_instruction(instruction));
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

    const auto* segments = segments_of(block);
    const BlockId stand_in = segments == nullptr ? stand_in_for(block) : kNone;
    unsigned& barriers_passed = barriers_passed_[block.getBasicBlock()];
    for (MachineInstruction& instruction : read) {
      const BlockId owner =
          segments == nullptr
              ? stand_in
              : (*segments)[std::min<std::size_t>(barriers_passed, segments->size() - 1)];
      if (isa::unit_of(instruction) == isa::Unit::barrier) ++barriers_passed;
      kernel_.machine.blocks[owner].instructions.push_back(std::move(instruction));
    }
  }

  MachineInstruction read_instruction(const MachineInstr& source) {
    MachineInstruction instruction;
    instruction.opcode = isa::mnemonic_of_llvm_opcode(instructions_.getName(source.getOpcode()));
    instruction.line = line_of(source.getDebugLoc().get());
    instruction.position = next_position_++;
    instruction.bytes = instructions_.getInstSizeInBytes(source);
    for (const llvm::MachineOperand& operand : source.operands()) {
      if (operand.isMBB() && !stays_in_its_block(*source.getParent(), *operand.getMBB())) {
        instruction.branch_target = first_reached_from(*operand.getMBB());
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
  program::Kernel& kernel_;
  Locations& locations_;
  const llvm::TargetInstrInfo& instructions_;
  Registers registers_;
  llvm::MachineDominatorTree dominators_;
  llvm::MachineLoopInfo loops_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> barriers_passed_;
  std::uint32_t next_position_ = 0;
};

}  // namespace

void read_machine_code(llvm::MachineFunction& function, const Translation& translation,
                       program::Kernel& kernel, Locations& locations) {
  Reader(function, translation, kernel, locations).run();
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
