// GCN and RDNA code as steps that read and write cells. A cell is 32 bits of one lane's view of the
// wave: a vector register, a scalar one, a word of a spill slot, or a lane of a vector register
// that scalars are spilled into.
#pragma once

#include <map>
#include <vector>

#include "arch/isa/meaning.h"
#include "arch/isa/memory_instruction.h"
#include "frontend/homes/numbering/machine_flow.h"

namespace clscope::frontend::homes {

using Cell = std::uint32_t;
inline constexpr Cell kFirstScalar = 256;
inline constexpr Cell kFirstSpillCell = kFirstScalar + program::scalar_register::kCount;

// A register may be used by halves, which are live apart.
struct CellUse {
  Cell cell = 0;
  program::RegisterPart part = program::RegisterPart::whole;
};

struct Step {
  enum class Kind : std::uint8_t {
    compute,  // By `meaning`.
    load,     // By `memory`.
    spill,    // Each of `sources` is copied to one of `results`.
    reload,   // The same.
    undefine,
    other,  // Only its tag can say what `results` hold.
  };

  Kind kind = Kind::other;
  const program::MachineInstruction* instruction = nullptr;
  std::uint32_t tag = 0;
  bool compares = false;    // It is a comparison, a minimum or a maximum.
  bool selects = false;     // It picks one of its sources, so it is never only nearly right.
  bool has_halves = false;  // It loads texels as halves.
  bool indexes_registers = false;
  std::optional<arch::isa::Meaning> meaning;
  std::optional<arch::isa::MemoryInstruction> memory;
  std::vector<Cell> sources;
  std::vector<Cell> results;
  std::vector<CellUse> reads;
  std::vector<CellUse> kills;  // The writes that leave nothing of the old value.
  // The results that another step with the same tag reads: they are on the way to the tag's value.
  std::vector<Cell> partial_results;
};

class CellCode {
 public:
  CellCode(const program::MachineCode& machine, const program::WaveCode& wave,
           const MachineFlow& flow);

  const MachineFlow& flow() const { return flow_; }
  const std::vector<Step>& steps(std::uint32_t block) const { return steps_[block]; }
  unsigned wave_size() const { return chip_.wave_size; }
  std::size_t cell_count() const { return kFirstSpillCell + spill_cells_.size(); }
  program::Location location_of(Cell cell) const;
  // The cells for the lanes of a vector register; none for most.
  const std::vector<Cell>& lanes_of(Cell vector) const { return lanes_[vector]; }

  static Cell cell_of(const program::Location& at) {
    return at.storage == program::Storage::vector ? at.index : kFirstScalar + at.index;
  }

 private:
  Step read_step(const FlowStep& source, const program::MachineInstruction& instruction,
                 bool crosses_lanes);
  bool read_spill(const FlowStep& source, const arch::isa::Assembly& assembly, Step& step);
  Cell spill_cell(const program::Location& location);

  const MachineFlow& flow_;
  arch::isa::Chip chip_;
  std::vector<std::vector<Step>> steps_;
  std::vector<program::Location> spill_cells_;
  std::map<program::Location, Cell> spill_cell_at_;
  std::vector<std::vector<Cell>> lanes_{kFirstScalar};
};

}  // namespace clscope::frontend::homes
