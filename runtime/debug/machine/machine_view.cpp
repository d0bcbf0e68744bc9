#include "runtime/debug/machine/machine_view.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace clscope::runtime::debug {
namespace {

using program::kNone;

bool is_in_registers(const Claim& claim) {
  return !claim.range->pieces.empty() && claim.range->relative.empty();
}

std::uint64_t held_for(const Claim& claim, const sim::MachineWave& wave, unsigned lane) {
  std::uint64_t held = 0;
  for (unsigned shift = 0; const program::Piece& piece : claim.range->pieces) {
    const std::uint64_t word = wave.read(piece.location, lane) >> piece.location_bit;
    held |= (piece.bits > 1 ? word & ((std::uint64_t{1} << piece.bits) - 1) : word) << shift;
    shift += 32;
  }
  return held;
}

// The card fuses, divides and approximates in its own way, so a float's last bits may differ.
bool agrees(const Claim& claim, std::uint64_t held, std::uint64_t bits) {
  const SourceType& type = *claim.type;
  if (type.kind == TypeKind::boolean) return (held != 0) == (bits != 0);
  const bool is_low_half = type.bytes == 8 && claim.range->pieces.size() == 1;
  if (from_bits(held, type) == from_bits(is_low_half ? bits & 0xffffffff : bits, type)) return true;
  if (type.kind != TypeKind::real) return false;
  const auto [own, wanted] = std::pair(std::bit_cast<double>(from_bits(held, type)),
                                       std::bit_cast<double>(from_bits(bits, type)));
  return (std::isnan(own) && std::isnan(wanted)) ||
         std::abs(own - wanted) <= std::abs(wanted) * (type.bytes == 8 ? 0x1p-49 : 0x1p-20);
}

}  // namespace

class MachineView::SourceValues {
 public:
  SourceValues(const MachineView& view, const Lane& lane, const Statement& statement)
      : view_(view), lane_(lane) {
    const std::vector<program::Scope>& scopes = view.source_.info.scopes;
    for (ScopeId call = statement.scope; call != kNone; call = scopes[call].caller) {
      for (ScopeId scope = call; scope != kNone; scope = scopes[scope].parent)
        scopes_.insert(scope);
    }
  }

  // One point for each value that some register holds, and one off for each that none of its
  // registers does.
  int agreement(const Moment& moment) {
    const std::vector<const Claim*>& claims = view_.card_.claims_at(moment.position);
    std::map<std::uint64_t, bool> is_held;
    for (std::size_t index = 0; index < claims.size(); ++index) {
      const Claim& claim = *claims[index];
      if (!is_in_registers(claim) || !scopes_.contains(claim.scope)) continue;
      if (const std::optional<std::uint64_t> bits = value_of(claim))
        is_held[claim.offset] |= agrees(claim, moment.held[index], *bits);
    }
    int points = 0;
    for (const auto& [offset, held] : is_held) points += held ? 1 : -1;
    return points;
  }

 private:
  std::optional<std::uint64_t> value_of(const Claim& claim) {
    const auto [known, is_new] = values_.try_emplace({claim.offset, claim.type->bytes});
    if (is_new && claim.type->bytes <= 8)
      known->second = view_.group_.private_value(lane_, claim.offset, claim.type->bytes);
    return known->second;
  }

  const MachineView& view_;
  Lane lane_;
  std::set<ScopeId> scopes_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::optional<std::uint64_t>> values_;
};

MachineView::MachineView(const sim::Launch& launch, const CardCode& card,
                         const SourceKernel& source, const GroupReplay& group,
                         const sim::LaunchState& state, const sim::UndoLog& undo)
    : launch_(launch),
      card_(card),
      source_(source),
      group_(group),
      state_(state),
      undo_(undo),
      run_(std::make_unique<MachineRun>(launch, sim::GroupMemory::GroupId(), undo)) {}

MachineView::Moment MachineView::moment_of(const sim::MachineWave& wave, unsigned lane) const {
  Moment moment{.position = wave.position(), .is_active = has_lane(wave.exec(), lane)};
  for (const Claim* claim : card_.claims_at(moment.position))
    moment.held.push_back(held_for(*claim, wave, lane));
  return moment;
}

// Null beyond the wave's end.
const MachineView::Moment* MachineView::moment_at(const Lane& lane, std::uint64_t steps) const {
  if (!trace_ || std::tie(trace_->lane.group, trace_->lane.wave, trace_->lane.index) !=
                     std::tie(lane.group, lane.wave, lane.index))
    trace_ = {lane, std::make_unique<MachineRun>(launch_, lane.group, undo_)};
  Trace& trace = *trace_;
  while (trace.run && trace.moments.size() <= steps) {
    Moment& moment = trace.moments.emplace_back(moment_of(trace.run->wave(lane.wave), lane.index));
    moment.visits = trace.visits[moment.position]++;
    moment.barriers_passed = trace.run->barriers_passed(lane.wave);
    try {
      if (!trace.run->step(lane.wave)) trace.run.reset();
    } catch (const sim::StepError&) {
      // The wave stays before this instruction, and stepping it gives the reason.
      trace.run.reset();
    }
  }
  return steps < trace.moments.size() ? &trace.moments[steps] : nullptr;
}

// Among instructions that agree equally well, it takes one that has run as often as the statement,
// and then the first. A line that the optimiser has left no instruction gets any.
std::uint64_t MachineView::find_instruction(const Lane& lane) const {
  constexpr std::uint64_t kLookAhead = 2000;
  const Statement& statement = group_.statement_of(lane.wave, lane.index);
  const std::uint32_t visit = group_.visit_under_way(lane.wave, statement);
  const bool is_over = group_.wave(lane.wave).status == sim::Wave::Status::finished;
  SourceValues values(*this, lane, statement);
  std::tuple<bool, bool, bool, int, bool> best;
  std::uint64_t chosen = 0;
  std::uint64_t end = MachineRun::kMostSteps;
  for (std::uint64_t steps = 0; steps < end; ++steps) {
    const Moment* moment = moment_at(lane, steps);
    if (moment == nullptr) break;
    const bool is_own = card_.belongs_to(moment->position, statement.site);
    if (!is_own && std::get<0>(best) && !is_over) continue;
    const std::tuple rank(is_own, moment->is_active,
                          moment->barriers_passed == group_.barriers_passed(lane.wave),
                          values.agreement(*moment), moment->visits == visit);
    if (is_own && moment->visits >= visit && !is_over) end = std::min(end, steps + kLookAhead);
    if (steps > 0 && rank <= best && !is_over) continue;
    best = rank;
    chosen = steps;
  }
  return chosen;
}

const sim::MachineWave& MachineView::wave(const Lane& lane) const {
  if (std::exchange(group_number_, group_.number()) != group_.number()) {
    targets_.clear();
    run_.reset();
  }
  const auto known = targets_.find(lane.wave);
  if (known == targets_.end() || known->second.source_steps != group_.steps(lane.wave))
    targets_[lane.wave] = {group_.steps(lane.wave), find_instruction(lane)};
  const std::uint64_t steps = targets_[lane.wave].steps;
  if (!run_ || run_->steps(lane.wave) > steps)
    run_ = std::make_unique<MachineRun>(launch_, lane.group, undo_);
  while (run_->steps(lane.wave) < steps) run_->step(lane.wave);
  return run_->wave(lane.wave);
}

void MachineView::go_to_start(const Lane& lane) {
  wave(lane);
  targets_[lane.wave].steps = 0;
}

void MachineView::step(const Lane& lane, bool is_forwards) {
  wave(lane);
  std::uint64_t& steps = targets_[lane.wave].steps;
  if (!is_forwards && steps == 0) throw DebugError("The wave is at its first instruction.");
  try {
    if (is_forwards && !run_->step(lane.wave))
      throw DebugError("The wave is at its last instruction.");
  } catch (const sim::StepError& error) {
    run_.reset();
    throw DebugError(std::string("The wave cannot be stepped further: ") + error.what() + ".");
  }
  steps += is_forwards ? 1 : -1;
}

std::function<double(const Statement&)> MachineView::rater(const Lane& lane) const {
  const Moment* moment = moment_at(lane, targets_[lane.wave].steps);
  return [this, lane, moment = moment != nullptr ? *moment : Moment()](const Statement& statement) {
    return SourceValues(*this, lane, statement).agreement(moment) +
           (group_.visits(lane.wave, statement) == moment.visits ? 0.5 : 0);
  };
}

bool MachineView::holds_private(const Lane& lane, std::uint64_t offset, unsigned bytes,
                                std::uint64_t bits) const {
  const sim::MachineWave& machine = wave(lane);
  const unsigned all = (1U << bytes) - 1;
  unsigned held = 0;  // A bit for each byte.
  for (const Claim* claim : card_.claims_at(machine.position())) {
    const program::HomeRange& range = *claim->range;
    const std::uint64_t end = claim->offset + claim->type->bytes;
    if (end <= offset || claim->offset >= offset + bytes) continue;
    const std::uint64_t within = offset - claim->offset;
    bool is_there = range.home == program::Home::immediate && range.pieces.empty();
    if (is_in_registers(*claim) && claim->type->bytes <= 8) {
      const std::optional<std::uint64_t> own =
          group_.private_value(lane, claim->offset, claim->type->bytes);
      is_there = own && agrees(*claim, held_for(*claim, machine, lane.index), *own);
    } else if (range.start.offset != kNone && claim->offset <= offset) {
      std::uint64_t found = 0;
      for (unsigned byte = 0; byte < bytes; ++byte) {
        const std::uint32_t at = within + byte;
        const program::Location word =
            range.home == program::Home::indexed_registers
                ? program::Location{program::Storage::vector,
                                    range.start.offset + at / 4 * range.start.register_stride}
                : program::Location{program::Storage::scratch, (range.start.offset + at) / 4 * 4};
        const unsigned shift =
            (word.storage == program::Storage::vector ? at : range.start.offset + at) % 4 * 8;
        found |= std::uint64_t{machine.read(word, lane.index) >> shift & 0xff} << 8 * byte;
      }
      is_there = range.home != program::Home::lds && found == bits;
    }
    for (unsigned byte = 0; is_there && byte < bytes; ++byte)
      held |= offset + byte >= claim->offset && offset + byte < end ? 1U << byte : 0;
  }
  // The card does not keep a high half that only extends the low one.
  return held == all ||
         (bytes == 8 && held == 0xf && (bits >> 32 == 0 || bits >> 31 == 0x1ffffffff));
}

std::uint64_t MachineView::read(const Lane& lane, const Address& at, unsigned bytes) const {
  const std::uint64_t bits = group_.read(lane, at, bytes);
  bool is_held = false;
  if (at.space == Space::private_) {
    is_held = holds_private(lane, at.offset, bytes, bits);
  } else {
    std::optional<std::uint64_t> address = at.offset;
    const std::uint32_t object = group_.object_at(at);
    if (at.space == Space::local || at.space == Space::gds) {
      address = object != kNone ? card_.address_of(state_.kernel.objects[object],
                                                   at.offset - state_.regions[object].start)
                                : std::nullopt;
    }
    wave(lane);
    // Each build has its own copy of the program's variables.
    is_held = (object != kNone &&
               state_.kernel.objects[object].kind == program::ObjectKind::program_data) ||
              (address && run_->memory().load({at.space, *address}, bytes) == bits);
  }
  if (!is_held) throw NoValue("<unavailable>");
  return bits;
}

}  // namespace clscope::runtime::debug
