// Tests --verify-homes itself: that it notices each kind of false claim, and leaves the launch
// alone.
#include <catch2/catch.hpp>
#include <numeric>

#include "tests/sim/isa/claims.h"

namespace clscope::tests {
namespace {

using program::Home;
using program::Kernel;

constexpr const char* kSource = R"(
kernel void k(global uint* out, global const uint* in) {
  local uint tile[128];
  uint few[8], many[96];
  const uint id = get_local_id(0);
  for (uint i = 0; i < 96; ++i) few[i % 8] = many[i] = in[i] * id + i;
  tile[id] = in[id] * 7 + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = id;
  for (uint i = 0; i < in[id] % 5 + 2; ++i) sum = sum * 3 + tile[(id + i * 67) % 128];
  out[id] = sum + few[sum % 8] + many[sum % 96];
})";

struct Fixture {
  explicit Fixture(const char* source = kSource) : compiled(source, "hd5870") {
    std::iota(in.begin(), in.end(), 11);
  }
  results::VerifiedHomes verify(std::uint64_t budget = sim::kStepBudget) {
    return sim::verify_homes(
        with_kernel(compiled.launch(128, 128, {buffer(out), buffer(in)}), kernel), budget);
  }
  // Replaces the first such text in the listing.
  void edit(const std::string& text, const std::string& replacement) {
    for (program::MachineBlock& block : kernel.machine.blocks) {
      for (program::MachineInstruction& instruction : block.instructions) {
        for (program::VliwSlot& slot : instruction.slots) {
          if (!slot.text.starts_with(text)) continue;
          slot.text.replace(0, text.size(), replacement);
          return;
        }
      }
    }
    FAIL("the listing lacks " + text);
  }

  Compiled compiled;
  Kernel kernel = with_all_claims(compiled.kernel(), "hd5870");
  std::vector<std::uint32_t> out = std::vector<std::uint32_t>(128);
  std::vector<std::uint32_t> in = out;
};

TEST_CASE_METHOD(Fixture, "True claims pass, and the launch's buffers are untouched") {
  const results::VerifiedHomes verified = verify();
  CHECK(faults_of(verified).empty());
  CHECK(verified.same_results == true);
  CHECK(verified.checked > kernel.variables.size() * 3 / 4);
  CHECK(out == std::vector<std::uint32_t>(128));
}

TEST_CASE_METHOD(Fixture, "A claim that is shifted by one register fails") {
  std::uint64_t shifted = 0;
  const results::VerifiedHomes before = verify();
  for (std::size_t index = 0; index < kernel.variables.size(); ++index) {
    for (program::Piece& piece : kernel.variables[index].ranges[0].pieces) {
      if (piece.location.storage != program::Storage::vector) continue;
      piece.location.index += 4;
      shifted += before.variables[index].checked;
    }
  }
  const results::VerifiedHomes verified = verify();
  REQUIRE(shifted > 20);
  // A value that is 0 may also be in a register that nothing has written yet.
  CHECK(verified.wrong >= shifted * 9 / 10);
  CHECK(verified.same_results == true);
  CHECK(verified.wrong_ranges.at(0).expected != verified.wrong_ranges.at(0).found);
}

TEST_CASE("On GCN and RDNA, a variable's home that is shifted by one register fails") {
  const Compiled compiled(kSource, GENERATE("hd7970", "rx7900xt"));
  std::vector<std::uint32_t> out(128);
  std::vector<std::uint32_t> in(128);
  std::iota(in.begin(), in.end(), 11);
  const sim::Launch launch = compiled.launch(128, 128, {buffer(out), buffer(in)});
  CHECK(faults_of(sim::verify_homes(launch)).empty());

  const std::string name = GENERATE("sum", "id", "in");
  Kernel kernel = compiled.kernel();
  const auto variable = std::ranges::find(kernel.variables, name, &program::Variable::name);
  REQUIRE(variable != kernel.variables.end());
  ++variable->ranges.at(0).pieces.at(0).location.index;
  const results::VerifiedHomes verified = sim::verify_homes(with_kernel(launch, kernel));
  REQUIRE(verified.wrong == 1);
  CHECK(verified.wrong_ranges[0].variable.starts_with(name));
}

TEST_CASE_METHOD(Fixture, "A claim for the wrong trip of a loop fails") {
  for (program::MachineBlock& block : kernel.machine.blocks) {
    if (block.trip_start != program::kNone) block.trip_start = block.instructions.back().position;
  }
  CHECK(verify().wrong > 0);
}

TEST_CASE_METHOD(Fixture, "An array that is claimed one word too far fails") {
  const auto [name, home] = GENERATE(table<std::string, Home>(
      {{"tile", Home::lds}, {"few", Home::indexed_registers}, {"many", Home::scratch}}));
  const auto variable = std::ranges::find(kernel.variables, name, &program::Variable::name);
  REQUIRE(variable != kernel.variables.end());
  REQUIRE(variable->ranges[0].home == home);
  variable->ranges[0].start.offset += 4;
  const results::VerifiedHomes verified = verify();
  REQUIRE(verified.wrong == 1);
  CHECK(verified.wrong_ranges[0].variable == name);
}

TEST_CASE_METHOD(Fixture, "Machine code that computes something else has other results") {
  edit("LDS_READ_RET", "LDS_UBYTE_READ_RET");
  const results::VerifiedHomes verified = verify();
  CHECK(verified.same_results == false);
  CHECK_THAT(verified.difference.value_or(""), Catch::Contains("of 'out'"));
}

TEST_CASE_METHOD(Fixture, "An opcode without a meaning stops the stepping, and is named") {
  edit("MULLO_INT", "CUBE");
  const results::VerifiedHomes verified = verify();
  CHECK(!verified.same_results);
  CHECK_THAT(verified.stopped.value_or(""), Catch::Contains("CUBE"));
}

TEST_CASE("A kernel that never ends stops at the budget") {
  Fixture endless("kernel void k(volatile global uint* out, global uint* in) { while (!*out); }");
  const results::VerifiedHomes verified = endless.verify(1000);
  CHECK(verified.instructions == 1000);
  CHECK_THAT(verified.stopped.value_or(""), Catch::Contains("waiting for other groups"));
}

TEST_CASE("Buffers that overlap still do in the copy") {
  const Compiled compiled(R"(
    kernel void k(global uint* part, volatile global uint* whole) { part[0] = 1; while (!whole[4]); })",
                          "hd5870");
  std::vector<std::uint32_t> words(8);
  const sim::BufferBinding part{buffer(words).host + 16, 16};
  CHECK(faults_of(sim::verify_homes(compiled.launch(1, 1, {part, buffer(words)}), 1000)).empty());
}

}  // namespace
}  // namespace clscope::tests
