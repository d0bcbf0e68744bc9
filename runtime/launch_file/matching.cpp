#include "runtime/launch_file/matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "support/spelling.h"
#include "support/text.h"
#include "support/wording.h"

namespace clscope::launch_file {
namespace {

using Kind = Argument::Kind;
using program::ParameterKind;

// The item with exactly this name or, failing that, the first that has it in another letter case.
template <class Items, class NameOf>
auto find_named(const Items& items, const std::string& name, NameOf name_of) {
  const auto exact = std::ranges::find(items, name, name_of);
  if (exact != items.end()) return exact;
  return std::ranges::find(items, support::lower_case(name), [&](const auto& item) {
    return support::lower_case(std::invoke(name_of, item));
  });
}

std::optional<Argument> argument_by_name(const LaunchFile& file, const LaunchSpec& launch,
                                         const program::Parameter& parameter) {
  const auto given = find_named(launch.arguments, parameter.name, &Argument::name);
  if (given != launch.arguments.end()) return *given;
  if (parameter.kind == ParameterKind::value) {
    const auto macro = find_named(file.defines, parameter.name, &Defines::value_type::first);
    if (macro == file.defines.end()) return std::nullopt;
    return Argument{.place = launch.place, .numbers = {evaluate(macro->second, file.defines)}};
  }
  std::set<std::string> names;
  for (const Buffer& buffer : file.buffers) names.insert(buffer.name);
  const auto buffer = find_named(names, parameter.name, std::identity());
  if (buffer == names.end()) return std::nullopt;
  return Argument{.kind = Kind::buffer, .place = launch.place, .buffer = *buffer};
}

// Clang spells a resolved vector type as "uint __attribute__((ext_vector_type(4)))".
std::optional<ElementType> type_of(const program::Parameter& parameter) {
  std::string name = parameter.base_type;
  if (const std::size_t count = name.rfind('('); count != std::string::npos) {
    name = name.substr(0, name.find(' ')) + name.substr(count + 1, name.find(')') - count - 1);
  }
  return ElementType::named(name);
}

// One number fills every component of a vector.
std::string pack(const std::vector<Number>& numbers, const program::Parameter& parameter) {
  const std::optional<ElementType> type = type_of(parameter);
  if (!type) throw LaunchError("it takes { struct = [...] } or { bytes = \"...\" }");
  if (numbers.size() != 1 && numbers.size() != type->components)
    throw LaunchError(fmt::format("it takes {}", support::counted(type->components, "number")));
  std::string bytes(type->bytes * type->stored_components(), '\0');
  for (std::size_t component = 0; component < type->components; ++component)
    type->store(&bytes[component * type->bytes], numbers[component % numbers.size()]);
  return bytes;
}

// The tolerance is relative for numbers above 1, and absolute below.
bool agrees(Number found, Number expected, double tolerance) {
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return true;
  return std::isfinite(expected) &&
         std::abs(found - expected) <= tolerance * std::max(1.0L, std::abs(expected));
}

}  // namespace

void reject_unnamed_kernel(const LaunchSpec& launch) {
  throw LaunchError(launch.place + ": 'kernel' is missing, and the source has not exactly one");
}

void check_arguments(const LaunchSpec& launch, const program::Kernel& kernel) {
  std::vector<std::string> names;
  names.reserve(kernel.parameters.size());
  for (const program::Parameter& parameter : kernel.parameters)
    names.push_back(support::lower_case(parameter.name));
  for (const Argument& argument : launch.arguments) {
    const bool is_positional = argument.name.empty();
    if (is_positional ? launch.arguments.size() <= names.size()
                      : std::ranges::count(names, support::lower_case(argument.name)) > 0)
      continue;
    throw LaunchError(fmt::format("{}: kernel '{}' has {}{}", argument.place, kernel.name,
                                  is_positional
                                      ? "only " + support::counted(names.size(), "parameter")
                                      : "no parameter '" + argument.name + "'.",
                                  support::suggestion(argument.name, names)));
  }
}

Argument argument_for(const LaunchFile& file, const LaunchSpec& launch,
                      const program::Parameter& parameter, std::size_t index) {
  if (index < launch.arguments.size() && launch.arguments[index].name.empty())
    return launch.arguments[index];
  if (launch.arguments.empty() || !launch.arguments[0].name.empty()) {
    if (std::optional<Argument> named = argument_by_name(file, launch, parameter))
      return std::move(*named);
  }
  throw LaunchError(
      fmt::format("{}: argument {} ({} {}) of the kernel is missing; add it to 'args'",
                  launch.place, index, parameter.type_name, parameter.name));
}

Argument converted_for(const program::Parameter& parameter, Argument argument) {
  const Kind kind = argument.kind;
  switch (parameter.kind) {
    case ParameterKind::local:
      if (kind != Kind::local) throw LaunchError("it takes { local = BYTES }");
      break;
    case ParameterKind::sampler:
      if (kind != Kind::sampler) throw LaunchError("it takes { sampler = { ... } }");
      break;
    case ParameterKind::value:
      if (kind != Kind::numbers && kind != Kind::bytes) throw LaunchError("it takes a value");
      if (kind == Kind::numbers) argument.bytes = pack(argument.numbers, parameter);
      argument.kind = Kind::bytes;
      break;
    default:
      if (kind != Kind::buffer && kind != Kind::null)
        throw LaunchError("it takes the name of a buffer or an image");
  }
  return argument;
}

std::optional<std::string> find_mismatch(const Buffer& buffer, const Array& found) {
  const Array expected =
      make_data(buffer.expected, found.type, found.size() / found.type.stored_components());
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const bool is_padding = found.type.components == 3 && index % 4 == 3;
    if (is_padding || agrees(found[index], expected[index], buffer.tolerance)) continue;
    if (wrong++ == 0) first = index;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format(
      "{}: '{}' is not as expected in {} of {} numbers; the first is {}[{}] = {}, not {}",
      buffer.expected.place, buffer.name, wrong, found.size(), buffer.name, first,
      to_text(found[first], found.type), to_text(expected[first], found.type));
}

}  // namespace clscope::launch_file
