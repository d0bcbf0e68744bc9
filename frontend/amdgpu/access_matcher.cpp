#include "frontend/amdgpu/access_matcher.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/CodeGen/MachineMemOperand.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/ir_support.h"
#include "program/access_coverage.h"

namespace clscope::frontend {
namespace {

using program::kNone;

unsigned bytes_taken(const AccessMatcher::Span& span) {
  unsigned bytes = 0;
  for (const program::AccessPart& part : span.parts) bytes += part.bytes;
  return bytes;
}

// Where an IR instruction loads from or stores to. Null if it does neither.
const llvm::Value* pointer_of(const llvm::Instruction& instruction, bool is_load) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction);
      copy != nullptr && is_load)
    return copy->getRawSource();
  if (const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return fill->getRawDest();
  return address_of(instruction);
}

// Whether an instruction on that address space may perform an access of this space.
bool reaches(unsigned address_space, program::Space space) {
  using program::Space;
  switch (address_space) {
    case kLocal: return space == Space::local;
    case kPrivate: return space == Space::private_;
    case kGeneric: return space == Space::generic;
    default: return space == Space::global || space == Space::constant;
  }
}

}  // namespace

AccessMatcher::AccessMatcher(const program::WaveCode& code, const Translation& translation)
    : code_(code),
      translation_(translation),
      blocks_(program::blocks_of_accesses(code)),
      addresses_(addresses_of(code)) {
  for (std::uint32_t access = 0; access < code.accesses.size(); ++access) {
    is_taken_.emplace_back(program::bytes_of(code.accesses[access]));
    neighbours_[neighbourhood_of(access)].push_back(access);
  }
}

// It takes an `or` of a constant for a sum, and lets nothing overflow. That is safe, since it only
// has to recognise the neighbours that the back end has already proved.
std::vector<AccessMatcher::Address> AccessMatcher::addresses_of(const program::WaveCode& code) {
  using program::Op;
  std::vector<Address> values;
  for (const program::Value& value : code.values) {
    const unsigned bits = value.width == program::Width::b64 ? 64 : 32;
    values.push_back(value.is_constant ? Address{0, llvm::SignExtend64(value.bits, bits)}
                                       : Address{llvm::hash_value(values.size())});
  }
  const auto sum = [](Address a, Address b, std::uint64_t times) {
    return Address{a.terms + b.terms * times,
                   static_cast<std::int64_t>(a.constant + b.constant * times)};
  };
  std::vector<Address> addresses(code.accesses.size());
  for (const program::Block& block : code.blocks) {
    for (const program::Instruction& each : block.instructions) {
      if (each.operands.empty()) continue;
      const Address a = values[each.operands.front()];
      const Address b = values[each.operands.back()];
      const Op op = each.op;
      if (is_access(op)) {
        addresses[each.immediate] = a;
      } else if (op == Op::add || op == Op::sub || (op == Op::bit_or && b.terms == 0)) {
        values[each.result] = sum(a, b, op == Op::sub ? -1 : 1);
      } else if ((op == Op::mul || op == Op::mul24_u || op == Op::mul24_s) && b.terms == 0) {
        values[each.result] = sum({}, a, b.constant);
      } else if (op == Op::shl && b.terms == 0) {
        values[each.result] = sum({}, a, 1ULL << (b.constant & 63));
      } else if (op == Op::zext || op == Op::sext || op == Op::low) {
        values[each.result] = a;
      }
    }
  }
  return addresses;
}

AccessMatcher::Neighbourhood AccessMatcher::neighbourhood_of(std::uint32_t access) const {
  const program::Access& described = code_.accesses[access];
  return {blocks_[access], described.space, described.kind == program::AccessKind::load,
          addresses_[access].terms};
}

// A copy of memory is loads and stores under one tag. Any other instruction's accesses are its own
// whatever their kind: an atomic that changes nothing may become a load.
std::uint32_t AccessMatcher::first_access_of(Tag tag, bool is_load) const {
  const auto found = translation_.accesses.find(tag);
  if (found == translation_.accesses.end()) return kNone;
  for (const std::uint32_t access : found->second) {
    const program::Access& described = code_.accesses[access];
    if ((described.kind == program::AccessKind::load) == is_load || described.is_atomic)
      return access;
  }
  return kNone;
}

// Among the IR instructions that access memory through the pointer: `expected`, or else the nearest
// to the block.
Tag AccessMatcher::nearest_user_of(const llvm::Value& pointer, Tag expected, program::BlockId block,
                                   bool is_load) const {
  Tag nearest = kNoTag;
  program::BlockId least_distance = kNone;
  for (const llvm::User* user : pointer.users()) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction == nullptr || pointer_of(*instruction, is_load) != &pointer) continue;
    const Tag tag = tag_of(*instruction);
    const std::uint32_t access = first_access_of(tag, is_load);
    if (access == kNone) continue;
    if (tag == expected) return tag;
    const program::BlockId distance =
        std::max(blocks_[access], block) - std::min(blocks_[access], block);
    if (distance >= least_distance) continue;
    least_distance = distance;
    nearest = tag;
  }
  return nearest;
}

// The operand's offset counts from its pointer, so that has the last word. Merging keeps the
// pointer of the lowest access and drops the scopes. Where two loads overlap, the bytes that they
// share may get the scope of one and the pointer of the other.
AccessMatcher::Span AccessMatcher::span_of(const llvm::MachineMemOperand* operand, Tag location,
                                           program::BlockId block, bool is_load) const {
  const Tag scope = operand != nullptr ? tag_of_scopes(operand->getAAInfo().Scope) : kNoTag;
  const Tag expected = first_access_of(scope, is_load) != kNone ? scope : location;
  const llvm::Value* pointer = operand != nullptr ? operand->getValue() : nullptr;
  const Tag user = pointer != nullptr && pointer->hasUseList()
                       ? nearest_user_of(*pointer, expected, block, is_load)
                       : kNoTag;
  Span span{.tag = user != kNoTag ? user : expected};
  span.anchor = first_access_of(span.tag, is_load);
  span.is_guess = span.tag != expected;
  if (span.anchor == kNone) return span;
  // Wave code moves a whole texel, whichever channels the instruction asks for.
  const program::Access& access = code_.accesses[span.anchor];
  span.bytes = program::bytes_of(access);
  if (operand == nullptr || access.space == program::Space::image) return span;
  span.offset = operand->getOffset();
  if (operand->getSize().hasValue()) span.bytes = operand->getSize().getValue();
  return span;
}

void AccessMatcher::take(Span& span, std::uint32_t access) {
  const std::int64_t own_start = addresses_[access].constant;
  const std::int64_t start = addresses_[span.anchor].constant + span.offset - own_start;
  const std::int64_t end =
      std::min<std::int64_t>(start + span.bytes, std::ssize(is_taken_[access]));
  for (std::int64_t byte = std::max<std::int64_t>(start, 0); byte < end; ++byte) {
    const bool is_filled = llvm::any_of(span.parts, [&](const program::AccessPart& part) {
      return own_start + byte >= start_of(part) && own_start + byte < start_of(part) + part.bytes;
    });
    if (is_filled || is_taken_[access][byte]) continue;
    is_taken_[access][byte] = true;
    if (span.parts.empty() || span.parts.back().access != access ||
        span.parts.back().offset + span.parts.back().bytes != byte)
      span.parts.push_back({access, static_cast<std::uint16_t>(byte)});
    ++span.parts.back().bytes;
  }
}

void AccessMatcher::take_own_bytes(Span& span) {
  if (span.is_guess) return;
  for (const std::uint32_t access : translation_.accesses.at(span.tag)) {
    if (neighbourhood_of(access) == neighbourhood_of(span.anchor)) take(span, access);
  }
}

// How many of the span's bytes lie in the accesses of its own IR instruction.
unsigned AccessMatcher::own_bytes_of(const Span& span) const {
  const std::int64_t start = addresses_[span.anchor].constant + span.offset;
  unsigned bytes = 0;
  for (const std::uint32_t access : translation_.accesses.at(span.tag)) {
    if (neighbourhood_of(access) != neighbourhood_of(span.anchor)) continue;
    const std::int64_t first = addresses_[access].constant;
    const std::int64_t end = std::min(start + span.bytes, first + std::ssize(is_taken_[access]));
    bytes += std::max<std::int64_t>(end - std::max(start, first), 0);
  }
  return bytes;
}

void AccessMatcher::take_other_bytes(Span& span) {
  if (bytes_taken(span) < span.bytes) {
    for (const std::uint32_t access : neighbours_.at(neighbourhood_of(span.anchor)))
      take(span, access);
    const bool is_copy = translation_.accesses.at(span.tag).size() > 1;
    if (is_copy) span.repeated_bytes = std::min(own_bytes_of(span), span.bytes - bytes_taken(span));
  }
  std::ranges::sort(span.parts, {}, [&](const auto& part) { return start_of(part); });
  // It still needs addresses.
  if (span.parts.empty()) span.parts.push_back({span.anchor});
}

std::optional<AccessMatcher::Span> AccessMatcher::take_chosen_load(
    const llvm::MachineMemOperand& operand, program::BlockId block) {
  const std::uint32_t bytes = operand.getSize().hasValue() ? operand.getSize().getValue() : 0;
  for (const program::Instruction& each : llvm::reverse(code_.blocks[block].instructions)) {
    if (each.op != program::Op::load) continue;
    const std::vector<bool>& is_taken = is_taken_[each.immediate];
    if (!reaches(operand.getAddrSpace(), code_.accesses[each.immediate].space) ||
        operand.getOffset() < 0 || operand.getOffset() + bytes > std::ssize(is_taken) ||
        is_taken[operand.getOffset()])
      continue;
    Span span{.anchor = each.immediate, .offset = operand.getOffset(), .bytes = bytes};
    take(span, span.anchor);
    return span;
  }
  return std::nullopt;
}

}  // namespace clscope::frontend
