// What an expression's names mean at one line of a kernel: its variables, the work-item functions,
// and the debugger's own names, such as $exec and the registers.
#pragma once

#include "runtime/debug/debugged_launch.h"
#include "runtime/debug/expression/binder.h"

namespace clscope::runtime::debug {

// A line of one of the calls that a work-item is in.
struct StackFrame {
  ScopeId scope = 0;
  program::SiteId site = program::SiteId::none;
};

// Innermost first.
std::vector<StackFrame> frames_of(const SourceKernel& source, const Statement& statement);

class ScopeNames final : public Names {
 public:
  ScopeNames(DebuggedLaunch& launch, const StackFrame& frame) : launch_(launch), frame_(frame) {}

  // Each throws DebugError.
  Node parse(const std::string& expression) const;
  Term term_of(const std::string& expression) const { return bind(parse(expression), *this); }

  // The function's, as far as they are declared and not hidden. The outermost come first.
  std::vector<const program::ScopedVariable*> variables() const;
  Term term_of(const program::ScopedVariable& variable) const;

  Types& types() const override { return launch_.source.types; }
  Term find(const std::string& name) const override;
  ItemFunction item_function(const std::string& name) const override;

 private:
  std::optional<Term> find_own(const std::string& name) const;
  [[noreturn]] void reject(const std::string& name) const;

  DebuggedLaunch& launch_;
  StackFrame frame_;
};

}  // namespace clscope::runtime::debug
