// Translates an asm statement: its inputs go into registers, the meaning of each instruction is
// emitted, and the outputs are what their registers then hold.
#include "frontend/assembly/named_registers.h"
#include "frontend/wave/translator.h"

namespace clscope::frontend {

Parts Translator::inline_assembly(const llvm::CallBase& call) {
  const Statement& statement = statements_.read(call);
  // What an earlier statement left in a stand-in register need not exist in this block.
  for (const StatementOperand& output : statement.outputs) {
    for (unsigned index = 0; index < output.words; ++index) {
      if (!statement.named_reads.contains(output.word(index)))
        registers_.write(output.word(index), wave_.i32(0));
    }
  }
  for (const StatementOperand& input : statement.inputs) {
    const llvm::Value* value = call.getArgOperand(input.argument);
    Parts words = to_words(parts(value), value->getType());
    // A tied input may be narrower than its output.
    words.resize(input.words, wave_.i32(0));
    // LLVM gives a vector register to an "s" operand that differs between lanes, so each lane keeps
    // its own.
    for (unsigned index = 0; index < input.words; ++index)
      registers_.write(input.word(index), words[index]);
  }
  for (const arch::isa::Meaning& meaning : statement.meanings) registers_.run(meaning);

  Parts made;
  for (const auto& [number, output] : llvm::enumerate(statement.outputs)) {
    Parts words;
    for (unsigned index = 0; index < output.words; ++index)
      words.push_back(registers_.read(output.word(index)));
    llvm::Type* type = call.getType();
    made.append(from_words(words, type->isStructTy() ? type->getStructElementType(number) : type));
  }
  return made;
}

Parts Translator::named_register_marker(const llvm::CallBase& call) {
  const auto number = [&](unsigned index) {
    return static_cast<std::uint32_t>(*wave_.constant_of(single(call.getArgOperand(index))));
  };
  const Register named{static_cast<program::Storage>(number(0)), number(1)};
  if (call.getCalledOperand()->getName() == kGetRegister) return {registers_.read(named)};
  registers_.write(named, single(call.getArgOperand(2)));
  return {};
}

}  // namespace clscope::frontend
