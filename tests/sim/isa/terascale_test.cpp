// Steps TeraScale's sequences for built-in functions and for each path to memory, with every claim
// that the back end makes.
#include <fmt/core.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <bit>
#include <catch2/catch.hpp>
#include <cmath>
#include <random>

#include "tests/sim/isa/claims.h"

namespace clscope::tests {
namespace {

constexpr unsigned kItems = 128;

void check(const std::string& source, const std::string& card,
           std::vector<sim::Argument> arguments) {
  CAPTURE(card, source);
  const Compiled compiled(source, card);
  const results::VerifiedHomes verified =
      sim::verify_homes(with_kernel(compiled.launch(kItems, kItems, std::move(arguments)),
                                    with_all_claims(compiled.kernel(), card)));
  CHECK_THAT(faults_of(verified), Catch::Equals(""));
  CHECK(verified.checked > 0);
}

// Each expression is of a, b and c.
template <class T>
void check_each(const std::string& type, const std::vector<std::string>& expressions,
                const std::string& card, std::vector<T> in) {
  std::string body;
  for (const std::string& each : expressions) body += fmt::format("*out++ = {};\n", each);
  std::vector<T> out(kItems * expressions.size());
  check(fmt::format("#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n"
                    "#pragma OPENCL EXTENSION cl_amd_media_ops : enable\n"
                    "kernel void k(global {0}* out, global const {0}* in) {{\n"
                    "int i = get_global_id(0), n; out += i * {1}; {0} a = in[i], b = in[i + {2}],"
                    "c = in[i + 2 * {2}];\n{3}}}",
                    type, expressions.size(), kItems, body),
        card, {buffer(out), buffer(in)});
}

// Numbers of many sizes, and each pair of the special ones.
template <class T>
std::vector<T> operands(const std::vector<T>& special) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test repeats.
  std::vector<T> numbers(3 * kItems);
  for (T& number : numbers) {
    const auto bits = static_cast<std::int64_t>(random());
    if constexpr (std::is_floating_point_v<T>) {
      number = std::ldexp(static_cast<T>(bits), -50 - static_cast<int>(random() % 24));
    } else {
      number = static_cast<T>(bits >> random() % 64);
    }
  }
  for (std::size_t index = 0; index < special.size() * special.size(); ++index) {
    numbers[index] = special[index % special.size()];
    numbers[kItems + index] = special[index / special.size()];
  }
  return numbers;
}

TEST_CASE("TeraScale's float sequences give the wave code's results") {
  const std::string card = GENERATE("hd5870", "hd6970");
  const std::vector<std::string> expressions = {"a * b + c",
                                                "fma(a, b, c)",
                                                "a / b",
                                                "a / 3",
                                                "sqrt(a)",
                                                "rsqrt(a)",
                                                "fmin(a, -b)",
                                                "floor(a)",
                                                "ceil(a)",
                                                "trunc(a)",
                                                "rint(a)",
                                                "frexp(a, &n)",
                                                "n",
                                                "a < b ? a : fabs(c)",
                                                "ldexp(a, i - 64)",
                                                "exp(a)",
                                                "log(a)",
                                                "(int)a",
                                                "(uint)a",
                                                "(long)a",
                                                "(ulong)a",
                                                "(long)(c * 1e9f)",
                                                "(ulong)fabs(c * 1e9f)",
                                                "(uint)i * 0x2000001u",
                                                "i * -0x123456789abcdl",
                                                "(float)((double)c * 0.1)"};
  check_each("double", expressions, card,
             operands<double>({0, -0.0, 1, -2.5, 1e300, HUGE_VAL, -HUGE_VAL, NAN}));
  std::vector<std::string> singles = expressions;
  singles.insert(singles.end(), {"native_sin(c)", "native_cos(c)", "native_exp2(c)",
                                 "native_log2(a)", "native_divide(a, b)", "sin(a)", "pow(a, b)",
                                 "as_uchar4(a).z", "vload_half(i, (global half*)in)"});
  check_each("float", singles, card,
             operands<float>({0, -0.0F, 1, -2.5, 1e38, HUGE_VALF, -HUGE_VALF, NAN}));
}

TEST_CASE("TeraScale's integer sequences give the wave code's results") {
  const std::string card = GENERATE("hd4870", "hd5870", "hd6970");
  std::vector<std::string> expressions = {"a / (b & -4 | 2)",
                                          "a % (b & -4 | 2)",
                                          "(ulong)a / (b | 1)",
                                          "a / 7",
                                          "a * b - c",
                                          "mul_hi(a, b)",
                                          "rotate(a, b)",
                                          "a << b",
                                          "a >> b",
                                          "clz(a)",
                                          "max(a, b)",
                                          "a <= b",
                                          "add_sat(a, b)",
                                          "bitselect(a, b, c)",
                                          "mad24((int)a, (int)b, (int)c)",
                                          "mul24((uint)a, (uint)b)",
                                          "(char)a"};
  if (card != "hd4870") {
    expressions.insert(expressions.end(), {"popcount(a)", "amd_sad((uint)a, (uint)b, (uint)c)",
                                           "amd_lerp((uint)a, (uint)b, (uint)c)",
                                           "amd_bytealign((uint)a, (uint)b, (uint)c)"});
  }
  check_each("int", expressions, card, operands<std::int32_t>({0, 1, -1, INT32_MIN, INT32_MAX}));
  check_each("long", expressions, card, operands<std::int64_t>({0, 1, -1, INT64_MIN, INT64_MAX}));
}

TEST_CASE("Each of TeraScale's paths to memory gives the wave code's results") {
  const std::string card = GENERATE("hd5870", "hd6970");
  const std::string body = GENERATE(
      "tile[i] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);"
      "for (int n = 0; n < 12; ++n) out[i] += tile[in[i + n] % 128] * tile[(in[i] + 5 * n) % 128] "
      "^ n;",
      "((local uchar*)tile)[i] = in[i]; ((local ushort*)tile)[64 + i] = i; "
      "barrier(CLK_LOCAL_MEM_FENCE);"
      "((global ushort*)out)[i] = tile[i % 96]; ((global uchar*)out)[300 + i] = ((local "
      "uchar*)tile)[127 - i];",
      "out[i] = atomic_add(out + 200, in[i]) + atomic_cmpxchg(out + 201, 0, i); atomic_min(out + "
      "202, in[i]);"
      "tile[i] = 0; barrier(CLK_LOCAL_MEM_FENCE); out[i] += atomic_max(tile + i % 3, in[i]);",
      "out[i] = __sync_fetch_and_nand(out + 200, in[i]);"
      "out[i] += __atomic_fetch_add((global float*)out + 201, i * 0.3f, __ATOMIC_RELAXED);",
      "out[i] = table[2] + table[i % 3] + bias[5] * bias[i];",
      "global uint* rows[2] = {out, in + 1}; ((global ulong*)out)[i] = (ulong)rows[i & 1] + "
      "(ulong)table;",
      "global struct __attribute__((packed)) { uchar a; uint b; ushort c; }* p = (global void*)out;"
      "p[i].b = in[i]; p[i].c = i;",
      "uint few[4] = {0}; uchar bytes[9] = {0}; uint4 quads[3] = {0}; few[i % 4] = in[i]; few[1] = "
      "5;"
      "bytes[in[i] % 9] = i; quads[i % 3] = vload4(0, in + i);"
      "out[i] = few[in[i] % 4] + bytes[i % 9] + quads[in[i] % 3].z;",
      "printf(\"%d %s\\n\", i, i & 1 ? \"odd\" : \"even\");");
  std::vector<std::uint32_t> out(256);
  std::vector<std::uint32_t> in = operands<std::uint32_t>({});
  check(
      "constant uint table[] = {3, 5, 8};\n"
      "kernel void k(global uint* out, global uint* in, constant uint* bias) {\n"
      "local uint tile[128]; const uint i = get_local_id(0);\n" +
          body + "}",
      card, {buffer(out), buffer(in), buffer(in)});
}

TEST_CASE("TeraScale's image instructions name their image and their sampler") {
  std::vector<float> in = operands<float>({});
  std::vector<float> out(in.size());
  const auto image = [](std::vector<float>& texels) {
    return sim::ImageBinding{.memory = buffer(texels),
                             .type = CL_MEM_OBJECT_IMAGE2D,
                             .channel_order = CL_RG,
                             .channel_type = CL_FLOAT,
                             .width = 16,
                             .height = 8,
                             .row_pitch = 128};
  };
  check(R"(
    kernel void k(write_only image2d_t out, read_only image2d_t in, sampler_t linear) {
      const int2 at = (int2)(get_local_id(0) % 16, get_local_id(0) / 16);
      const sampler_t clamped = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      write_imagef(out, at, read_imagef(in, linear, convert_float2(at) * 0.07f) +
                            read_imagef(in, clamped, at - 1) + read_imagef(in, at));
    })",
        "hd5870",
        {image(out), image(in), sim::SamplerBinding{true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR}});
}

}  // namespace
}  // namespace clscope::tests
