#include "frontend/assembly/template.h"

#include <fmt/core.h>

#include "frontend/assembly/assembler.h"

namespace clscope::frontend {

std::string fill_template(llvm::StringRef text, llvm::ArrayRef<std::string> operands) {
  std::string filled;
  for (std::size_t at = text.find('$'); at != llvm::StringRef::npos; at = text.find('$')) {
    filled += text.take_front(at);
    text = text.drop_front(at + 1);
    if (text.consume_front("$")) {
      filled += '$';
      continue;
    }
    // What "%=" becomes: a number for labels. Each statement is assembled by itself, so any will
    // do.
    if (text.consume_front("{:uid}")) {
      filled += '0';
      continue;
    }
    const bool has_braces = text.consume_front("{");
    std::size_t index = 0;
    if (text.consumeInteger(10, index) || index >= operands.size())
      throw AssemblyError("its text has braces, or names an operand that it lacks");
    llvm::StringRef operand = operands[index];
    if (has_braces) {
      llvm::StringRef modifier;
      std::tie(modifier, text) = text.split('}');
      if (modifier == ":n") {
        if (!operand.consume_front("-")) filled += '-';
      } else if (!modifier.empty() && modifier != ":c" && modifier != ":r") {
        throw AssemblyError("AMD's operands have no modifier '" + modifier.drop_front().str() +
                            "'");
      }
    }
    filled += operand;
  }
  return filled += text;
}

std::string register_text(char file, unsigned first, unsigned count) {
  return count == 1 ? fmt::format("{}{}", file, first)
                    : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

}  // namespace clscope::frontend
