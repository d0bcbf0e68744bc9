#include "sim/exec/host/hosted_kernel.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <map>
#include <system_error>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "sim/exec/host/fragments.h"

namespace clscope::sim {
namespace {

using program::BlockId;
using program::HostFragment;
using program::Instruction;
using program::kNone;
using program::ValueId;
using program::Width;

constexpr program::HostLayout kLayout = {sizeof(Step),
                                         offsetof(Step, fallback),
                                         offsetof(Wave, regions),
                                         offsetof(Wave, local_memory),
                                         offsetof(Wave, private_memory),
                                         offsetof(Wave, local_ids),
                                         offsetof(Wave, group_id),
                                         offsetof(Wave, wrote_global),
                                         sizeof(Region),
                                         offsetof(Region, start),
                                         offsetof(Region, size),
                                         offsetof(Region, writable_size),
                                         offsetof(Region, to_device)};
static_assert(offsetof(Fallback, run) == 0 && offsetof(Step, run) == 0);

std::uint32_t processor_model() {
  std::array<unsigned, 4> words{};
#ifdef __x86_64__
  __get_cpuid(1, &words.at(0), &words.at(1), &words.at(2), &words.at(3));
#endif
  return words[0];
}

// The interpreter writes all 64 lanes of a result, so what host code has finished is put aside.
void interpret_rest(const Fallback* fallback, std::byte* registers, Wave* wave, Mask active) {
  const auto* masks = reinterpret_cast<const Mask*>(registers + fallback->handover);
  const std::uint64_t lane = *masks++;
  const Mask done = (Mask{1} << lane) - 1;
  const Step* first = fallback->steps.data();
  if ((active & done) == 0) return first->run(first, registers, wave, active);

  std::vector<std::byte> finished;
  finished.reserve(fallback->arrays.size() * 8 * lane);
  for (const auto& [slot, lane_bytes] : fallback->arrays)
    finished.insert(finished.end(), registers + slot, registers + slot + lane * lane_bytes);
  first->run(first, registers, wave, active & ~done);
  const std::byte* next = finished.data();
  for (const auto& [slot, lane_bytes] : fallback->arrays) {
    std::memcpy(registers + slot, next, lane * lane_bytes);
    next += lane * lane_bytes;
  }
  for (const Slot slot : fallback->masks) {
    Mask& mask = *reinterpret_cast<Mask*>(registers + slot);
    mask = (mask & ~done) | (*masks++ & done);
  }
}

void run_fallback(const Step* step, std::byte* registers, Wave* wave, Mask active) {
  interpret_rest(step->fallback, registers, wave, active);
  [[clang::musttail]] return step[1].run(step + 1, registers, wave, active);
}

// Whether each block lies between a divergent branch and the place where its lanes meet again.
std::vector<bool> divergent_blocks(const Lowering& lowering) {
  const std::vector<program::Block>& blocks = lowering.special.code.blocks;
  std::vector<bool> is_divergent(blocks.size());
  BlockId meeting = 0;
  for (BlockId id = 0; id < blocks.size(); ++id) {
    const program::Block& block = blocks[id];
    const bool parts =
        block.exit == program::Exit::branch && lowering.special.divergence.varies[block.condition];
    if (id < meeting) is_divergent[id] = true;
    if (!parts && !is_divergent[id]) continue;
    if (block.exit == program::Exit::finish) meeting = blocks.size();
    for (const BlockId next : successors(block)) {
      meeting = std::max(meeting, next);
      // The lanes that go round again are without those that have left, from the loop's start on.
      if (next > id || is_divergent[next]) continue;
      is_divergent[next] = true;
      meeting = std::max(meeting, id + 1);
      id = next - 1;
      break;
    }
  }
  return is_divergent;
}

// Says what each fragment computes, and which of its values outlive it.
class Planner {
 public:
  Planner(const Lowering& lowering, const HostFacts& facts, std::span<const Fragment> fragments)
      : lowering_(lowering),
        code_(lowering.special.code),
        varies_(lowering.special.divergence.varies),
        facts_(facts),
        fragments_(fragments),
        uses_(code_.values.size()) {
    for (const program::Block& block : code_.blocks) {
      for (const Instruction& instruction : block.instructions) {
        for (const ValueId operand : instruction.operands) ++uses_[operand];
      }
      for (const program::Phi& phi : block.phis) {
        for (const program::Incoming& incoming : phi.incoming) ++uses_[incoming.value];
      }
      if (block.exit == program::Exit::branch) ++uses_[block.condition];
    }
  }

  program::HostPlan run(program::HostIsa isa, std::span<const program::LaneForm> forms,
                        DecodedKernel& decoded) {
    const auto [x, y, z] = lowering_.shape.group_size;
    const bool is_packed = lowering_.shape.is_packed;
    program::HostPlan plan{
        isa,
        processor_model(),
        is_packed ? kLanes - kLanes % (x * y * z) : std::min(facts_.lanes, x * y * z),
        is_packed ? x * y * z : 0,
        lowering_.slots.saved_condition,
        lowering_.slots.total_bytes,
        kLayout};
    for (ValueId id = 0; id < code_.values.size(); ++id)
      plan.values.push_back({code_.values[id], varies_[id], slot(id), forms[id]});
    for (std::size_t id = 0; id < code_.accesses.size(); ++id) {
      program::Access access = code_.accesses[id];
      access.site = program::SiteId::none;
      const AddressForm& form = lowering_.special.addresses[id];
      program::HostAccess& made = plan.accesses.emplace_back(program::HostAccess{
          access, region_of(access, lowering_.kernel), form.is_signed, form.scale, form.constant});
      if (access.object == kNone) continue;
      const program::MemoryObject& object = lowering_.kernel.objects[access.object];
      if (object.kind == program::ObjectKind::local || object.kind == program::ObjectKind::private_)
        std::tie(made.known_start, made.known_size) = std::pair(object.offset, object.size);
    }
    const std::vector<bool> is_divergent = divergent_blocks(lowering_);
    for (std::size_t index = 0; index < fragments_.size(); ++index) {
      HostFragment& made = plan.fragments.emplace_back(describe(fragments_[index]));
      made.may_lack_lanes =
          is_divergent[fragments_[index].block] || (!is_packed && x * y * z % plan.lanes != 0);
      Fallback& fallback = decoded.fallbacks[index];
      fallback.run = run_fallback;
      fallback.handover = plan.handover_slot;
      list_written_slots(made, fallback);
      made.masks = fallback.masks;
      // Register files stand side by side, so each takes whole lines of 64 bytes.
      decoded.register_bytes = std::max<std::uint32_t>(
          decoded.register_bytes, plan.handover_slot + (made.masks.size() / 8 + 1) * 64);
    }
    return plan;
  }

 private:
  Slot slot(ValueId value) const { return lowering_.slots.of_value[value]; }

  HostFragment describe(const Fragment& fragment) const {
    HostFragment made;
    std::map<ValueId, unsigned> inner_uses;
    for (std::uint32_t task = fragment.first_task; task < fragment.end_task; ++task) {
      const Instruction* instruction = lowering_.selection.blocks[fragment.block][task].instruction;
      if (instruction == nullptr) continue;
      for (const ValueId operand : instruction->operands) ++inner_uses[operand];
      if (instruction->op == program::Op::count_indices) continue;
      made.instructions.emplace_back(*instruction).site = program::SiteId::none;
    }
    if (fragment.ends_block) add_exit(fragment.block, made);
    for (const program::HostMove& move : made.moves) ++inner_uses[move.value];
    ++inner_uses[made.condition];
    for (const Instruction& instruction : made.instructions) {
      for (unsigned index = 0; index < instruction.result_count; ++index) {
        const ValueId result = instruction.result + index;
        if (uses_[result] > inner_uses[result]) made.results.push_back(result);
      }
    }
    return made;
  }

  void add_exit(BlockId from, HostFragment& made) const {
    const program::Block& block = code_.blocks[from];
    if (block.exit == program::Exit::branch) made.condition = block.condition;
    for (const BlockId target : successors(block)) {
      for (const program::Phi& phi : code_.blocks[target].phis) {
        const ValueId value =
            std::ranges::find(phi.incoming, from, &program::Incoming::from)->value;
        if (slot(value) == slot(phi.result)) continue;
        // No lane has a value to keep yet, on the first edge that can bring any.
        const bool comes_first =
            std::ranges::min(phi.incoming, {}, &program::Incoming::from).from == from &&
            from < target && lowering_.loops.outermost_without(from, target) == kNone &&
            lowering_.loops.innermost(target) != target;
        made.moves.push_back({phi.result, value, target == block.next,
                              lowering_.special.divergence.is_join[target] && !comes_first,
                              target <= from});
      }
    }
  }

  void list_written_slots(const HostFragment& fragment, Fallback& fallback) const {
    std::vector<ValueId> written = fragment.results;
    for (const program::HostMove& move : fragment.moves) written.push_back(move.phi);
    for (const ValueId value : written) {
      const Width width = code_.values[value].width;
      if (!varies_[value]) continue;
      if (width == Width::b1) {
        fallback.masks.push_back(slot(value));
      } else {
        fallback.arrays.push_back({slot(value), width == Width::b64 ? 8U : 4U});
      }
    }
    if (fragment.condition != kNone) fallback.masks.push_back(lowering_.slots.saved_condition);
  }

  const Lowering& lowering_;
  const program::WaveCode& code_;
  const std::vector<bool>& varies_;
  const HostFacts& facts_;
  std::span<const Fragment> fragments_;
  std::vector<unsigned> uses_;  // By value.
};

}  // namespace

HostedKernel::HostedKernel(const program::Kernel& kernel, const LaunchShape& shape,
                           const HostFacts& facts) {
  const program::HostIsa isa = host_handlers().isa;
  const Lowering lowering(kernel, shape, false);
  const std::vector<program::LaneForm> forms = find_lane_forms(lowering, facts);
  const std::vector<Fragment> fragments = find_fragments(lowering, facts, forms, isa);
  decoded_ = decode(lowering, fragments);
  plan_ = encode(Planner(lowering, facts, fragments).run(isa, forms, *decoded_));
}

HostedKernel::~HostedKernel() {
  if (memory_ != nullptr) munmap(memory_, bytes_);
}

void HostedKernel::load(std::string_view code) {
  const program::HostCode host = program::decode_host_code(code);
  const auto fail = [] {
    throw std::system_error(errno, std::generic_category(), "cannot make memory executable");
  };
  const std::size_t bytes = host.bytes.size();
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail();
  memory_ = memory;
  bytes_ = bytes;
  std::ranges::copy(host.bytes, static_cast<char*>(memory));
  if (mprotect(memory, bytes, PROT_READ | PROT_EXEC) != 0) fail();
  for (std::size_t index = 0; index < decoded_->fallbacks.size(); ++index) {
    decoded_->steps[decoded_->fallbacks[index].step].run =
        reinterpret_cast<Handler>(static_cast<char*>(memory) + host.entries.at(index));
  }
  std::string().swap(plan_);
}

}  // namespace clscope::sim
