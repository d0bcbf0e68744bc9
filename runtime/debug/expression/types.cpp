#include "runtime/debug/expression/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "program/evaluate.h"

namespace clscope::runtime::debug {
namespace {

using program::Op;
using program::Type;

struct BuiltIn {
  std::string_view name;
  TypeKind kind;
  unsigned bytes;
};

constexpr auto kSigned = TypeKind::signed_integer;
constexpr auto kUnsigned = TypeKind::unsigned_integer;
// The first of each kind and size gives it its name.
constexpr std::array<BuiltIn, 20> kBuiltIns = {{{"void", TypeKind::nothing, 0},
                                                {"bool", TypeKind::boolean, 1},
                                                {"char", kSigned, 1},
                                                {"uchar", kUnsigned, 1},
                                                {"short", kSigned, 2},
                                                {"ushort", kUnsigned, 2},
                                                {"int", kSigned, 4},
                                                {"uint", kUnsigned, 4},
                                                {"long", kSigned, 8},
                                                {"ulong", kUnsigned, 8},
                                                {"half", TypeKind::real, 2},
                                                {"float", TypeKind::real, 4},
                                                {"double", TypeKind::real, 8},
                                                {"size_t", kUnsigned, 8},
                                                {"ptrdiff_t", kSigned, 8},
                                                {"unsigned", kUnsigned, 4},
                                                {"unsigned char", kUnsigned, 1},
                                                {"unsigned short", kUnsigned, 2},
                                                {"unsigned int", kUnsigned, 4},
                                                {"unsigned long", kUnsigned, 8}}};

// The scalar type, and the number of components.
std::optional<std::pair<BuiltIn, unsigned>> find_built_in(std::string_view name) {
  for (const BuiltIn& type : kBuiltIns) {
    if (name == type.name) return {{type, 1}};
    for (const unsigned count : {2, 3, 4, 8, 16}) {
      if (name.starts_with(type.name) && name.substr(type.name.size()) == std::to_string(count))
        return {{type, count}};
    }
  }
  return std::nullopt;
}

constexpr std::array<std::string_view, 6> kSpaces = {"global", "constant", "local",
                                                     "gds",    "private",  "generic"};

}  // namespace

bool is_built_in_type(std::string_view name) { return find_built_in(name).has_value(); }

std::optional<Space> space_named(std::string_view keyword) {
  if (keyword.starts_with("__")) keyword.remove_prefix(2);
  const auto* found = std::ranges::find(kSpaces, keyword);
  return found != kSpaces.end() ? std::optional(static_cast<Space>(found - kSpaces.begin()))
                                : std::nullopt;
}

Scalar from_bits(std::uint64_t bits, const SourceType& type) {
  if (type.bytes >= 8) return bits;
  const unsigned spare = 64 - 8 * type.bytes;
  if (type.kind == kSigned) return static_cast<std::int64_t>(bits << spare) >> spare;
  bits = bits << spare >> spare;
  if (type.kind != TypeKind::real) return bits;
  if (type.bytes == 2) bits = program::evaluate({Op::half_to_float, Type::f32}, {&bits, 1});
  return std::bit_cast<Scalar>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
}

std::uint64_t to_bits(Scalar value, const SourceType& type) {
  if (type.bytes >= 8) return value;
  if (type.kind != TypeKind::real) return value & ((std::uint64_t{1} << 8 * type.bytes) - 1);
  if (type.bytes == 2)
    return program::evaluate({Op::float_to_half, Type::i32, program::Width::b64}, {&value, 1});
  return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(value)));
}

Scalar convert(Scalar value, const SourceType& from, const SourceType& to) {
  const bool was_real = from.kind == TypeKind::real;
  if (to.kind == TypeKind::boolean)
    return (was_real ? std::bit_cast<double>(value) != 0 : value != 0) ? 1 : 0;
  if (to.kind == TypeKind::real && !was_real) {
    value = std::bit_cast<Scalar>(from.kind == kSigned
                                      ? static_cast<double>(static_cast<std::int64_t>(value))
                                      : static_cast<double>(value));
  } else if (to.kind != TypeKind::real && was_real) {
    value = program::evaluate({to.kind == kSigned ? Op::float_to_signed : Op::float_to_unsigned,
                               to.bytes == 8 ? Type::i64 : Type::i32, program::Width::b64},
                              {&value, 1});
  }
  return from_bits(to_bits(value, to), to);
}

std::string Types::name_of(TypeId id) const {
  const SourceType& type = all_[id];
  if (!type.name.empty()) return type.name;
  if (type.kind == TypeKind::pointer) {
    const bool is_plain = type.space == Space::private_ || type.space == Space::generic;
    const std::string space =
        fmt::format("__{} ", kSpaces.at(static_cast<std::size_t>(type.space)));
    return (is_plain ? "" : space) + name_of(type.element) + "*";
  }
  std::string name = name_of(type.element);
  return name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", type.count));
}

std::optional<program::Member> Types::member_of(TypeId record, std::string_view name) const {
  for (const program::Member& member : all_[record].members) {
    if (member.name == name) return member;
    if (!member.name.empty()) continue;
    if (std::optional<program::Member> inner = member_of(member.type, name)) {
      inner->offset += member.offset;
      return inner;
    }
  }
  return std::nullopt;
}

std::optional<std::pair<TypeId, std::int64_t>> Types::enumerator(std::string_view name) const {
  for (TypeId id = 0; id < all_.size(); ++id) {
    for (const program::Enumerator& each : all_[id].enumerators) {
      if (each.name == name) return {{id, each.value}};
    }
  }
  return std::nullopt;
}

std::optional<TypeId> Types::named(std::string_view name) {
  if (const auto found = find_built_in(name))
    return vector_of(scalar(found->first.kind, found->first.bytes), found->second);
  const auto own = std::ranges::find(all_, name, &SourceType::name);
  return own != all_.end() ? std::optional<TypeId>(own - all_.begin()) : std::nullopt;
}

TypeId Types::add(SourceType type) {
  const auto [known, is_new] = added_.try_emplace(
      {type.kind, type.bytes, type.element, type.count, type.space}, all_.size());
  if (is_new) all_.push_back(std::move(type));
  return known->second;
}

TypeId Types::scalar(TypeKind kind, std::uint64_t bytes) {
  const auto* found = std::ranges::find_if(
      kBuiltIns, [&](const BuiltIn& each) { return each.kind == kind && each.bytes == bytes; });
  return add({kind, std::string(found != kBuiltIns.end() ? found->name : "?"), bytes});
}

TypeId Types::vector_of(TypeId component, std::uint64_t count) {
  if (count == 1) return component;
  const SourceType& plain = all_[component = scalar(all_[component].kind, all_[component].bytes)];
  return add({TypeKind::vector, plain.name + std::to_string(count),
              plain.bytes * std::bit_ceil(count), component, count});
}

TypeId Types::array_of(TypeId element, std::uint64_t count) {
  return add({TypeKind::array, "", all_[element].bytes * count, element, count});
}

TypeId Types::pointer_to(TypeId element, Space space) {
  const bool is_offset = space == Space::local || space == Space::private_ || space == Space::gds;
  return add({TypeKind::pointer, "", is_offset ? 4U : 8U, element, 0, space});
}

}  // namespace clscope::runtime::debug
