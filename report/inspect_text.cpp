// matmul on Radeon HD 5870
//   Occupancy  24 of 32 waves per CU, limited by lds
//   Uses       9 vector registers, 2,048 bytes of LDS, no scratch
#include <fmt/core.h>

#include <algorithm>

#include "report/kernel_text.h"
#include "report/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

std::string packing_summary(View kernel) {
  double bundles = 0;
  double operations = 0;
  double slots = 0;
  for (const View line : kernel["packing"].items()) {
    bundles += line["bundles"].number();
    operations += line["operations"].number();
    slots += line["operations"].number() / std::max(line["density"].number(), 0.01);
  }
  if (bundles == 0) return "";
  return fmt::format("{} in {}, {} full", counted(operations, "operation"),
                     counted(std::round(bundles), "bundle"), percent(operations / slots));
}

std::string packing_table(View kernel, const SourceLines& source) {
  Table table({">Line", ">Bundles", ">Operations", ">Full", ">In t", ">Need t", "Source"});
  for (const View line : kernel["packing"].items()) {
    table.add({line["line"].number() > 0 ? line["line"].text() : "-",
               fmt::format("{:.1f}", line["bundles"].number()), line["operations"].text(),
               percent(line["density"].number()), line["in_slot_t"].text(),
               line["need_t_unit"].text(), shortened(source[line["line"].number()], 50)});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string one_card(View kernel, View device, const SourceLines& source, bool with_code) {
  Table facts({"", ""});
  facts.add({"Occupancy", fmt::format("in groups of {}: {}", kernel["work_items_per_group"].text(),
                                      occupancy_text(kernel["occupancy"]))});
  facts.add({"Uses", resources_text(kernel)});
  const std::string packing = packing_summary(kernel);
  facts.add({"Code",
             packing.empty() ? counted(kernel["instructions"].number(), "instruction") : packing});
  std::string out = paragraph(kernel["kernel"].text() + " on " + kernel["device"].text());
  out += facts.text() + variables_table(kernel, SIZE_MAX) + packing_table(kernel, source);
  return with_code ? out + "\n" + listing_text(kernel, device, source) : out;
}

std::string side_by_side(const std::vector<View>& kernels) {
  std::vector<std::string> labels;
  labels.reserve(kernels.size());
  for (const View kernel : kernels) labels.push_back(kernel["device"].text());
  std::vector<std::string> headings = labels;
  headings.insert(headings.begin(), "");
  Table table(headings);
  const auto row = [&](const char* name, const auto& cell) {
    std::vector<std::string> cells = {name};
    for (const View kernel : kernels) cells.push_back(cell(kernel));
    table.add(cells);
  };
  const auto resource = [&](const char* name, const char* key) {
    row(name, [&](View kernel) { return with_commas(kernel["resources"][key].number()); });
  };
  resource("Vector registers", "vector_registers");
  resource("Scalar registers", "scalar_registers");
  resource("LDS bytes", "lds_bytes");
  resource("Scratch bytes", "scratch_bytes");
  row("Waves per CU", [](View kernel) {
    return kernel["occupancy"]["waves_per_cu"].text() + " of " +
           kernel["occupancy"]["max_waves_per_cu"].text();
  });
  row("Limited by", [](View kernel) { return kernel["occupancy"]["limited_by"].text(); });
  row("Instructions", [](View kernel) { return with_commas(kernel["instructions"].number()); });
  return paragraph(kernels.front()["kernel"].text()) + table.text() + "\n" +
         homes_side_by_side(labels, kernels, false).text();
}

}  // namespace

std::string inspect_text(View inspection) {
  std::vector<std::vector<View>> by_name;
  for (const View kernel : inspection["kernels"].items()) {
    auto group = std::ranges::find(by_name, kernel["kernel"].text(),
                                   [](const auto& each) { return each.front()["kernel"].text(); });
    (group == by_name.end() ? by_name.emplace_back() : *group).push_back(kernel);
  }
  const SourceLines source(inspection["sources"].at(0));
  std::string out;
  for (const std::vector<View>& kernels : by_name) {
    if (kernels.size() > 1) out += side_by_side(kernels) + "\n";
    for (const View kernel : kernels) {
      const View device = inspection["devices"].at(kernel["device_index"].number());
      out += one_card(kernel, device, source, inspection["asm"].is_true()) + "\n";
    }
  }
  if (out.empty()) return "The source has no kernel.\n";
  out.pop_back();
  for (const View device : inspection["devices"].items()) out += device_notes(device);
  return out;
}

}  // namespace clscope::report
