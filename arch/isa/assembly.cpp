#include "arch/isa/assembly.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "program/argument_block.h"
#include "program/location.h"

namespace clscope::arch::isa {
namespace {

namespace special = program::scalar_register;
using Kind = Operand::Kind;

bool consume_front(std::string_view& text, std::string_view front) {
  if (!text.starts_with(front)) return false;
  text.remove_prefix(front.size());
  return true;
}

bool consume_back(std::string_view& text, std::string_view back) {
  if (!text.ends_with(back)) return false;
  text.remove_suffix(back.size());
  return true;
}

bool unwrap(std::string_view& text, std::string_view front, std::string_view back) {
  return text.ends_with(back) && consume_front(text, front) && consume_back(text, back);
}

// Takes the text up to the first comma or space that is outside all brackets and quotes.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(", \t"), text.size()));
  int depth = 0;
  bool is_quoted = false;
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const char letter = text[end];
    is_quoted = is_quoted != (letter == '"');
    if (is_quoted) continue;
    depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
    if (depth == 0 && (letter == ',' || letter == ' ' || letter == '\t')) break;
  }
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

// "4" or "[4:7]", after the name of the register file.
bool read_numbers(std::string_view text, Kind kind, std::uint32_t base, Operand& operand) {
  const std::size_t colon = unwrap(text, "[", "]") ? text.find(':') : std::string_view::npos;
  const auto first = parse_integer(text.substr(0, colon));
  const auto last = colon == std::string_view::npos ? first : parse_integer(text.substr(colon + 1));
  if (!first || !last) return false;
  operand.kind = kind;
  operand.first = base + *first;
  operand.count = *last - *first + 1;
  return true;
}

bool read_register(std::string_view text, Operand& operand) {
  static constexpr std::array<std::pair<std::string_view, std::uint32_t>, 3> kPairs = {
      {{"vcc", special::kVcc}, {"exec", special::kExec}, {"flat_scratch", special::kFlatScratch}}};
  operand.kind = Kind::scalar;
  for (const auto& [name, number] : kPairs) {
    std::string_view rest = text;
    if (!consume_front(rest, name) || (!rest.empty() && rest != "_lo" && rest != "_hi")) continue;
    operand.first = number + (rest == "_hi" ? 1 : 0);
    operand.count = rest.empty() ? 2 : 1;
    return true;
  }
  if (text == "m0" || text == "scc" || text == "src_scc") {
    operand.first = text == "m0" ? special::kM0 : special::kScc;
    return true;
  }
  if (consume_front(text, "ttmp"))
    return read_numbers(text, Kind::scalar, special::kTrapTemporaries, operand);
  if (consume_front(text, "s")) return read_numbers(text, Kind::scalar, 0, operand);
  if (!consume_front(text, "v")) return false;
  if (consume_back(text, ".l")) operand.half = Operand::Half::low;
  if (consume_back(text, ".h")) operand.half = Operand::Half::high;
  return read_numbers(text, Kind::vector, 0, operand);
}

bool read_constant(std::string_view text, Operand& operand) {
  unwrap(text, "lit(", ")");
  operand.kind = Kind::integer;
  if (text == "src_shared_base" || text == "src_private_base") {
    const std::uint64_t aperture =
        text == "src_shared_base" ? program::kLocalAperture : program::kPrivateAperture;
    operand.integer = static_cast<std::int64_t>(aperture << 32);
    return true;
  }
  if (const auto whole = parse_integer(text)) {
    operand.integer = *whole;
    return true;
  }
  operand.kind = Kind::real;
  return text.find('.') != std::string_view::npos &&
         std::from_chars(text.begin(), text.end(), operand.real).ptr == text.end();
}

Operand parse_operand(std::string_view text) {
  Operand operand;
  if (text == "off" || text == "null" || read_constant(text, operand)) return operand;
  if (text.starts_with('[')) {
    operand.kind = Kind::list;
    for (const std::string_view item : items_of(text))
      std::ranges::copy(parse_operand(item).registers(), std::back_inserter(operand.listed));
    return operand;
  }
  operand.text = text;
  operand.is_sign_extended = unwrap(text, "sext(", ")");
  operand.is_negated = unwrap(text, "neg(", ")") || consume_front(text, "-");
  operand.is_absolute = unwrap(text, "|", "|") || unwrap(text, "abs(", ")");
  if (text == "null") {
    operand.kind = Kind::none;
  } else if (!read_constant(text, operand) && !read_register(text, operand)) {
    operand.kind = Kind::other;
  }
  return operand;
}

Assembly parse_one(std::string_view text) {
  Assembly assembly;
  std::string_view mnemonic = take_word(text);
  for (const std::string_view encoding : {"_dpp", "_sdwa", "_e32", "_e64"})
    consume_back(mnemonic, encoding);
  assembly.mnemonic = mnemonic;
  // Commas stand between operands, and spaces between modifiers.
  bool is_operand = true;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const std::size_t colon = word.find(':');
    if (is_operand) {
      assembly.operands.push_back(parse_operand(word));
    } else if (colon == std::string_view::npos) {
      assembly.modifiers.push_back({std::string(word), ""});
    } else {
      assembly.modifiers.push_back(
          {std::string(word.substr(0, colon)), std::string(word.substr(colon + 1))});
    }
    is_operand = text.starts_with(',');
  }
  return assembly;
}

}  // namespace

std::vector<std::uint32_t> Operand::registers() const {
  if (kind != Kind::vector && kind != Kind::scalar) return listed;
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

const std::string* Assembly::modifier(std::string_view name) const {
  const auto found = std::ranges::find(modifiers, name, &Modifier::name);
  return found != modifiers.end() ? &found->value : nullptr;
}

std::int64_t Assembly::number(std::string_view name, std::int64_t otherwise) const {
  const std::string* value = modifier(name);
  return value != nullptr ? parse_integer(*value).value_or(otherwise) : otherwise;
}

std::vector<Assembly> parse_assembly(std::string_view text) {
  const std::size_t joint = text.find(" :: ");
  if (joint == std::string_view::npos) return {parse_one(text)};
  return {parse_one(text.substr(0, joint)), parse_one(text.substr(joint + 4))};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const bool is_negative = consume_front(text, "-");
  const int base = consume_front(text, "0x") ? 16 : 10;
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - size : size);
}

std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  const std::size_t open = text.find_first_of("[(");
  if (open == std::string_view::npos || open + 2 > text.size()) return items;
  text = text.substr(open + 1, text.size() - open - 2);
  for (std::string_view item = take_word(text); !item.empty(); item = take_word(text))
    items.push_back(item);
  return items;
}

}  // namespace clscope::arch::isa
