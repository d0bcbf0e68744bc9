#include <catch2/catch.hpp>
#include <fstream>
#include <numeric>
#include <sstream>

#include "sim/checks/check.h"
#include "tests/kernels/compiled.h"

using namespace clscope;
using namespace clscope::tests;

namespace {

class CheckedFile {
 public:
  CheckedFile(const std::string& name, const std::string& card) {
    std::ostringstream text;
    text << std::ifstream(HERE "/" + name).rdbuf();
    source = text.str();
    program::BuildRequest request = request_for(source, card);
    request.for_checks = request.checks_values = true;
    program::BuildResult result = build(request);
    INFO(result.log);
    REQUIRE(result.status == program::BuildStatus::built);
    program_ = sim::load_for_checks(std::move(result.program));
  }

  std::span<const program::Kernel> kernels() const {
    const std::vector<program::Kernel>& twice = program_->program().kernels;
    return std::span(twice).first(twice.size() / 2);
  }

  std::vector<sim::KernelError> check(const std::string& kernel) const {
    std::vector<int> out(256);
    std::vector<int> in(256);
    std::iota(in.begin(), in.end(), 0);
    sim::Launch launch{
        nullptr, 0, 1, {256, 1, 1}, {128, 1, 1}, {}, {buffer(out), buffer(in), value(8)}};
    launch.kernel =
        std::ranges::find(kernels(), kernel, &program::Kernel::name) - kernels().begin();
    std::get<sim::BufferBinding>(launch.arguments[1]).writable = false;
    std::vector<sim::KernelError> errors = sim::check_launch(launch, program_, {2}).errors;
    CHECK(out == std::vector<int>(256));
    return errors;
  }

  std::string line(std::uint32_t number) const {
    std::istringstream lines(source);
    std::string text;
    while (number-- > 0) std::getline(lines, text);
    return text;
  }

  std::string source;

 private:
  std::shared_ptr<sim::LoadedProgram> program_;
};

}  // namespace

TEST_CASE("each planted bug is found at its line") {
  const CheckedFile file("bugs.cl", GENERATE(from_range(kFamilies)));
  CHECK(file.kernels().size() >= 40);
  for (const program::Kernel& kernel : file.kernels()) {
    const std::vector<sim::KernelError> errors = file.check(kernel.name);
    INFO(kernel.name);
    CHECK_FALSE(errors.empty());
    for (const sim::KernelError& error : errors) {
      INFO(error.message);
      CHECK_THAT(file.line(error.line), Catch::EndsWith("// " + std::string(name_of(error.kind))));
    }
  }
}

TEST_CASE("correct kernels draw no report") {
  const CheckedFile file("correct.cl", GENERATE(from_range(kFamilies)));
  for (const program::Kernel& kernel : file.kernels()) {
    for (const sim::KernelError& error : file.check(kernel.name))
      FAIL_CHECK(kernel.name << ':' << error.line << ": " << error.message);
  }
}

TEST_CASE("a report names the variable, the other access, and what hides a race") {
  const CheckedFile file("bugs.cl", "Radeon HD 7970");
  using Catch::Contains;
  CHECK_THAT(file.check("wave_synchronous_sum").at(0).message,
             Contains("race on 'sums'") && Contains("lock-step hides"));
  CHECK_THAT(file.check("missing_barrier").at(0).message,
             Contains("read at line") && Contains("write at line") && Contains("different waves"));
  CHECK_THAT(file.check("sum_of_groups").at(0).message,
             Contains("(128, 0, 0)") && Contains("(0, 0, 0)") && Contains("different groups"));
  CHECK(file.check("sum_not_zeroed").at(0).variable == "sum");
  CHECK(file.check("half_filled_tile").at(0).variable == "tile");
}

TEST_CASE("an index into an array in registers is checked without --check") {
  const Compiled compiled(R"(kernel void k(global int* x) {
      int own[8];
      for (int i = 0; i < 8; ++i) own[i] = x[i] + 1;
      x[0] = own[x[8]];
    })",
                          GENERATE(from_range(kFamilies)));
  std::vector<int> x = {1, 1, 1, 1, 1, 1, 1, 1, 8};
  const std::vector<sim::KernelError> errors = compiled.run(1, 1, {buffer(x)}).errors;
  CHECK(compiled.kernel().resources.scratch_bytes == 0);
  REQUIRE(errors.size() == 1);
  CHECK(errors[0].variable == "own");
  CHECK(errors[0].line == 4);
  CHECK(x[0] == 0);
}
