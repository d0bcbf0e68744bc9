#include "frontend/amdgpu/machine_reader.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "arch/isa/opcodes.h"
#include "frontend/amdgpu/access_matcher.h"
#include "frontend/amdgpu/back_end.h"
#include "frontend/amdgpu/index_loops.h"
#include "frontend/amdgpu/printed_operands.h"
#include "frontend/amdgpu/registers.h"
#include "frontend/assembly/machine_statements.h"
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

bool has_two_addresses(const MachineInstruction& instruction) {
  return instruction.opcode.starts_with("DS_READ2") || instruction.opcode.starts_with("DS_WRITE2");
}

bool is_shuffle(const MachineInstruction& instruction) {
  const llvm::StringRef opcode = instruction.opcode;
  return opcode.contains("PERMUTE") || opcode.contains("SWIZZLE");
}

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
         program::Kernel& kernel)
      : function_(function),
        translation_(translation),
        owners_(owners),
        kernel_(kernel),
        instructions_(*function.getSubtarget().getInstrInfo()),
        registers_(*function.getSubtarget().getRegisterInfo()),
        matcher_(kernel.code, translation),
        sites_(kernel.code.sites) {}

  void run() {
    std::uint32_t position = 0;
    for (const MachineBasicBlock& block : function_) {
      first_position_[&block] = position;
      position += llvm::count_if(block.instrs(), is_printed);
    }
    for (const MachineBasicBlock& block : function_) read_block(block);
    match_accesses();
    place_instructions();
    list_removed_accesses();
    tie_index_loops(kernel_);
  }

 private:
  // An instruction on its way to a block of wave code.
  struct Pending {
    MachineInstruction instruction;
    BlockId owner = 0;
    llvm::SmallVector<AccessMatcher::Span, 0> spans;       // One for each address that it has.
    const llvm::MachineMemOperand* chosen_load = nullptr;  // Set if it may be such a load.
  };

  // Whether a branch only skips part of one IR block's code, as in a 64-bit division.
  static bool stays_in_its_block(const MachineBasicBlock& from, const MachineBasicBlock& to) {
    return from.getBasicBlock() == to.getBasicBlock() && to.getNumber() > from.getNumber();
  }

  void read_block(const MachineBasicBlock& block) {
    const std::size_t first = code_.size();
    const Tag index_loop = index_loop_of(block);
    for (const MachineInstr& source : block.instrs()) {
      if (!is_printed(source)) continue;
      Pending& pending =
          code_.emplace_back(Pending{read_instruction(source), owners_.owner_of(source)});
      if (index_loop != kNoTag) pending.instruction.index_loop = index_loop;
      const isa::Opcode opcode = isa::opcode_of(pending.instruction.opcode);
      if (opcode.has(isa::kLoads) || opcode.has(isa::kStores)) read_memory(source, opcode, pending);
    }
    if (code_.size() > first && !block.isEntryBlock())
      code_[first].instruction.label = ".LBB" + std::to_string(function_.getFunctionNumber()) +
                                       "_" + std::to_string(block.getNumber());
  }

  void match_accesses() {
    for (Pending& each : code_) {
      for (AccessMatcher::Span& span : each.spans) matcher_.take_own_bytes(span);
    }
    for (Pending& each : code_) {
      program::MemoryOperation& memory = each.instruction.memory;
      // Two merged accesses are listed in the program's order, and moved in that of their
      // addresses.
      if (each.spans.size() == 2 && matcher_.is_below(each.spans[1], each.spans[0]))
        std::swap(each.spans[0], each.spans[1]);
      for (AccessMatcher::Span& span : each.spans) {
        matcher_.take_other_bytes(span);
        if (has_two_addresses(each.instruction))
          memory.parts_at_first_address = memory.parts.size();
        llvm::append_range(memory.parts, span.parts);
        memory.bytes -= span.repeated_bytes;
      }
    }
    for (Pending& each : code_) {
      if (each.chosen_load == nullptr) continue;
      if (const auto span = matcher_.take_chosen_load(*each.chosen_load, each.owner)) {
        each.instruction.memory.source = AddressSource::accesses;
        each.instruction.memory.parts = span->parts;
      }
    }
  }

  // An access has addresses only in the block of wave code that makes it. If the back end moved it
  // to another, it goes back, to the nearer end of its own. Its waits stay with its result's users.
  void place_instructions() {
    std::vector<program::MachineBlock>& blocks = kernel_.machine.blocks;
    blocks.resize(kernel_.code.blocks.size());
    const auto home_of = [&](const Pending& each) {
      return each.spans.empty() ? each.owner : matcher_.block_of(each.spans.front().anchor);
    };
    for (Pending& each : code_) {
      if (each.owner < home_of(each))
        blocks[home_of(each)].instructions.push_back(std::move(each.instruction));
    }
    for (Pending& each : code_) {
      if (each.owner == home_of(each))
        blocks[each.owner].instructions.push_back(std::move(each.instruction));
    }
    for (Pending& each : code_) {
      std::vector<MachineInstruction>& home = blocks[home_of(each)].instructions;
      if (each.owner > home_of(each)) home.insert(start_of_exit(home), std::move(each.instruction));
    }
  }

  // Once every byte that the machine code moves is accounted for, the back end must have removed
  // the rest. coverage_faults() checks that premise.
  void list_removed_accesses() {
    for (const program::AccessPart& part : uncovered_parts(kernel_.code, kernel_.machine))
      kernel_.machine.omitted.push_back({part, program::Omission::removed});
  }

  MachineInstruction read_instruction(const MachineInstr& source) {
    MachineInstruction instruction;
    instruction.opcode = isa::mnemonic_of_llvm_opcode(instructions_.getName(source.getOpcode()));
    const llvm::DILocation* location = source.getDebugLoc().get();
    instruction.site = translation_.sites.lookup(tag_of(location));
    if (instruction.site == program::SiteId::none) instruction.site = sites_.site_of(location);
    instruction.position = next_position_++;
    instruction.bytes = instructions_.getInstSizeInBytes(source);
    // A jump that is too long for a branch goes through a pair of registers.
    if (source.isIndirectBranch() && source.getParent()->succ_size() == 1)
      instruction.jump = first_position_.at(*source.getParent()->succ_begin());
    for (const llvm::MachineOperand& operand : source.operands()) {
      if (operand.isMBB() && source.isBranch())
        instruction.jump = first_position_.at(operand.getMBB());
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
    if (source.isInlineAsm()) describe_asm_instruction(source, instruction);
    return instruction;
  }

  void read_memory(const MachineInstr& source, const isa::Opcode& opcode, Pending& pending) {
    const MachineInstruction& instruction = pending.instruction;
    program::MemoryOperation& memory = pending.instruction.memory;
    memory.kind = opcode.has(isa::kAtomic)   ? program::AccessKind::atomic
                  : opcode.has(isa::kStores) ? program::AccessKind::store
                                             : program::AccessKind::load;
    memory.returns_value = source.getNumExplicitDefs() > 0 || source.isInlineAsm();
    memory.source = is_shuffle(instruction) ? AddressSource::other_lanes : AddressSource::unknown;
    for (const llvm::MachineMemOperand* operand : source.memoperands())
      locate(operand, source, pending);
    if (source.memoperands_empty() && !is_shuffle(instruction)) locate(nullptr, source, pending);
    if (has_two_addresses(instruction) && source.getNumMemOperands() <= 1 &&
        !pending.spans.empty()) {
      // The two addresses are the halves of one access.
      pending.spans[0].bytes /= 2;
      pending.spans.push_back(AccessMatcher::Span(pending.spans[0]));
      pending.spans[1].offset += pending.spans[1].bytes;
    }
    if (memory.bytes == 0) memory.bytes = 4;
  }

  // Finds where the addresses of one memory operand come from: a spill slot, an access of the wave
  // code, or the argument block. An instruction with no operand is known by its tag alone.
  void locate(const llvm::MachineMemOperand* operand, const MachineInstr& source,
              Pending& pending) const {
    program::MemoryOperation& memory = pending.instruction.memory;
    const auto* slot = llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(
        operand != nullptr ? operand->getPseudoValue() : nullptr);
    const llvm::MachineFrameInfo& frame = function_.getFrameInfo();
    const Tag location = tag_of(source.getDebugLoc().get());
    if (slot == nullptr || !frame.isSpillSlotObjectIndex(slot->getFrameIndex())) {
      AccessMatcher::Span span = matcher_.span_of(operand, location, pending.owner,
                                                  memory.kind == program::AccessKind::load);
      if (span.anchor != kNone) {
        memory.source = AddressSource::accesses;
        memory.bytes += span.bytes;
        pending.spans.push_back(std::move(span));
        return;
      }
    }
    if (operand == nullptr) return;
    if (operand->getSize().hasValue()) memory.bytes += operand->getSize().getValue();
    if (!pending.spans.empty()) return;
    if (operand->getPointerInfo().V.isNull() && memory.kind == program::AccessKind::load &&
        translation_.values.contains(location))
      pending.chosen_load = operand;
    if (operand->getAddrSpace() == kPrivate && operand->getValue() == nullptr) {
      // Besides spills, the back end puts a vector on the stack to index it.
      memory.source = AddressSource::spill;
      memory.offset = (slot != nullptr ? frame.getObjectOffset(slot->getFrameIndex()) : 0) +
                      operand->getOffset();
    } else if (const auto offset = argument_offset(*operand)) {
      memory.source = AddressSource::arguments;
      memory.offset = *offset;
    }
  }

  // Its offset in the argument block, if it lies there.
  std::optional<std::uint32_t> argument_offset(const llvm::MachineMemOperand& operand) const {
    if (operand.getValue() == nullptr)
      return operand.getAddrSpace() == kConstant ? std::optional(operand.getOffset())
                                                 : std::nullopt;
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
      default: break;
    }
    // A struct that is passed by value, or the descriptor of an image.
    if (!operand.getValue()->hasUseList()) return std::nullopt;
    for (const llvm::User* user : operand.getValue()->users()) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
      const auto found = translation_.argument_reads.find(load != nullptr ? tag_of(*load) : kNoTag);
      if (found != translation_.argument_reads.end()) return found->second + operand.getOffset();
    }
    return std::nullopt;
  }

  llvm::MachineFunction& function_;
  const Translation& translation_;
  const BlockOwners& owners_;
  program::Kernel& kernel_;
  const llvm::TargetInstrInfo& instructions_;
  Registers registers_;
  AccessMatcher matcher_;
  SiteFinder sites_;
  std::vector<Pending> code_;  // In the order of the listing.
  llvm::DenseMap<const MachineBasicBlock*, std::uint32_t> first_position_;
  std::uint32_t next_position_ = 0;
};

}  // namespace

void read_machine_code(llvm::MachineFunction& function, const Translation& translation,
                       const BlockOwners& owners, program::Kernel& kernel) {
  Reader(function, translation, owners, kernel).run();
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
