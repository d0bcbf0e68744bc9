// Checks the place of each variable that is in the LDS, the GDS, scratch or indexed registers. What
// the wave code last wrote to each of its bytes, the machine code must also have written to that
// byte of the claimed place. It need not still be there at the end, because a back end may give the
// place to another variable.
#pragma once

#include <vector>

#include "sim/isa/machine_group.h"
#include "sim/isa/verify/verdicts.h"
#include "sim/isa/verify/wave_trace.h"

namespace clscope::sim {

class ObjectCheck {
 public:
  // It listens to the memory's stores.
  ObjectCheck(const program::Kernel& kernel, const WaveTrace& trace, GroupMemory& memory,
              Verdicts& verdicts);
  ObjectCheck(const ObjectCheck&) = delete;
  ObjectCheck& operator=(const ObjectCheck&) = delete;
  ~ObjectCheck() { memory_.on_store = nullptr; }

  // An indexed array keeps its registers until its wave has finished.
  void after_wave(unsigned index, const MachineWave& wave);
  // After the last wave.
  void finish();

 private:
  struct Claim {
    Verdict* verdict = nullptr;
    const program::MemoryObject* object = nullptr;
    std::uint32_t start = 0;
    std::vector<bool> was_stored;  // By work-item if it is private, and then by byte.
  };

  void on_store(const MemoryAddress& at, unsigned bytes, std::uint64_t value);
  std::optional<std::uint8_t> expected(const Claim& claim, std::uint32_t item,
                                       std::uint64_t byte) const;
  void note_wrong(const Claim& claim, std::uint32_t item, std::uint8_t expected,
                  std::uint8_t found) const;

  const WaveTrace& trace_;
  GroupMemory& memory_;
  std::vector<Claim> in_memory_;
  std::vector<Claim> in_registers_;
};

}  // namespace clscope::sim
