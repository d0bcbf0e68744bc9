// How much a text report shows, and its colours.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clscope::report {

enum class Ink : std::uint8_t { plain, heading, faint, gain, warning, error };

struct Style {
  // The text in that ink, line by line. It must already be printable.
  std::string inked(std::string_view text, Ink ink) const;

  bool colour = false;
  bool full = false;
  std::vector<std::string> kernels;  // Those to show, by name. Empty for the program as a whole.
};

// Whether text that goes to a terminal, or elsewhere, should have colour. It reads NO_COLOR and
// TERM.
bool wants_colour(bool is_terminal);

}  // namespace clscope::report
