#include "support/wording.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace clscope::support {
namespace {

std::string three_digits(double value) {
  return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

}  // namespace

std::string with_commas(double count) {
  std::string digits = fmt::format("{:.0f}", std::abs(count));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return count <= -0.5 ? "-" + digits : digits;
}

std::string counted(double count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : plural);
}

std::string duration(double nanoseconds) {
  if (nanoseconds < 999.5) return fmt::format("{:.0f} ns", nanoseconds);
  if (nanoseconds < 999.5e3) return three_digits(nanoseconds / 1e3) + " us";
  if (nanoseconds < 999.5e6) return three_digits(nanoseconds / 1e6) + " ms";
  return three_digits(nanoseconds / 1e9) + " s";
}

std::string byte_size(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  const std::string number = bytes == std::floor(bytes) ? with_commas(bytes) : three_digits(bytes);
  return number + " " + kUnits.at(unit);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string ratio(double factor) {
  return std::isfinite(factor) ? three_digits(factor) + "x" : "-";
}

}  // namespace clscope::support
