// LLVM 22's AMD back end makes wrong code for four shapes of program, as stepping that code shows.
// These functions keep the shapes away from it, and change nothing else.
#pragma once

namespace llvm {
class MachineFunction;
class Module;
class TargetMachine;
}  // namespace llvm

namespace clscope::frontend {

// Call it on the IR, just before the structuriser.
void avoid_faulty_shapes(llvm::Module& module, llvm::TargetMachine& machine);

// LLVM sinks a load past a barrier, towards its use, unless something in between may store. So
// while it sinks, an empty statement that may store stands before each fence.
void add_sink_stops(llvm::MachineFunction& function);
void remove_sink_stops(llvm::MachineFunction& function);

}  // namespace clscope::frontend
