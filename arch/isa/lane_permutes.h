// The meaning of AMD's instructions that move a 32-bit word between the lanes of a wave, as wave
// code. They follow the pseudocode of AMD's ISA manuals. A row is 16 lanes, and a quad or a bank 4.
#pragma once

#include "arch/isa/assembly.h"
#include "program/wave_builder.h"

namespace clscope::arch::isa {

// The modifiers of a data-parallel primitive (DPP).
struct DppControl {
  std::uint32_t pattern = 0;
  std::uint32_t row_mask = 0;   // The rows that are written.
  std::uint32_t bank_mask = 0;  // The banks of each row that are written.
  bool gives_zero = false;      // For a source that is missing or inactive, in place of `old`.
};

class LanePermutes {
 public:
  using ValueId = program::ValueId;

  LanePermutes(program::WaveBuilder& wave, const Chip& chip) : wave_(wave), chip_(chip) {}

  ValueId lane();
  // The hardware takes a lane number modulo the wave size.
  ValueId wrapped(ValueId number) { return with(Op::bit_and, number, chip_.wave_size - 1); }
  // Whether this lane's bit, or that of lane `number`, is set in a 64-bit mask.
  ValueId is_in(ValueId mask, ValueId number);

  // ds_bpermute and ds_permute: each lane names a lane, by its number times 4, to read or to write.
  ValueId gather(ValueId value, ValueId address, bool reads_inactive);
  ValueId scatter(ValueId value, ValueId address);
  ValueId swizzle(ValueId value, std::uint32_t pattern);
  // Throws BuildError for a pattern that the chip lacks.
  ValueId dpp(ValueId value, ValueId old, const DppControl& control);
  ValueId dpp8(ValueId value, std::uint32_t selectors);
  // v_permlane16 and v_permlanex16: `selector` names a lane of this row, or of the other of its
  // pair.
  ValueId from_row(ValueId value, ValueId old, ValueId selector, bool crosses_rows,
                   bool reads_inactive, bool gives_zero);
  // This lane's 4 bits of the 64 that v_permlane16 takes in two scalar registers.
  ValueId selector_among(ValueId low, ValueId high);
  ValueId swap_halves(ValueId value);

 private:
  using Op = program::Op;
  using Type = program::Type;

  ValueId op(Op op, ValueId a, ValueId b) { return wave_.emit(op, Type::i32, {a, b}); }
  ValueId with(Op code, ValueId value, std::uint32_t bits) {
    return op(code, value, wave_.i32(bits));
  }
  ValueId choose(ValueId condition, ValueId a, ValueId b) {
    return wave_.emit(Op::select, Type::i32, {condition, a, b});
  }
  // The lane at `index` within this lane's aligned run of `count` lanes.
  ValueId within(unsigned count, ValueId index);
  // The same, by this lane's own field of `selectors`.
  ValueId selected(unsigned count, std::uint32_t selectors);
  ValueId read(ValueId value, ValueId source);
  ValueId read_or(ValueId value, ValueId source, ValueId if_inactive);
  ValueId active_lanes();
  ValueId lane_named_by(ValueId address);

  program::WaveBuilder& wave_;
  Chip chip_;
};

}  // namespace clscope::arch::isa
