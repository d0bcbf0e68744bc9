// Tests the TeraScale back end through its listings: which slots operations take, that bundles keep
// the hardware's rules, and that the code computes the right results.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "checker.h"
#include "tests/sim/isa/claims.h"

namespace clscope::tests {
namespace {

using program::MachineInstruction;

const std::vector<std::pair<std::string, Generation>> kCards = {{"hd4870", Generation::r700},
                                                                {"hd5870", Generation::evergreen},
                                                                {"hd6970", Generation::cayman}};

void check_rules(const program::Kernel& kernel, Generation generation) {
  const std::vector<std::string> broken = broken_rules(kernel, generation);
  CAPTURE(broken);
  CHECK(broken.empty());
}

// Whatever a test compiles goes past the checker.
program::Kernel checked(const std::string& source, const std::string& card) {
  program::Kernel kernel = Compiled(source, card).kernel();
  const Generation generation =
      std::ranges::find(kCards, card, &std::pair<std::string, Generation>::first)->second;
  check_rules(kernel, generation);
  return kernel;
}

// The slots that an operation takes in each bundle that has it.
std::vector<std::string> slots_of(const std::string& opcode, const std::string& type,
                                  const std::string& expression, const std::string& card) {
  const program::Kernel kernel =
      checked(fmt::format("#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n"
                          "kernel void k(global {0}* p) {{ {0} a = p[0], b = p[1]; p[0] = {1}; }}",
                          type, expression),
              card);
  std::vector<std::string> bundles;
  for (const MachineInstruction& each : kernel.machine.blocks[0].instructions) {
    std::string slots;
    for (const program::VliwSlot& slot : each.slots) {
      if (slot.text.starts_with(opcode + " ")) slots += "xyzwt"[slot.slot];
    }
    if (!slots.empty()) bundles.push_back(slots);
  }
  return bundles;
}

// Random integer code with branches, loops, arrays, LDS and more live values than fit.
class KernelGenerator {
 public:
  KernelGenerator(unsigned seed, unsigned variables) : random_(seed), variables_(variables) {}

  std::string kernel() {
    std::string text =
        "kernel void k(global uint* m) {\n local uint s[16]; uint small[8], tiny[4], big[128]; "
        "uint4 quads[4];\n"
        " for (int i = 0; i < 128; ++i) s[i & 15] = small[i & 7] = tiny[i & 3] = big[i] = m[i], "
        "quads[i & 3] = m[i];\n";
    for (unsigned i = 0; i < variables_; ++i) text += fmt::format(" uint v{} = m[{}];\n", i, i);
    for (unsigned i = 0; i < 24; ++i) text += statement(2);
    for (unsigned i = 0; i < variables_; ++i) text += fmt::format(" m[{}] = v{};\n", i, i);
    return text + "}";
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string variable() { return fmt::format("v{}", below(variables_)); }

  std::string element() {
    constexpr std::array kArrays = {"s[{} & 15]", "small[{} & 7]", "tiny[{} & 3]", "big[{} & 127]",
                                    "m[{} & 511]"};
    const char* pattern = kArrays[below(kArrays.size())];
    return fmt::format(fmt::runtime(pattern), variable());
  }

  std::string expression(unsigned depth) {
    if (depth == 0)
      return below(6) == 0   ? fmt::format("{}u", random_() >> below(32))
             : below(5) == 0 ? element()
                             : variable();
    constexpr std::array kForms = {"({} + {})",
                                   "({} - {})",
                                   "({} * {})",
                                   "({} ^ {})",
                                   "({} & ~{})",
                                   "({} >> ({} & 31))",
                                   "rotate({}, {})",
                                   "min({}, {})",
                                   "(uint)max((int){}, (int){})",
                                   "mul_hi({}, {})",
                                   "({0} < {1} ? {0} + 1 : {1} * 3)",
                                   "({} + clz({}))",
                                   "({} / ({} | 1))",
                                   "({} % 1000 + {} / 7)",
                                   "(uint)(((ulong){} * {} + 0xfffffff0) >> 13)",
                                   "((uint)(char){} + ({} >> 8 & 255))",
                                   "(uint)((float)({} & 255) * 3.0f - (float)({} & 63) + 64.0f)",
                                   "(quads[{} & 3].y + {})"};
    const char* form = kForms[below(kForms.size())];
    const std::string left = expression(depth - 1);
    return fmt::format(fmt::runtime(form), left, expression(below(depth)));
  }

  std::string statement(unsigned depth) {
    const unsigned kind = below(depth == 0 ? 5 : 9);
    const std::string first = variable();
    const std::string second = variable();
    const std::string value = expression(2);
    if (kind <= 1) return fmt::format(" {} += {};\n", first, value);
    if (kind == 2) return fmt::format(" {} = {};\n", element(), value);
    if (kind == 3) return fmt::format(" {{ uint t = {0}; {0} = {1}; {1} = t; }}\n", first, second);
    if (kind == 4)
      return fmt::format(" quads[{0} & 3] += (uint4)({0}, {1}, 1, 2);\n", first, value);
    std::string body = statement(depth - 1);
    body += statement(depth - 1);
    const std::string other = statement(depth - 1);
    if (kind <= 6) return fmt::format(" if ({} & 4) {{{}}} else {{{}}}\n", value, body, other);
    return fmt::format(" for (uint i = {} & 7; i != 0; --i) {{{} if ({} % 8 == 0) break; {}}}\n",
                       first, body, second, other);
  }

  std::mt19937 random_;
  unsigned variables_;
};

TEST_CASE("An int4 multiply takes slot t four times, and a uint4 mul24 one bundle") {
  using Bundles = std::vector<std::string>;
  CHECK(slots_of("MULLO_INT", "int4", "a * b", "hd5870") == Bundles{"t", "t", "t", "t"});
  CHECK(slots_of("MUL_UINT24", "uint4", "mul24(a, b)", "hd5870") == Bundles{"xyzw"});
  CHECK(slots_of("MULLO_INT", "uint4", "mul24(a, b)", "hd4870") == Bundles{"t", "t", "t", "t"});
  CHECK(slots_of("MULLO_INT", "int4", "a * b", "hd6970") ==
        Bundles{"xyzw", "xyzw", "xyzw", "xyzw"});
  CHECK(slots_of("MUL_INT24", "int4", "mul24(a, b)", "hd6970") == Bundles{"xyzw"});
  CHECK(slots_of("RECIPSQRT_IEEE", "float", "native_rsqrt(a)", "hd6970") == Bundles{"xyz"});
  CHECK(slots_of("ADD_64", "double2", "a + b", "hd5870") == Bundles{"xyzw"});
  CHECK(slots_of("MUL_64", "double2", "a * b", "hd4870") == Bundles{"xyzw", "xyzw"});
}

TEST_CASE("The bundles of the benchmark and of the built-in functions keep the rules") {
  std::ostringstream benchmark;
  benchmark << std::ifstream(SOURCE_DIR "/bench/speed.cl").rdbuf();
  constexpr const char* kMaths = R"(
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
kernel void k(global float4* f, global double* d, global long* l, constant float* c) {
  const int i = get_global_id(0);
  f[i] = tan(f[i]) + pow(f[i + 1], c[0]) / sqrt(f[i + 2] + c[130]) + c[260] * c[390] + c[520] + c[i] + vload_half4(i, (global half*)l);
  d[i] = exp(d[i]) / sqrt(d[i + 1]) + floor(d[i + 2]) + l[i] + f[0].x;
  l[i] = l[i] / l[i + 1] + (long)d[0] + (int)f[1].y;
})";
  for (const auto& [card, generation] : kCards) {
    CAPTURE(card);
    checked(kMaths, card);
    if (generation == Generation::r700) continue;  // The benchmark has atomics.
    const program::BuildResult result = build(request_for(benchmark.str(), card));
    REQUIRE(result.program.kernels.size() >= 8);
    for (const program::Kernel& kernel : result.program.kernels) check_rules(kernel, generation);
  }
}

TEST_CASE("The listing of a random kernel computes what the executor does, where it says") {
  const char* more = std::getenv("CLSCOPE_TEST_SEEDS");
  unsigned spilling = 0;
  for (unsigned seed = 0; seed < (more != nullptr ? std::stoul(more) : 18); ++seed) {
    const std::string source = KernelGenerator(seed, seed % 9 < 3   ? 280
                                                     : seed % 9 < 6 ? 24
                                                                    : 5)
                                   .kernel();
    const auto& [card, generation] = kCards[seed % 3];
    CAPTURE(seed, card);
    const Compiled compiled(source, card);
    check_rules(compiled.kernel(), generation);
    std::vector<std::uint32_t> memory(512);
    std::ranges::generate(memory, std::mt19937(seed));
    const results::VerifiedHomes verified = sim::verify_homes(with_kernel(
        compiled.launch(1, 1, {buffer(memory)}), with_all_claims(compiled.kernel(), card)));
    CHECK_THAT(faults_of(verified), Catch::Equals(""));
    CHECK(verified.checked > 100);
    spilling += compiled.kernel().resources.spilled_vector_registers > 0 ? 1 : 0;
  }
  CHECK(spilling >= 3);
}

TEST_CASE("The checker notices each kind of broken rule") {
  const auto [slots, rule] = GENERATE(table<std::vector<std::string>, std::string>(
      {{{"MULLO_INT R0.x, R0.x, R0.y"}, "only in slot t"},
       {{"ADD R0.y, R0.x, R0.y"}, "another channel"},
       {{"ADD R0.x, PV.x, R0.y"}, "no such result"},
       {{"ADD R0.x, T0.x, R0.y"}, "not written"},
       {{"ADD R0.x, R0.x, R1.x", "ADD R0.y, R2.x, R3.x"}, "register ports"},
       {{"MULADD R0.x, KC0[0].x, KC0[0].z, KC0[1].x"}, "constant ports"},
       {{"MULADD R0.x, 2, 3, 4", "ADD R0.y, 5, 6"}, "literals"},
       {{"ADD_64 R0.x, R0.y, R1.y"}, "xy or zw"}}));
  MachineInstruction bundle{.opens_clause = program::Clause::alu};
  for (const std::string& text : slots)
    bundle.slots.push_back({.slot = static_cast<std::uint8_t>(bundle.slots.size()), .text = text});
  const program::Kernel kernel{.machine = {{{{bundle}}}}, .resources = {.vector_registers = 4}};
  const std::vector<std::string> broken = broken_rules(kernel, Generation::evergreen);
  REQUIRE(broken.size() == 1);
  CHECK_THAT(broken[0], Catch::Contains(rule));
}

TEST_CASE("The HD 4000 keeps __local in video memory, and refuses narrow stores") {
  const program::Kernel kernel = checked(
      "kernel void k(global int* p) { local int t[64]; t[p[0]] = 1; p[1] = t[p[2]]; }", "hd4870");
  CHECK(kernel.resources.lds_bytes == 0);
  CHECK(std::ranges::find(kernel.variables, "t", &program::Variable::name)->homes ==
        std::vector{program::Home::vram});
  const program::BuildResult result =
      build(request_for("kernel void k(global short* p) {\n  *p = 1;\n}", "hd4870"));
  CHECK(result.status == program::BuildStatus::failed);
  CHECK_THAT(result.log, Catch::Contains(":2:") && Catch::Contains("16 bits"));
}

}  // namespace
}  // namespace clscope::tests
