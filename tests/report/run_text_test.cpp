#include <catch2/catch.hpp>

#include "report/text/text.h"

namespace clscope::report {
namespace {

using Catch::Contains;
using results::Finding;

results::KernelSummary& add_kernel(results::Run& run, const std::string& name, double time_ns,
                                   std::vector<Finding> findings = {}) {
  run.devices.resize(1);
  run.sources.resize(1);
  run.time_ns += time_ns;
  ++run.launch_count;
  run.summary.push_back({.launches = 1,
                         .time_ns = time_ns,
                         .example = {.kernel = name,
                                     .device = "card",
                                     .timing = results::Timing{.cycles = 1000,
                                                               .time_ns = time_ns,
                                                               .findings = std::move(findings)},
                                     .kernel_index = run.kernels.size()}});
  run.kernels.push_back({.kernel = name});
  return run.summary.back();
}

TEST_CASE("Changes are ranked by what they save the whole program") {
  results::Run run;
  add_kernel(run, "long", 6000,
             {{.kind = "a", .line = 7, .cure = "Cure a.", .speedup = 1.5},
              {.kind = "b", .line = 8, .cure = "Cure b.", .speedup = 1.05}});
  add_kernel(run, "middle", 1600, {{.kind = "c", .cycles = 500, .cure = "Cure c."}});
  add_kernel(run, "short", 400, {{.kind = "d", .speedup = 20}});
  run.time_split = {.kernel_ns = 8000, .idle_ns = 2000};
  run.findings = {{{.kind = "launch-gaps", .message = "Gaps.", .cure = "Cure.", .speedup = 1.2}}};
  const std::string text = text_of(run);
  CHECK_THAT(text,
             Contains("   20%  long, line 7: a (makes the kernel 1.50x as fast)\n"
                      "        Cure a.\n"
                      "   17%  the host's code: launch-gaps (makes the program 1.20x as fast)\n"
                      "        Gaps. Cure.\n"
                      "    8%  middle: c (an estimate, not tried)\n"
                      "        Cure c.\n\nlong on card"));
  CHECK_THAT(text, Contains("untried") && Contains("It costs an estimated 50%."));
  CHECK_THAT(text_of(run, {.kernels = {"short"}}), !Contains("long") && !Contains("launch-gaps"));
}

TEST_CASE("A short kernel has a section if its change is among the best") {
  results::Run run;
  for (int index = 0; index < 20; ++index) add_kernel(run, "k" + std::to_string(index), 1000);
  add_kernel(run, "last", 900, {{.kind = "a", .speedup = 3}});
  const std::string text = text_of(run);
  CHECK_THAT(text, Contains("\nk2 on card") && !Contains("\nk3 on card"));
  CHECK_THAT(text, Contains("\nlast on card") && Contains("(13 more)"));
  CHECK_THAT(text_of(run, {.full = true}), Contains("\nk19 on card") && !Contains("more)"));
}

TEST_CASE("The spread of a kernel's launches says which of them are explained") {
  results::Run run;
  results::KernelSummary& kernel = add_kernel(run, "k", 10'000);
  run.launch_count = kernel.launches = 9;
  kernel.example.number = 2;
  kernel.example.timing->time_ns = 3100;
  kernel.classes = {{{3, 9000, 2900, 3100, true}, {2, 1000, 500, 500, false}}};
  const std::string text = text_of(run);
  CHECK_THAT(text, Contains("10.0 us in 5 timed launches of 9"));
  CHECK_THAT(text, Contains("3 of 2.90 us to 3.10 us (90% of the time, explained here); 2 of 500"));
}

}  // namespace
}  // namespace clscope::report
