// The types of an expression: a kernel's own, OpenCL C's, and those that operators make of them.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>

#include "program/debug_info.h"

namespace clscope::runtime::debug {

using program::SourceType;
using program::Space;
using program::TypeId;
using program::TypeKind;

// One component's value: an integer, extended to 64 bits as its type says, or a double's bits.
using Scalar = std::uint64_t;

bool is_built_in_type(std::string_view name);
std::optional<Space> space_named(std::string_view keyword);

inline bool is_integer(const SourceType& type) {
  return type.kind == TypeKind::boolean || type.kind == TypeKind::signed_integer ||
         type.kind == TypeKind::unsigned_integer;
}
inline bool is_number(const SourceType& type) {
  return is_integer(type) || type.kind == TypeKind::real;
}

// Between a scalar and the zero-extended bits that memory has for it.
Scalar from_bits(std::uint64_t bits, const SourceType& type);
std::uint64_t to_bits(Scalar value, const SourceType& type);
// As a cast does. A float saturates when it becomes an integer, as on the card.
Scalar convert(Scalar value, const SourceType& from, const SourceType& to);

class Types {
 public:
  explicit Types(std::span<const SourceType> of_kernel)
      : all_(of_kernel.begin(), of_kernel.end()) {}

  // The reference stays valid.
  const SourceType& operator[](TypeId id) const { return all_[id]; }
  // Of a vector; any other type is its own.
  TypeId component_of(TypeId id) const {
    return all_[id].kind == TypeKind::vector ? all_[id].element : id;
  }
  unsigned components_of(TypeId id) const {
    return all_[id].kind == TypeKind::vector ? all_[id].count : 1;
  }
  std::string name_of(TypeId id) const;
  // Also looks into anonymous members.
  std::optional<program::Member> member_of(TypeId record, std::string_view name) const;
  std::optional<std::pair<TypeId, std::int64_t>> enumerator(std::string_view name) const;

  std::optional<TypeId> named(std::string_view name);
  TypeId scalar(TypeKind kind, std::uint64_t bytes);
  // A count of 1 gives the scalar.
  TypeId vector_of(TypeId component, std::uint64_t count);
  TypeId array_of(TypeId element, std::uint64_t count);
  TypeId pointer_to(TypeId element, Space space);

 private:
  TypeId add(SourceType type);

  std::deque<SourceType> all_;
  std::map<std::tuple<TypeKind, std::uint64_t, TypeId, std::uint64_t, Space>, TypeId> added_;
};

}  // namespace clscope::runtime::debug
