#include "sim/advice/trial.h"

#include "sim/timing/sampling/group_sampler.h"

namespace clscope::sim::advice {
namespace {

// All the launch's groups, and then the same again, until there have been so many.
class RepeatedGroups final : public timing::GroupSource {
 public:
  explicit RepeatedGroups(std::uint64_t count) : count_(count) {}

  bool has_more() const override { return next_ < count_; }
  bool needs_whole_chip() const override { return false; }
  std::uint64_t next_group(timing::Tick /*now*/, bool /*is_alone*/) override { return next_++; }
  bool repeats_groups() const override { return true; }
  void note_ended_wave(std::uint64_t /*group*/, timing::Tick /*lifetime*/) override {}

 private:
  std::uint64_t count_;
  std::uint64_t next_ = 0;
};

// Takes one part of an op's sum down to this share of it.
void shorten(timing::Tick& part, std::uint32_t& sum, double share) {
  const auto saved = static_cast<timing::Tick>(part * (1 - std::min(share, 1.0)));
  part -= saved;
  sum -= saved;
}

void warm_caches(timing::CacheHierarchy& caches, const timing::ActiveLaunch& launch) {
  for (unsigned index = 0; index < timing::kChipCaches; ++index) {
    timing::Cache* cache = caches.chip_cache(index);
    for (std::size_t object = 0; cache != nullptr && object < launch.kernel().objects.size();
         ++object) {
      const auto range = launch.range_of(object);
      if (!range || range->bytes > cache->bytes()) continue;
      for (std::uint64_t at = 0; at < range->bytes; at += cache->line_bytes())
        cache->touch(range->first + at);
    }
  }
}

}  // namespace

Setup::Setup(const arch::Device& device, Launch from)
    : launch(std::move(from)), code(device, kernel(), /*serial=*/1) {}

timing::Relief* Setup::keep(std::unique_ptr<timing::Relief> relief) {
  return reliefs_.emplace_back(std::move(relief)).get();
}

void Setup::set_path(std::size_t op, program::MemoryPath path) {
  program::MemoryOperation& changed = operations_.emplace_back(*code.ops[op].memory);
  changed.path = path;
  code.ops[op].memory = &changed;
}

void Setup::remove(std::size_t op) {
  code.ops[op] = {.block = code.ops[op].block, .instruction = code.ops[op].instruction};
}

void Setup::scale(std::size_t instruction, double share) {
  timing::TimedInstruction& each = code.instructions[instruction];
  timing::TimedOp& op = code.ops[each.op];
  shorten(each.cost.interval, op.length, share);
  shorten(each.stall, op.length, share);
  shorten(each.clause_switch, op.length, share);
  shorten(each.cost.vector_busy, op.vector_busy, share);
  shorten(each.cost.transcendental_busy, op.transcendental_busy, share);
  shorten(each.cost.scalar_busy, op.scalar_busy, share);
}

void Setup::scale_clause_switch(std::size_t instruction, double share) {
  timing::TimedInstruction& each = code.instructions[instruction];
  shorten(each.clause_switch, code.ops[each.op].length, share);
}

Trial::Trial(const arch::Device& device, const Setup& setup, const Conditions& conditions)
    : launch_(device, setup.launch, {std::shared_ptr<void>(), &setup.code}, false) {
  if (setup.occupancy) launch_.occupancy = *setup.occupancy;
  arch::Device card = device;
  card.alu.barrier_clocks = std::lround(card.alu.barrier_clocks * setup.barrier_share);
  timing::Chip chip(card);
  if (conditions.has_warm_caches) warm_caches(chip.memory().caches, launch_);
  timing::GroupSampler sampler(device, chip, launch_,
                               {.estimate = true, .sampling = conditions.sampling});
  RepeatedGroups repeated(setup.groups);
  chip.start(launch_, setup.groups != 0 ? static_cast<timing::GroupSource&>(repeated) : sampler, 0,
             false);
  if (chip.advance(conditions.most_cycles * timing::kClock, false) == nullptr) return;
  ExecutionResult result;
  totals_ = sampler.finish(result);
  has_finished_ = result.completed;
  has_errors_ = std::ranges::count(result.errors, ErrorKind::out_of_bounds, &KernelError::kind) > 0;
}

std::uint64_t Trial::cycles() const { return (launch_.end + totals_.untimed) / timing::kClock; }

double Trial::running_cycles() const {
  return std::max(1.0, 1.0 * (launch_.end + totals_.untimed - launch_.overhead()) / timing::kClock);
}

}  // namespace clscope::sim::advice
