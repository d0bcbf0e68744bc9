// Columns of text that fit the report's width: the widest columns wrap until they do.
#pragma once

#include <string>
#include <vector>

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

  bool empty() const { return rows_.size() == 1; }
  std::string text(std::size_t indent = 2) const;
  // The text after a blank line, or nothing if the table is empty.
  std::string section() const { return empty() ? "" : "\n" + text(); }

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> right_;  // For each column, whether it is aligned right.
};

std::string paragraph(std::string_view text, std::size_t indent = 0);

}  // namespace clscope::report
