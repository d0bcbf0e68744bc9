#include "program/machine_code.h"

namespace clscope::program {
namespace {

template <class Instruction>
std::vector<Instruction*> listing_of(auto& code) {
  std::vector<Instruction*> listing;
  for (auto& block : code.blocks) {
    for (Instruction& each : block.instructions) {
      if (each.position >= listing.size()) listing.resize(each.position + 1);
      listing[each.position] = &each;
    }
  }
  return listing;
}

}  // namespace

std::vector<const MachineInstruction*> by_position(const MachineCode& code) {
  return listing_of<const MachineInstruction>(code);
}

std::vector<MachineInstruction*> by_position(MachineCode& code) {
  return listing_of<MachineInstruction>(code);
}

std::vector<std::string> stepped_texts(const MachineInstruction& instruction) {
  return instruction.stepped_as.empty() ? std::vector{instruction.text} : instruction.stepped_as;
}

}  // namespace clscope::program
