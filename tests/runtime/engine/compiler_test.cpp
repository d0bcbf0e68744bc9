// A program's kernels are compiled side by side, and come out as they do from one process.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "arch/catalogue.h"
#include "program/build.h"
#include "runtime/engine/compiler/helper.h"

namespace clscope::runtime::test {
namespace {

// Enough work to be worth a process, in a loop that gives the machine code labels.
constexpr const char* kWork = R"(
#define TWICE(step) step step
#define WORK for (int i = 0; i < p[9]; ++i) { TWICE(TWICE(TWICE(TWICE(p[i] = p[p[i]] * 3 + i;)))) }
)";

struct Outcome {
  program::BuildResult result;
  bool was_shared_out = false;
};

// Fails the test unless one process and eight give the same bytes.
Outcome build_both_ways(const std::string& card, const std::string& source,
                        const std::string& options = "") {
  const std::string request = program::encode(
      program::BuildRequest{.target = arch::target_of(arch::load_device(card, {})),
                            .units = {{.text = kWork + source, .options = options}}});
  const auto build_with = [&](const char* processes) {
    setenv("CLSCOPE_THREADS", processes, 1);
    HelperAnswer answer = ask_helper(request);
    unsetenv("CLSCOPE_THREADS");
    return answer;
  };
  const HelperAnswer alone = build_with("1");
  const HelperAnswer together = build_with("8");
  CHECK_THAT(alone.complaint, !Catch::Contains("shares"));
  const bool is_the_same = together.output == alone.output;
  CHECK(is_the_same);
  return {program::decode_result(together.output),
          together.complaint.find("shares") != std::string::npos};
}

TEST_CASE("shares keep the labels, the tables and the warnings of one process") {
  const Outcome built = build_both_ways(GENERATE("hd5870", "rx5700xt"), R"(
    constant int twin[] = {1, 5, 7}, other_twin[] = {1, 5, 7}, common[] = {2, 3, 9};
    constant int left[] = {3, 4}, right[] = {8, 4};
    constant int* constant both[] = {right, left};
    void count(global int* p) {
      #pragma unroll
      for (int i = 0; p[i] != 0; i += p[i]) p[i]++;
    }
    kernel void z(global int* p) { WORK p[0] = twin[p[1]] + common[p[2]]; count(p); }
    kernel void y(global int* p) { WORK p[0] = other_twin[p[1]]; }
    kernel void b(global int* p) { WORK p[0] = common[p[1]] + both[p[2]][p[3]]; count(p); }
    kernel void a(global int* p) { WORK p[0] = left[p[1]]; })");
  CHECK(built.was_shared_out);
  CHECK(built.result.program.data.size() == 6);
  CHECK_THAT(built.result.log, Catch::Contains("warning"));
}

TEST_CASE("a kernel that only reads a variable stays with the one that writes it") {
  const std::string source = R"(
    global int total = 3;
    kernel void writes(global int* p) { WORK total = p[0]; }
    kernel void reads(global int* p) { WORK p[0] = total; }
    kernel void neither(global int* p) { WORK })";
  CHECK(build_both_ways("rx5700xt", source, "-cl-std=CL2.0").was_shared_out);
}

TEST_CASE("tables that the optimiser makes for two kernels are not taken for one") {
  const Outcome built = build_both_ways("hd5870", R"(
    uint crc(uint sum, uchar next, uint polynomial) {
      sum ^= next;
      for (int i = 0; i < 8; ++i) sum = sum & 1 ? sum >> 1 ^ polynomial : sum >> 1;
      return sum;
    }
    kernel void a(global int* p) { WORK p[0] = crc(p[1], p[2], 0xedb88320); }
    kernel void b(global int* p) { WORK p[0] = crc(p[1], p[2], 0x82f63b78); })");
  CHECK(built.result.program.data.size() == 2);
}

TEST_CASE("an error that only the back end finds fails the build, with the log of one process") {
  std::string source = "kernel void fine(global int* p) { WORK }\n";
  for (const char* name : {"first", "second"}) {
    source += fmt::format(
        "kernel void {}(global int* p) {{ WORK int v[99999]; v[p[0]] = p[1]; p[2] = v[p[3]]; "
        "v[p[4]] = 1; p[5] = v[p[6]]; }}\n",
        name);
  }
  const program::BuildResult result = build_both_ways("hd7970", source).result;
  CHECK(result.status == program::BuildStatus::failed);
  CHECK_THAT(result.log, Catch::Contains("stack frame size") && Catch::Contains("'first'") &&
                             Catch::Contains("'second'"));
}

TEST_CASE("kernels are shared out for a host that ignores SIGCHLD") {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  CHECK(build_both_ways("hd5870",
                        "kernel void a(global int* p) { WORK } "
                        "kernel void b(global int* p) { WORK }")
            .was_shared_out);
  std::signal(SIGCHLD, before);
}

}  // namespace
}  // namespace clscope::runtime::test
