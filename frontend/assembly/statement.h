// One asm statement, read before any register is allocated. Each operand that leaves the choice of
// its register to the compiler gets a stand-in that the text does not name, so that the statement
// assembles and the table of arch/isa gives the meaning of each instruction.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "arch/isa/meaning.h"
#include "frontend/assembly/assembler.h"

namespace llvm {
class CallBase;
class Type;
}  // namespace llvm

namespace clscope::frontend {

// A vector or a scalar register.
using Register = program::Location;

struct StatementOperand {
  Register first;
  unsigned words = 1;
  unsigned argument = 0;  // Of the call, for an input.

  Register word(unsigned index) const { return {first.storage, first.index + index}; }
};

struct Statement {
  std::vector<StatementOperand> inputs;   // Without those that are numbers in the text.
  std::vector<StatementOperand> outputs;  // In the order of the call's results.
  std::vector<arch::isa::Meaning> meanings;
  // Of the registers that the source names, such as vcc: those whose earlier values it reads, and
  // those that it sets.
  std::set<Register> named_reads;
  std::set<Register> named_writes;
};

class StatementReader {
 public:
  StatementReader(const Subtarget& subtarget, bool is_vliw)
      : subtarget_(subtarget), is_vliw_(is_vliw) {}

  // Throws program::BuildError for a statement that the simulator cannot run.
  const Statement& read(const llvm::CallBase& call);
  // The registers that hold a location: two for a lane mask of 64 bits, and otherwise one.
  std::vector<Register> registers_of(const program::Location& location) const;

 private:
  void add_meanings(const std::string& text, Statement& statement);
  void find_named_registers(const std::set<Register>& stand_ins, Statement& statement) const;

  const Subtarget& subtarget_;
  bool is_vliw_;
  std::optional<Assembler> assembler_;  // It is made for the first statement.
  // By the statement's InlineAsm, and its text with the operands filled in.
  std::map<std::pair<const void*, std::string>, Statement> known_;
};

// "v4", "s2" or "vcc".
std::string name_of(const Register& location);

}  // namespace clscope::frontend
