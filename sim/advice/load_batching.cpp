// Waves that wait for each load before they issue the next, although the next does not need it. The
// remedy is what unrolling the loop and issuing its loads first would do: the waves wait once for a
// batch, hold registers for it, and branch less.
#include <fmt/core.h>

#include <cmath>

#include "sim/advice/dependences.h"
#include "sim/advice/suspects.h"
#include "support/wording.h"

namespace clscope::sim::advice {
namespace {

constexpr double kMostTripsInBatch = 8;
constexpr double kMostWordsInBatch = 32;  // Of one work-item.
constexpr double kSaturatedUnit = 0.85;
constexpr double kLeastWaitingShare = 0.1;

// The code of a loop without that of the loops inside it, or the code outside all loops. Counts are
// for one trip, on average.
struct LoopBody {
  BlockRange range;
  std::vector<std::size_t> waits;  // Its ops that wait for loads.
  double loads = 0;
  double words = 0;
  double round_trips = 0;  // Waits that follow a load.
  double barriers = 0;
  double waiting_cycles = 0;
  bool is_ordered = false;  // It has an atomic or a volatile access.
  bool is_innermost = true;
  analysis::CostliestSite costliest;
};

struct Batch {
  BlockRange range;
  std::vector<std::size_t> waits;
  double trips = 1;
  std::uint32_t loads = 0;  // In flight at once, or 0 if the waits stay as they are.
  std::uint32_t more_words = 0;
};

void count_op(const analysis::Profile& profile, const timing::TimedOp& op, bool& is_loading,
              LoopBody& body) {
  using Kind = timing::TimedOp::Kind;
  const auto& blocks = profile.totals.blocks;
  const double share = 1.0 * blocks[op.block].waves / blocks[body.range.first].waves;
  if (op.kind == Kind::wait && op.wait.vector_loads != program::WaitCounts::kAny) {
    body.waits.push_back(profile.launch.index_of(op));
    body.round_trips += std::exchange(is_loading, false) ? share : 0;
  }
  if (op.kind == Kind::block_end && op.exit == program::Exit::barrier) body.barriers += share;
  if (op.kind != Kind::vector_memory || op.memory->kind == program::AccessKind::store) return;
  body.is_ordered |= op.memory->kind == program::AccessKind::atomic || op.parts.empty() ||
                     profile.launch.kernel().code.accesses[op.operand].is_volatile;
  is_loading = true;
  body.loads += share;
  body.words += share * (op.is_texture ? 4 : (op.bytes + 3) / 4);
  const double cycles = profile.cycles_of(op);
  body.waiting_cycles += cycles;
  body.costliest.add(op.site, cycles);
}

std::vector<LoopBody> loop_bodies(const analysis::Profile& profile) {
  std::vector<LoopBody> bodies;
  std::vector<std::size_t> body_of(profile.totals.blocks.size(), SIZE_MAX);  // By block.
  for (const BlockRange& range : loops_and_kernel(profile.launch.kernel().code)) {
    LoopBody& body = bodies.emplace_back(LoopBody{range});
    for (program::BlockId block = range.first; block <= range.last; ++block) {
      body.is_innermost &= body_of[block] == SIZE_MAX;
      body_of[block] = std::min(body_of[block], bodies.size() - 1);
    }
  }
  bool is_loading = false;
  for (const timing::TimedOp& op : profile.code.ops) {
    if (op.block != program::kNone && profile.totals.blocks[op.block].waves != 0)
      count_op(profile, op, is_loading, bodies[body_of[op.block]]);
  }
  return bodies;
}

// The mean, each time that a wave comes to the loop.
double trips_of(const analysis::Profile& profile, const BlockRange& loop) {
  const std::vector<program::Block>& blocks = profile.launch.kernel().code.blocks;
  double arrivals = 0;
  for (program::BlockId id = 0; id < loop.first; ++id) {
    if (blocks[id].next == loop.first || blocks[id].otherwise == loop.first)
      arrivals += profile.totals.blocks[id].waves;
  }
  return profile.totals.blocks[loop.first].waves / std::max(arrivals, 1.0);
}

std::optional<Batch> plan_batch(const analysis::Profile& profile, const LoopBody& body) {
  if (body.round_trips == 0 || body.is_ordered) return std::nullopt;
  const LoadDependences needs =
      load_dependences(profile.launch.kernel().code, body.range, profile.totals.blocks);
  if (needs.chases_pointers) return std::nullopt;
  Batch batch{body.range, body.waits};
  if (body.range.is_loop && body.is_innermost && body.barriers == 0 && !needs.ends_by_data) {
    const double most = std::min(
        {kMostTripsInBatch, trips_of(profile, body.range), kMostWordsInBatch / body.words});
    batch.trips = std::bit_floor(static_cast<unsigned>(std::max(most, 1.0)));
  }
  const double round_trips = std::max(needs.depth + body.barriers,
                                      std::ceil(batch.trips * body.words / kMostWordsInBatch));
  if (batch.trips * body.round_trips < round_trips + 0.5) return std::nullopt;
  batch.loads = std::ceil(batch.trips * body.loads / round_trips);
  batch.more_words = batch.trips * body.words / round_trips - body.words / body.round_trips;
  return batch;
}

Remedy batching(const analysis::Profile& profile, std::vector<Batch> batches) {
  const arch::Device& device = profile.device;
  std::uint32_t words = 0;
  for (const Batch& batch : batches) words = std::max(words, batch.more_words);
  arch::GroupNeeds needs = profile.launch.needs;
  needs.vector_registers += device.rules().instruction_set.is_vliw ? words / 4 : words;
  return
      [batches = std::move(batches), occupancy = arch::occupancy_of(device, needs)](Setup& setup) {
        if (occupancy.groups == 0) return;
        setup.occupancy = occupancy;
        for (const Batch& batch : batches) {
          for (const std::size_t wait : batch.waits) setup.code.ops[wait].operand = batch.loads;
          for (std::size_t i = 0; batch.trips > 1 && i < setup.code.instructions.size(); ++i) {
            timing::TimedInstruction& each = setup.code.instructions[i];
            timing::TimedOp& op = setup.code.ops[each.op];
            if (!batch.range.holds(op.block)) continue;
            // What steers the loop, and on TeraScale each change of clause, happens once for a
            // batch.
            setup.scale_clause_switch(i, 1 / batch.trips);
            if (each.unit == arch::isa::Unit::branch && op.block == batch.range.last) {
              op.kind = timing::TimedOp::Kind::alu;
            } else if (each.unit == arch::isa::Unit::scalar_alu) {
              setup.scale(i, 1 / batch.trips);
            }
          }
        }
      };
}

// The innermost loop that has code from the line, or else null.
const LoopBody* loop_at(const analysis::Profile& profile, const std::vector<LoopBody>& bodies,
                        program::SiteId site) {
  const program::SiteTable& sites = profile.sites();
  const std::vector<program::Block>& blocks = profile.launch.kernel().code.blocks;
  const auto found = std::ranges::find_if(bodies, [&](const LoopBody& body) {
    const auto ends_at_line = [&](program::BlockId block) {
      return sites[blocks[block].exit_site].first_alike == sites[site].first_alike;
    };
    return body.range.is_loop && (ends_at_line(body.range.first) || ends_at_line(body.range.last));
  });
  return found != bodies.end() ? &*found : nullptr;
}

// Gives the loops that it has dealt with.
std::vector<const LoopBody*> suspect_refused_unrolls(Inquiry& inquiry,
                                                     const std::vector<LoopBody>& bodies) {
  const analysis::Profile& profile = inquiry.profile;
  analysis::FindingList list = inquiry.new_list();
  std::vector<Batch> batches;
  std::vector<const LoopBody*> loops;
  for (const program::Remark& remark : profile.launch.kernel().remarks) {
    const LoopBody* body = loop_at(profile, bodies, remark.site);
    if (remark.kind != program::RemarkKind::unroll_refused || body == nullptr) continue;
    double cycles = 0;
    for (program::BlockId block = body->range.first; block <= body->range.last; ++block)
      cycles += cycles_of_block(profile, block) / 2;
    const double trips = std::min(trips_of(profile, body->range), kMostTripsInBatch);
    batches.push_back(plan_batch(profile, *body).value_or(Batch{body->range}));
    batches.back().trips = std::max(batches.back().trips, trips);
    loops.push_back(body);
    list.add({remark.site}, "unroll-refused", cycles, remark.text,
             "Give the loop a length that is known when compiling, or unroll it by hand, with its "
             "loads first.");
  }
  inquiry.add(std::move(list).entries(), batching(profile, std::move(batches)));
  return loops;
}

}  // namespace

void suspect_serial_loads(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const std::vector<LoopBody> bodies = loop_bodies(profile);
  const std::vector<const LoopBody*> refused = suspect_refused_unrolls(inquiry, bodies);
  if (profile.busiest_share() >= kSaturatedUnit) return;
  analysis::FindingList list = inquiry.new_list();
  std::vector<Batch> batches;
  for (const LoopBody& body : bodies) {
    if (body.waiting_cycles < kLeastWaitingShare * profile.running_cycles() ||
        std::ranges::count(refused, &body) != 0)
      continue;
    const std::optional<Batch> batch = plan_batch(profile, body);
    if (!batch) continue;
    const std::string cure =
        batch->trips > 1
            ? fmt::format(
                  "Issue the loads of {} trips first, into a private array, and then use them.",
                  batch->trips)
            : "Issue the loads first, before any store and outside any branch, and then use them.";
    list.add({body.costliest.site()}, "few-loads-in-flight", body.waiting_cycles,
             fmt::format("A wave waits for memory with {} in flight, where {} could be.",
                         support::counted(std::round(body.loads / body.round_trips), "load"),
                         batch->loads),
             cure);
    batches.push_back(*batch);
  }
  inquiry.add(std::move(list).entries(), batching(profile, std::move(batches)));
}

}  // namespace clscope::sim::advice
