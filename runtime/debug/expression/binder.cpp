#include "runtime/debug/expression/binder.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "runtime/debug/expression/functions.h"
#include "support/text.h"

namespace clscope::runtime::debug {
namespace {

using Kind = Node::Kind;

Term number_of(const std::string& spelling, Types& types) {
  const std::string text = support::lower_case(spelling);
  const bool is_hex = text.starts_with("0x");
  const char* digits = text.data() + (is_hex || text.starts_with("0b") ? 2 : 0);
  const char* end = text.data() + text.size();
  if (text.find_first_of(is_hex ? "p" : ".e") != std::string::npos) {
    double value = 0;
    const auto [rest, error] = std::from_chars(
        digits, end, value, is_hex ? std::chars_format::hex : std::chars_format::general);
    const std::string_view suffix(rest, end);
    if (error == std::errc() && (suffix.empty() || suffix == "f" || suffix == "h")) {
      const TypeId type =
          types.scalar(TypeKind::real, suffix.empty() ? 8 : (suffix == "f" ? 4 : 2));
      return constant(type, convert(std::bit_cast<Scalar>(value), types[type], types[type]));
    }
  } else {
    const int base = is_hex ? 16 : (text.starts_with("0b") ? 2 : (text[0] == '0' ? 8 : 10));
    std::uint64_t value = 0;
    const auto [rest, error] = std::from_chars(digits, end, value, base);
    const std::string_view suffix(rest, end);
    if (error == std::errc() && suffix.size() <= 3 &&
        suffix.find_first_not_of("ul") == std::string::npos) {
      // It has the first type that holds it. A decimal number is unsigned only if it says so.
      bool is_unsigned = suffix.find('u') != std::string::npos;
      const bool is_long = suffix.find('l') != std::string::npos ||
                           value >> (is_unsigned || base != 10 ? 32 : 31) != 0;
      is_unsigned = is_unsigned || value >> (is_long ? 63 : 31) != 0;
      return constant(
          types.scalar(is_unsigned ? TypeKind::unsigned_integer : TypeKind::signed_integer,
                       is_long ? 8 : 4),
          value);
    }
  }
  throw DebugError(fmt::format("'{}' is not a number that OpenCL C can hold.", spelling));
}

class Binder {
 public:
  explicit Binder(const Names& names) : names_(names), types_(names.types()), operators_(types_) {}

  Term bind(const Node& node) {
    // A typedef in brackets looks like a variable.
    if (node.kind == Kind::unary && node.text == "sizeof" && node.operands[0].kind == Kind::name) {
      if (const auto type = types_.named(node.operands[0].text)) return size_of(*type);
    }
    std::vector<Term> operands;
    operands.reserve(node.operands.size());
    for (const Node& operand : node.operands) operands.push_back(bind(operand));
    switch (node.kind) {
      case Kind::number: return number_of(node.text, types_);
      case Kind::name: return names_.find(node.text);
      case Kind::unary: return operators_.unary(node.text, operands[0]);
      case Kind::binary:
        return node.text == "@" ? slice(operands[0], operands[1])
                                : operators_.binary(node.text, operands[0], operands[1]);
      case Kind::conditional: return operators_.conditional(operands[0], operands[1], operands[2]);
      case Kind::index: return operators_.index(operands[0], operands[1]);
      case Kind::member: return operators_.member(operands[0], node.text);
      case Kind::call: return call(node.text, operands);
      case Kind::cast:
        return operands.size() == 1 ? operators_.cast(operands[0], type_of(node.type))
                                    : operators_.vector_literal(type_of(node.type), operands);
      case Kind::size_of_type: break;
    }
    return size_of(type_of(node.type));
  }

 private:
  Term size_of(TypeId type) { return operators_.unary("sizeof", {type}); }

  // An address that is written as a number is a global one, unless the cast says otherwise.
  TypeId type_of(const TypeName& name) {
    std::optional<TypeId> type = types_.named(name.base);
    if (!type) throw DebugError(fmt::format("This kernel has no type '{}'.", name.base));
    for (unsigned star = 0; star < name.stars; ++star)
      type = types_.pointer_to(*type, name.space.value_or(Space::global));
    return *type;
  }

  Term slice(const Term& first, const Term& count) {
    constexpr Scalar kMostElements = 1 << 30;
    if (!first.address) throw DebugError("'@' needs an element on its left, as in in[0]@8.");
    const Scalar length = is_integer(types_[count.type]) && count.varies == Varies::by_launch
                              ? count.value({}, 0)
                              : 0;
    if (length == 0 || length > kMostElements)
      throw DebugError(
          "'@' needs a positive number on its right, made of constants and the kernel's "
          "arguments.");
    return part_of(types_, first, types_.array_of(first.type, length), 0);
  }

  Term call(const std::string& name, const std::vector<Term>& arguments) {
    const Names::ItemFunction function = names_.item_function(name);
    if (!function) return call_function(operators_, name, arguments);
    const TypeId size = types_.scalar(TypeKind::unsigned_integer, 8);
    const bool takes_dimension = name.find("linear") == std::string::npos &&
                                 name.find("sub_group") == std::string::npos &&
                                 name != "get_work_dim";
    if (arguments.size() != (takes_dimension ? 1 : 0))
      throw DebugError(
          fmt::format("{}() takes {}.", name, takes_dimension ? "a dimension" : "no argument"));
    const Term dimension =
        takes_dimension ? operators_.cast(arguments[0], size) : constant(size, 0);
    return {size, std::max(Varies::by_item, dimension.varies),
            [function, value = dimension.value](const Lane& lane, unsigned) {
              return function(lane, value(lane, 0));
            }};
  }

  const Names& names_;
  Types& types_;
  Operators operators_;
};

}  // namespace

Term bind(const Node& node, const Names& names) { return Binder(names).bind(node); }

}  // namespace clscope::runtime::debug
