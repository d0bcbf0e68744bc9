// Everything that an operand of one TeraScale wave can name: GPRs, clause temporaries, PV and PS,
// the address register, the LDS's output queues and the constant cache.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sim/isa/machine_group.h"
#include "sim/isa/terascale/operations.h"

namespace clscope::sim::terascale {

using Lanes = std::array<std::uint32_t, kLanes>;

template <class Function>
void for_each_lane(Mask lanes, Function visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

class Registers {
 public:
  explicit Registers(const GroupMemory& memory);

  // With its input modifiers. It pops a queue. Throws StepError if the operand holds nothing.
  Lanes read(const Operand& operand);
  void write(const Operand& operand, const Lanes& values, Mask lanes);
  // Replaces PV and PS with a bundle's results, by slot.
  void forward(std::map<std::uint32_t, Lanes> results) { forwarded_ = std::move(results); }
  // Only the GPRs last from one clause to the next.
  void open_clause();

  // One lane of a GPR, a temporary, PV or PS. Null if there is no such register, or it holds
  // nothing.
  std::uint32_t* find(const program::Location& location, unsigned lane);
  std::uint32_t constant(std::uint32_t buffer, std::uint32_t dword) const;

 private:
  std::uint32_t* relative(const Operand& operand, unsigned lane);
  Lanes read_unmodified(const Operand& operand);

  const GroupMemory& memory_;
  std::vector<Lanes> gprs_;
  std::map<std::uint32_t, Lanes> temporaries_;
  std::map<std::uint32_t, Lanes> forwarded_;
  std::optional<Lanes> address_;
  std::array<std::deque<Lanes>, 2> queues_;
};

}  // namespace clscope::sim::terascale
