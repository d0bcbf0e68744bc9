// Which cells hold something that will still be read.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "frontend/homes/numbering/cells.h"

namespace clscope::frontend::homes {

class LiveCells {
 public:
  explicit LiveCells(std::size_t cells) : halves_(2 * cells) {}

  bool contains(Cell cell) const { return halves_[2 * cell] || halves_[2 * cell + 1]; }
  // From what is live after a step to what is live before it.
  void step_back(const Step& step);
  // Says whether anything was new.
  bool add(const LiveCells& other);

 private:
  void set(const CellUse& use, bool is_live);

  boost::dynamic_bitset<> halves_;
};

struct Liveness {
  explicit Liveness(const CellCode& code);

  std::vector<LiveCells> at_start;  // By block.
  std::vector<LiveCells> at_end;
};

// Fills in each instruction's counts of the registers that are live after it.
void count_live_registers(const CellCode& code, const Liveness& liveness,
                          program::MachineCode& machine);

}  // namespace clscope::frontend::homes
