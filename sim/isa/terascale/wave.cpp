// One TeraScale wave: its control flow, and its bundles, in which all slots read before any writes.
//
// The card keeps the lanes that a branch has turned off on a stack of predicates. The listing names
// the block at which they come back, so here they wait at that block, and the wave always goes on
// with the first block at which lanes are waiting.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "sim/isa/executor_units.h"
#include "sim/isa/terascale/memory_unit.h"

namespace clscope::sim {
namespace terascale {
namespace {

using arch::isa::SlotUse;
using program::BlockId;
using program::kNone;
using program::Location;
using program::Storage;

// What is read from a place that holds nothing.
constexpr std::uint32_t kNothing = 0xdeadbeef;

// The instructions that a group's waves have met, by position.
using Parsed = std::unordered_map<std::uint32_t, std::vector<Operation>>;
using Sources = std::vector<Lanes>;

class TerascaleWave final : public MachineWave {
 public:
  TerascaleWave(GroupMemory& memory, std::shared_ptr<Parsed> parsed, std::uint32_t first_item,
                unsigned lanes)
      : memory_(memory),
        blocks_(memory.launch().kernel.machine.blocks),
        parsed_(std::move(parsed)),
        first_item_(first_item),
        floats_{memory.launch().kernel.flushes_subnormals, transcendental},
        registers_(memory),
        memory_unit_(memory, registers_, first_item) {
    // The hardware puts the local id in R0.xyz, and the group's in R1.xyz.
    const std::array<std::uint32_t, 3> size = memory.group_size();
    for (unsigned lane = 0; lane < lanes; ++lane) {
      std::uint32_t item = first_item + lane;
      for (std::uint32_t axis = 0; axis < 3; item /= size[axis++]) {
        write({Storage::vector, axis}, lane, item % size[axis]);
        write({Storage::vector, kChannels + axis}, lane, memory.group()[axis]);
      }
    }
    waiting_[0] = kAllLanes >> (kLanes - lanes);
    resume();
  }

  Status step() override {
    const program::MachineInstruction& instruction = next();
    try {
      std::vector<Operation>& operations = (*parsed_)[instruction.position];
      if (operations.empty()) operations = operations_of(instruction);
      if (instruction.opens_clause != program::Clause::none) registers_.open_clause();
      return run(operations, !instruction.slots.empty());
    } catch (const StepError& error) {
      throw StepError(
          fmt::format("at {}, '{}': {}", instruction.position, instruction.text, error.what()));
    }
  }

  std::uint32_t position() const override { return next().position; }
  std::uint64_t exec() const override { return active_; }

  bool holds_value(const Location& location) const override {
    const bool is_transient =
        location.storage == Storage::temporary || location.storage == Storage::forwarded;
    return !is_transient || registers_.find(location, 0) != nullptr;
  }

  std::uint32_t read(const Location& location, unsigned lane) const override {
    if (location.storage == Storage::immediate) return location.index;
    if (location.storage == Storage::argument)
      return registers_.constant(location.lane, location.index / 4);
    if (location.storage == Storage::scratch) return memory_.load(in_scratch(location, lane), 4);
    const std::uint32_t* word = registers_.find(location, lane);
    return word != nullptr ? *word : kNothing;
  }

  void write(const Location& location, unsigned lane, std::uint32_t bits) override {
    if (location.storage == Storage::scratch) memory_.store(in_scratch(location, lane), 4, bits);
    if (std::uint32_t* word = registers_.find(location, lane)) *word = bits;
  }

 private:
  const program::MachineInstruction& next() const { return blocks_[block_].instructions[index_]; }
  MemoryAddress in_scratch(const Location& location, unsigned lane) const {
    return {program::Space::private_, location.index, first_item_ + lane};
  }

  void send(Mask lanes, BlockId to) {
    if (to == kNone) to = block_ + 1;
    if (to >= blocks_.size()) throw StepError("lanes go past the last block");
    if (lanes != 0) waiting_[to] |= lanes;
  }

  // Goes to the first instruction at which lanes are waiting.
  Status resume() {
    while (!waiting_.empty()) {
      std::tie(block_, active_) = *waiting_.begin();
      waiting_.erase(waiting_.begin());
      index_ = 0;
      if (!blocks_[block_].instructions.empty()) return Status::running;
      send(active_, kNone);
    }
    return Status::finished;
  }

  Status run(const std::vector<Operation>& operations, bool is_bundle) {
    const Operation& first = operations[0];
    const bool is_barrier = first.opcode == "GROUP_BARRIER";
    if (first.opcode == "END_OF_PROGRAM") return resume();
    if (is_barrier || first.opcode == "JUMP" || first.opcode == "ELSE" ||
        first.opcode == "LOOP_END") {
      send(active_ & predicate_, first.if_true);
      send(active_ & ~predicate_, first.if_false);
      const Status status = resume();
      return is_barrier ? Status::at_barrier : status;
    }
    if (is_bundle) {
      run_bundle(operations);
    } else {
      write_results(first, memory_unit_.run(first, read_sources(first), active_));
    }
    if (++index_ < blocks_[block_].instructions.size()) return Status::running;
    send(active_, kNone);
    return resume();
  }

  Sources read_sources(const Operation& operation) {
    Sources sources;
    sources.reserve(operation.sources.size());
    for (const Operand& source : operation.sources) sources.push_back(registers_.read(source));
    return sources;
  }

  void write_results(const Operation& operation, const std::vector<Lanes>& results) {
    for (std::size_t index = 0; index < results.size(); ++index)
      registers_.write(operation.results.at(index), results[index], active_);
  }

  Lanes compute(const std::vector<Operation>& bundle, const std::vector<Sources>& sources,
                std::size_t index) const {
    const Operation& operation = bundle[index];
    const SlotUse use = operation.meaning->slots;
    const auto sources_in = [&](unsigned slot) -> const Sources& {
      const auto other = std::ranges::find(bundle, slot, &Operation::slot);
      if (other == bundle.end() || other->opcode != operation.opcode)
        throw StepError(fmt::format("{} lacks one of its slots", operation.opcode));
      return sources[other - bundle.begin()];
    };
    const unsigned last_slot = use == SlotUse::two ? operation.slot | 1 : kChannels - 1;
    const Sources& low = use == SlotUse::one ? sources[index] : sources_in(last_slot);
    const Sources* high = nullptr;
    if (use != SlotUse::one)
      high = &sources_in(operation.slot - (operation.slot == last_slot ? 1 : 0));
    Lanes result{};
    for_each_lane(active_, [&](unsigned lane) {
      std::array<std::uint64_t, 3> in{};
      for (std::size_t i = 0; i < low.size(); ++i)
        in.at(i) = low[i][lane] | (high != nullptr ? std::uint64_t{high->at(i)[lane]} << 32 : 0);
      if (use == SlotUse::frexp) in[1] = operation.slot / 2;
      result[lane] = operation.meaning->compute(floats_, in[0], in[1], in[2]) >>
                     (high != nullptr ? operation.slot % 2 * 32 : 0);
    });
    return result;
  }

  void run_bundle(const std::vector<Operation>& bundle) {
    std::vector<Sources> sources;
    sources.reserve(bundle.size());
    for (const Operation& operation : bundle) sources.push_back(read_sources(operation));
    std::vector<std::vector<Lanes>> results(bundle.size());
    std::map<std::uint32_t, Lanes> forwarded;
    // The LDS serves a bundle's reads before its writes.
    for (const bool is_for_loads : {true, false}) {
      for (std::size_t index = 0; index < bundle.size(); ++index) {
        const Operation& operation = bundle[index];
        if ((operation.memory->kind == program::AccessKind::load) != is_for_loads) continue;
        if (operation.meaning == nullptr) {
          results[index] = memory_unit_.run(operation, sources[index], active_);
        } else {
          results[index] = {forwarded[operation.slot] = compute(bundle, sources, index)};
        }
      }
    }
    for (std::size_t index = 0; index < bundle.size(); ++index) {
      write_results(bundle[index], results[index]);
      if (!bundle[index].opcode.starts_with("PRED_")) continue;
      predicate_ = 0;
      for_each_lane(active_,
                    [&](unsigned lane) { predicate_ |= Mask{results[index][0][lane]} << lane; });
    }
    registers_.forward(std::move(forwarded));
  }

  GroupMemory& memory_;
  const std::vector<program::MachineBlock>& blocks_;
  std::shared_ptr<Parsed> parsed_;
  std::uint32_t first_item_;
  arch::isa::FloatUnit floats_;
  mutable Registers registers_;
  MemoryUnit memory_unit_;

  BlockId block_ = 0;
  std::size_t index_ = 0;  // Of the next instruction in that block.
  Mask active_ = 0;
  Mask predicate_ = 0;
  std::map<BlockId, Mask> waiting_;
};

}  // namespace
}  // namespace terascale

MachineWaves start_terascale_waves(GroupMemory& memory) {
  const auto [x, y, z] = memory.group_size();
  const std::uint32_t items = x * y * z;
  const std::uint32_t wave_size = memory.launch().program.wave_size;
  const auto parsed = std::make_shared<terascale::Parsed>();
  MachineWaves waves;
  for (std::uint32_t first = 0; first < items; first += wave_size) {
    waves.push_back(std::make_unique<terascale::TerascaleWave>(memory, parsed, first,
                                                               std::min(wave_size, items - first)));
  }
  return waves;
}

}  // namespace clscope::sim
