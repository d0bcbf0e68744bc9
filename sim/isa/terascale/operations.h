// Reads TeraScale instructions from the text of their listing, so that what is stepped is what the
// user sees.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "arch/isa/terascale_meanings.h"
#include "program/machine_code.h"

namespace clscope::sim::terascale {

inline constexpr unsigned kChannels = 4;

struct Operand {
  enum class Kind : std::uint8_t {
    none,       // ____
    literal,    // `index` is its bits.
    gpr,        // R3.y: `index` is 4 times the number plus the channel, as in the next three.
    relative,   // R[AR.x+3].y
    temporary,  // T0.y
    constant,   // KC1[3].y, of constant buffer `buffer`.
    forwarded,  // PV.y or PS: `index` is the slot.
    queue,      // OQA or OQB: `index` is 0 or 1.
    address,    // AR.x
  };
  Kind kind = Kind::none;
  std::uint32_t index = 0;
  std::uint32_t buffer = 0;
  bool negate = false;
  bool absolute = false;
};

// One slot of a bundle, a fetch, a store or a control-flow instruction.
struct Operation {
  std::string_view opcode;
  const arch::isa::TerascaleMeaning* meaning = nullptr;  // If it is arithmetic.
  const program::MemoryOperation* memory = nullptr;
  unsigned slot = 0;
  std::vector<Operand> results;
  std::vector<Operand> sources;
  std::uint32_t offset = 0;               // +16
  unsigned element_bytes = 4;             // FORMAT(8)
  std::optional<std::uint32_t> resource;  // RESOURCE(2): the parameter that is the image.
  std::optional<Operand> sampler;         // SAMPLER(KC0[1].x)
  // The blocks that lanes go to, by their predicate. kNone is the next block.
  program::BlockId if_true = program::kNone;
  program::BlockId if_false = program::kNone;
};

// They point into the instruction. Throws StepError.
std::vector<Operation> operations_of(const program::MachineInstruction& instruction);

}  // namespace clscope::sim::terascale
