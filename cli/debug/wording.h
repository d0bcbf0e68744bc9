// The debugger's answers as text for a terminal.
#pragma once

#include <span>

#include "cli/debug/debuggee.h"

namespace clscope::cli {

// It keeps the lines, and nothing else that could steer a terminal.
std::string printable_lines(std::string_view text);

// What is as it was at the last stop is left out.
//   Breakpoint 1, sum at sum.cl:12
//   [launch 1, work-item (70), group (0), wave 1, lane 6]
//   exec 0x00000000ffffffff, 32 of 64 lanes active
//   12        total += tile[i];
std::string stop_text(const debug::Stop& stop, const debug::Stop* last);
std::string frame_text(std::size_t number, const debug::Place& place);
std::string numbered_line(std::uint32_t number, std::string_view text);

// A table of the lanes' values. An inactive lane's stands in square brackets.
std::string lanes_text(std::span<const debug::Row> lanes);
std::string registers_text(std::span<const debug::Row> registers);
// The instructions around the active ones, or with `is_whole` all of them, under their lines.
std::string listing_text(const debug::Answer& listing, bool is_whole);

}  // namespace clscope::cli
