#include "runtime/launch_file/elements.h"

#include <CL/cl_half.h>
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>

namespace clscope::launch_file {
namespace {

struct Scalar {
  std::string_view name;
  char kind;
  std::size_t bytes;
};

constexpr std::array<Scalar, 11> kScalars = {{{"char", 'i', 1},
                                              {"uchar", 'u', 1},
                                              {"short", 'i', 2},
                                              {"ushort", 'u', 2},
                                              {"int", 'i', 4},
                                              {"uint", 'u', 4},
                                              {"long", 'i', 8},
                                              {"ulong", 'u', 8},
                                              {"half", 'f', 2},
                                              {"float", 'f', 4},
                                              {"double", 'f', 8}}};

template <class T>
T read(const char* from) {
  T value{};
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace

std::optional<ElementType> ElementType::named(std::string_view name) {
  for (const Scalar& scalar : kScalars) {
    if (!name.starts_with(scalar.name)) continue;
    for (const std::size_t components : {1, 2, 3, 4, 8, 16}) {
      const ElementType type{scalar.kind, scalar.bytes, components};
      if (type.name() == name) return type;
    }
  }
  return std::nullopt;
}

std::string ElementType::name() const {
  for (const Scalar& scalar : kScalars) {
    if (scalar.kind != kind || scalar.bytes != bytes) continue;
    return std::string(scalar.name) + (components > 1 ? std::to_string(components) : "");
  }
  return "";
}

Number ElementType::lowest() const { return kind == 'u' ? 0 : -highest() - 1; }
Number ElementType::highest() const {
  return ~std::uint64_t{0} >> (64 - 8 * bytes + (kind == 'i' ? 1 : 0));
}

Number ElementType::load(const char* from) const {
  if (kind == 'f') {
    if (bytes == 8) return read<double>(from);
    return bytes == 4 ? read<float>(from) : cl_half_to_float(read<cl_half>(from));
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, bytes);
  if (kind == 'u') return bits;
  const std::size_t spare = 64 - 8 * bytes;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

void ElementType::store(char* to, Number value) const {
  if (kind == 'f') {
    if (bytes == 8) return write<double>(to, value);
    return bytes == 4 ? write<float>(to, value)
                      : write(to, cl_half_from_double(value, CL_HALF_RTE));
  }
  if (value >= lowest() && value <= highest()) {
    const std::uint64_t bits =
        value < 0 ? static_cast<std::int64_t>(value) : static_cast<std::uint64_t>(value);
    std::memcpy(to, &bits, bytes);
    if (load(to) == value) return;
  }
  throw LaunchError(
      fmt::format("{} is not a value of type {}", to_text(value), ElementType{kind, bytes}.name()));
}

std::string to_text(Number value, const ElementType& type) {
  if (type.kind != 'f') return fmt::format("{:.0f}", value);
  return type.bytes == 8 ? fmt::format("{}", static_cast<double>(value))
                         : fmt::format("{}", static_cast<float>(value));
}

}  // namespace clscope::launch_file
