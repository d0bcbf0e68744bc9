// Bilinear filtering that a kernel does itself: it reads 2 x 2 neighbouring texels, and blends
// them. The texture unit could do that in one read.
#include <fmt/core.h>

#include <bit>
#include <set>
#include <unordered_map>

#include "sim/advice/dependences.h"
#include "sim/advice/reliefs.h"
#include "sim/advice/suspects.h"

namespace clscope::sim::advice {
namespace {

using program::Op;
using program::ValueId;
using Quad = std::array<const program::Instruction*, 4>;

class QuadFinder {
 public:
  QuadFinder(const program::WaveCode& code, const program::Block& block)
      : code_(code), block_(block) {
    for (const program::Instruction& each : block.instructions) makers_[each.result] = &each;
  }

  std::vector<Quad> quads() const {
    // By image, then the y and the x coordinate.
    std::map<std::tuple<std::uint32_t, Coordinate, Coordinate>, const program::Instruction*> reads;
    for (const program::Instruction& each : block_.instructions) {
      if (each.op != Op::image_load && each.op != Op::image_sample) continue;
      reads[{code_.accesses[each.immediate].object, coordinate_of(each.operands[2]),
             coordinate_of(each.operands[1])}] = &each;
    }
    std::vector<Quad> found;
    for (; !reads.empty(); reads.erase(reads.begin())) {
      const auto& [image, y, x] = reads.begin()->first;
      const Coordinate right(x.first, x.second + 1);
      const Coordinate below(y.first, y.second + 1);
      const std::array corners = {reads.find({image, y, right}), reads.find({image, below, x}),
                                  reads.find({image, below, right})};
      if (std::ranges::count(corners, reads.end()) != 0) continue;
      const Quad quad = {reads.begin()->second, corners[0]->second, corners[1]->second,
                         corners[2]->second};
      if (!blend_of(quad)) continue;
      found.push_back(quad);
      for (const auto corner : corners) reads.erase(corner);
    }
    return found;
  }

  // The share of the block's instructions that are left once each quad is one read.
  double share_left(const std::vector<Quad>& quads) const {
    std::unordered_set<const program::Instruction*> gone;
    for (const Quad& quad : quads) {
      gone.insert(quad.begin() + 1, quad.end());
      for (const program::Instruction* each : blend_of(quad).value_or(Blend())) gone.insert(each);
    }
    return share_left_without(block_, std::move(gone));
  }

 private:
  using Coordinate = std::pair<ValueId, double>;  // A value, and a constant that is added to it.
  using Blend = std::vector<const program::Instruction*>;

  Coordinate coordinate_of(ValueId value) const {
    const auto maker = makers_.find(value);
    if (maker == makers_.end()) return {value, 0};
    const program::Instruction& each = *maker->second;
    if (each.op == Op::signed_to_float) return coordinate_of(each.operands[0]);
    if ((each.op != Op::add && each.op != Op::fadd) || !code_.values[each.operands[1]].is_constant)
      return {value, 0};
    const auto bits = static_cast<std::uint32_t>(code_.values[each.operands[1]].bits);
    Coordinate sum = coordinate_of(each.operands[0]);
    sum.second += each.op == Op::add ? static_cast<double>(static_cast<std::int32_t>(bits))
                                     : std::bit_cast<float>(bits);
    return sum;
  }

  // The instructions that join the four texels. Nothing unless they only weigh and add them.
  std::optional<Blend> blend_of(const Quad& quad) const {
    constexpr unsigned kAll = 0xf;
    std::unordered_map<ValueId, unsigned> texels;  // A bit for each that a value is made of.
    for (unsigned corner = 0; corner < quad.size(); ++corner) {
      for (unsigned channel = 0; channel < quad[corner]->result_count; ++channel)
        texels[quad[corner]->result + channel] = 1 << corner;
    }
    Blend blend;
    bool has_joined = false;
    for (const program::Instruction& each : block_.instructions) {
      std::vector<unsigned> parts;
      parts.reserve(each.operands.size());
      for (const ValueId operand : each.operands)
        parts.push_back(texels.contains(operand) ? texels[operand] : 0);
      if (std::ranges::all_of(parts, [](unsigned part) { return part == 0 || part == kAll; }))
        continue;
      const bool multiplies = each.op == Op::fmul || each.op == Op::fma || each.op == Op::fmad;
      if (multiplies ? parts[0] != 0 && parts[1] != 0
                     : each.op != Op::fadd && each.op != Op::fsub && each.op != Op::fneg)
        return std::nullopt;
      for (const unsigned part : parts) texels[each.result] |= part;
      has_joined |= texels[each.result] == kAll;
      blend.push_back(&each);
    }
    return has_joined ? std::optional(blend) : std::nullopt;
  }

  const program::WaveCode& code_;
  const program::Block& block_;
  std::unordered_map<ValueId, const program::Instruction*> makers_;
};

}  // namespace

void suspect_filtering_by_hand(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const program::WaveCode& code = profile.launch.kernel().code;
  std::set<program::BlockId> blocks;
  for (const timing::TimedOp& op : profile.code.ops) {
    if (op.is_texture && profile.totals.blocks[op.block].waves != 0) blocks.insert(op.block);
  }
  analysis::FindingList list = inquiry.new_list();
  std::map<std::uint32_t, bool> is_kept;  // By access.
  std::map<program::BlockId, double> shares_left;
  for (const program::BlockId block : blocks) {
    const QuadFinder finder(code, code.blocks[block]);
    const std::vector<Quad> quads = finder.quads();
    if (quads.empty()) continue;
    shares_left[block] = finder.share_left(quads);
    for (const Quad& quad : quads) {
      for (const program::Instruction* read : quad) is_kept[read->immediate] = read == quad.front();
    }
    const program::Access& first = code.accesses[quads.front().front()->immediate];
    const std::string image = profile.launch.name_of(first.object);
    list.add(
        {first.site, image}, "filtering-by-hand", cycles_of_block(profile, block) / 2,
        fmt::format("Four neighbouring texels of `{}` are read one by one, and blended.", image),
        "Read once with CLK_FILTER_LINEAR, if its weights of 8 bits will do.");
  }
  inquiry.add(std::move(list).entries(), [is_kept, shares_left](Setup& setup) {
    for (std::size_t i = 0; i < setup.code.instructions.size(); ++i) {
      const timing::TimedInstruction& each = setup.code.instructions[i];
      timing::TimedOp& op = setup.code.ops[each.op];
      if (!shares_left.contains(op.block)) continue;
      if (each.unit == arch::isa::Unit::vector_alu) setup.scale(i, shares_left.at(op.block));
      if (!op.is_texture || !is_kept.contains(op.operand)) continue;
      if (is_kept.at(op.operand)) {
        op.relief = setup.keep(filtered());
      } else {
        setup.remove(each.op);
      }
    }
  });
}

}  // namespace clscope::sim::advice
