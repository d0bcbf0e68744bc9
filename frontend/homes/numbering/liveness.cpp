#include "frontend/homes/numbering/liveness.h"

#include <ranges>

namespace clscope::frontend::homes {

void LiveCells::set(const CellUse& use, bool is_live) {
  const std::size_t low = std::size_t{2} * use.cell;
  if (use.part != program::RegisterPart::high) halves_[low] = is_live;
  if (use.part != program::RegisterPart::low) halves_[low + 1] = is_live;
}

void LiveCells::step_back(const Step& step) {
  for (const CellUse& use : step.kills) set(use, false);
  for (const CellUse& use : step.reads) set(use, true);
}

bool LiveCells::add(const LiveCells& other) {
  const bool is_new = !other.halves_.is_subset_of(halves_);
  halves_ |= other.halves_;
  return is_new;
}

Liveness::Liveness(const CellCode& code)
    : at_start(code.flow().blocks.size(), LiveCells(code.cell_count())), at_end(at_start) {
  bool is_first_round = true;
  for (bool has_changed = true; has_changed; is_first_round = false) {
    has_changed = false;
    for (std::size_t block = at_start.size(); block-- > 0;) {
      bool is_stale = is_first_round;
      for (const std::uint32_t next : code.flow().blocks[block].successors)
        is_stale = at_end[block].add(at_start[next]) || is_stale;
      if (!is_stale) continue;
      LiveCells live = at_end[block];
      const std::vector<Step>& steps = code.steps(block);
      for (const Step& step : std::views::reverse(steps)) live.step_back(step);
      has_changed = at_start[block].add(live) || has_changed;
    }
  }
}

void count_live_registers(const CellCode& code, const Liveness& liveness,
                          program::MachineCode& machine) {
  constexpr Cell kEndOfScalars = kFirstScalar + program::scalar_register::kVcc;
  const std::vector<program::MachineInstruction*> listing = program::by_position(machine);
  for (std::uint32_t block = 0; block < liveness.at_end.size(); ++block) {
    LiveCells live = liveness.at_end[block];
    const std::vector<Step>& steps = code.steps(block);
    for (auto step = steps.rbegin(); step != steps.rend(); live.step_back(*step++)) {
      if (step->instruction == nullptr) continue;
      program::MachineInstruction& instruction = *listing[step->instruction->position];
      for (Cell cell = 0; cell < kEndOfScalars; ++cell) {
        if (live.contains(cell))
          ++(cell < kFirstScalar ? instruction.live_vector_registers
                                 : instruction.live_scalar_registers);
      }
    }
  }
}

}  // namespace clscope::frontend::homes
