#include "frontend/vliw/lower.h"

#include <algorithm>
#include <set>

#include "frontend/vliw/accesses.h"
#include "frontend/vliw/arithmetic.h"
#include "frontend/vliw/sizes.h"
#include "program/argument_block.h"

namespace clscope::frontend::vliw {
namespace {

using program::BlockId;
using program::Op;
using program::ValueId;
using program::Width;

void remove_unused(VliwCode& code) {
  std::vector<SmallVector<const Operation*, 1>> writers(code.vregs.size());
  std::vector<const Operation*> pending;
  for (const VliwBlock& block : code.blocks) {
    for (const Operation& operation : block.operations) {
      for (const VregId result : operation.results) writers[result].push_back(&operation);
      if (operation.has_effect) pending.push_back(&operation);
    }
  }
  std::vector<bool> used(code.vregs.size());
  const auto use = [&](VregId id) {
    if (!used[id]) pending.insert(pending.end(), writers[id].begin(), writers[id].end());
    used[id] = true;
  };
  while (!pending.empty()) {
    const Operation* operation = pending.back();
    pending.pop_back();
    for (const Operand operand : operation->operands) {
      if (operand.is_vreg()) use(operand.value);
    }
    for (const VregId id : operation->waits_for) {
      if (code.vregs[id].kind == VirtualRegister::Kind::queue) use(id);
    }
  }
  for (VliwBlock& block : code.blocks) {
    std::erase_if(block.operations, [&](const Operation& operation) {
      return !operation.has_effect &&
             std::ranges::none_of(operation.results, [&](VregId id) { return used[id]; });
    });
  }
}

class Lowering {
 public:
  Lowering(const program::Kernel& kernel, const program::VliwRules& rules, const MemoryPlan& plan)
      : kernel_(kernel),
        wave_(kernel.code),
        plan_(plan),
        sizes_(kernel),
        b_(out_.code, rules),
        uses_(wave_.values.size()) {
    out_.values.resize(wave_.values.size());
    out_.code.arrays = plan.arrays;
    out_.code.blocks.resize(wave_.blocks.size());
    // Virtual registers 0 to 2 are the local id, in R0.xyz, and 3 to 5 are the group id, in R1.xyz.
    for (std::uint32_t id = 0; id < 6; ++id) {
      out_.code.add_vreg({.kind = VirtualRegister::Kind::input,
                          .channels = static_cast<std::uint8_t>(1 << id % 3),
                          .fixed_register = id / 3});
    }
    for (BlockId id = 0; id < wave_.blocks.size(); ++id) record_uses(id);
  }

  LoweredKernel run() {
    for (BlockId id = 0; id < wave_.blocks.size(); ++id) {
      b_.start_block(id);
      for (const program::Instruction& each : wave_.blocks[id].instructions) lower(each);
      end_block(id);
    }
    remove_unused(out_.code);
    // The card's addresses have 32 bits, so the high half is no part of a pointer's home.
    for (const ValueId address : addresses_) out_.values[address]->high = lit(0);
    return std::move(out_);
  }

 private:
  SmallVector<BlockId, 2> successors(BlockId id) const {
    const program::Block& block = wave_.blocks[id];
    if (block.exit == program::Exit::finish) return {};
    if (block.exit != program::Exit::branch || block.next == block.otherwise) return {block.next};
    return {block.next, block.otherwise};
  }

  // Records the block's edges and its uses of values, and the loop that it closes, if any.
  void record_uses(BlockId id) {
    const program::Block& block = wave_.blocks[id];
    for (const BlockId next : successors(id)) {
      out_.code.blocks[next].predecessors.push_back(id);
      for (BlockId inside = next; inside <= id; ++inside) ++out_.code.blocks[inside].loop_depth;
    }
    for (const program::Phi& phi : block.phis) {
      for (const program::Incoming& in : phi.incoming) ++uses_[in.value];
    }
    for (const program::Instruction& each : block.instructions) {
      for (const ValueId operand : each.operands) ++uses_[operand];
    }
    if (block.exit == program::Exit::branch) ++uses_[block.condition];
  }

  bool is_wide(ValueId id) const { return wave_.values[id].width == Width::b64; }

  DwordPair value(ValueId id) const {
    const program::Value& value = wave_.values[id];
    if (!value.is_constant) return out_.values[id].value_or(DwordPair{});
    if (value.width == Width::b1) return {lit(value.bits != 0 ? ~0U : 0)};
    return {lit(value.bits), lit(is_wide(id) ? value.bits >> 32 : 0)};
  }

  // Arguments are in constant buffer 0. The card's sizes have 32 bits, so the global offset has no
  // high half. That of a pointer is needed only if the kernel compares or stores the pointer.
  DwordPair argument(const program::Instruction& each) {
    const std::uint32_t offset = each.immediate;
    const Operand word = Operand::constant(0, offset / 4);
    if (offset % 4 != 0) return {b_.lshr(word, lit(offset % 4 * 8))};
    const bool is_size = offset >= kernel_.hidden_arguments_offset &&
                         offset < kernel_.hidden_arguments_offset + program::hidden::kDimensions;
    if (!is_wide(each.result) || is_size) return {word};
    if (std::ranges::any_of(kernel_.parameters, [&](const program::Parameter& parameter) {
          return parameter.offset == offset && parameter.kind != program::ParameterKind::value;
        }))
      addresses_.push_back(each.result);
    return {word, Operand::constant(0, offset / 4 + 1)};
  }

  // Fuses an addition with a product that nothing else uses.
  std::optional<Operand> multiply_add(const program::Instruction& each,
                                      std::span<const DwordPair> in) {
    const bool is_float_sum = each.op == Op::fadd || each.op == Op::fsub;
    if ((!is_float_sum && each.op != Op::add) || is_wide(each.result)) return std::nullopt;
    for (const unsigned i : {0, 1}) {
      const Operation* product = b_.definition(in[i].low);
      if (product == nullptr || uses_[each.operands[i]] != 1 || product->operands.size() != 2)
        continue;
      Operand x = product->operands[0];
      const Operand y = product->operands[1];
      Operand z = in[1 - i].low;
      if (is_float_sum && product->opcode == "MUL_IEEE" && !x.absolute && !y.absolute &&
          !z.absolute) {
        if (each.op == Op::fsub) (i == 0 ? z : x) = negated(i == 0 ? z : x);
        return b_.float_op("MULADD_IEEE", {x, y, z});
      }
      if (!is_float_sum && product->opcode == "MUL_UINT24")
        return b_.int_op("MULADD_UINT24", {x, y, z}, SlotDemand::vector);
      if (!is_float_sum && product->opcode == "MUL_INT24")
        return b_.int_op("MULADD_INT24", {x, y, z}, SlotDemand::vector);
    }
    return std::nullopt;
  }

  DwordPair compute(const program::Instruction& each, std::span<const DwordPair> in) {
    switch (each.op) {
      case Op::argument: return argument(each);
      // After the arguments, the driver puts the low halves of the objects' addresses, and then the
      // high halves.
      case Op::object_address: {
        addresses_.push_back(each.result);
        const std::uint32_t low = kernel_.argument_block_bytes / 4 + each.immediate;
        return {Operand::constant(0, low), Operand::constant(0, low + kernel_.objects.size())};
      }
      case Op::local_id: return {Operand::vreg(each.immediate)};
      case Op::group_id: return {Operand::vreg(3 + each.immediate)};
      default: break;
    }
    if (each.op == Op::sqrt) radicands_[each.result] = in[0].low;
    // The built-in library writes rsqrt as a division.
    if (each.op == Op::fdiv && !is_wide(each.result) && in[0].low.is(kOne) &&
        radicands_.contains(each.operands[1])) {
      return {b_.transcendental("RECIPSQRT_IEEE", radicands_[each.operands[1]])};
    }
    if (const auto sum = multiply_add(each, in)) return {*sum};
    const ArithmeticInstruction op{each, in, is_wide(each.operands[0])};
    return is_float(each.op) ? lower_float(b_, op) : lower_integer(b_, op);
  }

  void lower(const program::Instruction& each) {
    if (each.op == Op::fence) return;  // Accesses already stay in order.
    b_.set_site(each.site);
    SmallVector<DwordPair, 4> operands;
    for (const ValueId id : each.operands) operands.push_back(value(id));
    if (sizes_.ignores_high_halves(each)) {
      for (DwordPair& operand : operands) operand.high = lit(0);
    }
    const std::span<const DwordPair> in(operands.data(), operands.size());
    if (!is_access(each.op)) {
      out_.values[each.result] = compute(each, in);
      return;
    }
    const bool is_used = each.op == Op::atomic && each.result_count > 0 && uses_[each.result] > 0;
    const std::vector<DwordPair> results = lower_access(b_, each, wave_.accesses[each.immediate],
                                                        plan_.routes[each.immediate], in, is_used);
    for (std::size_t i = 0; i < std::min<std::size_t>(results.size(), each.result_count); ++i) {
      out_.values[each.result + i] = results[i];
    }
  }

  bool is_phi(Operand operand) const {
    return operand.is_vreg() && out_.code.vregs[operand.value].kind == VirtualRegister::Kind::phi;
  }

  void collect_copies(const program::Phi& phi, BlockId from, BlockId to,
                      std::vector<std::pair<VregId, Operand>>& copies) {
    const auto in = std::ranges::find(phi.incoming, from, &program::Incoming::from);
    if (in == phi.incoming.end()) return;
    const DwordPair source = value(in->value);
    std::optional<DwordPair>& target = out_.values[phi.result];
    // Lanes that have left a loop keep their registers, so a value leaves it with no copy.
    if (phi.incoming.size() == 1 && !is_phi(source.low) && !is_phi(source.high)) {
      target = source;
      return;
    }
    const auto fresh = [&] {
      return Operand::vreg(
          out_.code.add_vreg({.kind = VirtualRegister::Kind::phi, .phi_block = to}));
    };
    if (!target) target = DwordPair{fresh(), is_wide(phi.result) ? fresh() : Operand{}};
    if (source.low != target->low) copies.emplace_back(target->low.value, source.low);
    if (is_wide(phi.result) && source.high != target->high)
      copies.emplace_back(target->high.value, source.high);
  }

  // A branch needs a PRED_SET operation. If the condition is a comparison that has such a form,
  // that form is used in place of a test of its result.
  Operation predicate(Operand condition) const {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kForms = {
        {{"SETE_INT", "PRED_SETE_INT"},
         {"SETNE_INT", "PRED_SETNE_INT"},
         {"SETGT_INT", "PRED_SETGT_INT"},
         {"SETGE_INT", "PRED_SETGE_INT"},
         {"SETGT_UINT", "PRED_SETGT_UINT"},
         {"SETGE_UINT", "PRED_SETGE_UINT"},
         {"SETE_DX10", "PRED_SETE"},
         {"SETNE_DX10", "PRED_SETNE"},
         {"SETGT_DX10", "PRED_SETGT"},
         {"SETGE_DX10", "PRED_SETGE"}}};
    Operation operation{.has_effect = true,
                        .ends_block = true,
                        .opcode = "PRED_SETNE_INT",
                        .operands = {condition, lit(0)}};
    const Operation* test = b_.definition(condition);
    for (const auto& [comparison, form] : kForms) {
      if (test == nullptr || test->opcode != comparison) continue;
      operation.opcode = form;
      operation.operands = test->operands;
    }
    return operation;
  }

  // Ends a block with the copies for its successors' phis, and the test for its branch.
  void end_block(BlockId id) {
    const program::Block& block = wave_.blocks[id];
    b_.set_site(block.exit_site);
    std::vector<std::pair<VregId, Operand>> copies;
    for (const BlockId next : successors(id)) {
      for (const program::Phi& phi : wave_.blocks[next].phis) collect_copies(phi, id, next, copies);
    }
    // The copies of phis are parallel, so a source that one of them overwrites is saved first.
    std::set<VregId> written;
    for (const auto& copy : copies) written.insert(copy.first);
    const auto is_overwritten = [&](Operand operand) {
      return operand.is_vreg() && written.contains(operand.value);
    };
    for (auto& copy : copies) {
      if (is_overwritten(copy.second)) copy.second = b_.float_op("MOV", {copy.second});
    }
    std::optional<Operation> test;
    if (block.exit == program::Exit::branch) {
      Operand condition = value(block.condition).low;
      if (is_overwritten(condition)) condition = b_.float_op("MOV", {condition});
      test = predicate(condition);
      if (std::ranges::any_of(test->operands, is_overwritten)) {
        test->opcode = "PRED_SETNE_INT";
        test->operands = {condition, lit(0)};
      }
    }
    for (const auto& [target, source] : copies) {
      Operation copy = make_move(target, source, {});
      copy.is_phi_copy = true;
      b_.append(std::move(copy));
    }
    if (test) b_.append(std::move(*test));
  }

  const program::Kernel& kernel_;
  const program::WaveCode& wave_;
  const MemoryPlan& plan_;
  Sizes sizes_;
  LoweredKernel out_;
  VliwBuilder b_;
  std::vector<std::uint32_t> uses_;
  std::vector<ValueId> addresses_;  // Those that the constant cache holds.
  // For each result of a square root, its operand.
  std::map<ValueId, Operand> radicands_;
};

}  // namespace

LoweredKernel lower(const program::Kernel& kernel, const program::VliwRules& rules,
                    const MemoryPlan& plan) {
  return Lowering(kernel, rules, plan).run();
}

}  // namespace clscope::frontend::vliw
