// What one TeraScale wave's fetches, stores, atomics, and LDS and GDS operations do.
#pragma once

#include <boost/container/static_vector.hpp>
#include <span>
#include <vector>

#include "sim/isa/terascale/registers.h"

namespace clscope::sim::terascale {

class MemoryUnit {
 public:
  MemoryUnit(GroupMemory& memory, Registers& registers, std::uint32_t first_item)
      : memory_(memory), registers_(registers), first_item_(first_item) {}

  // Takes the values of the operation's sources, and gives those of its results. Throws StepError.
  std::vector<Lanes> run(const Operation& operation, std::span<const Lanes> sources, Mask lanes);

 private:
  // One lane's sources or results.
  using Words = boost::container::static_vector<std::uint32_t, 8>;

  Words run_lane(const Operation& operation, const Words& in, unsigned lane);
  Words fetch(const Operation& operation, const Words& in, unsigned lane) const;
  void store(const Operation& operation, const Words& in, unsigned lane);
  Words use_shared(const Operation& operation, program::Space space, const Words& in);
  Words use_image(const Operation& operation, const Words& in);
  std::uint32_t atomic(std::string_view name, const MemoryAddress& at, const Words& in);
  MemoryAddress address_of(const Operation& operation, std::uint32_t address, unsigned lane) const;

  GroupMemory& memory_;
  Registers& registers_;
  std::uint32_t first_item_;
  Lanes returned_{};  // The old values of the last global atomic, until a fetch reads them.
};

}  // namespace clscope::sim::terascale
