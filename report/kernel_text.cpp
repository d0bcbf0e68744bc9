#include "report/kernel_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/spelling.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kNameWidth = 24;

std::string name_in(View variable, View kernel) {
  const std::string function = variable["function"].text();
  const bool is_own = function.empty() || function == kernel["kernel"].text();
  return shortened(variable["name"].text(), kNameWidth) +
         (is_own ? "" : " in " + shortened(function, kNameWidth));
}

}  // namespace

std::string occupancy_text(View occupancy) {
  const bool is_full = occupancy["waves_per_cu"].number() >= occupancy["max_waves_per_cu"].number();
  std::string text = fmt::format("{} of {} waves per CU", occupancy["waves_per_cu"].text(),
                                 occupancy["max_waves_per_cu"].text());
  if (!is_full) text += ", limited by " + occupancy["limited_by"].text();
  const std::string advice = occupancy["advice"].text();
  return advice.empty() ? text : text + ". " + advice;
}

std::string resources_text(View kernel) {
  const View used = kernel["resources"];
  std::string text = counted(used["vector_registers"].number(), "vector register");
  if (const double scalar = used["scalar_registers"].number(); scalar > 0) {
    text += ", " + counted(scalar, "scalar register");
  }
  const auto bytes = [&](const char* key, const char* what) {
    const double count = used[key].number();
    return count == 0 ? fmt::format(", no {}", what)
                      : fmt::format(", {} bytes of {}", with_commas(count), what);
  };
  text += bytes("lds_bytes", "LDS") + bytes("scratch_bytes", "scratch");
  if (const double spilled = used["spilled_vector_registers"].number(); spilled > 0) {
    text += fmt::format(" ({} spilled)", counted(spilled, "register"));
  }
  return text;
}

std::string homes_text(View variable) {
  const std::string homes = variable["homes"].joined(", ");
  return variable["points_to"].exists() ? homes + " -> " + variable["points_to"].text() : homes;
}

std::string variables_table(View kernel, std::size_t most) {
  Table table({"Variable", ">Line", "Home", "Where, and why"});
  std::vector<View> variables = kernel["variables"].items();
  const std::size_t all = variables.size();
  // When there are too many, those in memory are the ones that must be seen.
  for (const char* dull : {"optimized-out", "immediate", "scalar-register", "vector-register"}) {
    for (std::size_t index = variables.size(); index-- > 0 && variables.size() > most;) {
      if (homes_text(variables[index]) == dull) variables.erase(variables.begin() + index);
    }
  }
  variables.resize(std::min(variables.size(), most));
  for (const View variable : variables) {
    const std::string detail = shortened(variable["detail"].text(), 120);
    table.add({name_in(variable, kernel), variable["line"].text(), homes_text(variable),
               (detail.empty() ? "" : detail + ": ") + variable["why"].text()});
  }
  if (table.empty()) return "";
  const std::size_t left = all - variables.size();
  return "\n" + table.text() +
         (left == 0 ? "" : fmt::format("  ... and {} more in --json and --html\n", left));
}

std::string device_notes(View device) {
  std::string out;
  if (!device["settings"].items().empty()) {
    out += paragraph(device["product"].text() + " with " + device["settings"].joined(", "));
  }
  for (const View note : device["held_fixed"].items())
    out += paragraph("Held fixed: " + note.text());
  return out;
}

Table homes_side_by_side(const std::vector<std::string>& labels, const std::vector<View>& kernels,
                         bool only_differences) {
  std::vector<std::string> headings = {"Variable"};
  headings.insert(headings.end(), labels.begin(), labels.end());
  // Lines move when a source is edited, so variables match by name and by their turn among those.
  std::map<std::pair<std::string, unsigned>, std::size_t> places;
  std::vector<std::vector<std::string>> rows;
  for (std::size_t column = 0; column < kernels.size(); ++column) {
    std::map<std::string, unsigned> turns;
    for (const View variable : kernels[column]["variables"].items()) {
      const std::string name = name_in(variable, kernels[column]);
      const auto [place, is_new] = places.emplace(std::pair(name, turns[name]++), rows.size());
      if (is_new) rows.emplace_back(headings.size(), "-").front() = name;
      rows[place->second][column + 1] = homes_text(variable);
    }
  }
  Table table(headings);
  for (const auto& row : rows) {
    const bool differs =
        std::adjacent_find(row.begin() + 1, row.end(), std::not_equal_to()) != row.end();
    if (differs || !only_differences) table.add(row);
  }
  return table;
}

SourceLines::SourceLines(View source) : lines_(split(source["text"].text(), '\n')) {}

std::string SourceLines::operator[](double line) const {
  if (!(line >= 1 && line <= lines_.size())) return "";
  return std::string(support::trimmed(lines_[static_cast<std::size_t>(line) - 1]));
}

}  // namespace clscope::report
