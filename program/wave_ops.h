// The operations of wave code, each declared once with its traits. Code asks for a trait, and never
// relies on an operation's place in the table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace clscope::program {

enum OpTrait : std::uint8_t {
  kCommutes = 1 << 0,   // Its two operands may be swapped to bring a constant to the right.
  kDivides = 1 << 1,    // An integer division or remainder.
  kCompares = 1 << 2,   // It gives a b1, whatever its type.
  kFloat = 1 << 3,      // It takes or gives floating-point numbers.
  kAccess = 1 << 4,     // It touches memory, and its `immediate` is an index in WaveCode::accesses.
  kEffect = 1 << 5,     // It must run even when nothing uses its result.
  kCrossLane = 1 << 6,  // Its result depends on other lanes of the wave.
};

// X(name, traits, floating-point operations for each lane). An instruction's `type` is that of its
// operands and of its result, unless a note says otherwise.
// clang-format off
#define CLSCOPE_WAVE_OPS(X)                                                                       \
  X(add,                kCommutes,          0)                                                    \
  X(sub,                0,                  0)                                                    \
  /* The low half of the product. */                                                              \
  X(mul,                kCommutes,          0)                                                    \
  /* The high half of the unsigned product. */                                                    \
  X(mulhi_u,            0,                  0)                                                    \
  /* The high half of the signed product. */                                                      \
  X(mulhi_s,            0,                  0)                                                    \
  /* i32: the low 32 bits of the product of the low 24 bits of each. */                           \
  X(mul24_u,            0,                  0)                                                    \
  /* i32: the same, with the 24 bits sign-extended. */                                            \
  X(mul24_s,            0,                  0)                                                    \
  /* Gives all ones when dividing by zero. */                                                     \
  X(udiv,               kDivides,           0)                                                    \
  X(sdiv,               kDivides,           0)                                                    \
  X(urem,               kDivides,           0)                                                    \
  X(srem,               kDivides,           0)                                                    \
  /* The three bitwise operations also take b1. */                                                \
  X(bit_and,            kCommutes,          0)                                                    \
  X(bit_or,             kCommutes,          0)                                                    \
  X(bit_xor,            kCommutes,          0)                                                    \
  /* In every shift, the count has the value's type and is taken modulo its width. */             \
  X(shl,                0,                  0)                                                    \
  X(lshr,               0,                  0)                                                    \
  X(ashr,               0,                  0)                                                    \
  /* Joins operand 0 (high) and operand 1 (low), shifts that right by operand 2 modulo the */     \
  /* width, and gives the low half. */                                                            \
  X(funnel_right,       0,                  0)                                                    \
  X(smin,               0,                  0)                                                    \
  X(smax,               0,                  0)                                                    \
  X(umin,               0,                  0)                                                    \
  X(umax,               0,                  0)                                                    \
  X(popcount,           0,                  0)                                                    \
  /* Counts leading zeros. Zero gives the width. */                                               \
  X(clz,                0,                  0)                                                    \
  /* Counts trailing zeros. Zero gives the width. */                                              \
  X(ctz,                0,                  0)                                                    \
  X(bit_reverse,        0,                  0)                                                    \
  /* i32: sign-extends the low `immediate` bits. */                                               \
  X(sign_extend_low,    0,                  0)                                                    \
  /* i32: operand 2 plus the absolute differences between the four bytes of the other two. */     \
  X(sad,                0,                  0)                                                    \
  /* i32: the same, with the differences added to the high 16 bits. */                            \
  X(sad_high,           0,                  0)                                                    \
  /* i32: for each byte, the mean of two, rounded up where that byte of operand 2 is odd. */      \
  X(lerp,               0,                  0)                                                    \
  /* Every comparison gives a b1. */                                                              \
  X(eq,                 kCommutes | kCompares, 0)                                                 \
  X(ne,                 kCommutes | kCompares, 0)                                                 \
  X(ult,                kCompares,          0)                                                    \
  X(ule,                kCompares,          0)                                                    \
  X(slt,                kCompares,          0)                                                    \
  X(sle,                kCompares,          0)                                                    \
  /* With a NaN, feq, flt and fle are false, and their opposites fne, fnlt and fnle are true. */  \
  X(feq,                kCompares | kFloat, 0)                                                    \
  X(fne,                kCompares | kFloat, 0)                                                    \
  X(flt,                kCompares | kFloat, 0)                                                    \
  X(fle,                kCompares | kFloat, 0)                                                    \
  X(fnlt,               kCompares | kFloat, 0)                                                    \
  X(fnle,               kCompares | kFloat, 0)                                                    \
  /* Operand 1 if operand 0 (b1) is true, and otherwise operand 2. It also takes b1. */           \
  X(select,             0,                  0)                                                    \
  /* Indexes an array that is kept in registers: operand 0 (i32) picks one of the other */        \
  /* operands. An index that is too large picks any of them. */                                   \
  X(extract,            0,                  0)                                                    \
  X(fadd,               kFloat,             1)                                                    \
  X(fsub,               kFloat,             1)                                                    \
  X(fmul,               kFloat,             1)                                                    \
  /* `immediate` is 1 when a quick, less exact result is allowed. */                              \
  X(fdiv,               kFloat,             1)                                                    \
  /* A fused multiply-add. */                                                                     \
  X(fma,                kFloat,             2)                                                    \
  /* A multiply-add that is fused or not, as suits the card. */                                   \
  X(fmad,               kFloat,             2)                                                    \
  X(fneg,               kFloat,             0)                                                    \
  X(fabs,               kFloat,             0)                                                    \
  /* fmin and fmax give the other operand if one is a NaN. */                                     \
  X(fmin,               kFloat,             1)                                                    \
  X(fmax,               kFloat,             1)                                                    \
  /* `immediate` is as for fdiv. */                                                               \
  X(sqrt,               kFloat,             1)                                                    \
  /* From rcp to cos, each is the hardware's own approximate instruction. The last four take */   \
  /* only f32, and the angles are in radians. */                                                  \
  X(rcp,                kFloat,             1)                                                    \
  X(rsqrt,              kFloat,             1)                                                    \
  X(exp2,               kFloat,             1)                                                    \
  X(log2,               kFloat,             1)                                                    \
  X(sin,                kFloat,             1)                                                    \
  X(cos,                kFloat,             1)                                                    \
  X(floor,              kFloat,             0)                                                    \
  X(ceil,               kFloat,             0)                                                    \
  X(ftrunc,             kFloat,             0)                                                    \
  X(rint,               kFloat,             0)                                                    \
  /* Operand 1 is an i32. */                                                                      \
  X(ldexp,              kFloat,             0)                                                    \
  X(frexp_mantissa,     kFloat,             0)                                                    \
  /* Gives an i32. */                                                                             \
  X(frexp_exponent,     kFloat,             0)                                                    \
  /* In every conversion, `type` is the result's. zext and sext turn an i32 into an i64. */       \
  X(zext,               0,                  0)                                                    \
  X(sext,               0,                  0)                                                    \
  /* low and high take the halves of 64 bits, and pack joins a low and a high half. */            \
  X(low,                0,                  0)                                                    \
  X(high,               0,                  0)                                                    \
  X(pack,               0,                  0)                                                    \
  /* f32 to f64, or back. */                                                                      \
  X(float_resize,       kFloat,             0)                                                    \
  /* These two take an i32 or an i64. */                                                          \
  X(signed_to_float,    kFloat,             0)                                                    \
  X(unsigned_to_float,  kFloat,             0)                                                    \
  /* These two take an f32 or an f64. They saturate, and a NaN gives 0. */                        \
  X(float_to_signed,    kFloat,             0)                                                    \
  X(float_to_unsigned,  kFloat,             0)                                                    \
  /* Gives an f32. */                                                                             \
  X(half_to_float,      kFloat,             0)                                                    \
  /* Takes an f32 or an f64, and rounds to the nearest even. */                                   \
  X(float_to_half,      kFloat,             0)                                                    \
  /* For --check: the first, uninitialised value of the variable Kernel::culprits[`immediate`]. */\
  X(unwritten,          0,                  0)                                                    \
  /* For --check: the operand is about to be stored to global memory, so it must be */            \
  /* initialised. If `immediate` is 1, the operand is the first byte of a field that may be */    \
  /* only partly used, and one initialised bit in that byte is enough. */                         \
  X(expect_written,     kEffect,            0)                                                    \
  /* For --check: gives operand 0, as uninitialised if any of the other operands is. */           \
  X(shadow_from,        0,                  0)                                                    \
  /* For --check: tells of Kernel::notifications[`immediate`], in the lanes where operand 0 */    \
  /* (b1) is true. The other operands are its values. */                                          \
  X(notify,             kEffect,            0)                                                    \
  /* Reports a kernel error in the lanes where operand 0 (b1) is true. `immediate` holds its */   \
  /* Report, operand 1 is the variable in Kernel::culprits, and operand 2 is the index that was */\
  /* used. */                                                                                     \
  X(report,             kEffect,            0)                                                    \
  /* For timing: tells a listener how many distinct values the active lanes have. */              \
  X(count_indices,      kEffect,            0)                                                    \
  /* The bits at byte `immediate` of the argument block. */                                       \
  X(argument,           0,                  0)                                                    \
  /* i64: the address at which MemoryObject `immediate` starts. */                                \
  X(object_address,     0,                  0)                                                    \
  /* These two give an i32, for dimension `immediate`. */                                         \
  X(local_id,           0,                  0)                                                    \
  X(group_id,           0,                  0)                                                    \
  /* Takes an address, and gives Access::count values. */                                         \
  X(load,               kAccess,            0)                                                    \
  /* Takes an address, then Access::count values. */                                              \
  X(store,              kAccess | kEffect,  0)                                                    \
  /* Takes an address and a value, or for a compare-and-swap an address, the expected value */    \
  /* and the new one. Gives the old value. */                                                     \
  X(atomic,             kAccess | kEffect,  0)                                                    \
  /* `immediate` has kFencesLocal, kFencesGlobal or both. */                                      \
  X(fence,              kEffect,            0)                                                    \
  /* Takes an image and integer x, y and z (or layer). Gives 4 channels. */                       \
  X(image_load,         kAccess,            0)                                                    \
  /* Takes an image, f32 x, y and z (or layer), and a sampler. Gives 4 channels. */               \
  X(image_sample,       kAccess,            0)                                                    \
  /* Takes an image, integer x, y and z (or layer), and 4 channels. */                            \
  X(image_store,        kAccess | kEffect,  0)                                                    \
  /* i64: a bit for each active lane whose b1 operand is true. */                                 \
  X(ballot,             kCrossLane,         0)                                                    \
  /* i32: how many set bits of the i64 operand lie below this lane's bit. */                      \
  X(lanes_below,        kCrossLane,         0)                                                    \
  /* i32: operand 0 as it is in the lane that operand 1 names. */                                 \
  X(read_lane,          kCrossLane,         0)                                                    \
  /* i32: the operand as it is in the first active lane. */                                       \
  X(read_first_lane,    kCrossLane,         0)                                                    \
  /* i32: operand 0 in the lane that operand 1 names, and operand 2 in the others. */             \
  X(write_lane,         kCrossLane,         0)
// clang-format on

enum class Op : std::uint8_t {
#define CLSCOPE_X(name, traits, flops) name,
  CLSCOPE_WAVE_OPS(CLSCOPE_X)
#undef CLSCOPE_X
};

struct OpInfo {
  std::string_view name;
  unsigned traits;
  unsigned flops;
};

inline constexpr std::array kWaveOps = {
#define CLSCOPE_X(name, traits, flops) OpInfo{#name, traits, flops},
    CLSCOPE_WAVE_OPS(CLSCOPE_X)
#undef CLSCOPE_X
};

constexpr const OpInfo& info_of(Op op) { return kWaveOps[static_cast<std::size_t>(op)]; }
constexpr std::string_view name_of(Op op) { return info_of(op).name; }
constexpr bool has(Op op, OpTrait trait) { return (info_of(op).traits & trait) != 0; }

constexpr bool is_commutative(Op op) { return has(op, kCommutes); }
constexpr bool is_division(Op op) { return has(op, kDivides); }
constexpr bool is_comparison(Op op) { return has(op, kCompares); }
constexpr bool is_float(Op op) { return has(op, kFloat); }
constexpr bool is_access(Op op) { return has(op, kAccess); }
constexpr bool has_effect(Op op) { return has(op, kEffect); }
constexpr bool crosses_lanes(Op op) { return has(op, kCrossLane); }

}  // namespace clscope::program
