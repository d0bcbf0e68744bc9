// The compiles for --check and for the debugger insert calls of marker functions. These keep facts
// of the source through the light optimisation that follows, and wave/checks.cpp turns them into
// wave operations.
//
// A marker's name is one of the prefixes below, then its details and its result's type, with dots
// between.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/IRBuilder.h>

#include "program/notification.h"

namespace clscope::frontend {

inline constexpr llvm::StringRef kMarkerPrefix = "clscope.";
// Returns the value that a variable starts with. The detail is the variable's name.
inline constexpr llvm::StringRef kUnwritten = "clscope.unwritten";
// Every bit of the argument must have been written.
inline constexpr llvm::StringRef kExpectWritten = "clscope.expect_written";
// The argument is the first byte of a field, and at least one of its bits must have been written.
inline constexpr llvm::StringRef kExpectPartlyWritten = "clscope.expect_partly_written";
// The argument must be less than the array's length. The details are `read` or `write`, that
// length, and the variable's name.
inline constexpr llvm::StringRef kExpectIndex = "clscope.expect_index";
// Returns its first argument, as uninitialised where one of the others is. The detail is `each` if
// a vector's components stay apart, and otherwise `all`.
inline constexpr llvm::StringRef kShadowFrom = "clscope.shadow_from";
// The detail is a program::Notice. notify() makes it.
inline constexpr llvm::StringRef kNotify = "clscope.notify";
// Returns an event that the work-item has not had before.
inline constexpr llvm::StringRef kNewEvent = "clscope.new_event";
// For the debugger: a statement starts. The arguments are its kind, and whether it only jumps.
inline constexpr llvm::StringRef kStatement = "clscope.statement";
// For the debugger: the argument is the address of the variable in the call's kMarkerDetail.
inline constexpr llvm::StringRef kVariable = "clscope.variable";

// The kind of the metadata that holds what a marker's name cannot.
inline constexpr llvm::StringRef kMarkerDetail = "clscope.detail";

enum class MarkerEffect : std::uint8_t {
  none,  // It disappears if nothing uses its result.
  stays,
  barrier,  // It stays, as one call, and no access is merged across it.
};

llvm::CallInst* call_marker(llvm::IRBuilderBase& ir, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments, MarkerEffect effect);
bool is_marker(const llvm::Value& value, llvm::StringRef prefix = kMarkerPrefix);

// For not_finite and division_by_zero the values are the operation's result and operands, and for
// missing_return whether it has happened. `text` is Notification::text, but for an operation has
// one {} for each operand, however many components that has.
void notify(llvm::IRBuilderBase& ir, program::Notice notice,
            llvm::ArrayRef<llvm::Value*> values = {}, llvm::StringRef text = "");

// One that the source defines. The library's have no debug information.
bool is_source_function(const llvm::Function& function);
std::vector<llvm::Function*> source_functions(llvm::Module& module);
// The name of the built-in function that an instruction calls, as the source has it; or empty.
llvm::StringRef builtin_called_by(const llvm::Instruction& instruction);

}  // namespace clscope::frontend
