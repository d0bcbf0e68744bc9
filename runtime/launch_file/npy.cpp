// NumPy's .npy format: a magic string, a version, a header that is a Python dict, then the data.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/launch_file/data_files.h"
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

// `description` is as in '<f4': the byte order, the kind, and the bytes.
ElementType type_of(std::string_view description) {
  const std::string_view code = description.substr(std::min<std::size_t>(1, description.size()));
  if (code == "c8") return {'f', 4, 2};
  if (code == "c16") return {'f', 8, 2};
  if (code.size() == 2) {
    const ElementType type{code[0] == 'b' ? 'u' : code[0], static_cast<std::size_t>(code[1] - '0')};
    if (!type.name().empty()) return type;
  }
  throw LaunchError(
      fmt::format("its type '{}' is not an integer, a float of up to 64 bits or a pair of those",
                  support::shortened(description, 20)));
}

std::vector<std::size_t> shape_of(std::string_view header) {
  constexpr std::size_t kMostAxes = 64;
  std::vector<std::size_t> shape;
  for (const std::string& side : support::split(field(header, "shape", '(', ')'), ',')) {
    if (support::trimmed(side).empty()) continue;
    const double size = support::parse_number(support::trimmed(side)).value_or(-1);
    if (size < 0 || size > kMostFileBytes || size != std::floor(size) || shape.size() == kMostAxes)
      throw LaunchError("its shape is damaged");
    shape.push_back(static_cast<std::size_t>(size));
  }
  return shape;
}

// In Fortran order the first axis changes fastest, and in C order the last.
std::string in_c_order(std::string_view fortran, const std::vector<std::size_t>& shape,
                       std::size_t element_bytes) {
  std::vector<std::size_t> strides = {element_bytes};
  for (const std::size_t side : shape) strides.push_back(strides.back() * side);
  std::vector<std::size_t> position(shape.size());
  std::string bytes;
  bytes.reserve(fortran.size());
  for (std::size_t from = 0; bytes.size() < fortran.size();) {
    bytes.append(fortran, from, element_bytes);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      position[axis] = 0;
      from -= strides[axis + 1];
    }
  }
  return bytes;
}

FileData parse(std::string_view bytes) {
  constexpr std::size_t kShortest = 12;
  if (!bytes.starts_with(kMagic) || bytes.size() < kShortest)
    throw LaunchError("it is not a NumPy file");
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (length > bytes.size()) throw LaunchError("it ends inside its header");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);

  if (header.find('[') != std::string_view::npos)
    throw LaunchError("it holds records with named fields; save one field, or array.tofile()");
  const std::string_view description = field(header, "descr", '\'', '\'');
  const ElementType type = type_of(description);
  const std::vector<std::size_t> shape = shape_of(header);
  const std::size_t element_bytes = type.bytes * type.components;
  double needed_bytes = element_bytes;
  for (const std::size_t side : shape) needed_bytes *= side;
  if (needed_bytes != bytes.size()) {
    throw LaunchError(
        fmt::format("its shape needs {} bytes of data, and it has {}", needed_bytes, bytes.size()));
  }
  const bool is_fortran = header.find("True") != std::string_view::npos;
  Array array{type, is_fortran ? in_c_order(bytes, shape, element_bytes) : std::string(bytes)};
  for (auto at = array.bytes.begin(); description[0] == '>' && at != array.bytes.end();
       at += array.type.bytes) {
    std::reverse(at, at + array.type.bytes);
  }
  const std::size_t last_axis = shape.size() > 1 ? shape.back() : 1;
  return {std::move(array), type.components > 1 ? type.components : last_axis};
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

FileData parse_npy(std::string_view bytes, const std::string& name) {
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
