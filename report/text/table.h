// Columns of text that fit the report's width: the widest columns wrap until they do.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "report/text/style.h"

namespace clscope::report {

inline constexpr std::size_t kReportWidth = 100;

class Table {
 public:
  // A heading that starts with '>' is aligned right, with its column. Empty headings are left out.
  explicit Table(std::vector<std::string> headings);
  // A column of rows' names, then a column for each label.
  Table(const std::string& title, const std::vector<std::string>& labels);

  void add(std::vector<std::string> cells);
  // A row with what `cell` makes of each column's subject, and a dash where a column has none.
  template <class Subject, class Cell>
  void add(const std::string& name, const std::vector<const Subject*>& subjects, const Cell& cell) {
    std::vector<std::string> cells = {name};
    for (const Subject* subject : subjects)
      cells.push_back(subject != nullptr ? cell(*subject) : "-");
    add(std::move(cells));
  }

  // Of the row that was added last. It shows only in a style with colour.
  void ink_last_cell(std::size_t column, Ink ink) { inks_[{rows_.size() - 1, column}] = ink; }

  // The column wraps at this width, even where the table would fit.
  void limit_width(std::size_t column, std::size_t width) { limits_[column] = width; }

  bool empty() const { return rows_.size() == 1; }
  std::string text(std::size_t indent = 2) const { return text(Style(), indent); }
  std::string text(const Style& style, std::size_t indent = 2) const;
  // The text after a blank line, or nothing if the table is empty.
  std::string section(const Style& style = {}) const { return empty() ? "" : "\n" + text(style); }

 private:
  Ink ink_of(std::size_t row, std::size_t column) const;

  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> right_;  // For each column, whether it is aligned right.
  std::map<std::pair<std::size_t, std::size_t>, Ink> inks_;  // By row and column.
  std::map<std::size_t, std::size_t> limits_;                // By column.
};

std::string paragraph(std::string_view text, std::size_t indent = 0);

}  // namespace clscope::report
