#include "sim/timing/dependences.h"

#include <algorithm>
#include <set>
#include <span>

namespace clscope::sim::timing {
namespace {

using program::Op;
using program::Space;

bool is_private_to_group(const program::Access& access) {
  return access.space == Space::local || access.space == Space::private_;
}

// Which values derive from the accesses that `is_source` picks. A phi's choice needs no following,
// since a branch on such a value is a dependence already.
std::vector<bool> find_derived(const program::WaveCode& code, const auto& is_source) {
  std::vector<bool> is_derived(code.values.size());
  const auto derives = [&](program::ValueId value) {
    return value != program::kNone && is_derived[value];
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const program::Block& block : code.blocks) {
      for (const program::Phi& phi : block.phis) {
        if (is_derived[phi.result] ||
            std::ranges::none_of(phi.incoming, derives, &program::Incoming::value))
          continue;
        is_derived[phi.result] = changed = true;
      }
      for (const program::Instruction& each : block.instructions) {
        const bool loads = each.op == Op::load || each.op == Op::atomic ||
                           each.op == Op::image_load || each.op == Op::image_sample;
        if (each.result == program::kNone ||
            !((loads && is_source(code.accesses[each.immediate])) ||
              std::ranges::any_of(each.operands, derives)))
          continue;
        for (unsigned i = 0; i < each.result_count; ++i) is_derived[each.result + i] = true;
      }
    }
  }
  return is_derived;
}

// The operands that say where an instruction goes in memory, or in the registers.
std::span<const program::ValueId> address_of(const program::Instruction& instruction) {
  const std::span<const program::ValueId> operands = instruction.operands;
  switch (instruction.op) {
    case Op::load:
    case Op::store:
    case Op::atomic:
    case Op::count_indices: return operands.first(1);
    case Op::image_load:
    case Op::image_sample:
    case Op::image_store: return operands.first(4);
    default: return {};
  }
}

Dependences::Reach reach_of(const program::WaveCode& code, const auto& is_source) {
  const std::vector<bool> is_derived = find_derived(code, is_source);
  const auto derives = [&](program::ValueId value) {
    return value != program::kNone && is_derived[value];
  };
  Dependences::Reach reach;
  for (const program::Block& block : code.blocks) {
    reach.branches |= block.exit == program::Exit::branch && derives(block.condition);
    for (const program::Instruction& each : block.instructions)
      reach.addresses |= std::ranges::any_of(address_of(each), derives);
  }
  return reach;
}

bool depends_on_own_writes(const program::WaveCode& code) {
  std::set<std::uint32_t> written;  // Objects.
  for (const program::Access& access : code.accesses) {
    if (access.kind != program::AccessKind::load && !is_private_to_group(access))
      written.insert(access.object);
  }
  const auto reads_written = [&](const program::Access& access) {
    if (access.kind != program::AccessKind::load || access.space == Space::constant ||
        is_private_to_group(access))
      return false;
    return access.object == program::kNone
               ? !written.empty()
               : written.contains(access.object) || written.contains(program::kNone);
  };
  // What it has read may pass through local and private memory.
  return std::ranges::any_of(code.accesses, reads_written) &&
         reach_of(code, [&](const program::Access& access) {
           return reads_written(access) || is_private_to_group(access);
         }).any();
}

std::vector<bool> used_values(const program::WaveCode& code) {
  std::vector<bool> is_used(code.values.size());
  const auto use = [&](program::ValueId value) {
    if (value < is_used.size()) is_used[value] = true;
  };
  for (const program::Block& block : code.blocks) {
    use(block.condition);
    for (const program::Phi& phi : block.phis) {
      for (const program::Incoming& incoming : phi.incoming) use(incoming.value);
    }
    for (const program::Instruction& each : block.instructions)
      std::ranges::for_each(each.operands, use);
  }
  return is_used;
}

// Integer atomics whose results are not used give the same totals in any order.
bool has_ordered_accesses(const program::WaveCode& code) {
  using program::AtomicOp;
  const std::vector<bool> is_used = used_values(code);
  for (const program::Block& block : code.blocks) {
    for (const program::Instruction& each : block.instructions) {
      if (each.op == program::Op::atomic && each.result < is_used.size() && is_used[each.result])
        return true;
    }
  }
  return std::ranges::any_of(code.accesses, [](const program::Access& access) {
    if (access.space == program::Space::private_) return false;
    if (access.kind != program::AccessKind::atomic) return access.is_volatile;
    return access.atomic == AtomicOp::exchange || access.atomic == AtomicOp::compare_exchange ||
           access.atomic == AtomicOp::nand || access.atomic >= AtomicOp::fadd;
  });
}

}  // namespace

Dependences::Dependences(const program::Kernel& kernel)
    : on_data(reach_of(kernel.code, [](const program::Access&) { return true; })),
      on_own_writes(on_data.any() && depends_on_own_writes(kernel.code)),
      on_wave_order(kernel.depends_on_group_order || kernel.may_wait_for_other_groups ||
                    kernel.syncs_all_groups || has_ordered_accesses(kernel.code)) {}

}  // namespace clscope::sim::timing
