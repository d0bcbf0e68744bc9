// matmul on Radeon HD 5870: 1.24 ms (1,054,000 cycles)
//   Bound by   lds: ...
//   Occupancy  24 of 32 waves per CU, limited by lds
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/kernel_text.h"
#include "report/text.h"
#include "support/wording.h"

namespace clscope::report {
namespace {

constexpr std::size_t kKernelsInFull = 5;
constexpr std::size_t kKernelsListed = 30;
constexpr std::size_t kMostVariables = 40;
constexpr std::size_t kMostLines = 5;
constexpr std::size_t kMostFindings = 5;
constexpr std::size_t kMostErrors = 50;

// "a 60%, b 30%": the largest members, as shares of `whole`.
std::string largest_shares(View parts, double whole, std::size_t most) {
  std::multimap<double, std::string, std::greater<>> ranked;
  for (const auto& [name, value] : parts.members())
    ranked.emplace(value.number() / std::max(whole, 1.0), name);
  std::string text;
  for (const auto& [share, name] : ranked) {
    if (most-- == 0 || share < 0.005) break;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, percent(share));
  }
  return text;
}

std::string headline(View entry) {
  const View launch = entry["example"];
  const double count = entry["launches"].number();
  std::string text = launch["kernel"].text() + " on " + launch["device"].text() + ": ";
  if (!launch["time_ns"].exists()) return text + counted(count, "launch") + ", not timed";
  text += duration(entry["time_ns"].number());
  if (count == 1) return text + " (" + counted(launch["cycles"].number(), "cycle") + ")";
  return text + fmt::format(" in {}, from {} to {}", counted(count, "launch"),
                            duration(entry["shortest_ns"].number()),
                            duration(entry["longest_ns"].number()));
}

std::string hit_rates(View levels) {
  std::string text;
  for (const auto& [name, level] : levels.members()) {
    const double tries = level["hits"].number() + level["misses"].number();
    if (tries == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name,
                        percent(level["hits"].number() / tries));
  }
  return text;
}

std::string facts(View entry) {
  const View launch = entry["example"];
  Table table({"", ""});
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) table.add({name, text});
  };
  if (launch["bound_by"].exists()) {
    add("Bound by", launch["bound_by"].text() + ". " + launch["bound_reason"].text());
  }
  add("Occupancy", occupancy_text(launch["occupancy"]));
  add("Uses", resources_text(launch));
  std::string size =
      fmt::format("{} work-items in groups of {}", launch["global_size"].joined(" x "),
                  launch["group_size"].joined(" x "));
  if (entry["launches"].number() > 1 && launch["cycles"].exists()) {
    size += fmt::format(". Figures are for one launch of {}",
                        counted(launch["cycles"].number(), "cycle"));
  }
  add("Size", size);
  add("Busiest", largest_shares(launch["units"], 1, 4));
  add("Cycles", largest_shares(launch["causes"], launch["cycles"].number(), 5));
  add("Hit rates", hit_rates(launch["levels"]));
  if (const View share = launch["simulated_fraction"]; share.exists() && share.number() < 1) {
    add("Sampled", fmt::format("{:.3g}% of the groups were timed in detail", 100 * share.number()));
  }
  if (launch["reused"].is_true()) add("Reused", "the timing is that of an earlier, equal launch");
  return table.text();
}

std::string findings_text(View launch) {
  Table table({"Finding", ">Line", ">Cost", ""});
  std::size_t shown = 0;
  for (const View finding : launch["findings"].items()) {
    if (shown++ == kMostFindings) break;
    table.add({finding["kind"].text(), finding["line"].number() > 0 ? finding["line"].text() : "",
               percent(finding["cycles"].number() / std::max(1.0, launch["cycles"].number())),
               finding["message"].text() + " " + finding["cure"].text()});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string traffic_text(View launch) {
  Table table({"Memory", "In", ">Reads", ">Writes", ">Read", ">Written", "Reads served by"});
  for (const View object : launch["traffic"].items()) {
    std::string home;
    for (const View variable : launch["variables"].items()) {
      if (!home.empty() || !object["object"].exists() ||
          variable["object"].text() != object["object"].text())
        continue;
      home = variable["points_to"].exists() ? variable["points_to"].text()
                                            : variable["homes"].joined(", ");
    }
    const double atomics = object["atomics"].number();
    table.add({shortened(object["name"].text(), 20), home, with_commas(object["reads"].number()),
               with_commas(object["writes"].number()) +
                   (atomics > 0 ? " + " + counted(atomics, "atomic") : ""),
               byte_size(object["read_bytes"].number()),
               byte_size(object["written_bytes"].number()),
               largest_shares(object["served"], object["read_bytes"].number(), 4)});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string hottest_lines(View launch, const SourceLines& source) {
  std::multimap<double, View, std::greater<>> ranked;
  for (const View line : launch["lines"].items()) {
    if (line["line"].number() > 0 && line["cycles"].number() > 0)
      ranked.emplace(line["cycles"].number(), line);
  }
  Table table({">Line", ">Cycles", "Mostly", "Source"});
  std::size_t shown = 0;
  for (const auto& [cycles, line] : ranked) {
    if (shown++ == kMostLines) break;
    table.add({line["line"].text(), percent(cycles / std::max(1.0, launch["cycles"].number())),
               largest_shares(line["causes"], cycles, 1),
               shortened(source[line["line"].number()], 60)});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string overview(View run) {
  Table table({"Kernel", "Device", ">Launches", ">Time", ">Share", "Bound by"});
  const std::vector<View> entries = run["summary"].items();
  for (std::size_t index = 0; index < std::min(entries.size(), kKernelsListed); ++index) {
    const View launch = entries[index]["example"];
    const double time_ns = entries[index]["time_ns"].number();
    const bool is_timed = launch["time_ns"].exists();
    table.add({launch["kernel"].text(), launch["device"].text(),
               with_commas(entries[index]["launches"].number()), is_timed ? duration(time_ns) : "-",
               is_timed ? percent(time_ns / std::max(1.0, run["time_ns"].number())) : "-",
               launch["bound_by"].text()});
  }
  std::string out =
      counted(run["launch_count"].number(), "launch") + " of " + counted(entries.size(), "kernel");
  if (run["time_ns"].number() > 0) out += ": " + duration(run["time_ns"].number());
  out += "\n" + table.text();
  if (entries.size() > kKernelsInFull) {
    out +=
        fmt::format("  The first {} follow in full; --json and --html have all.\n", kKernelsInFull);
  }
  return out + "\n";
}

std::string closing_notes(View run) {
  std::string out;
  std::string moved;
  for (const auto& [direction, bytes] : run["transferred_bytes"].members()) {
    moved += fmt::format(", {} {}", byte_size(bytes.number()), direction);
  }
  if (!moved.empty()) {
    out += paragraph(fmt::format("The timeline ends at {}, with transfers of {}.",
                                 duration(run["end_ns"].number()), moved.substr(2)));
  }
  if (run["summary"].at(0)["example"]["mode"].text() == "estimate") {
    out += "Estimate mode ran only a sample of the groups, so the buffers are not valid.\n";
  }
  for (const View device : run["devices"].items()) out += device_notes(device);
  return out.empty() ? out : "\n" + out;
}

}  // namespace

std::string errors_text(View errors) {
  std::string out;
  const std::vector<View> all = errors.items();
  for (std::size_t index = 0; index < std::min(all.size(), kMostErrors); ++index) {
    const View error = all[index];
    const double count = error["count"].number();
    out += paragraph(fmt::format("error: {} in kernel '{}', line {}{}", error["kind"].text(),
                                 error["kernel"].text(), error["line"].text(),
                                 count > 1 ? " (" + counted(count, "time") + ")" : ""));
    out += paragraph(error["message"].text(), 2);
    if (!error["source"].text().empty()) {
      out += "  | " + shortened(error["source"].text(), kReportWidth - 4) + "\n";
    }
  }
  if (all.size() > kMostErrors)
    out += fmt::format("... and {} more in --json\n", all.size() - kMostErrors);
  return out;
}

std::string run_text(View run) {
  const std::vector<View> entries = run["summary"].items();
  if (entries.empty()) return "No kernel was launched.\n";
  std::string out = entries.size() > 1 ? overview(run) : "";
  for (std::size_t index = 0; index < std::min(entries.size(), kKernelsInFull); ++index) {
    const View launch = entries[index]["example"];
    const View kernel = run["kernels"].at(launch["kernel_index"].number());
    out += (index > 0 ? "\n" : "") + paragraph(headline(entries[index])) + facts(entries[index]);
    out += variables_table(launch, kMostVariables) + findings_text(launch) + traffic_text(launch);
    out += hottest_lines(launch, SourceLines(run["sources"].at(kernel["source_index"].number())));
  }
  return out + closing_notes(run);
}

std::string text_report(View document) {
  const std::string command = document["command"].text();
  if (command == "inspect") return inspect_text(document);
  if (command == "compare") return compare_text(document);
  if (command == "sweep") return sweep_text(document);
  if (command == "sensitivity") return sensitivity_text(document);
  if (command == "devices") return devices_text(document["devices"]);
  const std::string errors = errors_text(document["errors"]);
  return run_text(document) + (errors.empty() ? "" : "\n" + errors);
}

}  // namespace clscope::report
