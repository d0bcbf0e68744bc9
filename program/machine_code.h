// Machine code as timing and listings need it: for each block of wave code, the instructions that
// the card runs whenever a wave runs that block.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "program/wave_code.h"

namespace clscope::program {

enum class RegisterFile : std::uint8_t { vector, scalar, special };

// Of a 32-bit register, or of VCC or EXEC.
enum class RegisterPart : std::uint8_t { whole, low, high };

// Special registers are numbered: 0 VCC, 1 EXEC, 2 SCC, 3 M0.
struct RegisterRange {
  RegisterFile file = RegisterFile::vector;
  std::uint16_t first = 0;
  std::uint16_t count = 1;
  RegisterPart part = RegisterPart::whole;
};

// A wait lets the wave go on when each counter has at most this many operations outstanding.
struct WaitCounts {
  static constexpr std::uint8_t kAny = 0xff;
  std::uint8_t vector_loads = kAny;   // Before RDNA, stores count here too.
  std::uint8_t vector_stores = kAny;  // RDNA.
  std::uint8_t lds_and_scalar = kAny;
  std::uint8_t lds = kAny;  // RDNA 4 counts these two apart.
  std::uint8_t scalar = kAny;
};

// Where a memory instruction's addresses come from.
enum class AddressSource : std::uint8_t {
  none,
  accesses,     // The wave code's accesses that `parts` lists.
  arguments,    // The argument block, at `offset`.
  spill,        // Each lane's scratch, at `offset`.
  other_lanes,  // A shuffle, which goes through the LDS's crossbar and touches no memory.
  unknown,
};

// The ways from a TeraScale compute unit to memory: through the caches, the FastPath, the
// CompletePath, or the constant cache. Later families have only the first.
enum class MemoryPath : std::uint8_t { cached, uncached, complete, constant_cache };

// Some of the bytes that each lane moves in one of WaveCode::accesses.
struct AccessPart {
  std::uint32_t access = 0;
  std::uint16_t offset = 0;
  std::uint16_t bytes = 0;
};

struct MemoryOperation {
  AddressSource source = AddressSource::none;
  AccessKind kind = AccessKind::load;
  bool returns_value = false;
  bool bypasses_first_cache = false;
  bool in_gds = false;          // The GDS bit of an LDS opcode, on GCN and RDNA.
  bool is_global_sync = false;  // The wave then sleeps until one of every group has come here.
  MemoryPath path = MemoryPath::cached;
  std::uint16_t bytes = 0;  // Per lane. A widened load moves more than its parts.
  std::uint32_t offset = 0;
  // They lie side by side, the lowest first. The back end may split an access over several
  // instructions, or merge several into one.
  std::vector<AccessPart> parts;
  // ds_read2 and ds_write2 move half their bytes at a second address. This is the number of parts
  // at the first, and 0 in other instructions.
  std::uint8_t parts_at_first_address = 0;
};

// One filled slot of a TeraScale bundle. An operation that takes several slots stands in each.
struct VliwSlot {
  std::uint8_t slot = 0;  // 0 to 3 are x, y, z and w; 4 and up are t.
  std::string opcode;
  bool needs_t_unit = false;
  SiteId site = SiteId::none;
  std::string text;        // "MULADD R1.x, R0.y, PV.z, KC0[2].y"
  MemoryOperation memory;  // For an LDS operation.
  std::string names;       // As in an instruction.
};

// TeraScale code is a series of clauses, each holding instructions of one kind.
enum class Clause : std::uint8_t { none, alu, fetch, control };

enum class SpillRole : std::uint8_t { none, store, reload };

// On TeraScale it is a bundle (it has `slots`), a fetch, or a control-flow instruction.
struct MachineInstruction {
  std::string opcode;  // Its mnemonic in the tables of arch/isa, which give its unit and rate.
  std::vector<RegisterRange> reads;
  std::vector<RegisterRange> writes;
  WaitCounts wait;
  MemoryOperation memory;
  // For a branch, the block of wave code that follows when it is taken; kNone when it skips code
  // of this block or has no counterpart.
  BlockId branch_target = kNone;
  // In a loop that indexes registers, and runs once for each distinct index among the lanes: which
  // of its block's `count_indices` instructions gives the trips. The loop ends with a branch.
  std::uint32_t index_loop = kNone;
  std::uint16_t live_vector_registers = 0;
  std::uint16_t live_scalar_registers = 0;
  SiteId site = SiteId::none;
  std::uint32_t position = 0;  // Its place in the kernel's listing.
  std::uint32_t bytes = 0;     // Of its encoding, on GCN and RDNA.
  std::string label;           // The label that stands before it, if any.
  std::string text;            // As a listing shows it. arch/isa/assembly.h parses it.
  Clause opens_clause = Clause::none;
  std::vector<VliwSlot> slots;
  std::string names;  // What it does, with the variables' names: "sum = a * b + sum".
  SpillRole spill = SpillRole::none;
  std::uint32_t jump = kNone;  // On GCN and RDNA, the position to which a branch goes.
  // If LLVM could not select it, the texts of the instructions that stand in for it when stepped.
  std::vector<std::string> stepped_as;
};

struct MachineBlock {
  std::vector<MachineInstruction> instructions;
  // For the first block of a loop: the position that each active lane passes once on each trip,
  // before anything of that trip is computed. kNone if the machine code has no such loop.
  std::uint32_t trip_start = kNone;
};

// Why part of an access needs no memory instruction.
enum class Omission : std::uint8_t {
  in_registers,      // Its array is in indexed registers.
  constant_operand,  // ALU instructions read it from the constant cache.
  direct_to_lds,     // It is the store of a copy that the load performs.
  global_sync,       // It polls a counter, where the chip's waves sleep.
  removed,           // The back end found it unused, known already, or overwritten.
};

struct OmittedPart {
  AccessPart part;
  Omission reason = Omission::removed;
};

// Some of the bits of a register. The number is kNone if the wave is not given the value.
struct StartField {
  std::uint32_t number = kNone;
  std::uint32_t first_bit = 0;
};

// What a GCN or RDNA wave finds in its registers. The local ids are in vector registers.
struct WaveStart {
  std::uint32_t scratch_descriptor = kNone;
  std::uint32_t dispatch_packet = kNone;
  std::uint32_t arguments = kNone;
  std::array<StartField, 3> group_id;
  std::array<StartField, 3> local_id;
  bool flushes_subnormals = false;
};

struct MachineCode {
  std::vector<MachineBlock> blocks;  // One for each block of the wave code.
  std::vector<OmittedPart> omitted;
  std::vector<std::uint32_t>
      constant_buffers;          // TeraScale: the MemoryObjects of KC1, KC2 and so on.
  std::uint32_t generation = 0;  // 6 for gfx600, 12 for gfx1201; 0 on TeraScale.
  std::uint32_t wave_size = 64;  // LLVM's, which a what-if card's may differ from.
  WaveStart start;
};

// The instructions in the order of the listing. An entry is null where one was taken out.
std::vector<const MachineInstruction*> by_position(const MachineCode& code);
std::vector<MachineInstruction*> by_position(MachineCode& code);

// `stepped_as`, or else the instruction's own text.
std::vector<std::string> stepped_texts(const MachineInstruction& instruction);

// One thing that a spill slot holds. A slot may be used for several in turn.
struct SpillSlot {
  std::string place;
  std::string holds;  // "acc.x", or "an address of line 12".
  bool holds_variable = false;
  bool is_scalar_spill = false;       // It is a lane of a vector register.
  std::vector<std::uint32_t> stores;  // Positions.
  std::vector<std::uint32_t> reloads;
};

// What a kernel needs of a compute unit.
struct Resources {
  std::uint32_t vector_registers = 0;  // On TeraScale a register is 4 x 32 bits.
  std::uint32_t scalar_registers = 0;
  std::uint32_t lds_bytes = 0;      // Per group, without __local arguments.
  std::uint32_t scratch_bytes = 0;  // Per work-item.
  std::uint32_t spilled_vector_registers = 0;
  std::uint32_t spilled_scalar_registers = 0;
};

}  // namespace clscope::program
