// Numbers as reports print them.
#pragma once

#include <string>
#include <string_view>

namespace clscope::support {

std::string with_commas(double count);                     // "1,048,576"
std::string counted(double count, std::string_view noun);  // "1 wave", "2,000 waves"
std::string duration(double nanoseconds);                  // "1.24 ms"
std::string byte_size(double bytes);                       // "16 KiB"
std::string percent(double share);                         // "83%"
std::string ratio(double factor);                          // "1.50x"

}  // namespace clscope::support
