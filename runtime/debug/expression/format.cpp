#include "runtime/debug/expression/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/debug/expression/operators.h"

namespace clscope::runtime::debug {
namespace {

std::string number_text(Scalar value, const SourceType& type, char format) {
  const std::uint64_t bits = to_bits(value, type);
  if (format == 'x') return fmt::format("{:#x}", bits);
  if (format == 't') return fmt::format("{:0{}b}", bits, 8 * type.bytes);
  // As in gdb for a register, f takes an integer's bits for a float's.
  if (type.kind == TypeKind::real || (format == 'f' && type.bytes > 1)) {
    const auto real = std::bit_cast<double>(from_bits(bits, {TypeKind::real, "", type.bytes}));
    return type.bytes == 8 ? fmt::format("{}", real) : fmt::format("{}", static_cast<float>(real));
  }
  if (format == 0) {
    if (type.kind == TypeKind::boolean) return value != 0 ? "true" : "false";
    const auto named = std::ranges::find(type.enumerators, static_cast<std::int64_t>(value),
                                         &program::Enumerator::value);
    if (named != type.enumerators.end()) return named->name;
  }
  const bool is_signed = format == 'd' || (format != 'u' && type.kind == TypeKind::signed_integer);
  return is_signed ? std::to_string(static_cast<std::int64_t>(
                         from_bits(bits, {TypeKind::signed_integer, "", type.bytes})))
                   : std::to_string(bits);
}

// As in gdb, a long run of equal elements is written once.
std::string with_repeats(const std::vector<std::string>& elements) {
  constexpr std::ptrdiff_t kLongRun = 10;
  std::string text;
  for (auto first = elements.begin(); first != elements.end();) {
    const std::ptrdiff_t run =
        std::find_if(first, elements.end(), [&](const auto& each) { return each != *first; }) -
        first;
    text += (text.empty() ? "" : ", ") + *first;
    if (run >= kLongRun) text += fmt::format(" <repeats {} times>", run);
    first += run >= kLongRun ? run : 1;
  }
  return text;
}

class Writer {
 public:
  Writer(const Types& types, const Lane& lane, char format)
      : types_(types), lane_(lane), format_(format) {}

  std::string write(const Term& term) {
    const SourceType& type = types_[term.type];
    if (type.kind == TypeKind::opaque || type.kind == TypeKind::nothing)
      return "<" + types_.name_of(term.type) + ">";
    if (type.kind != TypeKind::array && type.kind != TypeKind::record &&
        type.kind != TypeKind::vector)
      return component(term, 0);
    std::vector<std::string> parts;
    for (std::uint64_t index = 0; index < count_parts(types_, term.type); ++index) {
      if (type.kind == TypeKind::vector) {
        parts.push_back(component(term, index));
      } else if (values_ >= kMostValues) {
        parts.emplace_back("...");
        break;
      } else if (type.kind == TypeKind::array) {
        parts.push_back(
            write(part_of(types_, term, type.element, index * types_[type.element].bytes)));
      } else {
        const program::Member& member = type.members[index];
        parts.push_back((member.name.empty() ? "" : member.name + " = ") +
                        write(part_of(types_, term, member.type, member.offset)));
      }
    }
    ++values_;
    const std::string text =
        type.kind == TypeKind::array ? with_repeats(parts) : fmt::to_string(fmt::join(parts, ", "));
    return type.kind == TypeKind::vector ? "(" + text + ")" : "{" + text + "}";
  }

 private:
  static constexpr unsigned kMostValues = 256;

  std::string component(const Term& term, unsigned index) {
    const SourceType& type = types_[types_.component_of(term.type)];
    ++values_;
    try {
      const Scalar value = term.value(lane_, index);
      if (type.kind != TypeKind::pointer || format_ != 0) return number_text(value, type, format_);
      const std::string label = lane_.memory->label_of(target_of(type, value));
      return fmt::format("{:#x}{}", value, label.empty() ? "" : " <" + label + ">");
    } catch (const NoValue& reason) {
      return reason.what();
    }
  }

  const Types& types_;
  const Lane& lane_;
  char format_;
  unsigned values_ = 0;
};

}  // namespace

std::string text_of(const Types& types, const Term& term, const Lane& lane, char format) {
  return Writer(types, lane, format).write(term);
}

std::uint64_t count_parts(const Types& types, TypeId type) {
  const SourceType& whole = types[type];
  if (whole.kind == TypeKind::pointer)
    return types[whole.element].kind != TypeKind::nothing ? 1 : 0;
  return whole.kind == TypeKind::record ? whole.members.size() : whole.count;
}

std::string selector_of(const Types& types, TypeId type, std::uint64_t index) {
  const SourceType& whole = types[type];
  if (whole.kind == TypeKind::vector) return "." + component_name(index, whole.count);
  if (whole.kind != TypeKind::record) return fmt::format("[{}]", index);
  return whole.members[index].name.empty() ? "" : "." + whole.members[index].name;
}

Term part_at(Types& types, const Term& whole, std::uint64_t index) {
  const SourceType& type = types[whole.type];
  if (type.kind == TypeKind::record)
    return part_of(types, whole, type.members[index].type, type.members[index].offset);
  return Operators(types).index(whole, constant(types.scalar(TypeKind::signed_integer, 8), index));
}

}  // namespace clscope::runtime::debug
