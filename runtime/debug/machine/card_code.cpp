#include "runtime/debug/machine/card_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/debug/expression/operators.h"
#include "sim/isa/machine_group.h"

namespace clscope::runtime::debug {
namespace {

using program::SiteId;
using program::Storage;

// Follows a range's `part`, such as ".position[2].hi", from the whole variable's claim.
bool narrow(Claim& claim, Types& types, TypeId type) {
  const std::vector<Token> tokens = tokens_of(claim.range->part);
  for (std::size_t at = 1; at < tokens.size(); at += tokens[at - 1].text == "[" ? 3 : 2) {
    const std::string& name = tokens[at].text;
    const SourceType& whole = types[type];
    std::uint64_t index = 0;
    if (whole.kind == TypeKind::record) {
      const std::optional<program::Member> member = types.member_of(type, name);
      if (!member) return false;
      claim.offset += member->offset;
      type = member->type;
      continue;
    }
    if (whole.kind == TypeKind::array) {
      index = std::stoul(name);
    } else if (whole.kind == TypeKind::vector) {
      index = components_named(name, whole.count).at(0);
    } else {
      index = name == "hi" ? 1 : 0;
    }
    type = whole.count != 0 ? whole.element : types.scalar(TypeKind::unsigned_integer, 4);
    claim.offset += index * types[type].bytes;
  }
  claim.type = &types[type];
  return true;
}

}  // namespace

CardCode::CardCode(const sim::Launch& launch, SourceKernel& source)
    : state_(launch), source_(source), instructions_(by_position(state_.kernel.machine)) {
  std::map<program::Stack, SiteId> by_stack;
  const program::SiteTable& theirs = source.kernel.code.sites;
  for (std::size_t id = 1; id < theirs.sites.size(); ++id)
    by_stack.emplace(theirs.position_of(static_cast<SiteId>(id)).stack, static_cast<SiteId>(id));
  for (std::size_t id = 0; id < kernel().code.sites.sites.size(); ++id)
    source_sites_.push_back(
        by_stack[kernel().code.sites.position_of(static_cast<SiteId>(id)).stack]);
  for (ScopeId scope = 0; scope < source.info.scopes.size(); ++scope) {
    for (const program::ScopedVariable& variable : source.info.scopes[scope].variables) {
      if (variable.object == program::kNone) add_claims(scope, variable);
    }
  }
  std::ranges::sort(claims_, {}, [](const Claim& each) {
    return std::tie(each.offset, each.range->from, each.range->place);
  });
}

void CardCode::add_claims(ScopeId scope, const program::ScopedVariable& variable) {
  for (const program::Variable& own : kernel().variables) {
    if (own.name != variable.name || own.line != variable.line) continue;
    for (const program::HomeRange& range : own.ranges) {
      Claim claim{&range, &variable, scope, variable.offset};
      const bool is_of_call =
          range.call == SiteId::none ||
          source_sites_[static_cast<std::size_t>(range.call)] == source_.info.scopes[scope].call;
      if (is_of_call && narrow(claim, source_.types, variable.type)) claims_.push_back(claim);
    }
  }
}

bool CardCode::belongs_to(std::uint32_t position, SiteId site) const {
  const auto leads_there = [&](SiteId own) {
    while (own != SiteId::none && source_sites_[static_cast<std::size_t>(own)] != site)
      own = kernel().code.sites[own].caller;
    return own != SiteId::none;
  };
  const program::MachineInstruction* instruction = instructions_.at(position);
  return instruction != nullptr &&
         (leads_there(instruction->site) ||
          std::ranges::any_of(instruction->slots, leads_there, &program::VliwSlot::site));
}

SiteId CardCode::site_of(std::uint32_t position) const {
  return source_sites_[static_cast<std::size_t>(instructions_.at(position)->site)];
}

const std::vector<const Claim*>& CardCode::claims_at(std::uint32_t position) const {
  const auto [entry, is_new] = by_position_.try_emplace(position);
  for (std::size_t index = 0; is_new && index < claims_.size(); ++index) {
    if (claims_[index].is_at(position)) entry->second.push_back(&claims_[index]);
  }
  return entry->second;
}

const program::Variable* CardCode::variable_like(const std::string& name,
                                                 std::uint32_t line) const {
  const auto found = std::ranges::find_if(kernel().variables, [&](const program::Variable& each) {
    return each.name == name && each.line == line;
  });
  return found != kernel().variables.end() ? &*found : nullptr;
}

std::optional<std::uint64_t> CardCode::address_of(const program::MemoryObject& object,
                                                  std::uint64_t offset) const {
  for (std::size_t index = 0; index < kernel().objects.size(); ++index) {
    const program::MemoryObject& own = kernel().objects[index];
    if (own.kind == object.kind && own.name == object.name && own.size == object.size)
      return state_.regions[index].start + offset;
  }
  return std::nullopt;
}

std::vector<Register> CardCode::registers() const {
  namespace special = program::scalar_register;
  constexpr unsigned kClauseTemporaries = 4;
  const program::Resources& used = kernel().resources;
  std::vector<Register> all;
  if (sim::is_terascale(kernel().machine)) {
    for (std::uint32_t index = 0; index < std::max(used.vector_registers, 2U); ++index)
      all.push_back({fmt::format("R{}", index), {Storage::vector, 4 * index}, 4});
    for (std::uint32_t index = 0; index < kClauseTemporaries; ++index)
      all.push_back({fmt::format("T{}", index), {Storage::temporary, 4 * index}, 4});
    all.insert(all.end(), {{"PV", {Storage::forwarded, 0}, 4}, {"PS", {Storage::forwarded, 4}}});
    return all;
  }
  for (std::uint32_t index = 0; index < used.vector_registers; ++index)
    all.push_back({fmt::format("v{}", index), {Storage::vector, index}});
  for (std::uint32_t index = 0; index < std::min(used.scalar_registers, special::kVcc); ++index)
    all.push_back({fmt::format("s{}", index), {Storage::scalar, index}});
  all.insert(all.end(), {{"vcc_lo", {Storage::scalar, special::kVcc}},
                         {"vcc_hi", {Storage::scalar, special::kVcc + 1}},
                         {"m0", {Storage::scalar, special::kM0}},
                         {"scc", {Storage::scalar, special::kScc}}});
  return all;
}

}  // namespace clscope::runtime::debug
