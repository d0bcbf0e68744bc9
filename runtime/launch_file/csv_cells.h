// The text of a CSV file: its lines, their cells, and the numbers that people write in a cell.
#pragma once

#include <vector>

#include "runtime/launch_file/elements.h"

namespace clscope::launch_file {

std::vector<std::string_view> lines_of(std::string_view text);
// A comment needs a space after its #, since spreadsheets write #N/A.
bool is_comment(std::string_view line);
// Nothing but separators. A lone "" is not, since pandas writes it for a missing value.
bool is_empty_row(std::string_view line);

// Trimmed and without quotes. A separator of ' ' stands for any run of spaces.
std::vector<std::string> cells_of(std::string_view line, char separator);
// It is guessed from the last row, because the first may be a title.
char separator_of(const std::vector<std::string_view>& lines, char decimal);

// The decimal mark may be a point or a comma.
std::optional<Number> number_in(std::string cell);
// As R, pandas, databases and spreadsheets write one: NA, NULL, #DIV/0! and the like.
bool is_missing_value(std::string_view cell);
// A number with whatever marks, such as 1,234.5, $3 or 5%. It is then no heading.
bool resembles_number(std::string_view cell);
// Whether a point stands between two digits, as in "1.5 kg".
bool mentions_fraction(std::string_view text);
// Whether its only mark could separate thousands as well as decimals, as in 1,234.
bool may_be_grouped(std::string_view cell);
// Whether `mark` stands between every three digits of the whole part, and nowhere else.
bool is_grouped_by(std::string_view cell, char mark);

}  // namespace clscope::launch_file
