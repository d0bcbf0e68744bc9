// Wave code: a kernel as scalar SSA, fully inlined, with no vector, struct or narrow type left.
// The executor runs it a wave at a time, and the VLIW packer makes TeraScale machine code from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::program {

using ValueId = std::uint32_t;
using BlockId = std::uint32_t;
inline constexpr std::uint32_t kNone = 0xffffffff;

// A value is only bits: an instruction's Type says how they are read. Integers under 32 bits, and
// halves, are held zero-extended in 32. Global, constant and generic pointers take 64 bits; local,
// GDS and private pointers are 32-bit offsets.
enum class Width : std::uint8_t { b1, b32, b64 };
enum class Type : std::uint8_t { b1, i32, i64, f32, f64 };

constexpr Width width_of(Type type) {
  if (type == Type::b1) return Width::b1;
  return type == Type::i32 || type == Type::f32 ? Width::b32 : Width::b64;
}

struct Value {
  Width width = Width::b32;
  bool is_constant = false;
  std::uint64_t bits = 0;
};

// X(name, operand count or -1, meaning). `type` is the type of the operands and of the result,
// unless the meaning says otherwise.
#define CLSCOPE_WAVE_OPS(X)                                                                        \
  X(add, 2, "")                                                                                    \
  X(sub, 2, "")                                                                                    \
  X(mul, 2, "low half")                                                                            \
  X(mulhi_u, 2, "high half, unsigned")                                                             \
  X(mulhi_s, 2, "high half, signed")                                                               \
  X(mul24_u, 2, "i32: low 32 bits of the product of the low 24 bits")                              \
  X(mul24_s, 2, "i32: the same, with the 24 bits sign-extended")                                   \
  X(udiv, 2, "all ones when dividing by zero")                                                     \
  X(sdiv, 2, "")                                                                                   \
  X(urem, 2, "")                                                                                   \
  X(srem, 2, "")                                                                                   \
  X(bit_and, 2, "also b1")                                                                         \
  X(bit_or, 2, "also b1")                                                                          \
  X(bit_xor, 2, "also b1")                                                                         \
  X(shl, 2, "the count has the same type and is taken modulo the width")                           \
  X(lshr, 2, "")                                                                                   \
  X(ashr, 2, "")                                                                                   \
  X(funnel_right, 3, "low half of (operand 0 high, 1 low) shifted right by 2 modulo the width")    \
  X(smin, 2, "")                                                                                   \
  X(smax, 2, "")                                                                                   \
  X(umin, 2, "")                                                                                   \
  X(umax, 2, "")                                                                                   \
  X(popcount, 1, "")                                                                               \
  X(clz, 1, "the width, for zero")                                                                 \
  X(ctz, 1, "the width, for zero")                                                                 \
  X(bit_reverse, 1, "")                                                                            \
  X(sign_extend_low, 1, "i32: sign-extends the low `immediate` bits")                              \
  X(eq, 2, "comparisons give b1")                                                                  \
  X(ne, 2, "")                                                                                     \
  X(ult, 2, "")                                                                                    \
  X(ule, 2, "")                                                                                    \
  X(slt, 2, "")                                                                                    \
  X(sle, 2, "")                                                                                    \
  X(feq, 2, "false on NaN")                                                                        \
  X(fne, 2, "true on NaN")                                                                         \
  X(flt, 2, "false on NaN")                                                                        \
  X(fle, 2, "false on NaN")                                                                        \
  X(fnlt, 2, "not less: true on NaN")                                                              \
  X(fnle, 2, "not less or equal: true on NaN")                                                     \
  X(select, 3, "operand 0 (b1) ? operand 1 : operand 2; also b1")                                  \
  X(extract, -1, "operand 1 + operand 0 (i32); some operand, when the index is too large")         \
  X(fadd, 2, "")                                                                                   \
  X(fsub, 2, "")                                                                                   \
  X(fmul, 2, "")                                                                                   \
  X(fdiv, 2, "`immediate` is 1 when the quick, less exact form is allowed")                        \
  X(fma, 3, "fused")                                                                               \
  X(fmad, 3, "multiply and add, fused or not as suits the card")                                   \
  X(fneg, 1, "")                                                                                   \
  X(fabs, 1, "")                                                                                   \
  X(fmin, 2, "ignores a NaN")                                                                      \
  X(fmax, 2, "ignores a NaN")                                                                      \
  X(sqrt, 1, "`immediate` as for fdiv")                                                            \
  X(rcp, 1, "the hardware's own instruction, like the next five")                                  \
  X(rsqrt, 1, "")                                                                                  \
  X(exp2, 1, "f32")                                                                                \
  X(log2, 1, "f32")                                                                                \
  X(sin, 1, "f32, in radians")                                                                     \
  X(cos, 1, "f32, in radians")                                                                     \
  X(floor, 1, "")                                                                                  \
  X(ceil, 1, "")                                                                                   \
  X(ftrunc, 1, "")                                                                                 \
  X(rint, 1, "")                                                                                   \
  X(ldexp, 2, "operand 1 is i32")                                                                  \
  X(frexp_mantissa, 1, "")                                                                         \
  X(frexp_exponent, 1, "gives i32")                                                                \
  X(zext, 1, "i32 to i64; `type` is the result's in every conversion")                             \
  X(sext, 1, "i32 to i64")                                                                         \
  X(low, 1, "the low 32 of 64 bits")                                                               \
  X(high, 1, "the high 32 of 64 bits")                                                             \
  X(pack, 2, "64 bits from a low and a high half")                                                 \
  X(float_resize, 1, "f32 to f64, or back")                                                        \
  X(signed_to_float, 1, "from i32 or i64")                                                         \
  X(unsigned_to_float, 1, "")                                                                      \
  X(float_to_signed, 1, "from f32 or f64; saturates, and NaN gives 0")                             \
  X(float_to_unsigned, 1, "")                                                                      \
  X(half_to_float, 1, "to f32")                                                                    \
  X(float_to_half, 1, "from f32 or f64, to the nearest even")                                      \
  X(unwritten, 0, "for checks: what the variable Kernel::names[`immediate`] starts with")          \
  X(expect_written, 1, "for checks: bound for global memory; a field's first byte if `immediate`") \
  X(report, 3, "where operand 0 (b1) holds: a Report, of Kernel::names[operand 1], at index 2")    \
  X(argument, 0, "the bits at byte `immediate` of the argument block")                             \
  X(object_address, 0, "i64: where MemoryObject `immediate` starts")                               \
  X(local_id, 0, "i32, in dimension `immediate`")                                                  \
  X(group_id, 0, "i32, in dimension `immediate`")                                                  \
  X(load, 1, "address; Access `immediate`; gives Access::count values")                            \
  X(store, -1, "address, then Access::count values")                                               \
  X(atomic, -1, "address, value; or address, expected, new. Gives the old value")                  \
  X(fence, 0, "`immediate` has kFencesLocal and kFencesGlobal")                                    \
  X(image_load, 4, "image, integer x, y, z or layer; Access `immediate`; gives 4 values")          \
  X(image_sample, 5, "image, f32 x, y, z or layer, sampler; gives 4 values")                       \
  X(image_store, 8, "image, integer x, y, z or layer, 4 values")                                   \
  X(ballot, 1, "i64: a bit for each active lane whose b1 operand is true")                         \
  X(lanes_below, 1, "i32: how many bits of the i64 operand lie below this lane's")                 \
  X(read_lane, 2, "i32: operand 0 as the lane named by operand 1 has it")                          \
  X(read_first_lane, 1, "i32")                                                                     \
  X(write_lane, 3, "i32: operand 0 in the lane named by operand 1, and operand 2 in the others")

enum class Op : std::uint8_t {
#define CLSCOPE_X(name, operands, meaning) name,
  CLSCOPE_WAVE_OPS(CLSCOPE_X)
#undef CLSCOPE_X
};

std::string_view name_of(Op op);

inline constexpr std::uint32_t kFencesLocal = 1;
inline constexpr std::uint32_t kFencesGlobal = 2;

// The low byte of a report's `immediate`. For an index, the rest is the number of elements.
enum class Report : std::uint8_t {
  index_read,
  index_written,
  unwritten_in_branch,
  unwritten_in_address,
  unwritten_in_store
};

struct Instruction {
  Op op = Op::add;
  Type type = Type::i32;
  std::uint8_t result_count = 1;  // Results are consecutive values, from `result` on.
  ValueId result = kNone;
  std::vector<ValueId> operands;
  std::uint32_t immediate = 0;
  std::uint32_t line = 0;  // In the user's source; 0 when no line accounts for it.
};

// Whether `immediate` names an Access.
constexpr bool is_access(Op op) {
  return op >= Op::load && op <= Op::image_store && op != Op::fence;
}
// Whether the instruction must run even when nothing uses its result.
constexpr bool has_effect(Op op) {
  return op == Op::store || op == Op::atomic || op == Op::fence || op == Op::image_store ||
         op == Op::expect_written || op == Op::report;
}

enum class Space : std::uint8_t { global, constant, local, gds, private_, generic, image };
enum class AccessKind : std::uint8_t { load, store, atomic };
enum class AtomicOp : std::uint8_t {
  exchange,
  compare_exchange,
  add,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  nand,
  smin,
  smax,
  umin,
  umax,
  fadd,
  fsub,
  fmin,
  fmax,
};

// One place in the kernel that touches memory. A lane moves `count` elements from one address on.
struct Access {
  Space space = Space::global;
  AccessKind kind = AccessKind::load;
  AtomicOp atomic = AtomicOp::add;
  std::uint8_t element_bytes = 4;  // 1, 2, 4 or 8
  std::uint8_t count = 1;
  std::uint8_t alignment = 4;
  bool is_volatile = false;       // Also set on atomic loads and stores.
  bool is_direct_to_lds = false;  // One half of a copy that bypasses the registers.
  bool is_atomic = false;         // An atomic load or store.
  bool is_shadow = false;         // For checks: it moves which bits of that memory are unwritten.
  std::uint32_t object = kNone;   // The MemoryObject that the address derives from, when known.
  std::uint32_t line = 0;
};

struct Incoming {
  BlockId from = 0;
  ValueId value = kNone;
};

struct Phi {
  ValueId result = kNone;
  std::vector<Incoming> incoming;
};

enum class Exit : std::uint8_t { jump, branch, barrier, finish };

struct Block {
  std::vector<Phi> phis;
  std::vector<Instruction> instructions;
  Exit exit = Exit::finish;   // A barrier ends its block, and goes on to `next`.
  ValueId condition = kNone;  // b1, for a branch.
  BlockId next = kNone;       // Where a branch goes when its condition is true.
  BlockId otherwise = kNone;
  std::uint32_t exit_line = 0;
};

// Blocks stand in an order in which only a loop's last block goes backwards, to the loop's first,
// and each loop is contiguous. A value leaves its loop only through a phi. A wave always runs the
// first block that has lanes waiting at it.
struct WaveCode {
  std::vector<Value> values;
  std::vector<Block> blocks;
  std::vector<Access> accesses;
};

// One line per instruction, for tests and debugging.
std::string to_text(const WaveCode& code);

}  // namespace clscope::program
