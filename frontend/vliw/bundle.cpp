#include "frontend/vliw/bundle.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

namespace clscope::frontend::vliw {
namespace {

constexpr unsigned kLdsBytesPerBundle = 8;
constexpr unsigned kMostAttempts = 12;  // Slot assignments whose ports are tried for one candidate.

using Order = std::array<std::uint8_t, 3>;  // The cycle in which each operand is read.
constexpr std::array<Order, 6> kVectorOrders = {
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
constexpr std::array<Order, 4> kTOrders = {{{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}}};

// The registers that one slot reads.
struct Reads {
  struct Read {
    std::uint8_t operand;
    std::uint8_t channel;
    TempId temp;
  };
  Few<Read, 3> reads;
  bool in_t = false;
  unsigned constants = 0;  // In slot t they take the first cycles.
};

using Ports = std::array<std::array<TempId, kChannels>, 3>;

bool find_orders(std::span<const Reads> slots, const Ports& ports) {
  if (slots.empty()) return true;
  const Reads& slot = slots.front();
  for (const Order& order : slot.in_t ? std::span<const Order>(kTOrders) : kVectorOrders) {
    Ports next = ports;
    const bool fits = std::ranges::all_of(slot.reads, [&](const Reads::Read& read) {
      TempId& port = next[order[read.operand]][read.channel];
      if ((port != kNone && port != read.temp) ||
          (slot.in_t && order[read.operand] < slot.constants))
        return false;
      port = read.temp;
      return true;
    });
    if (fits && find_orders(slots.subspan(1), next)) return true;
  }
  return false;
}

unsigned constant_count(const Node& node) {
  return std::ranges::count_if(node.operands, [](Operand operand) { return !operand.is_temp(); });
}

template <class List>
void add_once(List& list, std::uint32_t item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

bool Bundle::ports_suffice() const {
  Few<Reads, 8> slots;
  std::array<Few<TempId, 8>, kChannels> wanted;
  for (const Placed& placed : placed_) {
    const Node& node = *placed.node;
    // The slots of an fp64 operation read either all its low halves or all its high ones.
    const unsigned stride = node.is_fp64 ? 2 : 1;
    for (unsigned half = 0; half < stride; ++half) {
      Reads slot{.in_t = placed.slots >> kChannels != 0, .constants = constant_count(node)};
      for (unsigned i = half; i < node.operands.size(); i += stride) {
        const Operand operand = node.operands[i];
        if (!operand.is_temp() || placed.forwarded_from[i] != kNotForwarded) continue;
        const Temp& temp = code_.temps[operand.value];
        if (temp.kind == Temp::Kind::queue) continue;
        const std::uint8_t channel = std::countr_zero(temp.channels);
        slot.reads.push_back({static_cast<std::uint8_t>(i / stride), channel, operand.value});
        add_once(wanted[channel], operand.value);
        if (wanted[channel].size() > rules_.register_read_cycles) return false;
      }
      if (!slot.reads.empty()) slots.insert(slot.in_t ? slots.begin() : slots.end(), slot);
    }
  }
  // Operand orders are defined for three cycles. With more, only the count is held to.
  if (rules_.register_read_cycles > 3) return true;
  Ports ports;
  for (auto& cycle : ports) cycle.fill(kNone);
  return find_orders({slots.data(), slots.size()}, ports);
}

bool Bundle::assign_slots(std::size_t index, unsigned taken) {
  if (index == placed_.size()) {
    ++attempts_;
    used_slots_ = std::popcount(taken);
    return ports_suffice();
  }
  Placed& placed = placed_[index];
  const Node& node = *placed.node;
  const unsigned allowed =
      node.results.empty() ? kAnyChannel : code_.temps[node.results[0]].channels;
  const auto attempt = [&](unsigned slots, unsigned channel) {
    if ((taken & slots) != 0 || attempts_ >= kMostAttempts) return false;
    placed.slots = slots;
    placed.channel = channel;
    return assign_slots(index + 1, taken | slots);
  };
  const auto best_of = [&](unsigned channels) {
    return *std::ranges::find_if(preferred_, [&](unsigned c) { return (channels >> c & 1) != 0; });
  };
  switch (node.slots) {
    case Slots::two:
      for (const unsigned c : preferred_) {
        if ((allowed >> c & 1) != 0 && attempt(0b11 << (c & 2), c)) return true;
      }
      return false;
    case Slots::three:
      if ((allowed & 0b0111) != 0) return attempt(0b0111, best_of(allowed & 0b0111));
      [[fallthrough]];
    case Slots::four: return attempt(0b1111, best_of(allowed));
    default: break;
  }
  if (node.slots != Slots::t) {
    for (const unsigned c : preferred_) {
      // A bundle narrower than a register lets each slot write any channel.
      const bool fits =
          rules_.vector_slots == kChannels ? (allowed >> c & 1) != 0 : c < rules_.vector_slots;
      if (fits && attempt(1 << c, (allowed >> c & 1) != 0 ? c : best_of(allowed))) return true;
    }
  }
  if (node.slots == Slots::vector || constant_count(node) > 2) return false;
  for (unsigned unit = kChannels; unit < kChannels + rules_.transcendental_slots; ++unit) {
    if ((taken >> unit & 1) == 0) return attempt(1 << unit, best_of(allowed));
  }
  return false;
}

bool Bundle::try_add(Placed candidate) {
  const Node& node = *candidate.node;
  const unsigned lds_bytes = node.uses_lds() ? std::max<unsigned>(node.memory.bytes, 4) : 0;
  if (lds_bytes_ + lds_bytes > kLdsBytesPerBundle) return false;
  auto literals = literals_;
  auto halves = constant_halves_;
  for (const Operand operand : node.operands) {
    if (operand.takes_literal()) add_once(literals, operand.value);
    if (operand.is_constant()) add_once(halves, operand.value / 2);
  }
  if (literals.size() > rules_.literals || halves.size() > rules_.constant_ports) return false;

  Few<std::pair<std::uint8_t, std::uint8_t>, 8> before;
  for (const Placed& placed : placed_) before.emplace_back(placed.slots, placed.channel);
  const unsigned used_before = used_slots_;
  placed_.push_back(std::move(candidate));
  attempts_ = 0;
  if (!assign_slots(0, 0)) {
    placed_.pop_back();
    for (std::size_t i = 0; i < placed_.size(); ++i)
      std::tie(placed_[i].slots, placed_[i].channel) = before[i];
    used_slots_ = used_before;
    return false;
  }
  literals_ = literals;
  constant_halves_ = halves;
  lds_bytes_ += lds_bytes;
  return true;
}

}  // namespace clscope::frontend::vliw
