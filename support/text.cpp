#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <charconv>
#include <cmath>

namespace clscope::support {
namespace {

namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

// The bytes that the first `width` characters take.
std::size_t bytes_of(std::string_view text, std::size_t width) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!Utf8::is_trail(text[at]) && width-- == 0) return at;
  }
  return text.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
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

std::size_t utf8_length(std::string_view text) {
  const char* end = text.begin();
  const utf::code_point code = Utf8::decode(end, text.end());
  return code == utf::illegal || code == utf::incomplete ? 0 : end - text.begin();
}

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, Utf8::is_trail);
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

static std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  // Only $'...' can spell a control character.
  const bool has_escapes = printable(word) != word;
  std::string quoted = has_escapes ? "$'" : "'";
  for (const char each : word) {
    const auto byte = static_cast<unsigned char>(each);
    if (has_escapes && (byte < ' ' || byte > '~' || each == '\'' || each == '\\')) {
      quoted += fmt::format("\\{:03o}", byte);
    } else {
      quoted += each == '\'' ? "'\\''" : std::string(1, each);
    }
  }
  return quoted + "'";
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

}  // namespace clscope::support
