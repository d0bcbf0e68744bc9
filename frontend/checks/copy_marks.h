// A pass of the compile for --check. It marks each asynchronous copy and each wait for one, and
// makes their events real: otherwise an event carries nothing, since every wait is a barrier.
#pragma once

namespace llvm {
class Module;
}

namespace clscope::frontend {

// For every compile. Clang aligns an event_t to 8 bytes, and gives it the type of a private
// pointer, which has 4. So it claims too much for every other element of an array of events.
void align_events(llvm::Module& module);

// Call it before the built-in functions are linked, which drops the events.
void mark_async_copies(llvm::Module& module);

}  // namespace clscope::frontend
