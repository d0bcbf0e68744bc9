#include "arch/isa/lane_permutes.h"

#include <fmt/core.h>

#include <bit>

#include "program/build.h"

namespace clscope::arch::isa {

using program::kNone;
using program::ValueId;

// What depends on which lanes are active is made with append(), which unlike emit() never reuses an
// earlier result.
ValueId LanePermutes::lane() {
  return wave_.append(Op::lanes_below, Type::i32, {wave_.i64(~0ULL)}, 0, 1);
}

ValueId LanePermutes::active_lanes() {
  return wave_.append(Op::ballot, Type::i64, {wave_.boolean(true)}, 0, 1);
}

ValueId LanePermutes::is_in(ValueId mask, ValueId number) {
  const ValueId word = choose(with(Op::ult, number, 32), wave_.emit(Op::low, Type::i32, {mask}),
                              wave_.emit(Op::high, Type::i32, {mask}));
  return with(Op::ne, with(Op::bit_and, op(Op::lshr, word, number), 1), 0);
}

ValueId LanePermutes::read(ValueId value, ValueId source) {
  return wave_.append(Op::read_lane, Type::i32, {value, wrapped(source)}, 0, 1);
}

ValueId LanePermutes::read_or(ValueId value, ValueId source, ValueId if_inactive) {
  const ValueId is_active = is_in(active_lanes(), wrapped(source));
  return choose(is_active, read(value, source), if_inactive);
}

ValueId LanePermutes::within(unsigned count, ValueId index) {
  return op(Op::bit_or, with(Op::bit_and, lane(), ~(count - 1)),
            with(Op::bit_and, index, count - 1));
}

ValueId LanePermutes::selected(unsigned count, std::uint32_t selectors) {
  const ValueId first_bit =
      with(Op::mul, with(Op::bit_and, lane(), count - 1), std::countr_zero(count));
  return within(count, op(Op::lshr, wave_.i32(selectors), first_bit));
}

// Before RDNA 4, RDNA's crossbar joins only the lanes within each half of a wave64.
ValueId LanePermutes::lane_named_by(ValueId address) {
  const ValueId number = with(Op::lshr, address, 2);
  const bool is_halved =
      chip_.wave_size == 64 && (chip_.generation == 10 || chip_.generation == 11);
  return is_halved ? within(32, number) : wrapped(number);
}

ValueId LanePermutes::gather(ValueId value, ValueId address, bool reads_inactive) {
  const ValueId source = lane_named_by(address);
  return reads_inactive ? read(value, source) : read_or(value, source, wave_.i32(0));
}

// Where several lanes write to one, the highest wins. A lane that none writes to gets zero.
ValueId LanePermutes::scatter(ValueId value, ValueId address) {
  const ValueId target = lane_named_by(address);
  const ValueId own = lane();
  const ValueId active = active_lanes();
  ValueId result = wave_.i32(0);
  for (unsigned number = 0; number < chip_.wave_size; ++number) {
    const ValueId writer = wave_.i32(number);
    const ValueId written = choose(is_in(active, writer), read(target, writer), wave_.i32(~0U));
    result = choose(op(Op::eq, written, own), read(value, writer), result);
  }
  return result;
}

ValueId LanePermutes::swizzle(ValueId value, std::uint32_t pattern) {
  constexpr std::uint32_t kQuads = 0x8000;
  constexpr std::uint32_t kRotation = 0xc000;  // This mode and the next came with GCN 5.
  constexpr std::uint32_t kFft = 0xe000;
  pattern &= 0xffff;
  const std::uint32_t kept = pattern % 32;
  const std::uint32_t second = pattern >> 5 & 31;
  const ValueId own = lane();
  ValueId source = with(Op::bit_and, own, kept);
  if (pattern < kQuads) {
    source = within(32, with(Op::bit_xor, with(Op::bit_or, source, second), pattern >> 10));
  } else if (pattern < kRotation || chip_.generation < 9) {
    source = selected(4, pattern);
  } else if (pattern < kFft) {
    const ValueId moved = with((pattern >> 10 & 1) != 0 ? Op::sub : Op::add, own, second);
    source = within(32, op(Op::bit_or, source, with(Op::bit_and, moved, ~kept)));
  } else {
    const ValueId reversed = with(Op::lshr, wave_.emit(Op::bit_reverse, Type::i32, {own}), 27);
    source = within(32, op(Op::bit_or, source, with(Op::lshr, reversed, std::popcount(kept))));
  }
  return read_or(value, source, wave_.i32(0));
}

ValueId LanePermutes::dpp(ValueId value, ValueId old, const DppControl& control) {
  constexpr std::uint64_t kFirstOfEachRow = 0x0001000100010001;
  const std::uint32_t pattern = control.pattern;
  const std::uint32_t step = pattern % 16;
  const std::uint32_t row_pattern = pattern - step;
  const bool is_gcn = chip_.generation < 10;
  const ValueId own = lane();
  ValueId source = kNone;
  std::uint64_t have_source = ~0ULL;
  if (pattern < 0x100) {  // quad_perm
    source = selected(4, pattern);
  } else if (row_pattern == 0x100 && step != 0) {  // row_shl
    source = with(Op::add, own, step);
    have_source = kFirstOfEachRow * (0xffffU >> step);
  } else if (row_pattern == 0x110 && step != 0) {  // row_shr
    source = with(Op::sub, own, step);
    have_source = kFirstOfEachRow * (0xffffU << step & 0xffff);
  } else if (row_pattern == 0x120 && step != 0) {  // row_ror
    source = within(16, with(Op::sub, own, step));
  } else if (is_gcn && (pattern == 0x130 || pattern == 0x134)) {  // wave_shl, wave_rol
    source = with(Op::add, own, 1);
    if (pattern == 0x130) have_source >>= 1;
  } else if (is_gcn && (pattern == 0x138 || pattern == 0x13c)) {  // wave_shr, wave_ror
    source = with(Op::sub, own, 1);
    if (pattern == 0x138) have_source <<= 1;
  } else if (pattern == 0x140 || pattern == 0x141) {  // row_mirror, row_half_mirror
    source = with(Op::bit_xor, own, pattern == 0x140 ? 15 : 7);
  } else if (is_gcn && (pattern == 0x142 || pattern == 0x143)) {  // row_bcast:15, row_bcast:31
    const unsigned run = pattern == 0x142 ? 16 : 32;
    source = with(Op::sub, with(Op::bit_and, own, ~(run - 1)), 1);
    have_source <<= run;
  } else if (!is_gcn && row_pattern == 0x150) {  // row_share
    source = within(16, wave_.i32(step));
  } else if (!is_gcn && row_pattern == 0x160) {  // row_xmask
    source = with(Op::bit_xor, own, step);
  } else {
    throw program::BuildError(
        fmt::format("this card has no data-parallel primitive {:#x}", pattern), wave_.stack());
  }

  std::uint64_t written = 0;
  for (unsigned number = 0; number < 64; ++number) {
    const std::uint64_t bit =
        control.row_mask >> number / 16 & control.bank_mask >> number / 4 % 4 & 1;
    written |= bit << number;
  }
  const auto only_in = [&](std::uint64_t lanes, ValueId inside, ValueId outside) {
    return lanes == ~0ULL ? inside : choose(is_in(wave_.i64(lanes), own), inside, outside);
  };
  const ValueId missing = control.gives_zero ? wave_.i32(0) : old;
  return only_in(written, only_in(have_source, read_or(value, source, missing), missing), old);
}

ValueId LanePermutes::dpp8(ValueId value, std::uint32_t selectors) {
  return read_or(value, selected(8, selectors), wave_.i32(0));
}

ValueId LanePermutes::selector_among(ValueId low, ValueId high) {
  const auto scalar = [&](ValueId word) {
    return wave_.append(Op::read_first_lane, Type::i32, {word}, 0, 1);
  };
  const ValueId own = lane();
  const ValueId first = scalar(low);
  const ValueId word = choose(with(Op::eq, with(Op::bit_and, own, 8), 0), first, scalar(high));
  return op(Op::lshr, word, with(Op::shl, own, 2));
}

ValueId LanePermutes::from_row(ValueId value, ValueId old, ValueId selector, bool crosses_rows,
                               bool reads_inactive, bool gives_zero) {
  const ValueId source = with(Op::bit_xor, within(16, selector), crosses_rows ? 16 : 0);
  return reads_inactive ? read(value, source)
                        : read_or(value, source, gives_zero ? wave_.i32(0) : old);
}

ValueId LanePermutes::swap_halves(ValueId value) {
  return read(value, with(Op::bit_xor, lane(), 32));
}

}  // namespace clscope::arch::isa
