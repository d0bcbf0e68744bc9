#include "random_kernel.h"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

namespace clscope::tests {
namespace {

// In a rule, $ and a letter stand for one of that letter's rules. Those before a "." have no letter
// that could recur, and are the only ones chosen once the text is deep enough.
const std::map<char, std::vector<std::string>> kGrammar = {
    // A statement.
    {'S',
     {"a += $U;", "b ^= $U;", "f = $F;", "e = $L;", "v = $V;", "$W;", "$W;", "$W;", "a += $R;",
      "b += $R;", "$X", ".", "if ($C) { $S }", "if ($C) { $S $S } else { $S }",
      "for (int k = 0; k < n; ++k) { $S $S }", "for (int k = x; k < 40; k += 13) { $S }",
      "for (int k = 0; k < $U % 5; ++k) { $S if ($C) break; $S }",
      "for (int k = 0; k < 4; ++k) { if ($C) continue; $S }"}},
    // A statement that all of a group's work-items reach.
    {'G', {"$S", "$S", "$S", "$S", "$Y", "$Y", "for (int k = 0; k < n; ++k) { $S $Y }"}},
    {'X',
     {"d = $D;", "f = $F;", "if ($C) return_early;", "own[$P] = $U;", "a ^= own[$P];",
      "((uchar*)own)[$P] = b;", "b += ((ushort*)own)[$P];", "*(ulong*)(own + ($P & ~1)) += e;"}},
    {'C',
     {"x < $K", "y != 1", "i > $K", "(i & 5) == 1", "n > 2", "k == 1", ".", "$U < $U",
      "(int)$U >= (int)$U", "$F < $F", "!($F <= $F)", "$L > $L", "($C && $C)", "($C || $C)",
      "$D != $D"}},
    {'A', {"0", "0", "0", "4"}},  // How far the first window starts before its buffer.
    {'K', {"1", "2", "3", "7", "8", "17", "31"}},
    {'U',
     {"a",
      "b",
      "i",
      "v.x",
      "v.w",
      "(uint)n",
      "(uint)k",
      "$KU",
      "0x9e3779b9U",
      "(uint)y",
      ".",
      "($U $O $U)",
      "($U $O $U)",
      "$B($U, $U)",
      "(uint)$B((int)$U, (int)$U)",
      "clz($U)",
      "popcount($U)",
      "(uint)((int)$U $O (int)$U)",
      "($C ? $U : $U)",
      "mul24($U, $U)",
      "(uint)(char)$U",
      "(uint)($L >> $K)",
      "(uint)$F",
      "(uint)(int)$D",
      "BITS($F)",
      "(uint)ilogb($F)",
      "$R"}},
    {'O', {"+", "-", "*", "&", "|", "^", "<<", ">>", "/", "%"}},
    {'B', {"min", "max", "rotate", "mul_hi", "add_sat", "hadd"}},
    {'L',
     {"e", "(ulong)a", "(ulong)(int)b", ".", "($L $O $L)", "$B($L, $L)",
      "(ulong)$B((long)$L, (long)$L)", "(ulong)((long)$L $O (long)$L)", "clz($L)", "(ulong)$F",
      "(ulong)(long)$D"}},
    {'F',
     {"f",
      "as_float(a)",
      "as_float(b >> $K)",
      "$K.5f",
      "-0.0f",
      "1.0f",
      "(float)x",
      ".",
      "($F $Q $F)",
      "($F $Q $F)",
      "-($F)",
      "fma($F, $F, $F)",
      "$M($F)",
      "$N($F)",
      "fmin($F, $F)",
      "fmax($F, $F)",
      "ldexp($F, (char)$U * 2)",
      "(float)$U",
      "(float)(long)$L",
      "(float)$L",
      "(float)$D",
      "($C ? $F : $F)",
      "through_half($F)"}},
    {'Q', {"+", "-", "*", "/"}},
    {'M', {"fabs", "floor", "ceil", "trunc", "rint", "sqrt"}},
    {'N',
     {"native_sin", "native_cos", "native_exp2", "native_log2", "native_rsqrt", "native_recip",
      "exp", "log"}},
    {'D',
     {"d", "(REAL)f", "(REAL)(int)a", "AS_REAL(e)", ".", "($D $Q $D)", "$M($D)", "fmin($D, $D)",
      "fma($D, $D, d)", "ldexp($D, (short)$U >> 3)", "(REAL)$L"}},
    {'V',
     {"v.yzwx", "vload4($I, in)", "((global const uint4*)in)[$I]",
      "convert_uint4(((global const uchar4*)in)[$I])",
      "convert_uint4(vload4($I, (global const ushort*)in))", "vload3($J, mine).xyzx", ".",
      "($V + $V)", "(uint4)($U, a, $U, b)"}},
    // An index that stays in the group's window, unless it is far beyond every buffer.
    {'J',
     {"item",
      "item + $K",
      "x",
      "y",
      "y * 16 + x",
      "x * 2 + y % 2",
      "(x & 15) * $K + y",
      "300 - item",
      "item * 2",
      "item / 4",
      "item % 16",
      "(item ^ $K)",
      "(item & ~7) + k",
      "item + k * 3",
      "n",
      "k",
      "(a & 255)",
      "(size_t)item + 1",
      "clamp(x - 1, 0, 13)",
      "(b % 23 == 0 ? 1 << 27 : item)"}},
    // Any index, and one that is likely to leave its buffer.
    {'I', {"$J", "$J", "$J", "i", "i", "$E"}},
    {'E',
     {"i - $K", "(int)i - $K", "get_global_id(0) + $K", "get_global_id(1) * n + get_global_id(0)",
      "i + 0x7fffffe0", "i * n", "(ulong)(a % 900)", "(int)b >> 22", "e % 1100", "e >> 20", "-x",
      "1000 + i"}},
    {'P', {"(a % 20)", "(b % 21)", "k", "(n + $K) % 22", "(x & 15)", "y"}},
    // A read, and a write.
    {'R',
     {"in[$I]", "in[$I]", "(in[$I] + in[$I])", "(uint)((global const uchar*)in)[$I]",
      "(uint)((global const short*)in)[$I]", "(uint)(((global const ulong*)in)[$I] >> 9)",
      "((global const uint2*)in)[$I].y", "*(global const uint*)((global const char*)in + ($I))",
      "mine[$J]", "theirs[$J]", "table[$I]", "$Z"}},
    {'W',
     {"mine[$J] = $U", "mine[$J] += a", "theirs[$J] = b", "((global uchar*)mine)[$J] = $U",
      "((global ushort*)theirs)[$J] = a", "((global ulong*)mine)[$J] = e", "vstore4(v, $J, mine)",
      "vstore3(v.xyz, $J, theirs)", "vstore2(v.zw, $J, mine)",
      "vstore8((uint8)(v, v + a), $J, theirs)",
      "vstore4(convert_uchar4(v), $J, (global uchar*)mine)",
      "vstore3(convert_ushort3(v.xyz), $J, (global ushort*)mine)",
      "*(global uint*)((global char*)mine + ($J)) = b", "((global uint*)in)[i + 1000000] = a",
      "$T"}},
};

// The rules for local memory, and those that stand in for them in a kernel that has none.
const std::map<char, std::vector<std::string>> kWithLocal = {
    {'Y',
     {"barrier(CLK_LOCAL_MEM_FENCE);",
      "shared[item] = $U; barrier(CLK_LOCAL_MEM_FENCE); b += $Z;"}},
    {'Z',
     {"shared[$J]", "shared[$I]", "(item >= 8 ? shared[item - 8] : 0)",
      "(uint)((local uchar*)shared)[$J]", "vload4($J, shared).z", "tile[y][x]", "tile[x & 15][y]",
      "atomic_add(shared + $J, a)"}},
    {'T',
     {"shared[$J] = $U", "shared[$I] = b", "shared[$J] += $Z", "((local ushort*)shared)[$J] = a",
      "vstore2(v.xy, $J, shared)", "vstore4(v, $J, shared)", "tile[y][x] = a",
      "if (x < 2) tile[y + 8][x + 15] = b"}},
};
const std::map<char, std::vector<std::string>> kWithoutLocal = {
    {'Y', {"$S"}}, {'Z', {"in[i]"}}, {'T', {"mine[item] = a"}}};

constexpr std::array<std::array<std::uint32_t, 3>, 16> kGroupSizes = {{{1, 1, 1},
                                                                       {3, 1, 1},
                                                                       {8, 1, 1},
                                                                       {16, 1, 1},
                                                                       {32, 1, 1},
                                                                       {4, 4, 1},
                                                                       {8, 2, 1},
                                                                       {20, 1, 1},
                                                                       {64, 1, 1},
                                                                       {100, 1, 1},
                                                                       {256, 1, 1},
                                                                       {16, 16, 1},
                                                                       {8, 8, 2},
                                                                       {32, 4, 1},
                                                                       {24, 5, 1},
                                                                       {64, 2, 1}}};

class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed), has_local_(below(2) == 0) {}

  unsigned below(std::size_t limit) { return random_() % limit; }

  std::string expand(const std::string& rule, int depth) {
    std::string text;
    for (std::size_t at = 0; at < rule.size(); ++at)
      text += rule[at] == '$' ? expand(choose(rule[++at], depth), depth - 1) : rule.substr(at, 1);
    return text;
  }

 private:
  const std::string& choose(char letter, int depth) {
    const auto& grammar =
        kGrammar.contains(letter) ? kGrammar : (has_local_ ? kWithLocal : kWithoutLocal);
    const std::vector<std::string>& rules = grammar.at(letter);
    const std::size_t leaves = std::ranges::find(rules, ".") - rules.begin();
    if (depth <= 0 || leaves == rules.size() || below(2) == 0) return rules[below(leaves)];
    return rules[leaves + 1 + below(rules.size() - leaves - 1)];
  }

  std::mt19937 random_;
  bool has_local_;
};

}  // namespace

std::string random_kernel_prelude() {
  return "#define WINDOW " + std::to_string(kWindowWords) + R"(
#ifdef WITH_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define AS_REAL(bits) as_double(bits)
#define REAL_BITS(x) (isnan(x) ? 1 : as_ulong(x))
#else
#define REAL float
#define AS_REAL(bits) as_float((uint)(bits))
#define REAL_BITS(x) BITS(x)
#endif
#define return_early { mine[item] = a; return; }
uint BITS(float x) { return isnan(x) ? 1 : as_uint(x); }
float through_half(float x) { ushort h; vstore_half(x, 0, (half*)&h); return vload_half(0, (half*)&h); }
constant uint table[300] = {1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987, 1597, 2584};
)";
}

RandomKernel random_kernel(unsigned seed, const std::string& statements) {
  Writer writer(seed);
  RandomKernel made;
  made.source = "kernel void k" + std::to_string(seed) +
                writer.expand(R"((
    global uint* out, global uint* twin, global const uint* in, int n) {
  local uint shared[280], tile[16][17];
  int x = get_local_id(0), y = get_local_id(1), k = 2;
  int item = (get_local_id(2) * get_local_size(1) + y) * get_local_size(0) + x;
  int start = (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * WINDOW - $A;
  global uint *mine = out + start, *theirs = twin + start;
  uint i = get_global_id(0), a = in[i + y], b = i * 0x9e3779b9U + y;
  uint own[20] __attribute__((aligned(8))) = {1, 2, 3};
  ulong e = (ulong)b << 29 ^ a;
  float f = (int)a * 0x1p-28f;
  REAL d = x;
  uint4 v = (uint4)(a, b, i, y);
  )" + statements + R"(
  e ^= REAL_BITS(d);
  mine[3000 + item] = a + 3 * b + 5 * BITS(f) + v.x + 7 * v.y + 9 * v.z + 11 * v.w + e + (e >> 31);
}
)",
                              5);
  made.group_size = kGroupSizes.at(writer.below(kGroupSizes.size()));
  const auto [x, y, z] = made.group_size;
  made.global_size = {
      std::uint64_t{x} * (2 + writer.below(2) + (x * y * z <= 32 ? 64 / (x * y * z) : 0)),
      y > 1 ? 2 * y : 1, z};
  if (writer.below(8) == 0) made.global_size[0] -= x / 3;
  if (writer.below(6) == 0) made.global_offset[0] = 5;
  made.twin_is_out = writer.below(3) == 0;
  return made;
}

}  // namespace clscope::tests
