#include <catch2/catch.hpp>

#include "tests/kernels/compiled.h"

using namespace clscope;
using namespace clscope::tests;
using sim::ErrorKind;

namespace {

sim::KernelError only_error(const sim::ExecutionResult& result, ErrorKind kind,
                            std::uint32_t line) {
  REQUIRE(result.errors.size() == 1);
  CHECK(result.completed);
  CHECK(result.errors[0].kind == kind);
  CHECK(result.errors[0].line == line);
  return result.errors[0];
}

}  // namespace

TEST_CASE("a write past a buffer is dropped, and names the lowest work-item") {
  const Compiled compiled("kernel void fill(global int* out) {\n out[get_global_id(0)] = 1;\n}",
                          GENERATE(from_range(kFamilies)));
  std::vector<int> memory(4096);
  sim::BufferBinding part = buffer(memory);
  part.size = 4000;
  const sim::KernelError error =
      only_error(compiled.run(4096, 64, {part}), ErrorKind::out_of_bounds, 2);
  CHECK(error.kernel == "fill");
  CHECK(error.count == 3096);
  CHECK(error.message ==
        "out-of-bounds write of 4 bytes at byte 4000 of 'out', which has 4000 bytes, by work-item "
        "(1000, 0, 0)");
  CHECK(std::ranges::count(memory, 1) == 1000);
}

TEST_CASE("a wild pointer reads as zero") {
  const Compiled compiled(
      "kernel void k(global long* x) {\n x[get_global_id(0)] = *(global "
      "long*)x[get_global_id(0)];\n}",
      GENERATE(from_range(kFamilies)));
  std::int64_t secret = 5;
  std::vector<std::int64_t> x = {0, -8, 1LL << 46, reinterpret_cast<std::int64_t>(&secret)};
  CHECK(only_error(compiled.run(4, 4, {buffer(x)}), ErrorKind::out_of_bounds, 2).count == 4);
  CHECK(x == std::vector<std::int64_t>(4));
}

TEST_CASE("an index may not run from one array into its neighbour") {
  const std::string space = GENERATE("local", "private");
  const Compiled compiled(
      "kernel void k(global int* x, int n) {\n" + space + R"( int first[300], second[300];
      for (int i = 0; i < n; ++i) first[i] = second[i] = x[0] + i;
      first[x[1]] = 9;
      x[0] = first[x[2]] + second[x[3]];
    })",
      GENERATE(from_range(kFamilies)));
  const int index = GENERATE(300, -1);
  std::vector<int> x = {1, index, 5, index < 0 ? 299 : 0};
  CHECK(only_error(compiled.run(1, 1, {buffer(x), value(300)}), ErrorKind::out_of_bounds, 4)
            .variable == "first");
  CHECK(x[0] == 6 + 1 + x[3]);
}

TEST_CASE("misaligned accesses and writes to read-only memory") {
  const Compiled compiled(
      "kernel void k(global char* x, int at) {\n *(global int*)(x + at) = -1;\n}",
      GENERATE(from_range(kFamilies)));
  std::vector<char> x(8);
  sim::BufferBinding locked = buffer(x);
  locked.writable = false;
  only_error(compiled.run(1, 1, {locked, value(0)}), ErrorKind::read_only, 2);
  CHECK(x == std::vector<char>(8));
  only_error(compiled.run(1, 1, {buffer(x), value(1)}), ErrorKind::misaligned, 2);
  CHECK(x == std::vector<char>{0, -1, -1, -1, -1, 0, 0, 0});
}

TEST_CASE("a barrier that only some work-items reach") {
  const Compiled compiled(R"(kernel void k(global int* x, int n) {
      if (get_local_id(0) < n) barrier(CLK_GLOBAL_MEM_FENCE);
      x[get_global_id(0)] = 1;
    })",
                          GENERATE(from_range(kFamilies)));
  const int reaching = GENERATE(5, 64);
  std::vector<int> x(128);
  const sim::KernelError error = only_error(compiled.run(128, 128, {buffer(x), value(reaching)}),
                                            ErrorKind::barrier_divergence, 2);
  CHECK(error.work_item[0] == static_cast<unsigned>(reaching));
  CHECK(x == std::vector<int>(128, 1));
}
