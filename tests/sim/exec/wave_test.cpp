#include <catch2/catch.hpp>
#include <numeric>

#include "sim/exec/launch/child_launches.h"
#include "tests/kernels/compiled.h"

using namespace clscope;
using namespace clscope::tests;

namespace {

// Lanes trade values by swizzle on the first, and by data-parallel primitives on the others.
const std::vector<std::string> kVersion2Cards = {"Radeon R9 290X", "Radeon RX Vega 64",
                                                 "Radeon RX 5700 XT", "Radeon RX 9070 XT"};
const std::vector<std::string> kGdsCards = {"Radeon HD 5870", "Radeon HD 7970",
                                            "Radeon RX 5700 XT"};

std::string listing(const program::Kernel& kernel) {
  std::string text;
  for (const program::MachineBlock& block : kernel.machine.blocks) {
    for (const program::MachineInstruction& instruction : block.instructions)
      text += instruction.text + '\n';
  }
  return text;
}

}  // namespace

TEST_CASE("scans and shuffles, with a last wave that is not full") {
  const program::BuildRequest request =
      request_for(R"(
    kernel void k(global long4* out) {
      long x = get_local_id(0) * 0x100000001;
      out[get_global_id(0)] = (long4)(sub_group_scan_inclusive_add(x), sub_group_reduce_max(x),
                                      work_group_scan_exclusive_add(x), sub_group_shuffle_xor(x, 1));
    })",
                  GENERATE(from_range(kVersion2Cards)), "-cl-std=CL2.0");
  const std::int64_t wave = request.target.wave_size;
  std::vector<std::array<std::int64_t, 4>> out(150);
  REQUIRE(Compiled(request).run(150, 150, {buffer(out)}).errors.empty());
  for (std::int64_t i = 0; i < 150; ++i) {
    const std::int64_t first = i / wave * wave;
    std::array expected = {(i + first) * (i - first + 1) / 2,
                           std::min<std::int64_t>(first + wave, 150) - 1, i * (i - 1) / 2, i ^ 1};
    for (std::int64_t& each : expected) each *= 0x100000001;
    REQUIRE(out[i] == expected);
  }
}

TEST_CASE("each family has its own instructions for shuffles and float atomics") {
  const auto code = [](const std::string& card) {
    return listing(Compiled("kernel void k(global atomic_float* sum, float x) {"
                            "  atomic_fetch_add(sum + get_global_id(0), sub_group_shuffle_up(x * "
                            "get_local_id(0), 1)); }",
                            card, "-cl-std=CL3.0")
                       .kernel());
  };
  using Catch::Contains;
  CHECK_THAT(code("Radeon R9 290X"),
             Contains("ds_write") && !Contains("ds_bpermute") && Contains("cmpswap"));
  CHECK_THAT(code("Radeon RX 5700 XT"), Contains("ds_bpermute") && Contains("cmpswap"));
  CHECK_THAT(code("Radeon RX 7900 XTX"), Contains("global_atomic_add_f32") && !Contains("cmpswap"));
}

TEST_CASE("a counter starts from its buffer and ends in it") {
  const Compiled compiled(
      "kernel void k(counter32_t next, global uint* out) { out[atomic_inc(next)] = 1; }",
      GENERATE(from_range(kGdsCards)));
  std::vector<unsigned> counter = {5};
  std::vector<unsigned> out(1005);
  REQUIRE(compiled.run(1000, 100, {buffer(counter), buffer(out)}).errors.empty());
  CHECK(counter[0] == 1005);
  CHECK(std::accumulate(out.begin() + 5, out.end(), 0U) == 1000);
  CHECK(compiled.variable("next").points_to == program::Home::gds);
  CHECK_THAT(listing(compiled.kernel()), Catch::Contains("gds", Catch::CaseSensitive::No));
}

TEST_CASE("groups share a GDS variable across a global barrier") {
  const Compiled compiled(R"(
    kernel void k(global int* out) {
      __gds int totals[2];
      local int own;
      own = get_group_id(0);
      for (int turn = 0; turn < 3; ++turn) {
        atomic_add(&totals[get_global_id(0) % 2], own);
        global_barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] += totals[1];
        global_barrier(CLK_LOCAL_MEM_FENCE);
      }
    })",
                          GENERATE(from_range(kGdsCards)));
  std::vector<int> out(10 * 128);
  REQUIRE(compiled.run(out.size(), 128, {buffer(out)}).errors.empty());
  CHECK(out == std::vector<int>(out.size(), (1 + 2 + 3) * 45 * 64));
  CHECK(compiled.kernel().syncs_all_groups);
  CHECK(compiled.kernel().resources.lds_bytes <= 4);
  CHECK(compiled.variable("totals").homes == std::vector{program::Home::gds});
}

TEST_CASE("a feature that the card lacks names a card that has it") {
  CHECK_THAT(build(request_for("kernel void k(counter32_t c) {}", "Radeon RX 9070 XT")).log,
             Catch::Contains("lacks cl_ext_atomic_counters_32; the Radeon RX 5700 XT has it"));
  CHECK_THAT(build(request_for("kernel void k() {}", "Radeon HD 5870", "-cl-std=CL2.0")).log,
             Catch::Contains("lacks OpenCL 2.0; the Radeon"));
}

TEST_CASE("a copy goes direct to the LDS only on chips that can") {
  const auto [card, is_direct] = GENERATE(table<std::string, bool>(
      {{"Radeon HD 7970", true}, {"Radeon RX 5700 XT", true}, {"Radeon RX 7900 XTX", false}}));
  const Compiled compiled(R"(
    kernel void k(global float2* x) {
      local float2 tile[200];
      event_t done = async_work_group_copy(tile, x, 200, 0);
      wait_group_events(1, &done);
      x[get_local_id(0)] = tile[199 - get_local_id(0)];
    })",
                          card);
  std::vector<float> x(400);
  std::iota(x.begin(), x.end(), 0.0F);
  REQUIRE(compiled.run(64, 64, {buffer(x)}).errors.empty());
  CHECK(x[3] == 397);
  const std::string code = listing(compiled.kernel());
  CHECK((code.find(" lds\n") != std::string::npos) == is_direct);
  CHECK((code.find("ds_write") == std::string::npos &&
         code.find("ds_store") == std::string::npos) == is_direct);
  CHECK((compiled.variable("tile").why.find("direct") != std::string::npos) == is_direct);
}

TEST_CASE("children run after their parent, in the order of their events") {
  const Compiled compiled(R"(
    kernel void k(global int* x) {
      clk_event_t gate = create_user_event(), doubled;
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(100), 1, &gate, &doubled, ^{ x[get_global_id(0)] *= 2; });
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), 1, &doubled, 0, ^(local void* spare) { x[0] += 1; }, 16U);
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ x[0] += 10; set_user_event_status(gate, CL_COMPLETE); });
      x[0] = 100;
    })",
                          "Radeon RX 5700 XT", "-cl-std=CL2.0");
  std::vector<int> x(100, 3);
  sim::Launch root = compiled.launch(1, 1, {buffer(x)});
  sim::ChildLaunches children(root, true, 1 << 16);
  int launches = 0;
  for (const sim::Launch* launch = &root; launch != nullptr; launch = children.next(), ++launches) {
    REQUIRE(run(*launch).errors.empty());
    children.finished(launches, launches + 1, true);
  }
  CHECK(children.succeeded());
  CHECK(launches == 4);
  CHECK(x[0] == 221);
  CHECK(x[99] == 6);
}
