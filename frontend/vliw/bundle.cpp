#include "frontend/vliw/bundle.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

namespace clscope::frontend::vliw {
namespace {

constexpr unsigned kLdsBytesPerBundle = 8;
// Bounds the search: how many assignments of slots are tried for one new operation.
constexpr unsigned kMostAttempts = 12;

// A bundle reads its operands over three cycles, and in each cycle only one GPR for each channel.
// An operation's bank swizzle gives the cycle for each of its operands. The vector slots have six
// to choose from, and slot t has four.
using BankSwizzle = std::array<std::uint8_t, 3>;
constexpr std::array<BankSwizzle, 6> kVectorSwizzles = {
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
constexpr std::array<BankSwizzle, 4> kTSwizzles = {{{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}}};

// The registers that one slot reads.
struct SlotReads {
  struct GprRead {
    std::uint8_t operand;
    std::uint8_t channel;
    VregId vreg;
  };
  SmallVector<GprRead, 3> reads;
  bool in_t = false;
  // Slot t reads its constants in the first cycles, which are then closed to its GPR reads.
  unsigned constants = 0;
};

// The virtual register that is read in each cycle and channel.
using ReadPorts = std::array<std::array<VregId, kChannels>, 3>;

// Searches for a bank swizzle for each slot such that no two reads need the same port.
bool find_swizzles(std::span<const SlotReads> slots, const ReadPorts& ports) {
  if (slots.empty()) return true;
  const SlotReads& slot = slots.front();
  for (const BankSwizzle& swizzle :
       slot.in_t ? std::span<const BankSwizzle>(kTSwizzles) : kVectorSwizzles) {
    ReadPorts next = ports;
    const bool fits = std::ranges::all_of(slot.reads, [&](const SlotReads::GprRead& read) {
      VregId& port = next[swizzle[read.operand]][read.channel];
      if ((port != kNone && port != read.vreg) ||
          (slot.in_t && swizzle[read.operand] < slot.constants))
        return false;
      port = read.vreg;
      return true;
    });
    if (fits && find_swizzles(slots.subspan(1), next)) return true;
  }
  return false;
}

unsigned constant_count(const Operation& operation) {
  return std::ranges::count_if(operation.operands,
                               [](Operand operand) { return !operand.is_vreg(); });
}

// The slots of a bundle write at once, so two such writes would have no order.
bool may_write_same_element(const VliwCode& code, const Operation& a, const Operation& b) {
  if (a.chain != kArrayChain || b.chain != kArrayChain) return false;
  const VirtualRegister& x = code.vregs[a.results[0]];
  const VirtualRegister& y = code.vregs[b.results[0]];
  return x.kind == VirtualRegister::Kind::element && y.kind == x.kind && x.channels == y.channels &&
         (x.is_relative != y.is_relative || x.fixed_register == y.fixed_register);
}

template <class List>
void add_once(List& list, std::uint32_t item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

bool Bundle::ports_suffice() const {
  SmallVector<SlotReads, 8> slots;
  std::array<SmallVector<VregId, 8>, kChannels> wanted;
  for (const PlacedOperation& placed : placed_) {
    const Operation& operation = *placed.operation;
    // The slots of an fp64 operation read either all its low halves or all its high ones.
    const unsigned stride = operation.is_fp64 ? 2 : 1;
    for (unsigned half = 0; half < stride; ++half) {
      SlotReads slot{.in_t = placed.slots >> kChannels != 0,
                     .constants = constant_count(operation)};
      for (unsigned i = half; i < operation.operands.size(); i += stride) {
        const Operand operand = operation.operands[i];
        if (!operand.is_vreg() || placed.forwarded_from[i] != kNotForwarded) continue;
        const VirtualRegister& vreg = code_.vregs[operand.value];
        if (vreg.kind == VirtualRegister::Kind::queue) continue;
        const std::uint8_t channel = std::countr_zero(vreg.channels);
        slot.reads.push_back({static_cast<std::uint8_t>(i / stride), channel, operand.value});
        add_once(wanted[channel], operand.value);
        if (wanted[channel].size() > rules_.register_read_cycles) return false;
      }
      if (!slot.reads.empty()) slots.insert(slot.in_t ? slots.begin() : slots.end(), slot);
    }
  }
  // Bank swizzles exist only for three cycles. A made-up card with more is held only to the count
  // of reads above.
  if (rules_.register_read_cycles > 3) return true;
  ReadPorts ports;
  for (auto& cycle : ports) cycle.fill(kNone);
  return find_swizzles({slots.data(), slots.size()}, ports);
}

bool Bundle::assign_slots(std::size_t index, unsigned taken) {
  if (index == placed_.size()) {
    ++attempts_;
    used_slots_ = std::popcount(taken);
    return ports_suffice();
  }
  PlacedOperation& placed = placed_[index];
  const Operation& operation = *placed.operation;
  const unsigned allowed =
      operation.results.empty() ? kAnyChannel : code_.vregs[operation.results[0]].channels;
  const auto attempt = [&](unsigned slots, unsigned channel) {
    if ((taken & slots) != 0 || attempts_ >= kMostAttempts) return false;
    placed.slots = slots;
    placed.channel = channel;
    return assign_slots(index + 1, taken | slots);
  };
  const auto best_of = [&](unsigned channels) {
    return *std::ranges::find_if(preferred_, [&](unsigned c) { return (channels >> c & 1) != 0; });
  };
  switch (operation.slots) {
    case SlotDemand::two:
      for (const unsigned c : preferred_) {
        if ((allowed >> c & 1) != 0 && attempt(0b11 << (c & 2), c)) return true;
      }
      return false;
    case SlotDemand::three:
      if ((allowed & 0b0111) != 0) return attempt(0b0111, best_of(allowed & 0b0111));
      [[fallthrough]];
    case SlotDemand::four: return attempt(0b1111, best_of(allowed));
    default: break;
  }
  if (operation.slots != SlotDemand::t) {
    for (const unsigned c : preferred_) {
      // On a made-up card with fewer slots than channels, each slot may write any channel.
      const bool fits =
          rules_.vector_slots == kChannels ? (allowed >> c & 1) != 0 : c < rules_.vector_slots;
      if (fits && attempt(1 << c, (allowed >> c & 1) != 0 ? c : best_of(allowed))) return true;
    }
  }
  if (operation.slots == SlotDemand::vector || constant_count(operation) > 2) return false;
  for (unsigned unit = kChannels; unit < kChannels + rules_.transcendental_slots; ++unit) {
    if ((taken >> unit & 1) == 0) return attempt(1 << unit, best_of(allowed));
  }
  return false;
}

bool Bundle::try_add(PlacedOperation candidate) {
  const Operation& operation = *candidate.operation;
  const unsigned lds_bytes =
      operation.uses_lds() ? std::max<unsigned>(operation.memory.bytes, 4) : 0;
  if (lds_bytes_ + lds_bytes > kLdsBytesPerBundle) return false;
  for (const PlacedOperation& placed : placed_) {
    if (may_write_same_element(code_, operation, *placed.operation)) return false;
  }
  auto literals = literals_;
  auto halves = constant_halves_;
  for (const Operand operand : operation.operands) {
    if (operand.takes_literal()) add_once(literals, operand.value);
    if (operand.is_constant()) add_once(halves, operand.value / 2);
  }
  if (literals.size() > rules_.literals || halves.size() > rules_.constant_ports) return false;

  SmallVector<std::pair<std::uint8_t, std::uint8_t>, 8> before;
  for (const PlacedOperation& placed : placed_) before.emplace_back(placed.slots, placed.channel);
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
