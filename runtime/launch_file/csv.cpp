// Reads the numbers of a table as people save it: with any common separator, quotes, a title or a
// header above, empty rows, and decimal commas. A file that could be read in two ways is rejected.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/launch_file/data.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

struct Row {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

// An empty row or a comment. A comment needs a space after its #, since spreadsheets write #N/A.
bool is_blank(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"\x1a") == std::string_view::npos ||
         support::trimmed(line).starts_with("# ");
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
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
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// The separator is guessed from the last row, because the first may be a title.
char separator_of(const std::vector<std::string_view>& lines, char decimal) {
  const auto last = std::find_if_not(lines.rbegin(), lines.rend(), is_blank);
  for (const char separator : {';', '\t', '|', ','}) {
    if (last == lines.rend() || separator == decimal) continue;
    if (cells_of(std::string(support::trimmed(*last)) + "0", separator).size() > 1)
      return separator;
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

// Whether the cell's mark could separate thousands as well as decimals, as in 1,234.
bool may_be_grouped(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  const std::size_t first = cell.find_first_not_of("+-");
  return mark != std::string_view::npos && cell.size() == mark + 4 && mark > first &&
         mark - first <= 3 && cell[first] != '0';
}

class Reader {
 public:
  Reader(std::string_view text, const std::string& name, const CsvOptions& options)
      : name_(name), options_(options) {
    const std::vector<std::string_view> lines = lines_of(text);
    const char separator = separator_of(lines, options.decimal);
    for (std::size_t index = options.skip_rows; index < lines.size(); ++index) {
      if (is_blank(lines[index])) continue;
      Row row{index + 1, cells_of(lines[index], separator)};
      const auto is_number = [](const std::string& cell) { return number_in(cell).has_value(); };
      // With one column, a title's words are split at spaces, and one of them may be a number.
      const bool is_data = separator == ' ' ? !row.cells.empty() && is_number(row.cells[0])
                                            : std::ranges::any_of(row.cells, is_number);
      if (rows_.empty() && !is_data) {
        header_ = separator == ' ' && !options.column.empty() && matches(lines[index])
                      ? Row{row.line, {options.column}}
                      : std::move(row);
      } else {
        rows_.push_back(std::move(row));
      }
    }
    if (rows_.empty()) throw LaunchError(name + " has no numbers");
    if (separator == ',' && header_.cells.size() == 1 && header_.line + 1 == rows_[0].line &&
        rows_[0].cells.size() == 2) {
      fail(rows_[0],
           "the header has one column and this row two. Set decimal = \",\" for decimal commas, or "
           "skip_rows for a title");
    }
  }

  std::vector<Number> numbers() {
    const std::optional<std::size_t> column = chosen_column();
    for (Row& row : rows_) {
      if (column && *column >= row.cells.size())
        fail(row, fmt::format("the row has no column {}", *column + 1));
      if (column) row.cells = {row.cells[*column]};
      if (row.cells.size() != rows_[0].cells.size()) {
        fail(row, fmt::format("the row has {} cells, and the first has {}", row.cells.size(),
                              rows_[0].cells.size()));
      }
    }
    const char decimal = options_.decimal != 0 ? options_.decimal : inferred_decimal();
    std::vector<Number> values;
    for (const Row& row : rows_) {
      for (std::string cell : row.cells) {
        const char other = decimal == ',' ? '.' : ',';
        if (options_.decimal != 0) std::erase(cell, other);
        const std::optional<Number> value = number_in(cell);
        if (!value)
          fail(row, fmt::format("'{}' is not a number; 'column' picks one column",
                                support::shortened(cell, 40)));
        if (cell.find(other) != std::string::npos) {
          fail(row, fmt::format("'{}' is ambiguous; set decimal = \".\" or \",\"",
                                support::shortened(cell, 40)));
        }
        values.push_back(*value);
      }
    }
    return values;
  }

 private:
  [[noreturn]] void fail(const Row& row, const std::string& reason) const {
    throw LaunchError(fmt::format("{}:{}: {}", name_, row.line, reason));
  }

  bool matches(std::string_view heading) const {
    return support::squeezed(heading) == support::squeezed(options_.column);
  }

  std::optional<std::size_t> chosen_column() const {
    if (options_.column.empty()) return std::nullopt;
    for (std::size_t index = 0; index < header_.cells.size(); ++index) {
      if (matches(header_.cells[index])) return index;
    }
    const double position = support::parse_number(options_.column).value_or(0);
    if (position >= 1 && position < 1e9) return static_cast<std::size_t>(position) - 1;
    throw LaunchError(fmt::format("{} has no column '{}'.{}", name_, options_.column,
                                  support::suggestion(options_.column, header_.cells)));
  }

  char inferred_decimal() const {
    for (const Row& row : rows_) {
      for (const std::string& cell : row.cells) {
        if (cell.find(',') != std::string::npos && !may_be_grouped(cell)) return ',';
      }
    }
    return '.';
  }

  const std::string& name_;
  const CsvOptions& options_;
  Row header_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Number> parse_csv(std::string_view text, const std::string& name,
                              const CsvOptions& options) {
  return Reader(text, name, options).numbers();
}

}  // namespace clscope::launch_file
