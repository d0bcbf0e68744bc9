#include "report/text/kernel.h"

#include <fmt/format.h>

#include <map>

#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::Variable;
using support::counted;
using support::shortened;

constexpr std::size_t kNameWidth = 24;

// "scalar-register -> vram"
std::string homes_text(const Variable& variable) {
  const std::string homes = fmt::format("{}", fmt::join(variable.homes, ", "));
  return variable.points_to ? homes + " -> " + *variable.points_to : homes;
}

}  // namespace

std::string name_in(const Variable& variable, std::string_view kernel) {
  const bool is_own = variable.function.empty() || variable.function == kernel;
  return shortened(variable.name, kNameWidth) +
         (is_own ? "" : " in " + shortened(variable.function, kNameWidth));
}

std::string occupancy_text(const results::Occupancy& occupancy, std::optional<double> achieved) {
  std::string text =
      fmt::format("{} of {} waves per CU", occupancy.waves_per_cu, occupancy.max_waves_per_cu);
  if (occupancy.waves_per_cu < occupancy.max_waves_per_cu) {
    text += ", limited by " + occupancy.limited_by;
  }
  if (achieved) text += fmt::format("; {:.{}f} achieved", *achieved, *achieved < 1 ? 2 : 1);
  // More room is of no use to a launch that leaves most of it empty.
  const bool fills_room = !achieved || 2 * *achieved >= occupancy.waves_per_cu;
  return occupancy.advice.empty() || !fills_room ? text : text + ". " + occupancy.advice;
}

std::string resources_text(const results::Resources& used) {
  std::string text = counted(used.vector_registers, "vector register");
  if (used.scalar_registers > 0) text += ", " + counted(used.scalar_registers, "scalar register");
  const auto bytes = [](std::uint32_t count, const char* what) {
    return count == 0 ? fmt::format(", no {}", what)
                      : fmt::format(", {} bytes of {}", support::with_commas(count), what);
  };
  text += bytes(used.lds_bytes, "LDS") + bytes(used.scratch_bytes, "scratch");
  if (used.spilled_vector_registers > 0) {
    text += fmt::format(" ({} spilled)", counted(used.spilled_vector_registers, "register"));
  }
  return text;
}

std::string unknown_opcodes_note(const std::optional<results::Strings>& opcodes) {
  if (!opcodes) return "";
  return paragraph(
      fmt::format("warning: clscope does not know the cost of {}, so times may be wrong.",
                  fmt::join(*opcodes, ", ")));
}

std::string variables_table(KernelVariables kernel, const Style& style) {
  Table table({"Variable", ">Line", "Home", "Where, and why"});
  for (const Variable& variable : kernel.variables) {
    const std::string detail = shortened(variable.detail, 120);
    table.add(
        {name_in(variable, kernel.kernel),
         variable.file ? line_label(*variable.file, variable.line) : std::to_string(variable.line),
         homes_text(variable), (detail.empty() ? "" : detail + ": ") + variable.why});
  }
  return table.section(style);
}

std::string remarks_table(std::span<const results::Remark> remarks, const Style& style) {
  Table table({">Line", "The compiler's remark"});
  for (const results::Remark& remark : remarks)
    table.add({line_label(innermost_frame(remark)), remark.message});
  return table.section(style);
}

std::string device_notes(const results::Device& device) {
  if (!device.sheet) return "";
  std::string out;
  if (const results::Strings& settings = device.sheet->settings; !settings.empty()) {
    out += paragraph(fmt::format("{} with {}", device.product, fmt::join(settings, ", ")));
  }
  for (const std::string& note : device.sheet->held_fixed) out += paragraph("Held fixed: " + note);
  return out;
}

Table homes_side_by_side(const results::Strings& labels, std::span<const KernelVariables> builds,
                         bool only_differences) {
  // Lines move when a source is edited, so variables match by name: the second `i` of one build is
  // the second `i` of another.
  std::map<std::pair<std::string, unsigned>, std::size_t> row_of;
  std::vector<results::Strings> rows;
  for (std::size_t column = 0; column < builds.size(); ++column) {
    std::map<std::string, unsigned> times_seen;
    for (const Variable& variable : builds[column].variables) {
      const std::string name = name_in(variable, builds[column].kernel);
      const auto [row, is_new] = row_of.emplace(std::pair(name, times_seen[name]++), rows.size());
      if (is_new) rows.emplace_back(1 + builds.size(), "-").front() = name;
      rows[row->second][column + 1] = homes_text(variable);
    }
  }
  Table table("Variable", labels);
  for (const results::Strings& row : rows) {
    const bool differs =
        std::adjacent_find(row.begin() + 1, row.end(), std::not_equal_to()) != row.end();
    if (differs || !only_differences) table.add(row);
  }
  return table;
}

}  // namespace clscope::report
