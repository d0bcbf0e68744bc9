//             Radeon HD 5870  Radeon HD 7970
// Time        1.24 ms         620 us
// Speed       1.00x           2.00x
#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "report/build_names.h"
#include "report/text/kernel.h"
#include "report/text/text.h"
#include "report/text/time_range.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

using results::KernelSummary;
using results::Strings;
using results::Timing;

constexpr std::size_t kMostKernels = 10;
constexpr std::size_t kMostCauses = 4;
constexpr std::size_t kMostCounters = 6;

// One kernel in each run. Null where a run did not launch it.
using Columns = std::vector<const KernelSummary*>;

// The columns are runs, or kernels' summaries.
template <class Timed>
void add_time_and_speed(Table& table, const std::vector<const Timed*>& columns) {
  const double first_ns = columns.front() != nullptr ? columns.front()->time_ns : 0;
  table.add("Time", columns, [](const Timed& each) {
    return each.time_ns > 0 ? support::duration(each.time_ns) : "-";
  });
  table.add("Speed", columns, [&](const Timed& each) {
    return first_ns > 0 && each.time_ns > 0 ? support::ratio(first_ns / each.time_ns) : "-";
  });
}

Table facts_table(const std::string& name, const Strings& labels, const Columns& columns) {
  Table table(name, labels);
  add_time_and_speed(table, columns);
  const auto has_range = [](const KernelSummary* each) {
    return each != nullptr && each->time_range_ns;
  };
  if (std::ranges::any_of(columns, has_range)) {
    table.add("Range", columns, [](const KernelSummary& each) {
      const std::vector<double> range = each.time_range_ns.value_or(std::vector<double>{});
      const std::string time = support::duration(each.time_ns);
      return range.size() == 2 ? range_text(each.time_ns, range) + time.substr(time.find(' '))
                               : "-";
    });
  }
  table.add("Bound by", columns, [](const KernelSummary& each) {
    return each.example.timing ? each.example.timing->bound_by : "";
  });
  table.add("Waves per CU", columns, [](const KernelSummary& each) {
    const results::Occupancy& occupancy = each.example.occupancy;
    return fmt::format("{} ({})", occupancy.waves_per_cu, occupancy.limited_by);
  });
  const auto resource = [&](const char* title, std::uint32_t results::Resources::* amount) {
    table.add(title, columns, [&](const KernelSummary& each) {
      return support::with_commas(each.example.resources.*amount);
    });
  };
  resource("Vector registers", &results::Resources::vector_registers);
  table.add("LDS bytes", columns, [](const KernelSummary& each) {
    return support::with_commas(each.example.lds_bytes.value_or(each.example.resources.lds_bytes));
  });
  resource("Scratch bytes", &results::Resources::scratch_bytes);
  return table;
}

// A table of the counts in which the columns differ most.
struct Differences {
  const char* title;
  results::Named<std::uint64_t> Timing::* counts;
  std::size_t most_rows;
  double (*amount)(const KernelSummary& summary, double count);  // What a count stands for.
  std::string (*print)(double amount);
  double (*weight)(double low, double high);  // Rows with a greater weight come first.
};

constexpr Differences kCauses{"Time by cause",
                              &Timing::causes,
                              kMostCauses,
                              [](const KernelSummary& summary, double cycles) {
                                return summary.time_ns * cycles /
                                       std::max<double>(1, summary.example.timing->cycles);
                              },
                              support::duration,
                              [](double low, double high) { return high - low; }};

constexpr Differences kCounters{
    "Counter", &Timing::counters, kMostCounters,
    [](const KernelSummary&, double count) { return count; }, support::with_commas,
    // A large relative change of a large count. One that a card lacks altogether says less.
    [](double low, double high) { return (low == 0 ? 0.4 : 1 - low / high) * std::log(high + 1); }};

Table table_of(const Differences& kind, const Strings& labels, const Columns& columns) {
  const auto amount = [&](const KernelSummary& summary, const std::string& name) {
    const auto& timing = summary.example.timing;
    return timing ? kind.amount(summary, (*timing.*kind.counts).value_of(name)) : 0;
  };
  std::set<std::string> names;
  for (const KernelSummary* summary : columns) {
    if (summary == nullptr || !summary->example.timing) continue;
    for (const auto& [name, count] : *summary->example.timing.*kind.counts) names.insert(name);
  }
  std::multimap<double, std::string, std::greater<>> ranked;
  for (const std::string& name : names) {
    std::vector<double> amounts;
    for (const KernelSummary* summary : columns) {
      if (summary != nullptr) amounts.push_back(amount(*summary, name));
    }
    const auto [low, high] = std::ranges::minmax(amounts);
    if (high > 1.05 * low) ranked.emplace(kind.weight(low, high), name);
  }
  Table table(kind.title, labels);
  for (std::size_t rows = 0; const auto& [weight, name] : ranked) {
    if (rows++ == kind.most_rows) break;
    table.add(name, columns,
              [&](const KernelSummary& summary) { return kind.print(amount(summary, name)); });
  }
  return table;
}

std::string kernel_section(const std::string& name, const Strings& labels, const Columns& columns) {
  std::string out;
  for (const Table& table : {facts_table(name, labels, columns), table_of(kCauses, labels, columns),
                             table_of(kCounters, labels, columns)}) {
    if (!table.empty()) out += table.text() + "\n";
  }
  std::vector<KernelVariables> builds(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column] == nullptr) continue;
    builds[column] = {columns[column]->example.kernel, columns[column]->example.variables};
  }
  const Table homes = homes_side_by_side(labels, builds, true);
  return out + (homes.empty() ? "  Every variable has the same home.\n" : homes.text());
}

std::string notes_on(const results::Run& run, const std::string& label) {
  std::string notes = run.error ? paragraph(label + " failed: " + *run.error) : "";
  notes += text_of(run.errors);
  notes += unknown_opcodes_note(unknown_opcodes_of(run));
  if (run.devices.empty() || !run.devices.front().sheet) return notes;
  for (const std::string& note : run.devices.front().sheet->held_fixed) {
    notes += paragraph(fmt::format("{}, held fixed: {}", label, note));
  }
  return notes;
}

// The kernels of which each run that has any has the same builds. Those of another kernel cannot be
// paired by their macros, so the longest is compared with the longest.
std::set<std::string> kernels_built_alike(const std::vector<results::Run>& runs) {
  std::map<std::string, std::set<std::set<std::string>>> variants;
  for (const results::Run& run : runs) {
    const std::vector<BuildName> builds = build_names(run);
    std::map<std::string, std::set<std::string>> names;
    for (const KernelSummary& summary : run.summary)
      names[summary.example.kernel].insert(builds[summary.example.kernel_index].name);
    for (const auto& [kernel, of_builds] : names) variants[kernel].insert(of_builds);
  }
  std::set<std::string> alike;
  for (const auto& [kernel, of_runs] : variants) {
    if (of_runs.size() == 1) alike.insert(kernel);
  }
  return alike;
}

}  // namespace

std::string text_of(const results::Comparison& comparison) {
  if (comparison.runs.empty()) return "There is nothing to compare.\n";
  std::vector<const results::Run*> runs;
  Strings labels;
  Strings names;  // Of the kernels, as they first appear.
  std::map<std::string, Columns> kernels;
  std::string notes;
  const std::set<std::string> built_alike = kernels_built_alike(comparison.runs);
  for (const results::Run& run : comparison.runs) {
    const std::vector<BuildName> builds = build_names(run);
    std::map<std::string, unsigned> times_seen;
    for (const KernelSummary& summary : run.summary) {
      std::string name = summary.example.kernel;
      if (built_alike.contains(name)) name = builds[summary.example.kernel_index].name;
      if (const unsigned seen = ++times_seen[name]; seen > 1) name += fmt::format(" ({})", seen);
      const auto [kernel, is_new] = kernels.try_emplace(name, comparison.runs.size());
      if (is_new) names.push_back(name);
      kernel->second[runs.size()] = &summary;
    }
    runs.push_back(&run);
    labels.push_back(run.label.value_or(""));
    notes += notes_on(run, labels.back());
  }
  std::string out;
  if (names.size() != 1) {
    Table totals("All kernels", labels);
    add_time_and_speed(totals, runs);
    out = totals.text() + "\n";
  }
  names.resize(std::min(names.size(), kMostKernels));
  for (const std::string& name : names) {
    out += (&name == names.data() ? "" : "\n") + kernel_section(name, labels, kernels[name]);
  }
  for (const std::string& regression : comparison.regressions) {
    notes += paragraph("regression: " + regression);
  }
  return notes.empty() ? out : out + "\n" + notes;
}

}  // namespace clscope::report
