// Finds the operations of the user's own code that take many instructions and have a cheaper
// relative. For a trial of advice, it puts that relative in their place, as the author could.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "program/build.h"

namespace llvm {
class Module;
}

namespace clscope::frontend {

// Call the functions in this order.
class CostlyOperations {
 public:
  // The rewrite may be empty.
  explicit CostlyOperations(const program::Rewrite& rewrite) : rewrite_(rewrite) {}

  // While the module holds the user's code alone. A rewrite removes the other kernels.
  void read_source(llvm::Module& module);
  // Once every call is inlined, and variables are values. Throws BuildError if a rewrite of
  // divisions finds no divisor that the launch makes a constant.
  void fold_divisors(llvm::Module& module) const;
  // Once the kernels have their sites.
  void add_to(program::Program& program) const;

 private:
  using Line = std::tuple<std::uint32_t, std::string, std::uint32_t>;  // A unit, a file and a line.
  static Line line_of(const program::Frame& frame) { return {frame.unit, frame.file, frame.line}; }

  const program::Rewrite& rewrite_;
  std::map<Line, std::set<std::pair<program::CostlyKind, std::string>>> found_;
};

}  // namespace clscope::frontend
