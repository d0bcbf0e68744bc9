// Taking users' text apart, and making it safe to print. None of this depends on the locale, which
// belongs to the program that the driver runs in.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::support {

std::string lower_case(std::string_view text);  // Of ASCII letters only.
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
// The whole of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);

// The bytes of the first character, or 0 if they are not UTF-8.
std::size_t utf8_length(std::string_view text);
std::size_t width_of(std::string_view text);  // In characters.
// With no control characters, so that it cannot steer a terminal or break a table.
std::string printable(std::string_view text);
// Printable lines of at most `width` characters, broken at spaces where there are any.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);
// Printable, and cut to `width` characters with "..." if it is longer.
std::string shortened(std::string_view text, std::size_t width);

// A command on one line that a shell splits into these very words.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace clscope::support
