// l2.size_kib     Time  Speed  Bound by  Waves
//         512  1.24 ms  1.00x  vram         40
#include <fmt/core.h>

#include <set>

#include "report/table.h"
#include "report/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

std::string held_fixed(View points) {
  std::set<std::string> notes;
  for (const View point : points.items()) {
    for (const View note : point["held_fixed"].items()) notes.insert(note.text());
  }
  std::string out;
  for (const std::string& note : notes) out += paragraph("Held fixed: " + note);
  return out;
}

std::vector<std::string> settings_of(View point, View sweep) {
  std::vector<std::string> cells;
  for (const View key : sweep["keys"].items())
    cells.push_back(point["settings"][key.text()].text());
  return cells;
}

}  // namespace

std::string sweep_text(View sweep) {
  std::vector<std::string> headings;
  for (const View key : sweep["keys"].items()) headings.push_back(">" + key.text());
  headings.insert(headings.end(), {">Time", ">Speed", ">Waves", ">Registers", "Bound by"});
  Table table(headings);
  double first_ns = 0;
  for (const View point : sweep["points"].items()) {
    std::vector<std::string> cells = settings_of(point, sweep);
    const double time_ns = point["time_ns"].number();
    if (point["error"].exists()) {
      cells.insert(cells.end(), {"failed", "", "", "", shortened(point["error"].text(), 240)});
    } else {
      if (first_ns == 0) first_ns = time_ns;
      cells.insert(cells.end(),
                   {time_ns > 0 ? duration(time_ns) : "-", ratio(first_ns / time_ns),
                    point["occupancy"]["waves_per_cu"].text(),
                    point["resources"]["vector_registers"].text(), point["bound_by"].text()});
    }
    table.add(cells);
  }
  return table.text(0) + held_fixed(sweep["points"]);
}

std::string sweep_csv(View sweep) {
  constexpr std::array kFields = {"time_ns", "cycles", "launches", "bound_by", "error"};
  constexpr std::array kResources = {"vector_registers", "scalar_registers", "lds_bytes",
                                     "scratch_bytes"};
  std::vector<std::string> headings;
  for (const View key : sweep["keys"].items()) headings.push_back(key.text());
  headings.insert(headings.end(), kFields.begin(), kFields.end());
  headings.insert(headings.end(), kResources.begin(), kResources.end());
  headings.emplace_back("waves_per_cu");
  std::string out = csv_line(headings);
  for (const View point : sweep["points"].items()) {
    std::vector<std::string> cells = settings_of(point, sweep);
    for (const char* field : kFields) cells.push_back(point[field].text());
    for (const char* field : kResources) cells.push_back(point["resources"][field].text());
    cells.push_back(point["occupancy"]["waves_per_cu"].text());
    out += csv_line(cells);
  }
  return out;
}

std::string sensitivity_text(View study) {
  Table table({"Resource", ">Better", ">Speed", ">Worse", ">Speed", "Changes"});
  std::string notes;
  for (const View resource : study["resources"].items()) {
    std::vector<std::string> cells = {resource["name"].text()};
    for (const char* side : {"better", "worse"}) {
      const View point = resource[side];
      cells.push_back(point["factor"].number() > 1 ? "doubled" : "halved");
      cells.push_back(point["error"].exists() ? "-" : ratio(point["speed"].number()));
      if (point["error"].exists()) {
        notes += paragraph(
            fmt::format("{} {}: {}", cells[0], cells[cells.size() - 2], point["error"].text()));
      }
    }
    cells.push_back(resource["keys"].joined(", "));
    table.add(cells);
  }
  return paragraph(fmt::format("What would speed this up on the {}, from {}:",
                               study["device"].text(), duration(study["time_ns"].number()))) +
         table.text() + (notes.empty() ? "" : "\n" + notes);
}

}  // namespace clscope::report
