// Host code against the interpreter. For a long run, set CLSCOPE_TEST_SEEDS to "FIRST COUNT".
#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "program/host_plan.h"
#include "random_kernel.h"
#include "sim/exec/host/host_compiler.h"
#include "sim/exec/interpreter/handlers.h"
#include "tests/kernels/compiled.h"

namespace clscope::tests {
namespace {

using program::HostIsa;
using Words = std::vector<std::uint32_t>;

constexpr std::array kIsaNames = {"portable", "avx2", "avx512"};

// What the executor asked of a host compiler.
struct Requests {
  unsigned compiled = 0;
  std::vector<std::string> failures;
};

// The handlers and the plans of this instruction set, or of the host's best if it lacks that.
void use_isa(HostIsa isa) { setenv("CLSCOPE_SIMD", kIsaNames.at(static_cast<int>(isa)), 1); }

// The helper makes the code that is meant for `isa` out of instructions that the host has.
sim::HostCompiler compiler_for(HostIsa isa, Requests& requests) {
  return {[](const std::string&) { return std::nullopt; },
          [isa, &requests](const std::string& bytes) {
            program::HostPlan plan = program::decode_host_plan(bytes);
            plan.isa = isa;
            ++requests.compiled;
            return ask_helper(encode(plan), "", program::kHostCodeOption);
          },
          [&requests](const std::string&, const std::string& reason) {
            requests.failures.push_back(reason);
          },
          true};
}

// The same launch, of a new copy of its program.
sim::Launch with_compiler(sim::Launch launch, std::optional<sim::HostCompiler> compiler) {
  launch.program = std::make_shared<sim::LoadedProgram>(
      std::shared_ptr<const program::Program>(launch.program, &launch.program->program()), 1 << 20);
  if (compiler) use_host_compiler(*launch.program, *compiler);
  return launch;
}

// Everything that a launch leaves behind.
struct Outcome {
  Words memory;
  std::vector<std::string> errors;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> blocks;
};

Outcome outcome_of(const Compiled& compiled, std::uint32_t index, const RandomKernel& kernel,
                   const std::optional<sim::HostCompiler>& compiler) {
  Words in(1024);
  std::ranges::generate(in, std::mt19937(index));
  const std::uint64_t groups = ((kernel.global_size[0] - 1) / kernel.group_size[0] + 1) *
                               (kernel.global_size[1] / kernel.group_size[1]);
  Outcome outcome{Words(2 * groups * kWindowWords)};
  std::iota(outcome.memory.begin(), outcome.memory.end(), 7);
  const sim::BufferBinding all = buffer(outcome.memory);
  const sim::BufferBinding out{all.host, all.size / 2};
  // The twin ends a little way into the last group's window.
  const sim::BufferBinding twin{all.host + (kernel.twin_is_out ? 0 : out.size),
                                out.size - 4 * (kWindowWords - 50)};
  sim::Launch launch =
      with_compiler(compiled.launch(1, 1, {out, twin, buffer(in), value(3)}), compiler);
  launch.kernel = index;
  launch.dimensions = 3;
  launch.global_size = kernel.global_size;
  launch.group_size = kernel.group_size;
  launch.global_offset = kernel.global_offset;
  launch.host_threads = 1;

  // Asking for the groups' costs keeps small ones from being packed, so packing is compared too.
  const std::vector<std::uint64_t> costs(
      launch.program->program().kernels[index].code.blocks.size());
  sim::RunOptions options{.repeatable = true};
  if (!compiler) options.block_costs = costs;
  const sim::ExecutionResult result = run(launch, options);
  for (const sim::KernelError& error : result.errors)
    outcome.errors.push_back(std::to_string(error.line) + ": " + error.message + " x" +
                             std::to_string(error.count));
  for (const sim::BlockCount& block : result.blocks)
    outcome.blocks.emplace_back(block.waves, block.lanes);
  return outcome;
}

// Gives how many of the kernels had errors.
unsigned compare(const std::vector<RandomKernel>& kernels, unsigned variant) {
  std::string source = random_kernel_prelude();
  for (const RandomKernel& kernel : kernels) source += kernel.source;
  const std::string& card = kFamilies[variant % kFamilies.size()];
  const std::array options = {"-w -DWITH_DOUBLES", "-w -cl-denorms-are-zero", "-w",
                              "-w -DWITH_DOUBLES"};
  const Compiled compiled(source, card, options.at(variant % options.size()));
  unsigned faulty = 0;
  for (const HostIsa isa : {HostIsa::portable, HostIsa::avx2, HostIsa::avx512}) {
    use_isa(isa);
    for (std::uint32_t index = 0; index < kernels.size(); ++index) {
      INFO(kIsaNames.at(static_cast<int>(isa))
           << ", " << card << ", " << options.at(variant % options.size()) << "\n"
           << kernels[index].source);
      CAPTURE(kernels[index].global_size, kernels[index].group_size, kernels[index].twin_is_out);
      Requests requests;
      const Outcome expected = outcome_of(compiled, index, kernels[index], std::nullopt);
      const Outcome found =
          outcome_of(compiled, index, kernels[index], compiler_for(isa, requests));
      CHECK(requests.compiled == 1);
      CAPTURE(requests.failures);
      CHECK(requests.failures.empty());
      CHECK(std::ranges::mismatch(found.memory, expected.memory).in1 - found.memory.begin() ==
            std::ssize(found.memory));
      CHECK(found.errors == expected.errors);
      CHECK(found.blocks == expected.blocks);
      faulty += static_cast<unsigned>(isa == HostIsa::portable && !expected.errors.empty());
    }
  }
  return faulty;
}

TEST_CASE("host code gives the interpreter's bits, errors and counts on random kernels") {
  constexpr unsigned kBatch = 10;
  unsigned first = 0;
  unsigned count = 3 * kBatch;
  if (const char* seeds = std::getenv("CLSCOPE_TEST_SEEDS"))
    std::istringstream(seeds) >> first >> count;
  unsigned faulty = 0;
  for (unsigned seed = first; seed < first + count; seed += kBatch) {
    std::vector<RandomKernel> kernels(kBatch);
    for (unsigned index = 0; index < kBatch; ++index) kernels[index] = random_kernel(seed + index);
    faulty += compare(kernels, seed / kBatch);
  }
  WARN(faulty << " of " << count << " kernels had errors");
  CHECK(faulty > count / 10);
  CHECK(faulty < count - count / 10);
}

TEST_CASE("host code gives the interpreter's results where a short cut would not") {
  struct Case {
    std::uint32_t width;
    std::uint32_t height;
    const char* statements;
  };
  const std::vector<Case> cases = {
      // Races within a wave: on one buffer, on one that is passed twice, and on local memory.
      {64, 1, "mine[item + 1] = mine[item] * 3; mine[70 - item] = b; a += mine[item];"},
      {64, 1, "theirs[item + 1] = mine[item] * 3;"},
      // Rows that store to one place, the first of them only in part.
      {32, 4, "for (k = 0; k < n; ++k) if (y % 2 == 1 || x % 8 != k) mine[x] = a + k;"},
      // Stores of vectors that overlap.
      {32, 4,
       "vstore2(v.xy, 0, mine + item); vstore3(v.xyz, x, mine + 200 + 7 * y); vstore8((uint8)(v, "
       "v), 0, mine + 400 + a % 64);"},
      {16, 16, "tile[y][x] = a; b += tile[x][y]; tile[15 - y][x] = b; a += tile[y][x];"},
      // An index that wraps round in the middle of a wave, before it is made wider or after.
      {64, 1, "long far = (int)(item + 0x7fffffe8 + n); a += in[far - 0x7fffff00L + x];"},
      {64, 1, "a += (in + 0x80000000L)[(int)(item + 0x7fffffe8 + n)] + in[(uint)(item - 7 * n)];"},
      // A chunk in the middle fails its check, while values change in place and lanes leave.
      {100, 1,
       "for (k = 0; k < x % 7; ++k) { a = a * 3 + in[x == 41 ? 5000 : a % 900]; if (a % 5 == 0) "
       "break; }"},
      {32, 4,
       "own[a % 20] += 5; b += own[item == 50 ? 99 : b % 20]; ++own[x % 20]; a += own[a % 19];"},
      // Only inactive lanes lie outside.
      {256, 1,
       "shared[item] = a; barrier(CLK_LOCAL_MEM_FENCE); if (item >= 9) b += shared[item - 9]; if "
       "(i >= 20) a += in[i - 20];"},
      // Ids of packed groups, and rows that are cut from a line.
      {3, 1,
       "if (a & 1) b += in[get_global_id(0) + 2 * get_group_id(0)] + in[3 * get_group_id(0) + x];"},
      {256, 1, "a += in[(x >> 4) * n + (x & 15)] + in[(x & ~7) + n] + in[(x + 4) & 15];"},
      // Division by constants, and exponents that take more than one step.
      {64, 1,
       "e = e / 1000000007 + (long)e % 10 + mul_hi((long)e, (long)~e); d = ldexp(d + 1, (int)(a % "
       "4400) - 2200);"}};
  std::vector<RandomKernel> kernels;
  for (const auto& [width, height, statements] : cases) {
    RandomKernel& kernel = kernels.emplace_back(random_kernel(kernels.size(), statements));
    kernel.group_size = {width, height, 1};
    kernel.global_size = {std::uint64_t{width} * (width < 16 ? 30 : 3), height, 1};
    kernel.global_offset = {};
    kernel.twin_is_out = kernels.size() == 2;
  }
  CHECK(compare(kernels, 3) > 0);
}

TEST_CASE("host code keeps a wave in lock-step") {
  const Compiled compiled(R"(
    kernel void k(global uint* data) {
      local uint sums[96];
      uint i = get_local_id(0);
      sums[i] = data[i];
      sums[32 + i] = data[32 + i];
      for (uint gap = 1; gap < 32; gap *= 2) {
        mem_fence(CLK_LOCAL_MEM_FENCE);
        if (i >= gap) sums[i] += sums[i - gap];
      }
      data[i + 1] = data[i] + sums[i];
    })",
                          "Radeon HD 7970");
  use_isa(HostIsa::avx512);
  Words data(96, 1);
  Requests requests;
  run(with_compiler(compiled.launch(64, 64, {buffer(data)}),
                    compiler_for(sim::host_handlers().isa, requests)));
  CHECK(requests.compiled == 1);
  for (unsigned item = 0; item < 64; ++item) CHECK(data[item + 1] == 1 + std::min(item + 1, 32U));
}

const char* const kCounter = R"(
  kernel void k(global uint* out, uint trips) {
    uint h = get_global_id(0);
    for (uint trip = 0; trip != trips; trip += 2) h = h * 5 + 1;
    out[get_global_id(0)] = h;
  })";

std::uint32_t counted(std::uint32_t start, std::uint32_t trips) {
  for (std::uint32_t trip = 0; trip != trips; trip += 2) start = start * 5 + 1;
  return start;
}

TEST_CASE("a kernel is compiled only once it is hot, in the middle of a launch if need be") {
  const Compiled compiled(kCounter, "Radeon RX 5700 XT");
  use_isa(HostIsa::avx512);
  Requests requests;
  sim::HostCompiler compiler = compiler_for(sim::host_handlers().isa, requests);
  compiler.compiles_at_once = false;
  Words out(1 << 17);
  sim::Launch launch = with_compiler(compiled.launch(64, 64, {buffer(out), value(2)}), compiler);
  for (int time = 0; time < 10; ++time) run(launch);
  CHECK(requests.compiled == 0);

  launch.global_size[0] = out.size();
  launch.arguments[1] = value(40000);
  const sim::ExecutionResult result = run(launch);
  CHECK(requests.compiled == 1);
  CHECK(result.blocks.front().lanes == out.size());
  for (std::uint32_t item = 0; item < out.size(); item += 509)
    CHECK(out[item] == counted(item, 40000));
}

TEST_CASE("an endless loop of host code can be stopped, and names its line") {
  const Compiled compiled(kCounter, "Radeon RX 5700 XT");
  use_isa(HostIsa::avx512);
  Requests requests;
  Words out(64);
  sim::Launch launch = with_compiler(compiled.launch(64, 64, {buffer(out), value(2)}),
                                     compiler_for(sim::host_handlers().isa, requests));
  run(launch);
  std::atomic<bool> stop = false;
  launch.stop = &stop;
  launch.arguments[1] = value(1);
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    stop = true;
  });
  const sim::ExecutionResult result = run(launch);
  CHECK(requests.compiled == 1);
  CHECK(!result.completed);
  REQUIRE(result.errors.size() == 1);
  CHECK(result.errors[0].kind == sim::ErrorKind::stopped);
  CHECK(result.errors[0].line == 4);
}

TEST_CASE("the interpreter serves when the compiler fails") {
  const Compiled compiled(kCounter, "Radeon RX 5700 XT");
  Requests requests;
  sim::HostCompiler compiler = compiler_for(HostIsa::portable, requests);
  compiler.compile = [](const std::string&) { return "not code"; };
  Words out(64);
  const sim::Launch launch =
      with_compiler(compiled.launch(64, 64, {buffer(out), value(6)}), compiler);
  run(launch);
  run(launch);
  CHECK(requests.failures.size() == 1);
  CHECK(out[9] == counted(9, 6));
}

}  // namespace
}  // namespace clscope::tests
