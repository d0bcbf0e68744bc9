#include "frontend/homes/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "arch/isa/memory_instruction.h"
#include "frontend/homes/place_names.h"

namespace clscope::frontend::homes {
namespace {

namespace isa = arch::isa;
using Kind = isa::Operand::Kind;

// By opcode, without its unit and types. A digit after $ is a source, and $r the old result.
// clang-format off
constexpr std::array<std::pair<std::string_view, std::string_view>, 62> kPatterns = {{
    {"mov", "$0"}, {"movk", "$0"}, {"readfirstlane", "$0"}, {"not", "~$0"},
    {"add", "$0 + $1"}, {"addc", "$0 + $1 + carry"}, {"addk", "$r + $0"}, {"add3", "$0 + $1 + $2"},
    {"sub", "$0 - $1"}, {"subb", "$0 - $1 - borrow"}, {"subrev", "$1 - $0"},
    {"mul", "$0 * $1"}, {"mul_lo", "$0 * $1"}, {"mullo", "$0 * $1"}, {"mulk", "$r * $0"},
    {"mad", "$0 * $1 + $2"}, {"fma", "$0 * $1 + $2"}, {"muladd", "$0 * $1 + $2"},
    {"madak", "$0 * $1 + $2"}, {"madmk", "$0 * $1 + $2"}, {"fmaak", "$0 * $1 + $2"},
    {"fmamk", "$0 * $1 + $2"}, {"mac", "$0 * $1 + $r"}, {"fmac", "$0 * $1 + $r"},
    {"and", "$0 & $1"}, {"or", "$0 | $1"}, {"xor", "$0 ^ $1"}, {"or3", "$0 | $1 | $2"},
    {"xor3", "$0 ^ $1 ^ $2"}, {"and_or", "($0 & $1) | $2"}, {"xad", "($0 ^ $1) + $2"},
    {"lshl", "$0 << $1"}, {"lshlrev", "$1 << $0"}, {"lshr", "$0 >> $1"}, {"lshrrev", "$1 >> $0"},
    {"ashr", "$0 >> $1"}, {"ashrrev", "$1 >> $0"}, {"lshl_add", "($0 << $1) + $2"},
    {"add_lshl", "($0 + $1) << $2"}, {"lshl_or", "($0 << $1) | $2"},
    {"cndmask", "$2 ? $1 : $0"}, {"cselect", "scc ? $0 : $1"}, {"cnde", "$0 == 0 ? $1 : $2"},
    {"rcp", "1 / $0"}, {"recip", "1 / $0"}, {"div_fixup", "$2 / $1"},
    {"cmp_lt", "$0 < $1"}, {"cmp_le", "$0 <= $1"}, {"cmp_gt", "$0 > $1"}, {"cmp_ge", "$0 >= $1"},
    {"cmp_eq", "$0 == $1"}, {"cmp_ne", "$0 != $1"}, {"cmp_lg", "$0 != $1"}, {"cmp_neq", "$0 != $1"},
    {"cmp_nlt", "!($0 < $1)"}, {"cmp_nle", "!($0 <= $1)"}, {"cmp_ngt", "!($0 > $1)"},
    {"cmp_nge", "!($0 >= $1)"}, {"setgt", "$0 > $1"}, {"setge", "$0 >= $1"}, {"sete", "$0 == $1"},
    {"setne", "$0 != $1"}}};
// clang-format on

// "mul_lo" for v_mul_lo_u32, and "muladd" for MULADD_IEEE.
std::string stem_of(std::string_view mnemonic) {
  static constexpr std::array<std::string_view, 12> kSilent = {
      "v", "s", "dual", "nc", "co", "num", "int", "uint", "ieee", "dx10", "uint24", "pk"};
  std::string stem;
  while (!mnemonic.empty()) {
    std::string word(mnemonic.substr(0, mnemonic.find('_')));
    mnemonic.remove_prefix(std::min(word.size() + 1, mnemonic.size()));
    for (char& letter : word) letter = static_cast<char>(std::tolower(letter));
    const bool is_type = word.size() > 1 && isa::parse_integer(word.substr(1)).has_value();
    if (word == "ci") stem += stem == "add" ? "c" : "b";
    if (word == "ci" || is_type || std::ranges::count(kSilent, word) != 0) continue;
    stem += (stem.empty() ? "" : "_") + (word == "cmpx" ? "cmp" : word);
  }
  return stem;
}

std::string expression(const std::string& stem, const std::vector<std::string>& sources,
                       const std::string& old_result) {
  const auto* found =
      std::ranges::find(kPatterns, stem, &std::pair<std::string_view, std::string_view>::first);
  std::string text;
  for (std::size_t at = 0; found != kPatterns.end() && at < found->second.size(); ++at) {
    if (found->second[at] != '$') {
      text += found->second[at];
    } else if (const char which = found->second[++at]; which == 'r') {
      text += old_result;
    } else {
      const std::size_t index = which - '0';
      text += index < sources.size() ? sources[index] : "vcc";
    }
  }
  return text.empty() ? fmt::format("{}({})", stem, fmt::join(sources, ", ")) : text;
}

std::string assignment(const std::string& result, const std::string& value) {
  return result == value ? "copy of " + value : result + " = " + value;
}

class GcnWriter {
 public:
  GcnWriter(const isa::Chip& chip, const NameOf& name_of) : chip_(chip), name_of_(name_of) {}

  bool has_names() const { return has_names_; }

  std::string formula(const isa::Assembly& assembly) {
    if (const auto memory = isa::memory_instruction_of(assembly, chip_)) return access(*memory);
    const std::vector<isa::Operand>& operands = assembly.operands;
    const std::string stem = stem_of(assembly.mnemonic);
    if (operands.size() < 2) return "";
    const bool is_test = stem.starts_with("cmp") && operands.size() == 2;
    // A carry is a second result.
    const bool has_carry =
        assembly.mnemonic.starts_with('v') && operands[1].kind != Kind::vector &&
        (((stem == "add" || stem.starts_with("sub") || stem == "addc") && operands.size() > 3) ||
         operands.size() == 5);
    const bool is_real = assembly.mnemonic.ends_with("f32");
    std::vector<std::string> sources;
    for (std::size_t index = is_test ? 0 : has_carry ? 2 : 1; index < operands.size(); ++index)
      sources.push_back(text(operands[index], false, is_real));
    const bool reads_result = stem.ends_with("mac") || stem == "addk" || stem == "mulk";
    const std::string value =
        expression(stem, sources, reads_result ? text(operands[0], false) : "");
    return is_test ? value : assignment(text(operands[0], true), value);
  }

 private:
  std::string named(program::Storage storage, const std::vector<std::uint32_t>& numbers,
                    bool is_after) {
    std::vector<std::string> places;
    places.reserve(numbers.size());
    for (const std::uint32_t number : numbers)
      places.push_back(names_.name(program::Location{storage, number}));
    std::string name = name_of_(places, is_after);
    has_names_ = has_names_ || !name.empty();
    if (!name.empty() || places.empty()) return name;
    return places.size() == 1 ? places[0] : places.front() + ".." + places.back();
  }

  std::string text(const isa::Operand& operand, bool is_after, bool is_real = false) {
    std::string name;
    if (operand.kind == Kind::integer && is_real && operand.integer > 64) {
      name = fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(operand.integer)));
    } else if (operand.kind == Kind::integer) {
      name = std::abs(operand.integer) <= 65536 ? fmt::format("{}", operand.integer)
                                                : fmt::format("{:#x}", operand.integer);
    } else if (operand.kind == Kind::real) {
      name = fmt::format("{}", operand.real);
    } else if (operand.kind == Kind::none || operand.kind == Kind::other) {
      return operand.text.empty() ? "0" : operand.text;
    } else if (operand.text.starts_with("exec")) {
      return operand.text;
    } else {
      name =
          named(operand.kind == Kind::scalar ? program::Storage::scalar : program::Storage::vector,
                operand.registers(), is_after);
      if (name == "vcc_lo..vcc_hi") name = "vcc";
    }
    if (operand.is_absolute) name = "fabs(" + name + ")";
    return operand.is_negated ? "-" + name : name;
  }

  std::string access(const isa::MemoryInstruction& memory) {
    using Path = isa::MemoryInstruction::Path;
    std::vector<std::string> terms;
    isa::Operand base = memory.base;
    if (memory.path == Path::buffer || memory.path == Path::image)
      base.count = memory.path == Path::image ? 1 : 2;
    for (const isa::Operand* term : {&std::as_const(base), &memory.address}) {
      if (term->kind != Kind::none) terms.push_back(text(*term, false));
    }
    if (memory.offsets.size() == 1 && (memory.offsets[0] != 0 || terms.empty()))
      terms.push_back(std::to_string(memory.offsets[0]));
    const std::string place =
        fmt::format("{}[{}]", memory.path == Path::ds ? "LDS" : "",
                    fmt::join(terms, memory.path == Path::image ? ", " : " + "));
    const std::string data = named(program::Storage::vector, memory.data, false);
    const std::string result =
        named(memory.path == Path::scalar ? program::Storage::scalar : program::Storage::vector,
              memory.results, true);
    if (memory.kind == program::AccessKind::load) return result + " = " + place;
    if (memory.kind == program::AccessKind::store) return place + " = " + data;
    return fmt::format("{}{}atomic({}, {})", result, result.empty() ? "" : " = ", place, data);
  }

  isa::Chip chip_;
  const NameOf& name_of_;
  PlaceNames names_{false, chip_.wave_size};
  bool has_names_ = false;
};

// "R3.xy" is R3.x and R3.y. A channel that is not used is printed as "_".
std::vector<std::string> channels_of(std::string_view operand) {
  const std::size_t dot = operand.rfind('.');
  if (dot == std::string_view::npos || dot + 2 >= operand.size()) return {std::string(operand)};
  std::vector<std::string> places;
  for (const char channel : operand.substr(dot + 1)) {
    if (channel != '_') places.push_back(std::string(operand.substr(0, dot + 1)) + channel);
  }
  return places;
}

}  // namespace

std::string gcn_formula(const std::string& text, const isa::Chip& chip, const NameOf& name_of) {
  GcnWriter writer(chip, name_of);
  std::string formula;
  for (const isa::Assembly& half : isa::parse_assembly(text))
    formula += (formula.empty() ? "" : "; ") + writer.formula(half);
  return writer.has_names() ? formula : "";
}

std::string terascale_formula(const std::string& text, const NameOf& name_of) {
  const std::size_t end_of_opcode = std::min(text.find(' '), text.size());
  const std::string stem = stem_of(std::string_view(text).substr(0, end_of_opcode));
  const bool has_result = stem.find("write") == std::string::npos && !stem.starts_with("mem") &&
                          !text.substr(end_of_opcode).starts_with(" <-");
  const std::string list = "(" + text.substr(end_of_opcode) + ")";
  std::vector<std::string> operands;
  bool has_names = false;
  for (std::string_view operand : isa::items_of(list)) {
    if (operand == "<-") continue;
    const bool is_result = has_result && operands.empty();
    const bool is_negated = operand.starts_with('-');
    operand.remove_prefix(is_negated ? 1 : 0);
    const bool is_absolute = operand.starts_with('|');
    if (is_absolute) operand = operand.substr(1, operand.size() - 2);
    std::string name = name_of(channels_of(operand), is_result);
    has_names = has_names || !name.empty();
    if (name.empty()) name = operand;
    operands.push_back((is_negated ? "-" : "") + (is_absolute ? "fabs(" + name + ")" : name));
  }
  if (!has_names) return "";
  if (text.find("<-") != std::string::npos && operands.size() == 2 &&
      stem.find("lds") == std::string::npos)
    return has_result ? fmt::format("{} = [{}]", operands[0], operands[1])
                      : fmt::format("[{}] = {}", operands[0], operands[1]);
  if (!has_result) return expression(stem, operands, "");
  const std::string value = expression(stem, {operands.begin() + 1, operands.end()}, "");
  return operands[0] == "____" ? value : assignment(operands[0], value);
}

}  // namespace clscope::frontend::homes
