#include "report/text/run/profile.h"

#include <fmt/core.h>

#include "report/text/table.h"
#include "support/ranking.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kMostLines = 5;
constexpr std::size_t kMostLinesInFull = 20;
// Without --full, a line is left out if it has less of the cycles than this, and is not the first.
constexpr double kLeastShare = 0.03;
constexpr std::size_t kMostFunctions = 10;

struct HotLine {
  results::Frame frame;
  std::uint64_t cycles = 0;
  results::Named<std::uint64_t> causes;
};

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return support::percent(part / std::max<double>(whole, 1));
}

std::vector<HotLine> lines_by_cycles(const results::Timing& timing) {
  using Cause = std::pair<std::string, std::uint64_t>;
  std::map<LineKey, HotLine> merged;
  for (const results::LineCycles& each : timing.lines) {
    if (each.line == 0 || each.cycles == 0) continue;
    const results::Frame frame = innermost_frame(each);
    HotLine& line = merged.try_emplace(line_key(frame), HotLine{frame}).first->second;
    line.cycles += each.cycles;
    for (const auto& [cause, cycles] : each.causes) {
      const auto known = std::ranges::find(line.causes, cause, &Cause::first);
      (known != line.causes.end() ? *known : line.causes.emplace_back(cause, 0)).second += cycles;
    }
  }
  std::vector<HotLine> lines;
  lines.reserve(merged.size());
  for (auto& [key, line] : merged) lines.push_back(std::move(line));
  return support::largest_first(std::move(lines), &HotLine::cycles);
}

std::string main_cause(const HotLine& line) {
  const auto largest =
      std::ranges::max_element(line.causes, {}, &std::pair<std::string, std::uint64_t>::second);
  if (largest == line.causes.end()) return "";
  return largest->first + " " + share_text(largest->second, line.cycles);
}

}  // namespace

std::string hottest_lines(const results::Timing& timing, const SourceLines& source,
                          const Style& style) {
  const std::vector<HotLine> lines = lines_by_cycles(timing);
  std::size_t shown = std::min(lines.size(), style.full ? kMostLinesInFull : kMostLines);
  while (!style.full && shown > 1 && lines[shown - 1].cycles < kLeastShare * timing.cycles) --shown;
  Table table({">Line", ">Cycles", "Mostly", "Source"});
  std::uint64_t of_others = 0;
  std::uint64_t of_all = 0;
  for (std::size_t rank = 0; rank < lines.size(); ++rank) {
    const HotLine& line = lines[rank];
    of_all += line.cycles;
    if (rank >= shown) {
      of_others += line.cycles;
      continue;
    }
    table.add({line_label(line.frame), share_text(line.cycles, timing.cycles), main_cause(line),
               support::shortened(source[line.frame], 60)});
  }
  // In a file of a release that wrote no stacks, what the lines leave is not only the fixed cost.
  if (std::ranges::none_of(timing.lines, [](const auto& each) { return each.stack.has_value(); }))
    return table.section(style);
  if (lines.size() > shown) {
    table.add({"other", share_text(of_others, timing.cycles), "",
               support::counted(lines.size() - shown, "more line")});
  }
  table.add(
      {"launch", share_text(timing.cycles - of_all, timing.cycles), "", "the launch's fixed cost"});
  return table.section(style);
}

std::string functions_table(const results::Timing& timing, const Style& style) {
  if (!timing.functions) return "";
  // A chain of calls can be longer than the table, so the functions that do the work come first.
  std::vector<results::FunctionCycles> shown =
      support::largest_first(*timing.functions, &results::FunctionCycles::own_cycles);
  shown.resize(std::min(shown.size(), kMostFunctions / 2));
  for (const results::FunctionCycles& each : *timing.functions) {
    const bool is_shown = std::ranges::any_of(shown, [&](const results::FunctionCycles& other) {
      return other.function == each.function && other.file == each.file && other.line == each.line;
    });
    if (!is_shown && shown.size() < kMostFunctions) shown.push_back(each);
  }
  Table table({"Function", ">With callees", ">Alone", "Declared"});
  for (const auto& each : support::largest_first(shown, &results::FunctionCycles::cycles)) {
    table.add({support::shortened(each.function, 40), share_text(each.cycles, timing.cycles),
               share_text(each.own_cycles, timing.cycles), line_label(each.file, each.line)});
  }
  const std::size_t left = timing.functions->size() - shown.size();
  return table.section(style) +
         (left == 0 ? "" : fmt::format("  ... and {} more in --json and --html\n", left));
}

}  // namespace clscope::report
