#include <catch2/catch.hpp>

#include "arch/catalogue.h"
#include "report/text/text.h"
#include "results/json/writer.h"
#include "sim/analysis/kernel_record.h"

namespace clscope::report {
namespace {

using Catch::Contains;

// Each kind of results, for a kernel that has one instruction.
std::vector<results::Document> documents_with(const std::string& opcode) {
  program::Kernel kernel{.name = "k"};
  kernel.machine.blocks.push_back({{{.opcode = opcode}}});
  const results::Kernel record = sim::analysis::kernel_record(arch::load_device("hd7970"), kernel,
                                                              {.vector_registers = 1}, false);
  // It is the shortest of ten kernels, so a run's text does not show it in full.
  results::Run run{.devices = {{}}, .sources = {{}}};
  run.kernels.resize(9);
  run.kernels.push_back(record);
  for (std::uint64_t index = 0; index < 10; ++index)
    run.summary.push_back({.example = {.kernel_index = index}});
  const auto unknown = unknown_opcodes_of(run);
  return {
      run, results::Inspection{.kernels = {record}, .devices = {{}}, .sources = {{}}},
      results::Comparison{.runs = {run, run}},
      results::Sweep{.points = {{.figures = results::PointFigures{.unknown_opcodes = unknown}}}},
      results::Sensitivity{.unknown_opcodes = unknown}};
}

TEST_CASE("Every report names an opcode that the tables lack") {
  for (const results::Document& document : documents_with("V_NEW_F32")) {
    CHECK_THAT(text_report(document), Contains("does not know the cost of V_NEW_F32"));
    CHECK_THAT(to_json(document), Contains(R"("unknown_opcodes":["V_NEW_F32"])"));
  }
  for (const results::Document& document : documents_with("V_ADD_F32")) {
    CHECK_THAT(text_report(document), !Contains("does not know"));
    CHECK_THAT(to_json(document), !Contains("unknown_opcodes"));
  }
}

}  // namespace
}  // namespace clscope::report
