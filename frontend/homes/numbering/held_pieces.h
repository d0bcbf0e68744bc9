// Finds which value of the wave code each register and spill slot holds, at each instruction of GCN
// or RDNA code. It trusts none of LLVM's debug values: it numbers the values of both codes by what
// they compute (samples.h), and follows them through copies, spills, reloads, joins and loops.
#pragma once

#include <set>
#include <vector>

#include "frontend/homes/numbering/machine_flow.h"
#include "program/program.h"

namespace clscope::frontend::homes {

// A store to a spill slot or a reload from it, of 32 bits.
struct SpillMove {
  std::uint32_t position = 0;
  program::Location slot;
  bool is_store = false;
};

struct Holdings {
  std::vector<program::HeldPiece> pieces;
  std::vector<SpillMove> spill_moves;
  bool is_complete = true;                // False if the kernel is too large, and has no pieces.
  std::set<std::uint32_t> indexing_tags;  // Of the instructions that index registers.

  // For when an instruction is put into the listing at this position.
  void make_room(std::uint32_t position);
};

// `unpruned` is the wave code before dead values were removed. This also fills in the machine
// code's counts of live registers, and where the trips of its loops start.
Holdings find_holdings(program::Kernel& kernel, const program::WaveCode& unpruned,
                       const MachineFlow& flow);

// The TeraScale back end knows where it put each value.
Holdings holdings_of(const program::MachineCode& machine, std::vector<program::HeldPiece> pieces);

}  // namespace clscope::frontend::homes
