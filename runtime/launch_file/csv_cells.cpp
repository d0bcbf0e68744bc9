#include "runtime/launch_file/csv_cells.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/text.h"

namespace clscope::launch_file {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kNone = std::string_view::npos;

std::string_view without_sign(std::string_view cell) {
  for (const std::string_view sign : {"-", "+", "\u2212"}) {
    if (cell.starts_with(sign)) return cell.substr(sign.size());
  }
  return cell;
}

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of(kDigits), text.size());
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

bool is_comment(std::string_view line) { return support::trimmed(line).starts_with("# "); }

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"\x1a") == kNone && support::trimmed(line) != "\"\"";
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  if (separator == ' ') line = support::trimmed(line);
  std::vector<std::string> cells(1);
  bool in_quotes = false;
  for (const char each : line) {
    if (each == '"') {
      in_quotes = !in_quotes;
    } else if (each != separator || in_quotes) {
      cells.back() += each;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string(support::trimmed(cell));
  return cells;
}

char separator_of(const std::vector<std::string_view>& lines, char decimal) {
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](std::string_view line) {
    return !is_empty_row(line) && !is_comment(line);
  });
  for (const char separator : {';', '\t', '|', ','}) {
    if (last == lines.rend() || separator == decimal) continue;
    if (cells_of(support::trimmed(*last), separator).size() > 1) return separator;
  }
  return ' ';
}

std::optional<Number> number_in(std::string cell) {
  if (cell.starts_with("\u2212")) cell.replace(0, 3, "-");
  std::ranges::replace(cell, ',', '.');
  char* end = nullptr;
  const Number value = std::strtold(cell.c_str(), &end);
  return !cell.empty() && end == cell.c_str() + cell.size() ? std::optional(value) : std::nullopt;
}

bool is_missing_value(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>({"NA", "N/A", "n/a", "na", "n.a.", "<NA>",
                                                           "NULL", "null", "None", "missing", "\\N",
                                                           "?", "-", "--", ".", "#N/A", "#NV"});
  return std::ranges::count(kWords, cell) > 0 ||
         (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
}

// A date or a time may well be a title.
bool resembles_number(std::string_view cell) {
  const auto is_letter = [](char each) { return (each | 0x20) >= 'a' && (each | 0x20) <= 'z'; };
  // East Asian keyboards have the full-width digits U+FF10 to U+FF19.
  if (cell >= "\uff10" && cell < "\uff1a") return true;
  const std::size_t first_digit = cell.find_first_of(kDigits);
  return first_digit != kNone && std::ranges::none_of(cell, is_letter) &&
         cell.find_first_of("-/:", first_digit) == kNone;
}

bool mentions_fraction(std::string_view text) {
  for (std::size_t at = text.find('.', 1); at != kNone; at = text.find('.', at + 1)) {
    if (kDigits.find(text[at - 1]) != kNone && leading_digits(text.substr(at + 1)) > 0) return true;
  }
  return false;
}

bool may_be_grouped(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  return mark != kNone && cell.size() == mark + 4 && is_grouped_by(cell, cell[mark]);
}

bool is_grouped_by(std::string_view cell, char mark) {
  cell = without_sign(cell);
  const std::size_t first = leading_digits(cell);
  if (first == 0 || first > 3 || cell[0] == '0') return false;
  cell.remove_prefix(first);
  if (!cell.starts_with(mark)) return false;
  while (cell.starts_with(mark)) {
    if (leading_digits(cell.substr(1)) != 3) return false;
    cell.remove_prefix(4);
  }
  return cell.find(mark) == kNone;
}

}  // namespace clscope::launch_file
