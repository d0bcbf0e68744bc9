#include "runtime/debug/expression/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "program/argument_block.h"
#include "support/spelling.h"
#include "support/text.h"

namespace clscope::runtime::debug {
namespace {

using Rule = Scalar (*)(Scalar, Scalar);

template <class T, class Operation>
Scalar apply(Scalar a, Scalar b) {
  const auto result = Operation()(std::bit_cast<T>(a), std::bit_cast<T>(b));
  if constexpr (std::is_same_v<decltype(result), const bool>) {
    return result ? 1 : 0;
  } else {
    return std::bit_cast<Scalar>(result);
  }
}

template <class T, bool IsRemainder>
Scalar divide(Scalar a, Scalar b) {
  if (b == 0) throw NoValue("<division by zero>");
  // The host would trap on the lowest number divided by -1.
  if (std::is_signed_v<T> && b == ~Scalar{0}) return IsRemainder ? 0 : 0 - a;
  return IsRemainder ? static_cast<T>(a) % static_cast<T>(b)
                     : static_cast<T>(a) / static_cast<T>(b);
}

template <class T>
Scalar shift_right(Scalar a, Scalar b) {
  return static_cast<T>(a) >> b;
}

// For signed integers, unsigned ones and reals. Null where the operator does not apply.
struct Rules {
  Rule for_signed;
  Rule for_unsigned;
  Rule for_real;
  bool compares = false;
};

template <class Operation>
constexpr Rules kComparison{apply<std::int64_t, Operation>, apply<Scalar, Operation>,
                            apply<double, Operation>, true};
template <class Operation>
constexpr Rules kArithmetic{apply<Scalar, Operation>, apply<Scalar, Operation>,
                            apply<double, Operation>};
template <class Operation>
constexpr Rules kBitwise{apply<Scalar, Operation>, apply<Scalar, Operation>, nullptr};

const Rules& rules_of(const std::string& symbol) {
  constexpr Rule kShiftLeft = [](Scalar a, Scalar b) { return a << b; };
  static const std::map<std::string, Rules> all = {
      {"+", kArithmetic<std::plus<>>},
      {"-", kArithmetic<std::minus<>>},
      {"*", kArithmetic<std::multiplies<>>},
      {"/", {divide<std::int64_t, false>, divide<Scalar, false>, apply<double, std::divides<>>}},
      {"%", {divide<std::int64_t, true>, divide<Scalar, true>, nullptr}},
      {"&", kBitwise<std::bit_and<>>},
      {"|", kBitwise<std::bit_or<>>},
      {"^", kBitwise<std::bit_xor<>>},
      {"<<", {kShiftLeft, kShiftLeft, nullptr}},
      {">>", {shift_right<std::int64_t>, shift_right<Scalar>, nullptr}},
      {"==", kComparison<std::equal_to<>>},
      {"!=", kComparison<std::not_equal_to<>>},
      {"<", kComparison<std::less<>>},
      {">", kComparison<std::greater<>>},
      {"<=", kComparison<std::less_equal<>>},
      {">=", kComparison<std::greater_equal<>>}};
  return all.at(symbol);
}

}  // namespace

std::vector<unsigned> components_named(std::string_view name, unsigned count) {
  std::vector<unsigned> picked;
  const unsigned half = (count + 1) / 2;
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    for (unsigned index = 0; index < half; ++index) {
      picked.push_back(name.size() == 2 ? index + (name == "hi" ? half : 0)
                                        : 2 * index + (name == "odd" ? 1 : 0));
    }
    return picked;
  }
  const std::string letters = support::lower_case(name);
  const bool is_numbered = letters.starts_with('s');
  for (const char letter : std::string_view(letters).substr(is_numbered ? 1 : 0)) {
    const std::size_t index =
        std::string_view(is_numbered ? "0123456789abcdef" : "xyzwrgba").find(letter);
    if (index == std::string_view::npos || (is_numbered ? index : index % 4) >= count) return {};
    picked.push_back(is_numbered ? index : index % 4);
  }
  return picked;
}

std::string component_name(unsigned index, unsigned count) {
  return count <= 4 ? std::string(1, "xyzw"[index]) : fmt::format("s{:x}", index);
}

void Operators::reject(std::string_view what, const Term& operand) const {
  throw DebugError(
      fmt::format("'{}' cannot take an operand of type {}.", what, types.name_of(operand.type)));
}

TypeId Operators::common_type(std::span<const Term> operands, std::string_view what) {
  TypeId common = types.scalar(TypeKind::signed_integer, 4);
  const auto rank = [&](TypeId id) {
    return std::tuple(types[id].kind == TypeKind::vector, types[id].kind == TypeKind::real,
                      types[id].bytes, types[id].kind == TypeKind::unsigned_integer);
  };
  for (const Term& operand : operands) {
    const SourceType& component = types[types.component_of(operand.type)];
    if (!is_number(component)) reject(what, operand);
    const TypeId plain = types.vector_of(types.scalar(component.kind, component.bytes),
                                         types.components_of(operand.type));
    if (types.components_of(plain) > 1 && types.components_of(common) > 1 && plain != common) {
      throw DebugError(fmt::format("'{}' cannot mix a {} and a {}.", what, types.name_of(common),
                                   types.name_of(plain)));
    }
    if (rank(plain) > rank(common)) common = plain;
  }
  return common;
}

TypeId Operators::truth_type(TypeId type) {
  const unsigned count = types.components_of(type);
  return types.vector_of(
      types.scalar(TypeKind::signed_integer, count > 1 ? types[types.component_of(type)].bytes : 4),
      count);
}

Term Operators::address_of(const Term& term, TypeId pointee) {
  const bool is_generic = term.space == Space::generic;
  return {types.pointer_to(pointee, term.space), Varies::with_state,
          [address = term.address, is_generic](const Lane& lane, unsigned) {
            const Address at = address(lane);
            if (!is_generic || at.space == Space::global) return at.offset;
            return at.offset | Scalar{at.space == Space::local ? program::kLocalAperture
                                                               : program::kPrivateAperture}
                                   << 32;
          }};
}

Term Operators::decayed(const Term& term) {
  return types[term.type].kind == TypeKind::array ? address_of(term, types[term.type].element)
                                                  : term;
}

Term Operators::dereference(const Term& pointer) {
  const SourceType& type = types[pointer.type];
  if (type.kind != TypeKind::pointer || types[type.element].kind == TypeKind::nothing)
    reject("*", pointer);
  return in_memory(
      types, type.element, type.space,
      [&type, value = pointer.value](const Lane& lane) { return target_of(type, value(lane, 0)); });
}

Term Operators::cast(const Term& operand, TypeId type) {
  const Term source = decayed(operand);
  const SourceType& from = types[types.component_of(source.type)];
  const SourceType& to = types[types.component_of(type)];
  const unsigned count = types.components_of(source.type);
  const bool has_pointer = from.kind == TypeKind::pointer || to.kind == TypeKind::pointer;
  if (!source.value || (!is_number(to) && to.kind != TypeKind::pointer) ||
      (count > 1 && count != types.components_of(type)) ||
      (has_pointer && (from.kind == TypeKind::real || to.kind == TypeKind::real))) {
    throw DebugError(fmt::format("A {} cannot be converted to {}.", types.name_of(operand.type),
                                 types.name_of(type)));
  }
  // A pointer keeps its address space, so the cast need not name it.
  if (from.kind == TypeKind::pointer && to.kind == TypeKind::pointer)
    return {types.pointer_to(to.element, from.space), source.varies, source.value};
  if (from.kind == to.kind && from.bytes == to.bytes && count == types.components_of(type))
    return {type, source.varies, source.value};
  return {type, source.varies,
          [&from, &to, count, value = source.value](const Lane& lane, unsigned index) {
            return convert(value(lane, count > 1 ? index : 0), from, to);
          }};
}

Term Operators::truth(const Term& operand) {
  if (types.components_of(operand.type) > 1) {
    throw DebugError(fmt::format("A {} is neither true nor false. Use any() or all().",
                                 types.name_of(operand.type)));
  }
  return cast(cast(operand, types.scalar(TypeKind::boolean, 1)),
              types.scalar(TypeKind::signed_integer, 4));
}

Term Operators::unary(const std::string& symbol, const Term& operand) {
  const TypeId integer = types.scalar(TypeKind::signed_integer, 4);
  if (symbol == "sizeof")
    return constant(types.scalar(TypeKind::unsigned_integer, 8), types[operand.type].bytes);
  if (symbol == "*") return dereference(decayed(operand));
  if (symbol == "!") return binary("==", operand, constant(integer, 0));
  if (symbol == "&") {
    if (!operand.address) throw DebugError("'&' needs something that is in memory.");
    return address_of(operand, operand.type);
  }
  const SourceType& component = types[types.component_of(operand.type)];
  if (!is_number(component) || (symbol == "~" && !is_integer(component))) reject(symbol, operand);
  return binary(symbol == "~" ? "^" : "*", operand,
                constant(integer, symbol == "+" ? 1 : ~Scalar{0}));
}

Term Operators::on_pointers(const std::string& symbol, const Term& left, const Term& right) {
  const TypeId offset = types.scalar(TypeKind::signed_integer, 8);
  if (rules_of(symbol).compares) return binary(symbol, cast(left, offset), cast(right, offset));
  if (types[left.type].kind != TypeKind::pointer) {
    if (symbol != "+") reject(symbol, right);
    return on_pointers(symbol, right, left);
  }
  const Term size =
      constant(offset, std::max<std::uint64_t>(types[types[left.type].element].bytes, 1));
  if (symbol == "-" && types[right.type].kind == TypeKind::pointer)
    return binary("/", binary("-", cast(left, offset), cast(right, offset)), size);
  if (symbol != "+" && symbol != "-") reject(symbol, left);
  if (!is_integer(types[right.type])) reject(symbol, right);
  return cast(binary(symbol, cast(left, offset), binary("*", cast(right, offset), size)),
              left.type);
}

Term Operators::binary(const std::string& symbol, const Term& left, const Term& right) {
  const Varies varies = std::max(left.varies, right.varies);
  if (symbol == "&&" || symbol == "||") {
    if (types.components_of(left.type) > 1 || types.components_of(right.type) > 1) {
      const Term zero = cast(constant(types.scalar(TypeKind::signed_integer, 4), 0),
                             common_type(std::array{left, right}, symbol));
      return binary(symbol.substr(1), binary("!=", left, zero), binary("!=", right, zero));
    }
    const Term first = truth(left);
    return symbol == "&&" ? conditional(first, truth(right), constant(first.type, 0))
                          : conditional(first, constant(first.type, 1), truth(right));
  }
  const std::array operands = {decayed(left), decayed(right)};
  if (types[operands[0].type].kind == TypeKind::pointer ||
      types[operands[1].type].kind == TypeKind::pointer)
    return on_pointers(symbol, operands[0], operands[1]);
  const bool is_shift = symbol == "<<" || symbol == ">>";
  const TypeId type = common_type(std::span(operands).first(is_shift ? 1 : 2), symbol);
  const SourceType& component = types[types.component_of(type)];
  const Rules& rules = rules_of(symbol);
  const Rule rule = component.kind == TypeKind::real             ? rules.for_real
                    : component.kind == TypeKind::signed_integer ? rules.for_signed
                                                                 : rules.for_unsigned;
  if (rule == nullptr) reject(symbol, constant(type, 0));
  // OpenCL C takes a shift's count modulo the width. A vector's comparison gives -1 for true.
  const Scalar mask = is_shift ? 8 * component.bytes - 1 : ~Scalar{0};
  const Scalar true_value = types.components_of(type) > 1 ? ~Scalar{0} : 1;
  return {rules.compares ? truth_type(type) : type, varies,
          [=, &component, compares = rules.compares, a = cast(left, type).value,
           b = cast(right, type).value](const Lane& lane, unsigned index) {
            const Scalar result = rule(a(lane, index), b(lane, index) & mask);
            return compares ? result * true_value
                            : from_bits(to_bits(result, component), component);
          }};
}

Term Operators::conditional(const Term& condition, const Term& chosen, const Term& other) {
  const bool is_vector = types.components_of(condition.type) > 1;
  if (is_vector && !is_integer(types[types.component_of(condition.type)])) reject("?", condition);
  TypeId type = decayed(chosen).type;
  if (types[type].kind != TypeKind::pointer) type = common_type(std::array{chosen, other}, "?");
  if (is_vector)
    type = types.vector_of(types.component_of(type), types.components_of(condition.type));
  // A vector chooses each component by its highest bit.
  const Scalar bit =
      is_vector ? Scalar{1} << (8 * types[types.component_of(condition.type)].bytes - 1) : 1;
  return {type, std::max({condition.varies, chosen.varies, other.varies}),
          [=, test = (is_vector ? condition : truth(condition)).value, a = cast(chosen, type).value,
           b = cast(other, type).value](const Lane& lane, unsigned index) {
            return (test(lane, is_vector ? index : 0) & bit) != 0 ? a(lane, index) : b(lane, index);
          }};
}

Term Operators::index(const Term& whole, const Term& position) {
  if (is_integer(types[whole.type]) && types[decayed(position).type].kind == TypeKind::pointer)
    return dereference(on_pointers("+", whole, decayed(position)));
  if (!is_integer(types[position.type]))
    throw DebugError("An index must be an integer, not a " + types.name_of(position.type) + ".");
  const SourceType& type = types[whole.type];
  if (type.kind != TypeKind::pointer && type.kind != TypeKind::array &&
      type.kind != TypeKind::vector)
    reject("[]", whole);
  // An array of one element is C's idiom for one of any length.
  Term checked = position;
  if (type.count > 1) {
    checked.value = [count = type.count, value = position.value](const Lane& lane, unsigned) {
      const Scalar at = value(lane, 0);
      if (at < count) return at;
      throw BadAddress(fmt::format("<index {} is outside the {} elements>",
                                   static_cast<std::int64_t>(at), count));
    };
  }
  if (type.kind != TypeKind::vector) return dereference(on_pointers("+", decayed(whole), checked));
  return {type.element, std::max(whole.varies, position.varies),
          [value = whole.value, at = checked.value](const Lane& lane, unsigned) {
            return value(lane, at(lane, 0));
          }};
}

Term Operators::swizzle(const Term& vector, const std::string& name) {
  const SourceType& type = types[vector.type];
  const std::vector<unsigned> picked = components_named(name, type.count);
  if (picked.empty())
    throw DebugError(fmt::format("A {} has no component '{}'.", types.name_of(vector.type), name));
  Term made;
  if (picked.size() == 1 && vector.address)
    made = part_of(types, vector, type.element, picked[0] * types[type.element].bytes);
  made.type = types.vector_of(type.element, picked.size());
  made.varies = vector.varies;
  made.value = [picked, value = vector.value](const Lane& lane, unsigned index) {
    return value(lane, picked[index]);
  };
  return made;
}

Term Operators::member(const Term& whole, const std::string& name) {
  const SourceType& type = types[whole.type];
  if (type.kind == TypeKind::vector) return swizzle(whole, name);
  // As in gdb, a dot will do for an arrow.
  if (type.kind == TypeKind::pointer) return member(dereference(whole), name);
  if (const std::optional<program::Member> found = types.member_of(whole.type, name))
    return part_of(types, whole, found->type, found->offset);
  std::vector<std::string> names;
  names.reserve(type.members.size());
  for (const program::Member& each : type.members) names.push_back(each.name);
  throw DebugError(fmt::format("A {} has no field '{}'.{}", types.name_of(whole.type), name,
                               support::suggestion(name, names)));
}

Term Operators::vector_literal(TypeId type, const std::vector<Term>& parts) {
  std::vector<std::pair<Term::Components, unsigned>> components;
  Varies varies = Varies::by_launch;
  for (const Term& part : parts) {
    const unsigned count = types.components_of(part.type);
    const Term converted = cast(part, types.vector_of(types.component_of(type), count));
    for (unsigned index = 0; index < count; ++index)
      components.emplace_back(converted.value, index);
    varies = std::max(varies, part.varies);
  }
  if (components.size() != types.components_of(type)) {
    throw DebugError(fmt::format("A {} takes {} components, not {}.", types.name_of(type),
                                 types.components_of(type), components.size()));
  }
  return {type, varies, [components](const Lane& lane, unsigned index) {
            return components[index].first(lane, components[index].second);
          }};
}

}  // namespace clscope::runtime::debug
