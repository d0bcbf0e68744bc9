#include "report/text/table.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace clscope::report {
namespace {

using support::width_of;
using support::wrapped;

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowest = 9;

}  // namespace

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_.push_back(heading.starts_with('>'));
    if (right_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

Table::Table(const std::string& title, const std::vector<std::string>& labels)
    : rows_{{title}}, right_(1 + labels.size()) {
  rows_.front().insert(rows_.front().end(), labels.begin(), labels.end());
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(right_.size());
  rows_.push_back(std::move(cells));
}

Ink Table::ink_of(std::size_t row, std::size_t column) const {
  if (const auto found = inks_.find({row, column}); found != inks_.end()) return found->second;
  return row == 0 ? Ink::faint : Ink::plain;
}

std::string Table::text(const Style& style, std::size_t indent) const {
  std::vector<std::size_t> widths(right_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(width_of(row[column]), kReportWidth));
    }
  }
  for (const auto& [column, limit] : limits_) widths[column] = std::min(widths[column], limit);
  std::size_t total =
      std::reduce(widths.begin(), widths.end(), indent + kGap * (widths.size() - 1));
  for (; total > kReportWidth && std::ranges::max(widths) > kNarrowest; --total) {
    --*std::ranges::max_element(widths);
  }

  std::string out;
  for (const auto& row : rows_) {
    if (&row == rows_.data() && std::ranges::all_of(row, &std::string::empty)) continue;
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      height = std::max(height, cells.emplace_back(wrapped(row[column], widths[column])).size());
    }
    for (std::size_t level = 0; level < height; ++level) {
      std::string line(indent, ' ');
      for (std::size_t column = 0; column < row.size(); ++column) {
        const std::string part = level < cells[column].size() ? cells[column][level] : "";
        const std::string padding(widths[column] - width_of(part), ' ');
        const std::string inked = style.inked(part, ink_of(&row - rows_.data(), column));
        line += right_[column] ? padding + inked : inked + padding;
        line.append(kGap, ' ');
      }
      line.erase(line.find_last_not_of(' ') + 1);
      out += line + '\n';
    }
  }
  return out;
}

std::string paragraph(std::string_view text, std::size_t indent) {
  std::string out;
  for (const std::string& line : wrapped(text, kReportWidth - indent)) {
    out.append(indent, ' ') += line + '\n';
  }
  return out;
}

}  // namespace clscope::report
