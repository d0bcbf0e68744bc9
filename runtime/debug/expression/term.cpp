#include "runtime/debug/expression/term.h"

#include "program/argument_block.h"

namespace clscope::runtime::debug {

Term constant(TypeId type, Scalar value) {
  return {type, Varies::by_launch, [value](const Lane&, unsigned) { return value; }};
}

Term in_memory(const Types& types, TypeId type, Space space,
               std::function<Address(const Lane&)> address) {
  Term term{type, Varies::with_state, nullptr, std::move(address), space};
  const SourceType& component = types[types.component_of(type)];
  if (!is_number(component) && component.kind != TypeKind::pointer) return term;
  term.value = [&component, address = term.address](const Lane& lane, unsigned index) {
    Address at = address(lane);
    at.offset += index * component.bytes;
    return from_bits(lane.memory->read(lane, at, component.bytes), component);
  };
  return term;
}

Term part_of(const Types& types, const Term& whole, TypeId type, std::uint64_t offset) {
  return in_memory(types, type, whole.space, [address = whole.address, offset](const Lane& lane) {
    Address at = address(lane);
    at.offset += offset;
    return at;
  });
}

Address address_of(const Term& term, const Lane& lane, const std::string& expression) {
  if (!term.address)
    throw DebugError("'" + expression + "' is not a variable, or a place in memory.");
  try {
    return term.address(lane);
  } catch (const NoValue& error) {
    throw DebugError("The address of '" + expression + "' is not known: " + error.what());
  }
}

Address target_of(const SourceType& pointer, Scalar value) {
  if (pointer.space != Space::generic) return {pointer.space, value};
  const auto offset = static_cast<std::uint32_t>(value);
  if (value >> 32 == program::kLocalAperture) return {Space::local, offset};
  if (value >> 32 == program::kPrivateAperture) return {Space::private_, offset};
  return {Space::global, value};
}

}  // namespace clscope::runtime::debug
