#include "report/text/style.h"

#include <fmt/color.h>

#include <cstdlib>

#include "support/text.h"

namespace clscope::report {
namespace {

// The terminal's own colours suit its background, be that light or dark.
fmt::text_style style_of(Ink ink) {
  switch (ink) {
    case Ink::plain: break;
    case Ink::heading: return fmt::emphasis::bold;
    case Ink::faint: return fmt::emphasis::faint;
    case Ink::gain: return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::green);
    case Ink::warning: return fmt::fg(fmt::terminal_color::yellow);
    case Ink::error: return fmt::emphasis::bold | fmt::fg(fmt::terminal_color::red);
  }
  return {};
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string Style::inked(std::string_view text, Ink ink) const {
  if (!colour) return std::string(text);
  std::string out;
  for (const std::string& line : support::split(text, '\n'))
    out += (line.empty() ? line : fmt::format(style_of(ink), "{}", line)) + '\n';
  out.pop_back();
  return out;
}

bool wants_colour(bool is_terminal) {
  return is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace clscope::report
