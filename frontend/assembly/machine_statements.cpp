#include "frontend/assembly/machine_statements.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InlineAsm.h>

#include "arch/isa/meaning.h"
#include "frontend/amdgpu/registers.h"
#include "frontend/assembly/template.h"

namespace clscope::frontend {
namespace {

using program::RegisterFile;
using program::RegisterRange;

std::string asm_operand_text(const llvm::MachineOperand& operand,
                             const llvm::TargetRegisterInfo& info) {
  if (operand.isImm()) return std::to_string(operand.getImm());
  if (!operand.isReg()) throw AssemblyError("an operand is neither a register nor a number");
  const std::optional<RegisterRange> range = Registers(info).range_of(operand);
  if (!range || range->file == RegisterFile::special)
    return llvm::StringRef(info.getName(operand.getReg())).lower();
  const llvm::StringRef name = info.getName(operand.getReg());
  return register_text(range->file == RegisterFile::vector ? 'v' : 's', range->first,
                       range->count) +
         (name.ends_with("_LO16")   ? ".l"
          : name.ends_with("_HI16") ? ".h"
                                    : "");
}

// Each operand of the source is a word of flags, and then what it counts. Clobbers come last.
std::string final_text_of(const llvm::MachineInstr& statement) {
  const llvm::TargetRegisterInfo& info = *statement.getMF()->getSubtarget().getRegisterInfo();
  std::vector<std::string> operands;
  for (unsigned index = llvm::InlineAsm::MIOp_FirstOperand;
       index + 1 < statement.getNumOperands() && statement.getOperand(index).isImm();) {
    const llvm::InlineAsm::Flag flags(statement.getOperand(index).getImm());
    if (flags.isClobberKind()) break;
    operands.push_back(asm_operand_text(statement.getOperand(index + 1), info));
    index += 1 + flags.getNumOperandRegisters();
  }
  return fill_template(statement.getOperand(llvm::InlineAsm::MIOp_AsmString).getSymbolName(),
                       operands);
}

// What is known of an instruction travels as a comment in its text.
const char* annotated_text(const AssembledInstruction& instruction, const Subtarget& subtarget,
                           llvm::MachineFunction& function) {
  return function.createExternalSymbolName(fmt::format("{} ; {} {} {} {}", instruction.text,
                                                       instruction.opcode, instruction.bytes,
                                                       subtarget.generation, subtarget.wave_size));
}

// The statement itself becomes the last instruction. It keeps its operands, from which LLVM counts
// the kernel's registers.
void split_statement(llvm::MachineInstr& statement,
                     const std::vector<AssembledInstruction>& instructions,
                     const Subtarget& subtarget) {
  llvm::MachineFunction& function = *statement.getMF();
  const char* last = "";
  for (const AssembledInstruction& each : instructions) {
    last = annotated_text(each, subtarget, function);
    if (&each == &instructions.back()) break;
    llvm::BuildMI(*statement.getParent(), statement, statement.getDebugLoc(), statement.getDesc())
        .addExternalSymbol(last)
        .addImm(llvm::InlineAsm::Extra_HasSideEffects);
  }
  statement.getOperand(llvm::InlineAsm::MIOp_AsmString).ChangeToES(last);
}

// Adds a location's registers, and joins them to the last ones if they follow those.
void add_registers(const program::Location& location, unsigned wave_size,
                   std::vector<RegisterRange>& ranges) {
  namespace special = program::scalar_register;
  const bool is_vector = location.storage == program::Storage::vector;
  const bool is_pair = location.storage == program::Storage::lane_mask && wave_size == 64;
  RegisterRange range{is_vector ? RegisterFile::vector : RegisterFile::scalar,
                      static_cast<std::uint16_t>(location.index),
                      static_cast<std::uint16_t>(is_pair ? 2 : 1)};
  if (!is_vector && location.index >= special::kVcc) {
    // In the order of their numbers in a RegisterRange.
    constexpr std::array kSpecials = {special::kVcc, special::kExec, special::kScc, special::kM0};
    const auto* found = std::ranges::find(kSpecials, location.index / 2 * 2);
    if (found == kSpecials.end()) return;
    range = {RegisterFile::special, static_cast<std::uint16_t>(found - kSpecials.begin())};
  } else if (!ranges.empty() && ranges.back().file == range.file &&
             ranges.back().first + ranges.back().count == range.first) {
    ranges.back().count += range.count;
    return;
  }
  const auto overlaps = [&](const RegisterRange& other) {
    return other.file == range.file && other.first < range.first + range.count &&
           range.first < other.first + other.count;
  };
  if (llvm::none_of(ranges, overlaps)) ranges.push_back(range);
}

}  // namespace

void split_asm_statements(llvm::MachineFunction& function, const Subtarget& subtarget) {
  std::optional<Assembler> assembler;
  for (llvm::MachineBasicBlock& block : function) {
    for (llvm::MachineInstr& statement : block) {
      if (!statement.isInlineAsm()) continue;
      if (!assembler) assembler.emplace(subtarget);
      std::vector<AssembledInstruction> instructions;
      try {
        instructions = assembler->assemble(final_text_of(statement));
      } catch (const AssemblyError& error) {
        // An exception cannot pass through LLVM.
        function.getFunction().getContext().diagnose(
            llvm::DiagnosticInfoGenericWithLoc(llvm::Twine("inline assembly: ") + error.what(),
                                               function.getFunction(), statement.getDebugLoc()));
      }
      split_statement(statement, instructions, subtarget);
    }
  }
}

void describe_asm_instruction(const llvm::MachineInstr& source,
                              program::MachineInstruction& instruction) {
  const auto [text, comment] =
      llvm::StringRef(source.getOperand(llvm::InlineAsm::MIOp_AsmString).getSymbolName())
          .split(" ; ");
  llvm::SmallVector<llvm::StringRef, 4> facts;
  comment.split(facts, ' ');
  arch::isa::Chip chip;
  instruction.opcode = facts[0];
  facts[1].getAsInteger(10, instruction.bytes);
  facts[2].getAsInteger(10, chip.generation);
  facts[3].getAsInteger(10, chip.wave_size);
  instruction.reads.clear();
  instruction.writes.clear();
  const std::optional<arch::isa::Meaning> meaning =
      meaning_of(arch::isa::parse_assembly(text), chip);
  if (!meaning) return;
  for (const auto& read : meaning->reads)
    add_registers(read.location, chip.wave_size, instruction.reads);
  for (const auto& write : meaning->writes)
    add_registers(write.location, chip.wave_size, instruction.writes);
}

}  // namespace clscope::frontend
