// Checks TeraScale machine code from its text alone. It shares no code with the packer, and takes
// its rules from AMD's manuals, not from the cards' keys.
#pragma once

#include <string>
#include <vector>

#include "program/program.h"

namespace clscope::tests {

enum class Generation : std::uint8_t { r700, evergreen, cayman };

// "MULADD R1.x, -R0.y, PV.z" or "VFETCH R1.x R1.y <- R0.x +16".
struct PrintedOperation {
  explicit PrintedOperation(const std::string& text);

  std::string opcode;
  std::vector<std::string> results;
  std::vector<std::string> sources;
  std::uint32_t offset = 0;
};

std::string without_modifiers(const std::string& source);
bool is_number(const std::string& source);
std::uint32_t bits_of(const std::string& number);

// Slots, ports, literals, clauses, and that whatever is read has been written.
std::vector<std::string> broken_rules(const program::Kernel& kernel, Generation generation);

}  // namespace clscope::tests
