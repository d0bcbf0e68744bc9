// What fills a kernel's registers, and what does not fit in them.
#include <fmt/format.h>

#include "report/text/kernel.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

// "2 at line 14, 1 at line 20"
std::string traffic_text(const std::vector<results::SpillTraffic>& lines) {
  results::Strings parts;
  for (const results::SpillTraffic& each : lines)
    parts.push_back(fmt::format("{} at line {}", each.count, line_label(innermost_frame(each))));
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

// The variable's own name, without the part.
std::string_view whole_of(const results::SpillSlot& slot) {
  const std::string_view holds = slot.holds;
  return slot.is_variable ? holds.substr(0, holds.find_first_of(".[")) : holds;
}

}  // namespace

std::string peak_text(const results::RegisterPeak& peak, bool is_vliw) {
  const std::uint64_t words = std::uint64_t{peak.vector_registers} * (is_vliw ? 4 : 1);
  std::uint64_t named = 0;
  results::Strings parts;
  for (const results::LiveVariable& variable : peak.variables) {
    named += variable.words;
    parts.push_back(variable.words == 1 ? variable.name
                                        : fmt::format("{} ({})", variable.name, variable.words));
  }
  if (!is_vliw && named < words)
    parts.push_back(fmt::format("addresses and temporaries ({})", words - named));
  return fmt::format("{} live at line {}{}{}",
                     support::counted(peak.vector_registers, "vector register"),
                     line_label(innermost_frame(peak)),
                     parts.empty() ? ""
                     : is_vliw     ? ", whose channels hold "
                                   : ": ",
                     fmt::join(parts, ", "));
}

// Slots that follow each other, and hold parts of one thing with the same traffic, share a row.
std::string spills_table(const results::Kernel& kernel) {
  if (!kernel.spills) return "";
  const std::vector<results::SpillSlot>& slots = *kernel.spills;
  const auto row_of = [](const results::SpillSlot& slot) {
    return results::Strings{std::string(whole_of(slot)),
                            slot.is_scalar_spill ? "scalar spill" : "scratch",
                            traffic_text(slot.stores), traffic_text(slot.reloads)};
  };
  Table table({"Spilled", "Where", "Stores of each word", "Reloads of each word"});
  for (std::size_t first = 0, end = 1; first < slots.size(); first = end++) {
    results::Strings row = row_of(slots[first]);
    while (end < slots.size() && row_of(slots[end]) == row) ++end;
    row[1] = slots[first].place + (slots[first].is_scalar_spill ? ", a scalar spill" : "");
    if (end - first == 1) {
      row[0] = slots[first].holds;
    } else {
      row[1] += fmt::format(", and {} more", end - first - 1);
    }
    table.add(row);
  }
  return table.section();
}

}  // namespace clscope::report
