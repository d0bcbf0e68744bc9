// One compute unit, wired together: its SIMDs, and the units that they share.
#pragma once

#include <vector>

#include "sim/timing/cu/instruction_cache.h"
#include "sim/timing/cu/lds.h"
#include "sim/timing/cu/load_store_unit.h"
#include "sim/timing/cu/mshr_queue.h"
#include "sim/timing/cu/scalar_memory_unit.h"
#include "sim/timing/cu/simd.h"

namespace clscope::sim::timing {

struct ComputeUnit {
  ComputeUnit(const arch::Device& device, std::uint32_t number, MemorySystem& memory, Server& gds,
              InstructionCache& instruction_cache)
      : instruction_cache(instruction_cache),
        simds(device.simd.per_cu),
        scalar_alus(device.scalar_alus_per_cu()),
        lds(device, gds),
        load_store(device, memory, lds, number),
        mshr_queue(memory.caches.mshrs_of(number), load_store.pipeline()),
        scalar_memory(device, memory, number) {
    for (std::size_t i = 0; i < simds.size(); ++i) {
      simds[i].cu = this;
      simds[i].scalar_alu = &scalar_alus[i % scalar_alus.size()];
    }
  }
  // Its parts refer to each other.
  ComputeUnit(const ComputeUnit&) = delete;
  ComputeUnit& operator=(const ComputeUnit&) = delete;

  InstructionCache& instruction_cache;
  std::vector<Simd> simds;
  std::vector<Server> scalar_alus;
  Lds lds;
  LoadStoreUnit load_store;
  MshrQueue mshr_queue;
  ScalarMemoryUnit scalar_memory;
};

}  // namespace clscope::sim::timing
