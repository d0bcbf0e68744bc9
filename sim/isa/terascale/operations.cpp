#include "sim/isa/terascale/operations.h"

#include <bit>
#include <charconv>
#include <string>

#include "sim/isa/machine_group.h"

namespace clscope::sim::terascale {
namespace {

using Kind = Operand::Kind;

// Takes one word of a listing apart, from the left.
class Word {
 public:
  explicit Word(std::string_view text) : whole_(text), rest_(text) {}

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::uint32_t number() {
    const int base = take("0x") ? 16 : 10;
    std::uint32_t value = 0;
    const auto [end, error] =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) fail();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  Operand operand() {
    if (take("____")) return {};
    if (take("1.0")) return {Kind::literal, std::bit_cast<std::uint32_t>(1.0F)};
    if (take("0.5")) return {Kind::literal, std::bit_cast<std::uint32_t>(0.5F)};
    const bool has_minus = take("-");
    if (starts_with_digit()) return {Kind::literal, has_minus ? -number() : number()};
    const bool absolute = take("|");
    Operand named = name();
    named.negate = has_minus;
    named.absolute = absolute;
    return named;
  }

 private:
  [[noreturn]] void fail() const {
    throw StepError("the operand " + std::string(whole_) + " is not known");
  }
  bool starts_with_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  std::uint32_t channel() {
    take("]");
    for (std::uint32_t index = 0; const char* name : {".x", ".y", ".z", ".w"}) {
      if (take(name)) return index;
      ++index;
    }
    fail();
  }
  std::uint32_t register_channel() {
    const std::uint32_t first = kChannels * number();
    return first + channel();
  }

  Operand name() {
    if (take("R[AR.x+")) return {Kind::relative, register_channel()};
    if (take("R")) return {Kind::gpr, register_channel()};
    if (take("T")) return {Kind::temporary, register_channel()};
    if (take("PV")) return {Kind::forwarded, channel()};
    if (take("PS")) return {Kind::forwarded, kChannels + (starts_with_digit() ? number() - 1 : 0)};
    if (take("OQA")) return {Kind::queue, 0};
    if (take("OQB")) return {Kind::queue, 1};
    if (take("AR.x")) return {Kind::address};
    if (!take("KC")) fail();
    const std::uint32_t buffer = number();
    if (!take("[")) fail();
    return {Kind::constant, register_channel(), buffer};
  }

  std::string_view whole_;
  std::string_view rest_;
};

// "MULADD_IEEE R1.x, -R0.y, PV.z, 1.0", "VFETCH R1.x R1.y <- R0.x +16" or "JUMP false:B7".
Operation parse(std::string_view text, const program::MemoryOperation& memory, bool is_slot) {
  const auto next_word = [&] {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    return word;
  };
  Operation operation{.opcode = next_word(), .memory = &memory};
  operation.meaning = arch::isa::find_terascale_meaning(operation.opcode);
  for (bool are_sources = false; !text.empty(); are_sources = are_sources || is_slot) {
    Word word(next_word());
    if (word.take("<-")) {
      are_sources = true;
    } else if (word.take("+")) {
      operation.offset = word.number();
    } else if (word.take("FORMAT(")) {
      operation.element_bytes = word.number() / 8;
    } else if (word.take("RESOURCE(")) {
      operation.resource = word.number();
    } else if (word.take("SAMPLER(")) {
      operation.sampler = word.operand();
    } else if (word.take("true:B")) {
      operation.if_true = word.number();
    } else if (word.take("false:B")) {
      operation.if_false = word.number();
    } else if (word.take("B")) {
      operation.if_true = operation.if_false = word.number();
    } else {
      do {
        (are_sources ? operation.sources : operation.results).push_back(word.operand());
      } while (word.take("+"));
    }
  }
  return operation;
}

}  // namespace

std::vector<Operation> operations_of(const program::MachineInstruction& instruction) {
  if (instruction.slots.empty()) return {parse(instruction.text, instruction.memory, false)};
  std::vector<Operation> operations;
  for (const program::VliwSlot& slot : instruction.slots) {
    operations.push_back(parse(slot.text, slot.memory, true));
    operations.back().slot = slot.slot;
  }
  return operations;
}

}  // namespace clscope::sim::terascale
