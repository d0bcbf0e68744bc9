#include "sim/exec/launch/printf_output.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_half.h>

#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <cstring>

#include "program/argument_block.h"
#include "sim/exec/launch/launch_state.h"

namespace clscope::sim {
namespace {

using program::PrintfValue;

constexpr int kWidestField = 4096;

// %[flags][width][.precision][vN][length]letter
struct Conversion {
  // Takes what follows a % from the front of `text`.
  explicit Conversion(std::string_view& text) {
    const auto take = [&](std::string_view characters) {
      const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
      text.remove_prefix(taken.size());
      return taken;
    };
    const auto number = [&] {
      const std::string_view digits = take("0123456789");
      int value = 0;
      std::from_chars(digits.begin(), digits.end(), value);
      return std::min(value, kWidestField);
    };
    flags = take("-+ #0");
    width = number();
    if (!take(".").empty()) precision = number();
    if (!take("v").empty()) elements = std::max(number(), 1);
    length = take("hlz");
    if (text.empty()) return;
    letter = text.front();
    text.remove_prefix(1);
  }

  template <class T>
  std::string format(const char* size, T value) const {
    const std::string pattern = "%" + flags + "*.*" + size + letter;
    std::string text(
        std::max(0, std::snprintf(nullptr, 0, pattern.c_str(), width, precision, value)), '\0');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), width, precision, value);
    return text;
  }

  std::string flags;
  int width = 0;
  int precision = -1;
  unsigned elements = 1;
  std::string_view length;
  char letter = 0;
};

double as_real(std::uint64_t bits, unsigned bytes) {
  if (bytes == 2) return cl_half_to_float(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                    : std::bit_cast<double>(bits);
}

std::string string_in(const LaunchState& launch, std::uint64_t address) {
  const Region& region = launch.region_holding(address);
  if (region.size == 0) return "(null)";
  const auto* start = reinterpret_cast<const char*>(address);
  return {start, strnlen(start, region.start + region.size - address)};
}

std::string element_text(const StringAt& string_at, const Conversion& conversion,
                         std::uint64_t bits, unsigned bytes) {
  const auto is_one_of = [&](std::string_view letters) {
    return letters.find(conversion.letter) != std::string_view::npos;
  };
  if (is_one_of("aAeEfFgG")) {
    std::string text = conversion.format("", as_real(bits, bytes));
    // The host program may have chosen a locale with another decimal point.
    const std::string_view point = std::localeconv()->decimal_point;
    if (const std::size_t at = text.find(point); at != std::string::npos)
      text.replace(at, point.size(), ".");
    return text;
  }
  if (conversion.letter == 's') return conversion.format("", string_at(bits).c_str());
  if (conversion.letter == 'c') return conversion.format("", static_cast<int>(bits));
  if (conversion.letter == 'p') return conversion.format("", reinterpret_cast<void*>(bits));
  if (conversion.length == "hh") bytes = 1;
  if (conversion.length == "h") bytes = std::min(bytes, 2U);
  const unsigned spare = 64 - 8 * bytes;
  if (is_one_of("di"))
    return conversion.format("ll", static_cast<long long>(bits << spare) >> spare);
  return is_one_of("ouxX")
             ? conversion.format("ll", static_cast<unsigned long long>(bits << spare >> spare))
             : "";
}

std::string value_text(const StringAt& string_at, const Conversion& conversion,
                       const PrintfValue& value, const std::byte* bytes) {
  std::string text;
  for (unsigned element = 0; element < std::min<unsigned>(value.count, conversion.elements);
       ++element) {
    std::uint64_t bits = 0;
    const unsigned size = std::min<unsigned>(value.element_bytes, sizeof bits);
    std::memcpy(&bits, bytes + element * value.element_bytes, size);
    text += (element > 0 ? "," : "") + element_text(string_at, conversion, bits, size);
  }
  return text;
}

std::uint32_t padded_bytes(const PrintfValue& value) {
  return (value.element_bytes * value.count + 3) / 4 * 4;
}

}  // namespace

std::string printf_text(const program::PrintfCall& call, const std::byte* values,
                        const StringAt& string_at) {
  std::string text;
  auto next = call.values.begin();
  std::string whole_format = call.format;
  if (call.takes_format) {
    std::uint64_t address = 0;
    std::memcpy(&address, values, sizeof address);
    whole_format = string_at(address);
    values += padded_bytes(*next++);
  }
  for (std::string_view format = whole_format; !format.empty();) {
    const char character = format.front();
    format.remove_prefix(1);
    if (character != '%') {
      text += character;
    } else if (const Conversion conversion(format); conversion.letter == '%') {
      text += '%';
    } else if (next != call.values.end()) {
      text += value_text(string_at, conversion, *next, values);
      values += padded_bytes(*next++);
    }
  }
  return text;
}

std::string printf_output(const LaunchState& launch) {
  const AlignedBytes& buffer = launch.printf_buffer;
  const auto word_at = [&](std::uint64_t offset) {
    return reinterpret_cast<const std::uint32_t*>(buffer.data())[offset / 4];
  };
  std::string text;
  if (buffer.size() == 0) return text;
  const std::uint64_t end = std::min<std::uint64_t>(word_at(0), buffer.size());
  // A record that did not fit was never written, and so starts with 0.
  for (std::uint64_t offset = program::kPrintfHeaderBytes; offset + 4 <= end;) {
    const std::uint32_t index = word_at(offset) - 1;
    if (index >= launch.program.printf_calls.size()) break;
    const program::PrintfCall& call = launch.program.printf_calls[index];
    const std::byte* values = buffer.data() + offset + 4;
    offset += 4;
    for (const PrintfValue& value : call.values) offset += padded_bytes(value);
    if (offset > end) break;
    text += printf_text(call, values,
                        [&](std::uint64_t address) { return string_in(launch, address); });
  }
  return text;
}

}  // namespace clscope::sim
