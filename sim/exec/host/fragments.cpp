#include "sim/exec/host/fragments.h"

#include <algorithm>

namespace clscope::sim {
namespace {

using program::Access;
using program::AccessKind;
using program::BlockId;
using program::HostIsa;
using program::Instruction;
using program::kNone;
using program::Op;
using program::Space;

// Beyond this, LLVM's time grows faster than the code.
constexpr std::uint32_t kMostTasks = 512;
constexpr std::size_t kMostChoices = 16;

bool is_compiled(const Access& access) {
  if (access.is_shadow) return false;
  switch (access.space) {
    case Space::local: return true;
    case Space::private_: return access.alignment >= std::min<unsigned>(access.element_bytes, 4);
    case Space::global:
    case Space::constant: return access.object != kNone;
    default: return false;
  }
}

// The rest stay steps of the interpreter, between the fragments.
bool is_compiled(const Instruction& instruction, const program::WaveCode& code, HostIsa isa) {
  switch (instruction.op) {
    case Op::load:
    case Op::store: return is_compiled(code.accesses[instruction.immediate]);
    case Op::count_indices: return true;
    case Op::extract: return instruction.operands.size() <= kMostChoices + 1;
    case Op::sad:
    case Op::sad_high:
    case Op::lerp: return false;
    // Without an instruction for these, the code would call the C library.
    case Op::fma:
    case Op::fmad:
    case Op::floor:
    case Op::ceil:
    case Op::ftrunc:
    case Op::rint:
    case Op::exp2:
    case Op::log2:
    case Op::sin:
    case Op::cos:
    case Op::half_to_float:
    case Op::float_to_half: return isa != HostIsa::portable;
    default:
      return !is_access(instruction.op) && !has_effect(instruction.op) &&
             !crosses_lanes(instruction.op);
  }
}

bool must_part(const Access& earlier, const Access& later, const HostFacts& facts) {
  const auto memory_of = [](const Access& access) {
    return access.space == Space::constant ? Space::global : access.space;
  };
  if (memory_of(earlier) != memory_of(later)) return false;
  // Another thread, or the host, may be watching the order of these.
  if (memory_of(later) == Space::global && (earlier.is_volatile || later.is_volatile)) return true;
  if (earlier.kind == AccessKind::load && later.kind == AccessKind::load) return false;
  // No other lane sees private memory, so only a second start could change what a load gives.
  if (earlier.space == Space::private_ && earlier.kind == AccessKind::store) return false;
  return earlier.object == later.object || earlier.object == kNone || later.object == kNone ||
         (memory_of(later) == Space::global && facts.objects_may_overlap);
}

// Where one lane's vector partly covers another's, the order of the elements' stores would show.
bool may_overlap_lanes(const Access& store, std::int64_t scale, const program::LaneForm& index) {
  if (store.count == 1 || store.space == Space::private_) return false;
  const std::int64_t bytes = store.element_bytes * store.count;
  if (store.alignment >= bytes) return false;
  const bool is_line = index.span == kLanes && index.group_stride == 0 &&
                       index.stride == static_cast<std::int32_t>(index.stride);
  return scale << index.zero_bits < bytes && !(is_line && std::abs(index.stride * scale) >= bytes);
}

class Cutter {
 public:
  Cutter(const Lowering& lowering, const HostFacts& facts, std::span<const program::LaneForm> forms,
         HostIsa isa)
      : code_(lowering.special.code),
        addresses_(lowering.special.addresses),
        forms_(forms),
        selection_(lowering.selection),
        facts_(facts),
        isa_(isa) {}

  std::vector<Fragment> run() {
    for (BlockId block = 0; block < code_.blocks.size(); ++block) cut_block(block);
    return std::move(made_);
  }

 private:
  bool overlaps_lanes(const Instruction& instruction) const {
    return instruction.op == Op::store &&
           may_overlap_lanes(code_.accesses[instruction.immediate],
                             addresses_[instruction.immediate].scale,
                             forms_[instruction.operands[kAddressOperands - 1]]);
  }

  void cut_block(BlockId block) {
    const std::vector<Task>& tasks = selection_.blocks[block];
    open_ = {block};
    for (std::uint32_t index = 0; index < tasks.size(); ++index) {
      const Instruction* instruction = tasks[index].instruction;
      if (instruction == nullptr) continue;
      if (!is_compiled(*instruction, code_, isa_) || overlaps_lanes(*instruction)) {
        close(index + 1);
        continue;
      }
      const Access* access =
          is_access(instruction->op) ? &code_.accesses[instruction->immediate] : nullptr;
      const auto conflicts = [&](const Access* earlier) {
        return access != nullptr && must_part(*earlier, *access, facts_);
      };
      if (index - open_.first_task >= kMostTasks || std::ranges::any_of(accesses_, conflicts))
        close(open_.end_task);
      if (access != nullptr) accesses_.push_back(access);
      open_.end_task = index + 1;
    }
    // Which of two loops goes round again decides whose phis may change.
    const program::Block& source = code_.blocks[block];
    open_.ends_block =
        source.exit != program::Exit::branch || std::max(source.next, source.otherwise) > block;
    close(0);
  }

  void close(std::uint32_t next_task) {
    if (open_.end_task > open_.first_task) made_.push_back(open_);
    open_ = {open_.block, next_task, next_task};
    accesses_.clear();
  }

  const program::WaveCode& code_;
  const std::vector<AddressForm>& addresses_;
  std::span<const program::LaneForm> forms_;
  const Selection& selection_;
  const HostFacts& facts_;
  HostIsa isa_;
  std::vector<Fragment> made_;
  Fragment open_;
  std::vector<const Access*> accesses_;  // Of the open fragment.
};

}  // namespace

std::vector<Fragment> find_fragments(const Lowering& lowering, const HostFacts& facts,
                                     std::span<const program::LaneForm> forms, HostIsa isa) {
  return Cutter(lowering, facts, forms, isa).run();
}

}  // namespace clscope::sim
