// NumPy's .npy format: a magic string, a version, a header that is a Python dict, then the data.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "runtime/launch_file/data.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// What stands between `open` and `close`, after the key.
std::string_view field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t at = header.find(key);
  const std::size_t start =
      at == std::string_view::npos ? at : header.find(open, at + key.size() + 1);
  const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
  if (end == std::string_view::npos) throw LaunchError(fmt::format("its header has no {}", key));
  return header.substr(start + 1, end - start - 1);
}

Array parse(std::string_view bytes) {
  constexpr std::size_t kShortest = 12;
  if (!bytes.starts_with(kMagic) || bytes.size() < kShortest)
    throw LaunchError("it is not a NumPy file");
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (length > bytes.size()) throw LaunchError("it ends inside its header");
  const std::string_view header = bytes.substr(0, length);

  const std::string_view description = field(header, "descr", '\'', '\'');
  Array array{{}, std::string(bytes.substr(length))};
  if (description.size() == 3)
    array.type = {description[1] == 'b' ? 'u' : description[1],
                  static_cast<std::size_t>(description[2] - '0')};
  if (description.size() != 3 || array.type.name().empty()) {
    throw LaunchError(fmt::format("its type '{}' is not an integer or a float of up to 64 bits",
                                  support::shortened(description, 20)));
  }
  double scalars = 1;
  unsigned long_axes = 0;
  for (const std::string& side : support::split(field(header, "shape", '(', ')'), ',')) {
    const double size = support::trimmed(side).empty()
                            ? 1
                            : support::parse_number(support::trimmed(side)).value_or(-1);
    if (size < 0) throw LaunchError("its shape is damaged");
    scalars *= size;
    long_axes += size > 1;
  }
  if (long_axes > 1 && header.find("True") != std::string_view::npos) {
    throw LaunchError("it is in Fortran order; save numpy.ascontiguousarray() of it");
  }
  if (scalars * array.type.bytes != array.bytes.size()) {
    throw LaunchError(fmt::format("its shape needs {} bytes of data, and it has {}",
                                  scalars * array.type.bytes, array.bytes.size()));
  }
  for (auto at = array.bytes.begin(); description[0] == '>' && at != array.bytes.end();
       at += array.type.bytes) {
    std::reverse(at, at + array.type.bytes);
  }
  return array;
}

}  // namespace

Array parse_npy(std::string_view bytes, const std::string& name) {
  try {
    return parse(bytes);
  } catch (const LaunchError& error) {
    throw LaunchError(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

std::string to_npy(const Array& array, const std::vector<std::size_t>& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrefixBytes = 10;
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},)}}",
                                   array.type.kind, array.type.bytes, fmt::join(shape, ", "));
  header.append(kAlignment - 1 - (kPrefixBytes + header.size()) % kAlignment, ' ') += '\n';
  const std::string prefix = {1, 0, static_cast<char>(header.size()),
                              static_cast<char>(header.size() >> 8)};
  return std::string(kMagic) + prefix + header + array.bytes;
}

}  // namespace clscope::launch_file
