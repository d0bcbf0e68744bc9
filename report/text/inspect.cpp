// matmul on Radeon HD 5870
//   Occupancy  24 of 32 waves per CU, limited by lds
//   Uses       9 vector registers, 2,048 bytes of LDS, no scratch
#include <fmt/core.h>

#include <cmath>

#include "report/text/kernel.h"
#include "report/text/text.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::Kernel;
using results::LinePacking;
using support::counted;
using support::percent;
using support::with_commas;

std::span<const LinePacking> packing_of(const Kernel& kernel) {
  return kernel.packing ? std::span(*kernel.packing) : std::span<const LinePacking>();
}

std::string code_size(const Kernel& kernel) {
  double bundles = 0;
  double operations = 0;
  double slots = 0;
  for (const LinePacking& line : packing_of(kernel)) {
    bundles += line.bundles;
    operations += line.operations;
    slots += line.operations / std::max(line.density, 0.01);
  }
  if (bundles == 0) return counted(kernel.instructions, "instruction");
  return fmt::format("{} in {}, {} full", counted(operations, "operation"),
                     counted(std::round(bundles), "bundle"), percent(operations / slots));
}

std::string packing_table(const Kernel& kernel, const SourceLines& source) {
  Table table({">Line", ">Bundles", ">Operations", ">Full", ">In t", ">Need t", "Source"});
  for (const LinePacking& line : packing_of(kernel)) {
    const results::Frame frame = innermost_frame(line);
    table.add({line.line > 0 ? line_label(frame) : "-", fmt::format("{:.1f}", line.bundles),
               std::to_string(line.operations), percent(line.density),
               std::to_string(line.in_slot_t), std::to_string(line.need_t_unit),
               support::shortened(source[frame], 50)});
  }
  return table.section();
}

std::string one_card(const Kernel& kernel, const results::Inspection& inspection) {
  const SourceLines source(inspection.sources[kernel.source_index]);
  Table facts({"", ""});
  facts.add({"Occupancy", fmt::format("in groups of {}: {}", kernel.work_items_per_group,
                                      occupancy_text(kernel.occupancy))});
  facts.add({"Uses", resources_text(kernel.resources)});
  if (kernel.peak && kernel.peak->vector_registers > 0)
    facts.add({"Peak", peak_text(*kernel.peak, kernel.packing.has_value())});
  facts.add({"Code", code_size(kernel)});
  std::string out = paragraph(kernel.kernel + " on " + kernel.device) + facts.text() +
                    unknown_opcodes_note(kernel.unknown_opcodes) +
                    (kernel.remarks ? remarks_table(*kernel.remarks) : "") +
                    variables_table({kernel.kernel, kernel.variables}) + spills_table(kernel) +
                    packing_table(kernel, source);
  if (!inspection.asm_) return out;
  return out + "\n" + listing_text(kernel, inspection.devices[kernel.device_index], source);
}

// One kernel on several cards.
std::string side_by_side(const std::vector<const Kernel*>& builds) {
  results::Strings labels;
  std::vector<KernelVariables> variables;
  for (const Kernel* kernel : builds) {
    labels.push_back(kernel->device);
    variables.push_back({kernel->kernel, kernel->variables});
  }
  Table table("", labels);
  const auto row = [&](const char* name, const auto& cell) { table.add(name, builds, cell); };
  const auto resource = [&](const char* name, std::uint32_t results::Resources::* amount) {
    row(name, [&](const Kernel& kernel) { return with_commas(kernel.resources.*amount); });
  };
  resource("Vector registers", &results::Resources::vector_registers);
  resource("Scalar registers", &results::Resources::scalar_registers);
  resource("LDS bytes", &results::Resources::lds_bytes);
  resource("Scratch bytes", &results::Resources::scratch_bytes);
  row("Waves per CU", [](const Kernel& kernel) {
    return fmt::format("{} of {}", kernel.occupancy.waves_per_cu,
                       kernel.occupancy.max_waves_per_cu);
  });
  row("Limited by", [](const Kernel& kernel) { return kernel.occupancy.limited_by; });
  row("Instructions", [](const Kernel& kernel) { return with_commas(kernel.instructions); });
  return paragraph(builds.front()->kernel) + table.text() + "\n" +
         homes_side_by_side(labels, variables, false).text();
}

}  // namespace

std::string text_of(const results::Inspection& inspection) {
  std::vector<std::vector<const Kernel*>> by_name;
  for (const Kernel& kernel : inspection.kernels) {
    const auto builds = std::ranges::find(by_name, kernel.kernel,
                                          [](const auto& each) { return each.front()->kernel; });
    (builds == by_name.end() ? by_name.emplace_back() : *builds).push_back(&kernel);
  }
  std::string out;
  for (const std::vector<const Kernel*>& builds : by_name) {
    if (builds.size() > 1) out += side_by_side(builds) + "\n";
    for (const Kernel* kernel : builds) out += one_card(*kernel, inspection) + "\n";
  }
  if (out.empty()) return "The source has no kernel.\n";
  out.pop_back();
  for (const results::Device& device : inspection.devices) out += device_notes(device);
  return out;
}

}  // namespace clscope::report
