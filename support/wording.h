// Numbers and users' text as reports print them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clscope::support {

std::string with_commas(double count);                     // "1,048,576"
std::string counted(double count, std::string_view noun);  // "1 wave", "2,000 waves"
std::string duration(double nanoseconds);                  // "1.24 ms"
std::string byte_size(double bytes);                       // "16 KiB"
std::string percent(double share);                         // "83%"
std::string ratio(double factor);                          // "1.50x"

// The bytes of the first character, or 0 if they are not UTF-8.
std::size_t utf8_length(std::string_view text);
std::size_t width_of(std::string_view text);
// With no control characters, so that it cannot steer a terminal or break a table.
std::string printable(std::string_view text);
// Printable lines of at most `width` characters, broken at spaces where there are any.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);
std::string shortened(std::string_view text, std::size_t width);
std::vector<std::string> split(std::string_view text, char separator);

// The whole of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);
// " Did you mean 'x'?", or nothing if no name is close.
std::string suggestion(std::string_view given, const std::vector<std::string>& names);

}  // namespace clscope::support
