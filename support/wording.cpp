#include "support/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "support/spelling.h"

namespace clscope::support {
namespace {

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

// The bytes that the first `width` characters take.
std::size_t bytes_of(std::string_view text, std::size_t width) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && width-- == 0) return at;
  }
  return text.size();
}

}  // namespace

std::string with_commas(double count) {
  std::string digits = fmt::format("{:.0f}", std::abs(count));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return count <= -0.5 ? "-" + digits : digits;
}

std::string counted(double count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : plural);
}

std::string duration(double nanoseconds) {
  if (nanoseconds < 999.5) return fmt::format("{:.0f} ns", nanoseconds);
  if (nanoseconds < 999.5e3) return three_digits(nanoseconds / 1e3) + " us";
  if (nanoseconds < 999.5e6) return three_digits(nanoseconds / 1e6) + " ms";
  return three_digits(nanoseconds / 1e9) + " s";
}

std::string byte_size(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  const std::string number = bytes == std::floor(bytes) ? with_commas(bytes) : three_digits(bytes);
  return number + " " + kUnits.at(unit);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string ratio(double factor) {
  return std::isfinite(factor) ? three_digits(factor) + "x" : "-";
}

std::size_t utf8_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return 1;
  const std::size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLeast.at(length) && code <= 0x10ffff && !is_surrogate ? length : 0;
}

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const auto first = static_cast<unsigned char>(text.front());
    const bool is_c1 = length == 2 && first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0;
    if (first == '\t' || first == '\n' || first == '\r') {
      out += ' ';
    } else if (length == 0 || first < ' ' || first == 0x7f || is_c1) {
      out += '?';
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  const std::string whole = printable(text);
  std::string_view rest = whole;
  std::vector<std::string> lines;
  for (;;) {
    const std::size_t fits = bytes_of(rest, std::max<std::size_t>(width, 1));
    if (fits == rest.size()) break;
    const std::size_t space = rest.rfind(' ', fits);
    const bool at_space = space != std::string_view::npos && space > 0;
    lines.emplace_back(rest.substr(0, at_space ? space : fits));
    rest.remove_prefix(at_space ? space + 1 : fits);
  }
  lines.emplace_back(rest);
  return lines;
}

std::string shortened(std::string_view text, std::size_t width) {
  const std::string whole = printable(text);
  return width_of(whole) <= width ? whole : whole.substr(0, bytes_of(whole, width - 3)) + "...";
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), value);
  if (parsed.ec != std::errc() || parsed.ptr != text.end() || !std::isfinite(value)) return {};
  return value;
}

std::string suggestion(std::string_view given, const std::vector<std::string>& names) {
  const std::string typed = lower_case(given.substr(0, 100));
  std::size_t least = 2 + typed.size() / 4;
  std::string text;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(typed, lower_case(name.substr(0, 100)));
    if (distance >= least || distance >= typed.size()) continue;
    least = distance;
    text = " Did you mean '" + name + "'?";
  }
  return text;
}

}  // namespace clscope::support
