// Reads the numbers of a table as people save it: with any common separator, quotes, a title or a
// header above, an index column, empty rows, and decimal commas. A file that could be read in two
// ways is rejected.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/launch_file/csv_cells.h"
#include "runtime/launch_file/data_files.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

struct Row {
  std::size_t line = 0;
  std::string_view text;
  std::vector<std::string> cells;  // Without the empty ones at its end, but at least one.
  std::size_t width = 0;           // With them.
};

Row row_of(std::size_t line, std::string_view text, char separator) {
  Row row{line, support::trimmed(text), cells_of(text, separator)};
  row.width = row.cells.size();
  while (row.cells.size() > 1 && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

// Whether its cells from `first` on are 0, 1, 2 and so on, as pandas heads columns without names.
bool numbers_its_columns(const Row& row, std::size_t first) {
  for (std::size_t index = first; index < row.cells.size(); ++index) {
    if (row.cells[index] != std::to_string(index - first)) return false;
  }
  return row.cells.size() > first;
}

std::string in_quotes(std::string_view text) { return "'" + support::shortened(text, 40) + "'"; }

class Reader {
 public:
  Reader(std::string_view text, const std::string& name, const CsvOptions& options,
         const std::vector<std::size_t>& sizes)
      : name_(name), options_(options), sizes_(sizes) {
    const std::vector<std::string_view> lines = lines_of(text);
    separator_ = options.separator != 0 ? options.separator : separator_of(lines, options.decimal);
    std::size_t empty_line = 0;
    for (std::size_t index = options.skip_rows.value_or(0); index < lines.size(); ++index) {
      const std::string_view line = lines[index];
      if (is_comment(line)) continue;
      if (is_empty_row(line)) {
        // That is how a row of missing values is saved. With one column it is an empty line.
        const bool may_be_values = line.find(separator_) != std::string_view::npos ||
                                   (rows_.empty() ? header_ : rows_[0]).width == 1;
        if (empty_line == 0 && may_be_values) empty_line = index + 1;
        continue;
      }
      Row row = row_of(index + 1, line, separator_);
      // An empty cell above the header is only an empty row.
      if (rows_.size() == 1 && rows_[0].text == "\"\"" && !is_data(row)) rows_.clear();
      if (rows_.empty() && !is_data(row)) {
        take_as_header(std::move(row));
      } else {
        const bool is_in_table = !rows_.empty() || header_.width == row.width;
        if (gap_line_ == 0 && is_in_table) gap_line_ = empty_line;
        rows_.push_back(std::move(row));
      }
      empty_line = 0;
    }
    if (rows_.empty()) throw LaunchError(name + " has no numbers");
  }

  CsvTable table() {
    settle_marks_within_numbers();
    check_header();
    select_columns();
    CsvTable table{.columns = rows_[0].cells.size()};
    const char decimal = options_.decimal != 0 ? options_.decimal : inferred_decimal();
    for (const Row& row : rows_) {
      for (const std::string& cell : row.cells) table.numbers.push_back(value(row, cell, decimal));
    }
    if (sizes_.empty()) table.warning = doubt();
    return table;
  }

 private:
  [[noreturn]] void fail(const Row& row, const std::string& reason) const {
    throw LaunchError(fmt::format("{}:{}: {}", name_, row.line, reason));
  }

  // About a row that was passed over and may have been meant as data. A count would have shown it.
  std::string doubt() const {
    if (gap_line_ != 0) {
      return fmt::format(
          "{}:{}: an empty row is passed over. If it stands for missing values, write nan there; "
          "if not, a count for the buffer confirms it",
          name_, gap_line_);
    }
    if (header_.line + 1 != rows_[0].line || !mentions_fraction(header_.text)) return {};
    return fmt::format("{}:{}: {} is passed over as a header; skip_rows or a count confirms it",
                       name_, header_.line, in_quotes(header_.text));
  }

  bool matches(std::string_view heading) const {
    return !options_.column.empty() &&
           support::squeezed(heading) == support::squeezed(options_.column);
  }
  bool names_the_column(const Row& row) const {
    return std::ranges::any_of(row.cells, [&](const std::string& cell) { return matches(cell); });
  }
  bool fills_buffer(std::size_t numbers) const { return std::ranges::count(sizes_, numbers) > 0; }

  // For a row above the first that holds data.
  bool is_data(const Row& row) const {
    if (row.cells[0].empty() && numbers_its_columns(row, 1)) return false;
    const auto is_value = [](const std::string& cell) {
      return number_in(cell) || resembles_number(cell);
    };
    // With one column, a title's words are split at spaces, and one of them may be a number.
    if (separator_ == ' ') {
      return is_value(row.cells[0]) || row.cells[0].empty() ||
             std::ranges::all_of(row.cells, is_missing_value);
    }
    if (std::ranges::any_of(row.cells, is_value)) return true;
    if (names_the_column(row)) return false;
    const bool lacks_values = row.width == header_.width && row.cells.size() < header_.cells.size();
    // In a row of units, a dash stands for none.
    const auto is_missing_word = [](const std::string& cell) {
      return is_missing_value(cell) && cell != "-";
    };
    return lacks_values || std::ranges::any_of(row.cells, is_missing_word) ||
           std::ranges::all_of(row.cells, is_missing_value);
  }

  // The header is the last row of text, unless that is a row of units below it.
  void take_as_header(Row row) {
    if (separator_ == ' ' && matches(row.text)) row.cells = {options_.column};
    const bool is_second = row.line == header_.line + 1 && row.cells.size() > 1 &&
                           row.cells.size() == header_.cells.size() && separator_ != ' ';
    if (is_second && !names_the_column(row)) {
      header_.line = row.line;
    } else {
      header_ = std::move(row);
    }
  }

  // 1,5 and 1 234 are each one number, or two. It takes a header, a count or a key to tell.
  void settle_marks_within_numbers() {
    if (options_.separator != 0 || (separator_ != ',' && separator_ != ' ')) return;
    const auto split = std::ranges::find_if(rows_, [](const Row& row) { return row.width > 1; });
    if (split == rows_.end()) return;
    const auto is_grouped = [&](const Row& row) {
      return row.width == 1 || is_grouped_by(row.text, separator_);
    };
    const auto is_one_number = [&](const Row& row) {
      std::string text(row.text);
      if (is_grouped(row)) return true;
      if (separator_ != ',' || options_.decimal != 0 || row.cells.size() != 2) return false;
      if (is_grouped_by(text, '.')) std::erase(text, '.');
      return number_in(text).has_value();
    };
    const bool has_header = header_.cells.size() == split->width && separator_ == ',';
    const bool picks_later_column = !options_.column.empty() && chosen_column() != 0;
    if (has_header || picks_later_column || fills_buffer(rows_.size() * split->width) ||
        !std::ranges::all_of(rows_, is_one_number))
      return;
    if (options_.decimal == 0) {
      fail(*split,
           fmt::format("{} may be one number or several. Set separator = \"{}\" for "
                       "columns, {}decimal = \".\" if it groups thousands",
                       in_quotes(split->text), separator_,
                       separator_ == ',' ? "decimal = \",\" for decimal commas, or " : "or "));
    }
    for (Row& row : rows_) {
      row.cells = {fmt::format("{}", fmt::join(row.cells, ""))};
      row.width = 1;
    }
  }

  void check_header() const {
    const Row& first = rows_[0];
    if (header_.line == 0) return check_first_row_is_data();
    if (header_.line + 1 != first.line || options_.separator != 0) return;
    if (separator_ == ',' && header_.width == 1 && first.cells.size() == 2 &&
        !has_unheaded_row_names()) {
      fail(first,
           "the header has one column and this row two. Set decimal = \",\" for decimal commas, or "
           "skip_rows for a title");
    }
  }

  // pandas writes every float with a point, and heads columns without names with their numbers.
  void check_first_row_is_data() const {
    const auto has_points = [](const Row& row) {
      return std::ranges::all_of(
          row.cells, [](const std::string& cell) { return cell.find_first_of(".,") != cell.npos; });
    };
    const std::size_t columns = options_.column.empty() ? rows_[0].cells.size() : 1;
    if (options_.skip_rows || rows_.size() < 2 || !numbers_its_columns(rows_[0], 0) ||
        fills_buffer(rows_.size() * columns) ||
        !std::all_of(rows_.begin() + 1, rows_.end(), has_points))
      return;
    fail(rows_[0],
         "the row may be a header that numbers the columns. Set skip_rows = 1 if it is, and 0 if "
         "it is data");
  }

  // pandas leaves the heading of its index empty, and R that of its row names. Once such a file has
  // been read and saved again, the heading is "Unnamed: 0".
  bool is_index(std::size_t column) const {
    return column + 1 < header_.cells.size() && header_.cells.size() == rows_[0].width &&
           (header_.cells[column].empty() || header_.cells[column].starts_with("Unnamed: 0"));
  }

  // R's write.table() gives the row names no heading at all, and quotes them.
  bool has_unheaded_row_names() const {
    return header_.cells.size() + 1 == rows_[0].cells.size() && header_.text.starts_with('"') &&
           rows_[0].text.starts_with('"') && !rows_[0].text.ends_with('"');
  }

  std::optional<std::size_t> chosen_column() const {
    if (options_.column.empty()) return std::nullopt;
    for (std::size_t index = 0; index < header_.cells.size(); ++index) {
      if (matches(header_.cells[index])) return has_unheaded_row_names() ? index + 1 : index;
    }
    const double position = support::parse_number(options_.column).value_or(0);
    if (position >= 1 && position < 1e9) return static_cast<std::size_t>(position) - 1;
    throw LaunchError(fmt::format("{} has no column '{}'.{}", name_, options_.column,
                                  support::suggestion(options_.column, header_.cells)));
  }

  void select_columns() {
    const std::optional<std::size_t> column = chosen_column();
    std::size_t first = has_unheaded_row_names() ? 1 : 0;
    while (is_index(first)) ++first;
    const bool is_headed = header_.width == rows_[0].width;
    const std::size_t count = std::max(rows_[0].cells.size(), is_headed ? header_.cells.size() : 0);
    for (Row& row : rows_) {
      if (column && *column >= row.width)
        fail(row, fmt::format("the row has no column {}", *column + 1));
      if (!column && (row.cells.size() > count || row.width < count))
        fail(row,
             fmt::format("the row has {} cells, and the first has {}", row.cells.size(), count));
      row.cells.resize(column ? *column + 1 : count);
      row.cells.erase(row.cells.begin(), row.cells.begin() + column.value_or(first));
    }
  }

  char inferred_decimal() const {
    for (const Row& row : rows_) {
      for (const std::string& cell : row.cells) {
        if (cell.find(',') != std::string::npos && number_in(cell) && !may_be_grouped(cell))
          return ',';
      }
    }
    return '.';
  }

  Number value(const Row& row, const std::string& cell, char decimal) const {
    if (cell.empty()) fail(row, "a cell is empty; write a number there, or nan");
    if (is_missing_value(cell))
      fail(row, in_quotes(cell) + " is not a number; write one for the missing value, or nan");
    std::string digits = cell;
    if (const char other = decimal == ',' ? '.' : ','; cell.find(other) != std::string::npos) {
      const bool is_grouped = is_grouped_by(cell, other);
      if (options_.decimal == 0 && (is_grouped || number_in(cell)))
        fail(row, in_quotes(cell) + " is ambiguous; set decimal = \".\" or \",\"");
      if (!is_grouped && number_in(cell))
        fail(row,
             fmt::format("{} is not a number with decimal = \"{}\"", in_quotes(cell), decimal));
      if (is_grouped) std::erase(digits, other);
    }
    const std::optional<Number> number = number_in(digits);
    if (!number) fail(row, in_quotes(cell) + " is not a number; 'column' picks one column");
    return *number;
  }

  const std::string& name_;
  const CsvOptions& options_;
  const std::vector<std::size_t>& sizes_;
  char separator_ = ' ';
  Row header_;  // Its line is 0 if there is none.
  std::vector<Row> rows_;
  std::size_t gap_line_ = 0;  // The first empty row among the data, if any.
};

}  // namespace

CsvTable parse_csv(std::string_view text, const std::string& name, const CsvOptions& options,
                   const std::vector<std::size_t>& sizes) {
  return Reader(text, name, options, sizes).table();
}

}  // namespace clscope::launch_file
