// LLVM's assembler for one chip. It checks what a user wrote, and gives it back as a listing would
// print it, which is the one spelling that arch/isa reads.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "frontend/amdgpu/subtarget.h"

namespace clscope::frontend {

struct AssembledInstruction {
  std::string text;
  std::string opcode;  // As program::MachineInstruction has it.
  std::uint32_t bytes = 0;
};

// Its message follows "inline assembly: ". Whoever catches it knows the source position.
class AssemblyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Assembler {
 public:
  explicit Assembler(const Subtarget& subtarget);
  ~Assembler();

  // Macros and repeats are expanded. Throws AssemblyError, also for data among the instructions.
  std::vector<AssembledInstruction> assemble(const std::string& text) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace clscope::frontend
