#include <catch2/catch.hpp>

#include "arch/catalogue.h"
#include "report/text/text.h"
#include "results/json/writer.h"
#include "sim/analysis/kernel_record.h"

namespace clscope::report {
namespace {

using Catch::Contains;

// A run, an inspection and a comparison of a kernel that has one instruction.
std::vector<results::Document> documents_with(const std::string& opcode) {
  program::Kernel kernel{.name = "k"};
  kernel.machine.blocks.push_back({{{.opcode = opcode}}});
  const results::Kernel record = sim::analysis::kernel_record(arch::load_device("hd7970"), kernel,
                                                              {.vector_registers = 1}, false);
  const results::Run run{.summary = {{}}, .devices = {{}}, .kernels = {record}, .sources = {{}}};
  return {run, results::Inspection{.kernels = {record}, .devices = {{}}, .sources = {{}}},
          results::Comparison{.runs = {run, run}}};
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
