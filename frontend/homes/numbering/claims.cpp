#include "frontend/homes/numbering/claims.h"

#include <algorithm>
#include <utility>

#include "frontend/homes/numbering/look_alikes.h"

namespace clscope::frontend::homes {
namespace {

namespace special = program::scalar_register;
using program::HeldPiece;
using program::Piece;
using program::Storage;
using program::Width;

// The cells whose word or whose liveness a step may change.
std::vector<Cell> touched_by(const Step& step, const CellCode& code) {
  std::vector<Cell> cells = step.results;
  for (const Cell cell : step.results) {
    if (cell < kFirstScalar) std::ranges::copy(code.lanes_of(cell), std::back_inserter(cells));
  }
  for (const std::vector<CellUse>* uses : {&step.reads, &step.kills})
    std::ranges::transform(*uses, std::back_inserter(cells), &CellUse::cell);
  return cells;
}

}  // namespace

Claims::Claims(const program::Kernel& kernel, const CellCode& code, const WaveSamples& wave,
               SamplePool& pool)
    : kernel_(kernel),
      code_(code),
      wave_(wave),
      pool_(pool),
      earliest_(kernel.code.values.size()),
      may_be_undefined_(kernel.code.values.size()),
      varies_by_lane_(kernel.code.values.size()) {
  find_limits();
  const auto add = [&](ValueId value) {
    if (may_be_undefined_[value]) return;
    if (!pool.is_constant(wave[value].low)) halves_[wave[value].low].push_back({value});
    if (!pool.is_constant(wave[value].high)) halves_[wave[value].high].push_back({value, true});
  };
  for (const program::Block& block : kernel.code.blocks) {
    for (const program::Phi& phi : block.phis) add(phi.result);
    for (const program::Instruction& each : block.instructions) {
      for (unsigned index = 0; index < each.result_count; ++index) add(each.result + index);
    }
  }
  for (const Word word : find_look_alikes(kernel.code, wave, pool)) halves_.erase(word);
}

void Claims::find_limits() {
  for (BlockId id = 0; id < kernel_.code.blocks.size(); ++id) {
    const program::Block& block = kernel_.code.blocks[id];
    for (const program::Phi& phi : block.phis) {
      BlockId& earliest = earliest_[phi.result];
      for (const program::Incoming& incoming : phi.incoming) {
        const Loop& loop = wave_.shape(incoming.from).loop;
        earliest = std::max(earliest, loop.contains(id) ? earliest_[incoming.value] : id);
        if (incoming.is_undefined || may_be_undefined_[incoming.value])
          may_be_undefined_[phi.result] = true;
        if (varies_by_lane_[incoming.value]) varies_by_lane_[phi.result] = true;
      }
    }
    for (const program::Instruction& each : block.instructions) {
      const bool varies =
          each.op == program::Op::local_id ||
          ((program::can_evaluate(each.op) || each.op == program::Op::load) &&
           std::ranges::any_of(each.operands, [&](ValueId id) { return varies_by_lane_[id]; }));
      for (unsigned index = 0; index < each.result_count; ++index) {
        varies_by_lane_[each.result + index] = varies;
        for (const ValueId operand : each.operands)
          earliest_[each.result + index] =
              std::max(earliest_[each.result + index], earliest_[operand]);
      }
    }
  }
}

bool Claims::is_claimable(ValueId value, const Context& context) const {
  const Loop& loop = wave_.shape(wave_.block_of(value)).loop;
  const bool counts_trips =
      loop.last == kNone || kernel_.machine.blocks[loop.first].trip_start != kNone;
  return counts_trips && loop.contains(context.first) && loop.contains(context.last) &&
         context.first >= earliest_[value];
}

std::vector<Piece> Claims::pieces_in(Cell cell, const CellWords& cells, const Context& context,
                                     const MachineSamples& machine) {
  const Word word = cells[cell];
  program::Location location = code_.location_of(cell);
  const bool is_scalar = location.storage == Storage::scalar;
  if (pool_.is_constant(word) || (is_scalar && location.index / 2 == special::kExec / 2)) return {};
  const bool is_shared = is_scalar || location.storage == Storage::vector_lane;
  std::vector<Piece> pieces;
  const auto claim = [&](Word held, BitField field, bool is_boolean) {
    const auto halves = halves_.find(held);
    if (halves == halves_.end()) return false;
    const auto half = std::ranges::find_if(halves->second, [&](const Half& each) {
      return (kernel_.code.values[each.value].width == Width::b1) == is_boolean &&
             (is_boolean || !is_shared || !varies_by_lane_[each.value]) &&
             is_claimable(each.value, context);
    });
    if (half == halves->second.end()) return false;
    pieces.push_back({half->value, static_cast<std::uint8_t>(half->is_high ? 32 : 0), field.bits,
                      location, field.first});
    return true;
  };

  // In a scalar register, all ones or all zeros for each lane means one bit for each.
  if (is_shared && pool_.is_like_a_mask(word)) {
    const bool is_whole =
        code_.wave_size() == 32 || (location.index % 2 == 0 && cells[cell + 1] == word);
    if (is_scalar && location.index != special::kScc) location.storage = Storage::lane_mask;
    if (is_scalar && (is_whole || location.index == special::kScc)) claim(word, {}, true);
    return pieces;
  }
  claim(word, {}, false);
  Word last = word;
  for (const BitField field : kNarrowFields) {
    // A carry reaches the upper bits of a sum too rarely for the samples to show it.
    if (field.first != 0 && machine.is_partial_sum(word)) continue;
    const Word narrow = pool_.find(pool_.field(word, field));
    if (narrow != word && narrow != last && claim(narrow, field, false)) last = narrow;
  }
  return pieces;
}

void Claims::add_block(std::uint32_t block, CellWords cells, const LiveCells& at_end,
                       const Context& context, bool repeats, MachineSamples& machine) {
  const std::vector<Step>& steps = code_.steps(block);
  std::uint32_t position = code_.flow().blocks[block].first_position;  // Of the next instruction.
  if (steps.empty() || position == kNone) return;
  std::vector<bool> is_excluded(cells.size());
  std::vector<std::vector<std::pair<Cell, bool>>> live_after(steps.size());
  LiveCells live = at_end;
  for (std::size_t index = steps.size(); index-- > 0; live.step_back(steps[index])) {
    for (const Cell cell : touched_by(steps[index], code_))
      live_after[index].emplace_back(cell, live.contains(cell));
    for (const Cell cell : steps[index].results) is_excluded[cell] = repeats;
  }

  struct Open {
    Word word = kNone;
    std::uint32_t from = 0;
    std::vector<Piece> pieces;
  };
  std::vector<Open> open(cells.size());
  const auto update = [&](Cell cell, bool is_live) {
    const Word word = is_live && !is_excluded[cell] ? cells[cell] : kNone;
    if (open[cell].word == word) return;
    for (const Piece& piece : open[cell].pieces) {
      if (open[cell].from < position) held_.push_back({piece, open[cell].from, position - 1});
    }
    open[cell] = {word, position};
    if (word != kNone) open[cell].pieces = pieces_in(cell, cells, context, machine);
  };
  for (Cell cell = 0; cell < cells.size(); ++cell) update(cell, live.contains(cell));
  std::vector<Cell> just_loaded;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    machine.run(steps[index], cells);
    if (steps[index].instruction != nullptr) position = steps[index].instruction->position + 1;
    for (const Cell cell : std::exchange(just_loaded, {})) update(cell, false);
    for (const auto& [cell, is_live] : live_after[index]) {
      // The lanes of a loaded vector that nothing reads take their registers all the same.
      const bool is_loaded = steps[index].kind == Step::Kind::load &&
                             std::ranges::count(steps[index].results, cell) != 0;
      if (is_loaded && !is_live) just_loaded.push_back(cell);
      update(cell, is_live || is_loaded);
    }
  }
  for (Cell cell = 0; cell < cells.size(); ++cell) update(cell, false);
}

// Joins the claims that go on from one block into the next.
std::vector<HeldPiece> Claims::take() {
  std::ranges::sort(held_, {},
                    [](const HeldPiece& each) { return std::tie(each.piece, each.from); });
  std::vector<HeldPiece> joined;
  for (const HeldPiece& each : held_) {
    if (!joined.empty() && joined.back().piece == each.piece && joined.back().to + 1 == each.from) {
      joined.back().to = each.to;
    } else {
      joined.push_back(each);
    }
  }
  return joined;
}

}  // namespace clscope::frontend::homes
