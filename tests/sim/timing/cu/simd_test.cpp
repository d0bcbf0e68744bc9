#include <catch2/catch.hpp>

#include "sim/timing/cu/vector_alu.h"
#include "sim/timing/cu/wait_counter.h"

namespace clscope::sim::timing {
namespace {

TEST_CASE("The vector ALU goes on with a running wave, and puts a later one off") {
  VectorAlu alu;
  AluClaim first;
  AluClaim second;
  CHECK(!alu.take(0, 40, first));  // From 0 to 40.
  CHECK(alu.take(10, 40, second));
  CHECK(alu.end_of(second) == 80);

  SECTION("while the first keeps its priority") {
    alu.take(40, 30, first);
    CHECK(alu.end_of(first) == 70);
    CHECK(alu.end_of(second) == 110);
  }
  SECTION("but not once the first has had to wait") {
    first.give_up_priority();
    alu.take(40, 30, first);
    CHECK(alu.end_of(second) == 80);
    CHECK(alu.end_of(first) == 110);
  }
}

TEST_CASE("Work that is put into a long queue delays all that is behind it, and nothing else") {
  const unsigned chosen = GENERATE(0, 3, 16);
  VectorAlu alu;
  std::array<AluClaim, 20> claims;
  for (unsigned wave = 0; wave < claims.size(); ++wave) alu.take(wave, 100, claims[wave]);
  alu.take(50, 7, claims[chosen]);
  for (unsigned wave = 0; wave < claims.size(); ++wave)
    CHECK(alu.end_of(claims[wave]) == 100 * (wave + 1) + (wave >= chosen ? 7 : 0));
}

TEST_CASE("A wave loses its priority after 512 clocks of work") {
  VectorAlu alu;
  AluClaim first;
  AluClaim second;
  alu.take(0, 512 * kClock, first);
  alu.take(kClock, 8 * kClock, second);
  alu.take(512 * kClock, 4 * kClock, first);
  CHECK(alu.end_of(second) == 520 * kClock);
  CHECK(alu.end_of(first) == 524 * kClock);
}

TEST_CASE("The accesses behind a wait counter complete in order") {
  WaitCounter<4> counter;
  counter.add(0, {.done = 100, .op = 1});
  counter.add(0, {.done = 300, .op = 2});
  counter.add(0, {.done = 200, .op = 3});  // Its data is back sooner, but it waits for op 2.
  CHECK(counter.all_but(0).done == 300);
  CHECK(counter.all_but(0).op == 2);
  CHECK(counter.all_but(2).done == 100);
  CHECK(counter.all_but(3).done == 0);
  CHECK(counter.until_room().done == 0);
  counter.add(0, {.done = 400, .op = 4});
  CHECK(counter.until_room().done == 100);
}

}  // namespace
}  // namespace clscope::sim::timing
