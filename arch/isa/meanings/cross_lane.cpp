// The opcodes and the modifiers that look at other lanes of the wave.
#include <bit>

#include "arch/isa/lane_permutes.h"
#include "arch/isa/meanings/instruction.h"
#include "program/build.h"

namespace clscope::arch::isa {
namespace {

using I = Instruction;
using program::Type;
using program::ValueId;

Term word_term(I& in, ValueId value) { return {&in.wave(), value, kU32}; }
LanePermutes lanes_of(I& in) { return {in.wave(), in.chip()}; }

Term across(I& in, Op op, std::vector<ValueId> operands) {
  return word_term(in, in.wave().append(op, Type::i32, std::move(operands), 0, 1));
}

std::uint32_t number_in(std::string_view text) {
  const auto number = parse_integer(text);
  if (!number) throw NoMeaning();
  return *number;
}

// A list of lane numbers as fields of `bits` bits, the first lowest.
std::uint32_t packed_list(std::span<const std::string_view> items, unsigned bits) {
  std::uint32_t fields = 0;
  for (std::size_t index = 0; index < items.size(); ++index)
    fields |= number_in(items[index]) << (bits * index);
  return fields;
}

// The encoding of the instruction's DPP pattern, if it has one.
std::optional<std::uint32_t> dpp_pattern(I& in) {
  static constexpr std::array<std::pair<std::string_view, std::uint32_t>, 11> kPatterns = {
      {{"row_shl", 0x100},
       {"row_shr", 0x110},
       {"row_ror", 0x120},
       {"wave_shl", 0x12f},
       {"wave_rol", 0x133},
       {"wave_shr", 0x137},
       {"wave_ror", 0x13b},
       {"row_mirror", 0x140},
       {"row_half_mirror", 0x141},
       {"row_share", 0x150},
       {"row_xmask", 0x160}}};
  if (const std::string* list = in.take("quad_perm")) return packed_list(items_of(*list), 2);
  if (const std::string* lane = in.take("row_bcast")) return *lane == "15" ? 0x142 : 0x143;
  for (const auto& [name, base] : kPatterns) {
    if (const std::string* step = in.take(name))
      return base + (step->empty() ? 0 : number_in(*step));
  }
  return std::nullopt;
}

// The encoding of what LLVM prints as "swizzle(SWAP,4)". Most modes are masks that a lane's number
// is and-ed, or-ed and xor-ed with, of five bits each.
std::uint32_t swizzle_pattern(const std::string* text) {
  if (text == nullptr) return 0;
  const std::vector<std::string_view> items = items_of(*text);
  if (items.size() < 2) return number_in(*text);
  const std::string_view mode = items[0];
  if (mode == "QUAD_PERM") return 0x8000 | packed_list(std::span(items).subspan(1), 2);
  if (mode == "BITMASK_PERM") {
    std::uint32_t masks = 0;
    for (const char rule : items[1].substr(1, 5))
      masks = masks << 1 | (rule == 'p' ? 1 : rule == 'i' ? 0x401 : rule == '1' ? 0x20 : 0);
    return masks;
  }
  const std::uint32_t first = number_in(items[1]);
  const std::uint32_t second = number_in(items.back());
  if (mode == "SWAP") return 31 | first << 10;
  if (mode == "REVERSE") return 31 | (first - 1) << 10;
  if (mode == "BROADCAST") return (32 - first) | second << 5;
  if (mode == "ROTATE") return 0xc000 | first << 10 | second << 5;
  if (mode == "FFT") return 0xe000 | first;
  throw NoMeaning();
}

void count_lanes_below(I& in) {
  const Term none = in.constant(0);
  const Term lanes = in.says("lo") ? pack(in.a(), none) : pack(none, in.a());
  in.result(across(in, Op::lanes_below, {lanes.id}) + in.b());
}

// op_sel holds the flags "fetch inactive lanes" and "bound control".
void permute_in_rows(I& in) {
  LanePermutes lanes = lanes_of(in);
  const ValueId selector = in.says("var")
                               ? in.raw_source(1).id
                               : lanes.selector_among(in.raw_source(1).id, in.raw_source(2).id);
  in.result(word_term(in, lanes.from_row(in.raw_source(0).id, in.old_result(kU32).id, selector,
                                         in.says("permlanex16"), in.take_bit("op_sel", 0),
                                         in.take_bit("op_sel", 1))));
}

void permute_through_lds(I& in) {
  const std::string* offset = in.take("offset");
  const ValueId address = (in.a() + (offset != nullptr ? number_in(*offset) : 0)).id;
  LanePermutes lanes = lanes_of(in);
  in.result(word_term(in, in.says("permute") ? lanes.scatter(in.b().id, address)
                                             : lanes.gather(in.b().id, address, in.says("fi"))));
}

// clang-format off
constexpr MeaningRow kCrossLaneRows[] = {
  {"v_readfirstlane_b32", [](I& in) { in.result(across(in, Op::read_first_lane, {in.a().id})); }},
  {"v_readlane_b32",
   [](I& in) { in.result(across(in, Op::read_lane, {in.a().id, lanes_of(in).wrapped(in.b().id)})); }},
  {"v_writelane_b32", [](I& in) {
     in.ignore_exec();
     in.result(across(in, Op::write_lane, {in.a().id, lanes_of(in).wrapped(in.b().id), in.old_result(kU32).id}));
   }},
  {"v_mbcnt_{lo,hi}_u32_b32", count_lanes_below},
  {"v_permlane{,x}16{,_var}_b32", permute_in_rows},
  {"v_permlane64_b32", [](I& in) { in.result(word_term(in, lanes_of(in).swap_halves(in.a().id))); }},
  {"ds_{permute,bpermute,bpermute_fi}_b32", permute_through_lds},
  {"ds_swizzle_b32",
   [](I& in) { in.result(word_term(in, lanes_of(in).swizzle(in.a().id, swizzle_pattern(in.take("offset"))))); }},
};
// clang-format on

}  // namespace

MovedSource move_by_dpp(Instruction& in, Term word) {
  if (in.assembly().modifiers.empty()) return {word, {}};
  LanePermutes lanes = lanes_of(in);
  if (const std::string* list = in.take("dpp8"))
    return {word_term(in, lanes.dpp8(word.id, packed_list(items_of(*list), 3))), {}};
  const std::optional<std::uint32_t> pattern = dpp_pattern(in);
  if (!pattern) return {word, {}};
  const auto mask = [&](std::string_view name) {
    const std::string* text = in.take(name);
    return text != nullptr ? number_in(*text) : 15;
  };
  const bool gives_zero = in.take_flag("bound_ctrl");
  const DppControl control{*pattern, mask("row_mask"), mask("bank_mask"), gives_zero};
  // A lane gets a result if it would not keep its old value in a move.
  try {
    const ValueId mark = in.constant(1).id;
    const Term moved = word_term(in, lanes.dpp(word.id, in.constant(0).id, control));
    return {moved, equal(word_term(in, lanes.dpp(in.constant(0).id, mark, control)), 0)};
  } catch (const program::BuildError&) {
    throw NoMeaning();
  }
}

std::span<const MeaningRow> cross_lane_meanings() { return kCrossLaneRows; }

}  // namespace clscope::arch::isa
