#include "frontend/vliw/channels.h"

#include <span>

namespace clscope::frontend::vliw {
namespace {

constexpr std::uint8_t kXOrZ = 0b0101;
constexpr std::uint8_t kYOrW = 0b1010;

class ChannelConstrainer {
 public:
  explicit ChannelConstrainer(VliwCode& code) : code_(code) {}

  void run() {
    for (const VliwBlock& block : code_.blocks) {
      for (const Operation& operation : block.operations) constrain_results(operation);
    }
    for (VliwBlock& block : code_.blocks) {
      for (Operation& operation : block.operations) {
        constrain_operands(operation);
        operations_.push_back(std::move(operation));
      }
      block.operations = std::exchange(operations_, {});
    }
  }

 private:
  void constrain_results(const Operation& operation) {
    const auto& results = operation.results;
    // FREXP_64 gives the exponent in y, and the fraction in zw.
    const bool is_frexp = operation.opcode == "FREXP_64";
    if (is_frexp && results.size() == 1) code_.vregs[results[0]].channels = 0b0010;
    if (results.size() < 2 || operation.uses_lds()) return;
    for (unsigned i = 0; i < results.size(); ++i) {
      VirtualRegister& vreg = code_.vregs[results[i]];
      vreg.channels = results.size() > 2 ? 1 << i : i == 0 ? kXOrZ : kYOrW;
      if (is_frexp) vreg.channels &= 0b1100;
      if (results.size() == 2) vreg.partner = results[1 - i];
      if (operation.kind == Operation::Kind::fetch) vreg.group = results[0];
    }
  }

  void copy(Operand& operand, std::uint8_t channels, program::SiteId site) {
    const VregId fresh = code_.add_vreg({.channels = channels});
    operations_.push_back(make_move(fresh, operand, site));
    operand = Operand::vreg(fresh);
  }

  // Makes the operands lie in one GPR, from channel x on, by copying those that cannot.
  void gather(std::span<Operand> operands, program::SiteId site) {
    if (operands.empty()) return;
    const auto group_of = [&](Operand operand) {
      return operand.is_vreg() ? code_.vregs[operand.value].group : kNone;
    };
    const VregId shared = group_of(operands[0]);
    bool in_place = operands[0].is_vreg() && (shared != kNone || operands.size() == 1);
    for (unsigned i = 0; in_place && i < operands.size(); ++i) {
      in_place =
          group_of(operands[i]) == shared && narrow_channels(code_, operands[i].value, 1 << i);
    }
    if (in_place) return;
    for (unsigned i = 0; i < operands.size(); ++i) {
      Operand& operand = operands[i];
      if (!operand.is_vreg() || group_of(operand) != kNone ||
          code_.vregs[operand.value].kind == VirtualRegister::Kind::input ||
          !narrow_channels(code_, operand.value, 1 << i)) {
        copy(operand, 1 << i, site);
      }
      if (operands.size() > 1) code_.vregs[operand.value].group = operands[0].value;
    }
  }

  void constrain_operands(Operation& operation) {
    const std::span<Operand> operands(operation.operands.data(), operation.operands.size());
    if (operation.grouped_from != kNotGrouped) {
      gather(operands.first(operation.grouped_from), operation.site);
      gather(operands.subspan(operation.grouped_from), operation.site);
    }
    for (unsigned i = 0; operation.is_fp64 && i < operands.size(); ++i) {
      const std::uint8_t channels = i % 2 == 0 ? kXOrZ : kYOrW;
      if (operands[i].is_vreg() && !narrow_channels(code_, operands[i].value, channels)) {
        copy(operands[i], channels, operation.site);
      }
    }
  }

  VliwCode& code_;
  std::vector<Operation> operations_;
};

}  // namespace

bool narrow_channels(VliwCode& code, VregId id, std::uint8_t channels) {
  VirtualRegister& vreg = code.vregs[id];
  if ((vreg.channels & channels) == 0) return false;
  vreg.channels &= channels;
  if (vreg.partner != kNone) {
    code.vregs[vreg.partner].channels = (vreg.channels & kXOrZ) << 1 | (vreg.channels & kYOrW) >> 1;
  }
  return true;
}

void constrain_channels(VliwCode& code) { ChannelConstrainer(code).run(); }

}  // namespace clscope::frontend::vliw
