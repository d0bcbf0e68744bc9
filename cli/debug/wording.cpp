#include "cli/debug/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "support/text.h"

namespace clscope::cli {
namespace {

using debug::Reason;
using debug::Row;

// A program's own source has no name, but a breakpoint's file may be known to hold it.
std::string location_of(const debug::Place& place) {
  return fmt::format(
      "{}:{}", place.file == "<source>" && place.path_line == place.line ? place.path : place.file,
      place.line);
}

std::string instruction_lines(const char* mark, std::string_view position,
                              const std::string& text) {
  std::string out;
  for (const std::string& line : support::split(text, '\n'))
    out += out.empty() ? fmt::format("{:2} {:>4}  {}\n", mark, position, line)
                       : fmt::format("{:9}{}\n", "", line);
  return out;
}

}  // namespace

std::string printable_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    out += support::printable(text.substr(0, end)) + "\n";
  return out + support::printable(text);
}

std::string numbered_line(std::uint32_t number, std::string_view text) {
  const std::string line = fmt::format("{:<5} {}", number, text);
  return line.substr(0, line.find_last_not_of(" \t\r") + 1) + "\n";
}

std::string stop_text(const debug::Stop& stop, const debug::Stop* last) {
  const debug::Place& place = stop.place;
  const std::string where = fmt::format("{} at {}\n", place.function, location_of(place));
  const std::string message = stop.message.empty() ? "" : stop.message + "\n";
  const bool is_new_function =
      last == nullptr || last->place.function != place.function || last->place.file != place.file;
  std::string out;
  switch (stop.reason) {
    case Reason::breakpoint:
      out = fmt::format("Breakpoint {}, {}{}", stop.breakpoint, where, message);
      break;
    case Reason::watch:
      out = fmt::format("Watchpoint {}, {}{}", stop.breakpoint, message,
                        is_new_function ? where : "");
      break;
    case Reason::error: out = fmt::format("Kernel error: {}{}", message, where); break;
    case Reason::pause: out = fmt::format("Paused, {}{}", where, message); break;
    case Reason::start_of_group: out = "Back at the start of the work-group.\n" + where; break;
    default: out = (is_new_function ? where : "") + message;
  }
  const auto identity = [](const debug::Stop& each) {
    return std::tie(each.kernel, each.launch, each.item, each.state);
  };
  if (last == nullptr || identity(*last) != identity(stop) || stop.reason == Reason::choice) {
    out += fmt::format("[launch {}, work-item {}, group {}, wave {}, lane {}{}]\n", stop.launch,
                       stop.item, stop.group, stop.wave, stop.lane,
                       stop.state.empty() ? "" : ", " + stop.state);
  }
  const auto is_partial = [](const debug::Stop& each) {
    return std::popcount(each.exec) < static_cast<int>(each.lane_count);
  };
  const bool has_changed =
      last != nullptr && last->exec != stop.exec && (is_partial(stop) || is_partial(*last));
  if (stop.state != "finished" && (has_changed || (last == nullptr && is_partial(stop)))) {
    out += fmt::format("exec 0x{:0{}x}, {} of {} lanes active\n", stop.exec,
                       (stop.lane_count + 3) / 4, std::popcount(stop.exec), stop.lane_count);
  }
  out += numbered_line(place.line, place.text);
  return place.position
             ? out + instruction_lines("=>", std::to_string(*place.position), stop.instruction)
             : out;
}

std::string frame_text(std::size_t number, const debug::Place& place) {
  return fmt::format("#{}  {} ({}) at {}\n", number, place.function, place.arguments,
                     location_of(place));
}

std::string lanes_text(std::span<const Row> lanes) {
  constexpr std::size_t kLineWidth = 96;
  constexpr std::string_view kUninitialised = "<uninitialised>";
  constexpr std::string_view kUnavailable = "<unavailable>";
  std::vector<std::string> cells;
  for (const Row& lane : lanes) {
    const std::string value =
        lane.value == kUninitialised ? "?" : (lane.value == kUnavailable ? "-" : lane.value);
    cells.push_back(lane.is_active ? " " + value + " " : "[" + value + "]");
  }
  const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
  const std::size_t columns = std::clamp<std::size_t>(std::bit_floor(kLineWidth / width), 1, 16);
  std::string out;
  for (std::size_t first = 0; first < cells.size(); first += columns) {
    std::string line = fmt::format("{:>2}:", first);
    for (const std::string& cell :
         std::span(cells).subspan(first, std::min(columns, cells.size() - first)))
      line += columns > 1 ? fmt::format("{:>{}}", cell, width) : cell;
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  if (const auto inactive = std::ranges::count(lanes, false, &Row::is_active))
    out += fmt::format("[ ] inactive: {} of {} lanes\n", inactive, lanes.size());
  if (std::ranges::count(lanes, kUninitialised, &Row::value) != 0) out += "? uninitialised\n";
  if (std::ranges::count(lanes, kUnavailable, &Row::value) != 0) out += "- unavailable\n";
  return out;
}

std::string registers_text(std::span<const Row> registers) {
  std::string out;
  for (const Row& each : registers)
    out += fmt::format("{:7} {}{}\n", each.name, each.value,
                       each.note.empty() ? "" : "  " + each.note);
  return out;
}

std::string listing_text(const debug::Answer& listing, bool is_whole) {
  constexpr std::size_t kContext = 6;
  const std::vector<Row>& rows = listing.rows;
  const auto active = std::ranges::count(rows, true, &Row::is_active);
  if (active == 0 && !is_whole) return "The optimiser has left this line no instruction.\n";
  const std::size_t current = std::ranges::find(rows, true, &Row::is_active) - rows.begin();
  std::string out;
  std::string heading;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    const bool is_near = active == 1 && index + kContext >= current && index <= current + kContext;
    if (row.value.empty() || !(is_whole || is_near || row.is_active)) continue;
    const debug::Place& place = listing.places[index];
    const std::string line = place.line != 0 ? numbered_line(place.line, place.text) : "";
    if (!row.note.empty()) out += row.note + ":\n";
    if (std::exchange(heading, line) != line) out += line;
    out += instruction_lines(row.is_active && active == 1 ? "=>" : "", row.name, row.value);
  }
  return out;
}

}  // namespace clscope::cli
