#include "sim/checks/staged_loads.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace clscope::sim {
namespace {

using program::Instruction;
using program::Op;
using program::Space;

// Follows the operands of stores to local memory backwards, also through private arrays.
class Sources {
 public:
  explicit Sources(const program::WaveCode& code)
      : is_staged(code.accesses.size()), code_(code), is_needed_(code.values.size()) {
    while (std::exchange(has_grown_, false)) {
      for (const program::Block& block : std::views::reverse(code.blocks)) visit(block);
    }
  }

  std::vector<bool> is_staged;

 private:
  void need(program::ValueId value) {
    has_grown_ = has_grown_ || !is_needed_[value];
    is_needed_[value] = true;
  }

  void visit(const program::Block& block) {
    for (const Instruction& each : std::views::reverse(block.instructions)) {
      if (!is_needed(each)) continue;
      for (const program::ValueId operand : each.operands) need(operand);
      if (each.op != Op::load) continue;
      is_staged[each.immediate] = true;
      const program::Access& access = code_.accesses[each.immediate];
      if (access.space == Space::private_ && arrays_.insert(access.object).second)
        has_grown_ = true;
    }
    for (const program::Phi& phi : block.phis) {
      if (!is_needed_[phi.result]) continue;
      for (const program::Incoming& incoming : phi.incoming) need(incoming.value);
    }
  }

  bool is_needed(const Instruction& instruction) const {
    if (instruction.op != Op::store) {
      return std::ranges::any_of(std::views::iota(0U, unsigned{instruction.result_count}),
                                 [&](unsigned at) { return is_needed_[instruction.result + at]; });
    }
    const program::Access& access = code_.accesses[instruction.immediate];
    return access.space == Space::local ||
           (access.space == Space::private_ && arrays_.contains(access.object));
  }

  const program::WaveCode& code_;
  std::vector<bool> is_needed_;     // By value.
  std::set<std::uint32_t> arrays_;  // The private objects that needed values are read from.
  bool has_grown_ = true;
};

}  // namespace

std::vector<bool> staged_loads(const program::WaveCode& code) { return Sources(code).is_staged; }

}  // namespace clscope::sim
