// An expression whose names and types have been resolved. It can then be evaluated quickly, in one
// lane after another.
#pragma once

#include <array>
#include <functional>

#include "runtime/debug/expression/types.h"
#include "runtime/debug/protocol.h"

namespace clscope::runtime::debug {

// Private memory is that of the lane at hand. The space is never generic.
struct Address {
  Space space = Space::global;
  std::uint64_t offset = 0;
};

// There is no value to show. The message stands in its place, as in "<uninitialised>".
class NoValue : public DebugError {
 public:
  using DebugError::DebugError;
};
// The address is outside all that the launch can reach.
class BadAddress : public NoValue {
 public:
  using NoValue::NoValue;
};

struct Lane;

class Memory {
 public:
  virtual ~Memory() = default;
  // Up to 8 bytes, zero-extended. Throws NoValue.
  virtual std::uint64_t read(const Lane& lane, const Address& at, unsigned bytes) const = 0;
  // Such as "in+12". Empty if the address is in no variable.
  virtual std::string label_of(const Address& at) const = 0;
};

// A work-item, for which an expression is evaluated.
struct Lane {
  const Memory* memory = nullptr;
  std::array<std::uint32_t, 3> group{};
  unsigned wave = 0;
  unsigned index = 0;
};

// What a value depends on. Only the last needs the kernel to run.
enum class Varies : std::uint8_t { by_launch, by_item, with_state };

struct Term {
  using Components = std::function<Scalar(const Lane&, unsigned component)>;

  TypeId type = 0;
  Varies varies = Varies::by_launch;
  Components value;                             // Unless it is an array or a struct.
  std::function<Address(const Lane&)> address;  // If it is in memory.
  Space space = Space::private_;                // Of that address. It may be generic.
};

Term constant(TypeId type, Scalar value);
Term in_memory(const Types& types, TypeId type, Space space,
               std::function<Address(const Lane&)> address);
// The part of a term in memory that starts `offset` bytes into it.
Term part_of(const Types& types, const Term& whole, TypeId type, std::uint64_t offset);
// Throws DebugError, which quotes `expression`, if the term has no address in that lane.
Address address_of(const Term& term, const Lane& lane, const std::string& expression);
// Where a pointer of this type and value points.
Address target_of(const SourceType& pointer, Scalar value);

}  // namespace clscope::runtime::debug
