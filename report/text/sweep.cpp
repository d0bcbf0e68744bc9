// l2.size_kib     Time  Speed  Bound by  Waves
//         512  1.24 ms  1.00x  vram         40
#include <fmt/format.h>

#include <set>

#include "report/text/kernel.h"
#include "report/text/text.h"
#include "results/json/writer.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {

using results::Strings;

std::string text_of(const results::Sweep& sweep) {
  Strings headings;
  for (const std::string& key : sweep.keys) headings.push_back(">" + key);
  headings.insert(headings.end(), {">Time", ">Speed", ">Waves", ">Registers", "Bound by"});
  Table table(headings);
  std::set<std::string> notes;
  double first_ns = 0;
  for (const results::SweepPoint& point : sweep.points) {
    Strings cells;
    for (const std::string& key : sweep.keys) {
      cells.push_back(results::plain_text(point.settings.value_of(key)));
    }
    if (point.error) {
      cells.insert(cells.end(), {"failed", "", "", "", support::shortened(*point.error, 240)});
    } else if (const auto& figures = point.figures) {
      const double time_ns = point.time_ns.value_or(0);
      if (first_ns == 0) first_ns = time_ns;
      const auto& waves = figures->occupancy.waves_per_cu;
      cells.insert(cells.end(),
                   {time_ns > 0 ? support::duration(time_ns) : "-",
                    support::ratio(first_ns / time_ns), waves ? fmt::format("{}", *waves) : "",
                    figures->resources ? std::to_string(figures->resources->vector_registers) : "",
                    figures->bound_by.value_or("")});
      for (const std::string& note : figures->held_fixed.value_or(Strings()))
        notes.insert(paragraph("Held fixed: " + note));
      notes.insert(unknown_opcodes_note(figures->unknown_opcodes));
    }
    table.add(cells);
  }
  std::string out = table.text(0);
  for (const std::string& note : notes) out += note;
  return out;
}

std::string text_of(const results::Sensitivity& study) {
  Table table({"Resource", ">Better", ">Speed", ">Worse", ">Speed", "Changes"});
  std::string notes = unknown_opcodes_note(study.unknown_opcodes);
  for (const results::ScaledResource& resource : study.resources) {
    Strings cells = {resource.name};
    for (const results::ScaledRun* run : {&resource.better, &resource.worse}) {
      const char* change = run->factor > 1 ? "doubled" : "halved";
      cells.insert(cells.end(), {change, run->speed ? support::ratio(*run->speed) : "-"});
      if (run->error)
        notes += paragraph(fmt::format("{} {}: {}", resource.name, change, *run->error));
    }
    cells.push_back(fmt::format("{}", fmt::join(resource.keys, ", ")));
    table.add(cells);
  }
  return paragraph(fmt::format("What would speed this up on the {}, from {}:", study.device,
                               support::duration(study.time_ns))) +
         table.text() + (notes.empty() ? "" : "\n" + notes);
}

}  // namespace clscope::report
