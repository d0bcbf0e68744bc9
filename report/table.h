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

  void add(std::vector<std::string> cells);
  bool empty() const { return rows_.size() == 1; }
  std::string text(std::size_t indent = 2) const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> right_;
};

std::string paragraph(std::string_view text, std::size_t indent = 0);

}  // namespace clscope::report
