//             Radeon HD 5870  Radeon HD 7970
// Time        1.24 ms         620 us
// Speed       1.00x           2.00x
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "report/kernel_text.h"
#include "report/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kMostKernels = 10;
constexpr std::size_t kMostCauses = 4;
constexpr std::size_t kMostCounters = 6;

using Cell = std::function<std::string(View)>;
using Measure = std::function<double(View, const std::string&)>;

class Columns {
 public:
  Columns(const std::string& title, const std::vector<std::string>& labels,
          std::vector<View> values)
      : table_(headings(title, labels)), values_(std::move(values)) {}

  void row(const std::string& name, const Cell& cell) {
    std::vector<std::string> cells = {name};
    for (const View value : values_) cells.push_back(value.exists() ? cell(value) : "-");
    table_.add(cells);
  }

  void time_and_speed() {
    const double first_ns = values_.front()["time_ns"].number();
    const auto if_timed = [](View value, const std::string& text) {
      return value["time_ns"].number() > 0 ? text : "-";
    };
    row("Time", [&](View value) { return if_timed(value, duration(value["time_ns"].number())); });
    row("Speed", [&](View value) {
      return first_ns > 0 ? if_timed(value, ratio(first_ns / value["time_ns"].number())) : "-";
    });
  }

  // Rows for the members of the launches' `group` that differ most.
  void widest_gaps(const char* group, std::size_t most, const Measure& measure,
                   std::string (*print)(double), double (*gap)(double, double)) {
    std::set<std::string> names;
    for (const View value : values_) {
      for (const auto& [name, unused] : value["example"][group].members()) names.insert(name);
    }
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const std::string& name : names) {
      std::vector<double> amounts;
      for (const View value : values_) {
        if (value.exists()) amounts.push_back(measure(value, name));
      }
      const auto [low, high] = std::ranges::minmax(amounts);
      if (high > 1.05 * low) ranked.emplace(gap(low, high), name);
    }
    for (const auto& entry : ranked) {
      if (most-- == 0) break;
      row(entry.second, [&](View value) { return print(measure(value, entry.second)); });
    }
  }

  std::string text() const { return table_.empty() ? "" : table_.text() + "\n"; }

 private:
  static std::vector<std::string> headings(const std::string& title,
                                           std::vector<std::string> labels) {
    labels.insert(labels.begin(), title);
    return labels;
  }

  Table table_;
  std::vector<View> values_;
};

std::string kernel_section(const std::string& name, const std::vector<std::string>& labels,
                           const std::vector<View>& entries) {
  Columns facts(name, labels, entries);
  facts.time_and_speed();
  facts.row("Bound by", [](View entry) { return entry["example"]["bound_by"].text(); });
  facts.row("Waves per CU", [](View entry) {
    const View occupancy = entry["example"]["occupancy"];
    return occupancy["waves_per_cu"].text() + " (" + occupancy["limited_by"].text() + ")";
  });
  for (const auto& [title, key] : {std::pair("Vector registers", "vector_registers"),
                                   {"LDS bytes", "lds_bytes"},
                                   {"Scratch bytes", "scratch_bytes"}}) {
    facts.row(title, [key](View entry) {
      return with_commas(entry["example"]["resources"][key].number());
    });
  }

  Columns causes("Time by cause", labels, entries);
  causes.widest_gaps(
      "causes", kMostCauses,
      [](View entry, const std::string& cause) {
        const View launch = entry["example"];
        return entry["time_ns"].number() * launch["causes"][cause].number() /
               std::max(1.0, launch["cycles"].number());
      },
      duration, [](double low, double high) { return high - low; });
  Columns counters("Counter", labels, entries);
  counters.widest_gaps(
      "counters", kMostCounters,
      [](View entry, const std::string& counter) {
        return entry["example"]["counters"][counter].number();
      },
      with_commas,
      // A large relative change of a large count. One that a card lacks altogether says less.
      [](double low, double high) {
        return (low == 0 ? 0.4 : 1 - low / high) * std::log(high + 1);
      });

  std::vector<View> launches;
  launches.reserve(entries.size());
  for (const View entry : entries) launches.push_back(entry["example"]);
  const Table homes = homes_side_by_side(labels, launches, true);
  return facts.text() + causes.text() + counters.text() +
         (homes.empty() ? "  Every variable has the same home.\n" : homes.text());
}

}  // namespace

std::string compare_text(View comparison) {
  const std::vector<View> runs = comparison["runs"].items();
  if (runs.empty()) return "There is nothing to compare.\n";
  std::vector<std::string> labels;
  std::vector<std::string> names;
  std::map<std::string, std::vector<View>> entries;
  std::string notes;
  for (std::size_t column = 0; column < runs.size(); ++column) {
    const View run = runs[column];
    labels.push_back(run["label"].text());
    std::map<std::string, unsigned> builds;
    for (const View entry : run["summary"].items()) {
      std::string name = entry["example"]["kernel"].text();
      if (const unsigned build = ++builds[name]; build > 1) name += fmt::format(" ({})", build);
      if (!entries.contains(name)) names.push_back(name);
      entries.try_emplace(name, runs.size()).first->second[column] = entry;
    }
    if (run["error"].exists())
      notes += paragraph(labels.back() + " failed: " + run["error"].text());
    notes += errors_text(run["errors"]);
    for (const View note : run["devices"].at(0)["held_fixed"].items()) {
      notes += paragraph(labels.back() + ", held fixed: " + note.text());
    }
  }
  std::string out;
  if (names.size() != 1) {
    Columns totals("All kernels", labels, runs);
    totals.time_and_speed();
    out = totals.text();
  }
  names.resize(std::min(names.size(), kMostKernels));
  for (const std::string& name : names) {
    out += (&name == names.data() ? "" : "\n") + kernel_section(name, labels, entries[name]);
  }
  for (const View breach : comparison["regressions"].items())
    notes += paragraph("regression: " + breach.text());
  return notes.empty() ? out : out + "\n" + notes;
}

}  // namespace clscope::report
