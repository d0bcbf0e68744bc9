#include "runtime/debug/expression/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/spelling.h"

namespace clscope::runtime::debug {
namespace {

using Terms = std::span<const Term>;

struct Function {
  unsigned arguments;
  std::function<Term(Operators&, Terms)> make;
};

Varies most_varying(Terms terms) { return std::ranges::max(terms, {}, &Term::varies).varies; }

// Applies a function of doubles to each component. An integer argument counts as a float.
template <class... Doubles>
Function on_reals(double (*rule)(Doubles...)) {
  return {sizeof...(Doubles), [rule](Operators& ops, Terms arguments) {
            TypeId type = ops.common_type(arguments, "a maths function");
            if (ops.types[ops.types.component_of(type)].kind != TypeKind::real)
              type = ops.types.vector_of(ops.types.scalar(TypeKind::real, 4),
                                         ops.types.components_of(type));
            std::array<Term::Components, sizeof...(Doubles)> values;
            std::ranges::transform(arguments, values.begin(),
                                   [&](const Term& each) { return ops.cast(each, type).value; });
            const SourceType& component = ops.types[ops.types.component_of(type)];
            return Term{type, most_varying(arguments),
                        [rule, values, &component](const Lane& lane, unsigned index) {
                          const double result = std::apply(
                              [&](const auto&... value) {
                                return rule(std::bit_cast<double>(value(lane, index))...);
                              },
                              values);
                          return convert(std::bit_cast<Scalar>(result), component, component);
                        }};
          }};
}

// The same for a function of an integer's bits and their number.
Function on_bits(int (*rule)(std::uint64_t, int)) {
  return {1, [rule](Operators& ops, Terms arguments) {
            const Term& operand = arguments[0];
            const SourceType& component = ops.types[ops.types.component_of(operand.type)];
            if (!is_integer(component)) ops.reject("an integer function", operand);
            return Term{operand.type, operand.varies,
                        [rule, value = operand.value, &component](const Lane& lane,
                                                                  unsigned index) -> Scalar {
                          return rule(to_bits(value(lane, index), component), 8 * component.bytes);
                        }};
          }};
}

Term number(Operators& ops, double value) {
  return constant(ops.types.scalar(TypeKind::real, 4), std::bit_cast<Scalar>(value));
}

// Joins a vector's components with an operator.
Term folded(Operators& ops, const char* symbol, const Term& vector) {
  const unsigned count = ops.types.components_of(vector.type);
  if (count == 1) return vector;
  Term result = ops.member(vector, component_name(0, count));
  for (unsigned index = 1; index < count; ++index)
    result = ops.binary(symbol, result, ops.member(vector, component_name(index, count)));
  return result;
}

Term extreme(Operators& ops, const char* symbol, const Term& a, const Term& b) {
  return ops.conditional(ops.binary(symbol, b, a), b, a);
}

// Its result has no sign.
Term absolute(Operators& ops, Terms arguments) {
  const Term& x = arguments[0];
  const SourceType& component = ops.types[ops.types.component_of(x.type)];
  if (!is_integer(component)) ops.reject("abs", x);
  const TypeId type =
      ops.types.vector_of(ops.types.scalar(TypeKind::unsigned_integer, component.bytes),
                          ops.types.components_of(x.type));
  const bool is_signed = component.kind == TypeKind::signed_integer;
  return ops.cast(is_signed ? extreme(ops, ">", x, ops.unary("-", x)) : x, type);
}

const std::map<std::string, Function>& functions();

Term call(Operators& ops, const char* name, const std::vector<Term>& arguments) {
  return functions().at(name).make(ops, arguments);
}

const std::map<std::string, Function>& functions() {
  using One = double (*)(double);
  using Two = double (*)(double, double);
  const auto zero = [](Operators& ops) {
    return constant(ops.types.scalar(TypeKind::signed_integer, 4), 0);
  };
  static const std::map<std::string, Function> all = {
      {"sqrt", on_reals(One(std::sqrt))},
      {"fabs", on_reals(One(std::fabs))},
      {"floor", on_reals(One(std::floor))},
      {"ceil", on_reals(One(std::ceil))},
      {"trunc", on_reals(One(std::trunc))},
      {"round", on_reals(One(std::round))},
      {"rint", on_reals(One(std::rint))},
      {"exp", on_reals(One(std::exp))},
      {"exp2", on_reals(One(std::exp2))},
      {"log", on_reals(One(std::log))},
      {"log2", on_reals(One(std::log2))},
      {"log10", on_reals(One(std::log10))},
      {"sin", on_reals(One(std::sin))},
      {"cos", on_reals(One(std::cos))},
      {"tan", on_reals(One(std::tan))},
      {"tanh", on_reals(One(std::tanh))},
      {"asin", on_reals(One(std::asin))},
      {"acos", on_reals(One(std::acos))},
      {"atan", on_reals(One(std::atan))},
      {"atan2", on_reals(Two(std::atan2))},
      {"pow", on_reals(Two(std::pow))},
      {"fmod", on_reals(Two(std::fmod))},
      {"fmin", on_reals(Two(std::fmin))},
      {"fmax", on_reals(Two(std::fmax))},
      {"hypot", on_reals(Two(std::hypot))},
      {"rsqrt", on_reals(+[](double x) { return 1 / std::sqrt(x); })},
      {"fma", on_reals(+[](double a, double b, double c) { return std::fma(a, b, c); })},
      {"mad", on_reals(+[](double a, double b, double c) { return a * b + c; })},
      {"popcount", on_bits([](std::uint64_t bits, int) { return std::popcount(bits); })},
      {"clz", on_bits([](std::uint64_t bits, int width) {
         return std::countl_zero(bits) - (64 - width);
       })},
      {"min", {2, [](Operators& ops, Terms x) { return extreme(ops, "<", x[0], x[1]); }}},
      {"max", {2, [](Operators& ops, Terms x) { return extreme(ops, ">", x[0], x[1]); }}},
      {"clamp",
       {3, [](Operators& ops,
              Terms x) { return extreme(ops, "<", extreme(ops, ">", x[0], x[1]), x[2]); }}},
      {"abs", {1, absolute}},
      {"select", {3, [](Operators& ops, Terms x) { return ops.conditional(x[2], x[1], x[0]); }}},
      {"isnan", {1, [](Operators& ops, Terms x) { return ops.binary("!=", x[0], x[0]); }}},
      {"isinf",
       {1,
        [](Operators& ops,
           Terms
               x) { return ops.binary("==", call(ops, "fabs", {x[0]}), number(ops, HUGE_VAL)); }}},
      {"isfinite",
       {1,
        [](Operators& ops,
           Terms x) { return ops.binary("<", call(ops, "fabs", {x[0]}), number(ops, HUGE_VAL)); }}},
      {"any",
       {1, [=](Operators& ops,
               Terms x) { return ops.truth(folded(ops, "|", ops.binary("<", x[0], zero(ops)))); }}},
      {"all",
       {1, [=](Operators& ops,
               Terms x) { return ops.truth(folded(ops, "&", ops.binary("<", x[0], zero(ops)))); }}},
      {"dot",
       {2, [](Operators& ops, Terms x) { return folded(ops, "+", ops.binary("*", x[0], x[1])); }}},
      {"length",
       {1, [](Operators& ops,
              Terms x) { return call(ops, "sqrt", {call(ops, "dot", {x[0], x[0]})}); }}},
      {"distance", {2, [](Operators& ops, Terms x) {
                      return call(ops, "length", {ops.binary("-", x[0], x[1])});
                    }}}};
  return all;
}

// as_float and its kind.
Term reinterpreted(Operators& ops, const Term& operand, TypeId type) {
  const Types& types = ops.types;
  if (!operand.value || types[operand.type].bytes != types[type].bytes) {
    throw DebugError(fmt::format("A {} and a {} are not of one size.", types.name_of(operand.type),
                                 types.name_of(type)));
  }
  return {type, operand.varies,
          [&from = types[types.component_of(operand.type)], &to = types[types.component_of(type)],
           count = types.components_of(operand.type),
           value = operand.value](const Lane& lane, unsigned index) {
            std::uint64_t bits = 0;
            for (unsigned byte = 0; byte < to.bytes; ++byte) {
              const unsigned at = index * to.bytes + byte;
              if (at / from.bytes < count)
                bits |= (to_bits(value(lane, at / from.bytes), from) >> at % from.bytes * 8 & 0xff)
                        << 8 * byte;
            }
            return from_bits(bits, to);
          }};
}

}  // namespace

Term call_function(Operators& operators, const std::string& name,
                   const std::vector<Term>& arguments) {
  const auto expect_arguments = [&](unsigned count) {
    if (arguments.size() != count)
      throw DebugError(fmt::format("{}() takes {} argument{}, not {}.", name, count,
                                   count == 1 ? "" : "s", arguments.size()));
  };
  const std::string type = name.substr(name.find('_') + 1);
  if ((name.starts_with("as_") || name.starts_with("convert_")) && is_built_in_type(type)) {
    expect_arguments(1);
    return name.starts_with("as_")
               ? reinterpreted(operators, arguments[0], *operators.types.named(type))
               : operators.cast(arguments[0], *operators.types.named(type));
  }
  const auto found = functions().find(name.starts_with("native_") ? type : name);
  if (found != functions().end()) {
    expect_arguments(found->second.arguments);
    return found->second.make(operators, arguments);
  }
  std::vector<std::string> names;
  for (const auto& [known, function] : functions()) names.push_back(known);
  throw DebugError(fmt::format(
      "The debugger cannot call '{}'. It knows the work-item functions and the commoner "
      "built-ins, and runs none of the program's own.{}",
      name, support::suggestion(name, names)));
}

}  // namespace clscope::runtime::debug
