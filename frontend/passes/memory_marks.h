// Records which __local variable or private array each access derives from, for bounds checks and
// for homes. This must be done between the optimiser and the back end, which merges a kernel's
// __local variables into one struct and may move a private array to registers or the LDS.
//
// A mark is an index into the list of objects, and an access carries it as metadata.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include <cstdint>
#include <string>
#include <vector>

#include "program/wave_code.h"

namespace llvm {
class DILocation;
class DIVariable;
class Function;
class Instruction;
class Module;
class Value;
}  // namespace llvm

namespace clscope::frontend {

// A __local or __gds variable, or a private variable that the optimiser left in memory.
struct MarkedObject {
  std::string kernel;
  std::string name;
  std::vector<const llvm::DIVariable*> variables;
  std::vector<std::uint64_t> first_bits;  // For each of those, of the part that a private one is.
  bool is_local = false;
  // Its IR global is then removed, and `offset` is its address in the GDS.
  bool is_in_gds = false;
  bool is_indexed_at_run_time = false;
  std::uint64_t size = 0;
  // The name of the IR global or alloca that contains it, `offset` bytes in.
  std::string holder;
  std::uint32_t offset = 0;
  // What `holder` was before the back end ran.
  std::string source_holder;
  // The source locations of its accesses.
  llvm::SmallPtrSet<const llvm::DILocation*, 4> access_sites;
};

class MemoryMarks {
 public:
  // Lists the objects, marks each access, and gives the GDS variables their addresses.
  explicit MemoryMarks(llvm::Module& module);

  // Call these on either side of LLVM's amdgpu-lower-module-lds pass, to learn where it puts each
  // variable.
  void before_lds_layout(llvm::Module& module);
  void after_lds_layout();
  // A pass that replaces an access drops its mark but keeps its source location. This marks such
  // accesses again.
  void mark_new_accesses(llvm::Module& module) const;

  const std::vector<MarkedObject>& objects() const { return objects_; }
  // The index of the object that an access is marked with, or kNone.
  static std::uint32_t mark_of(const llvm::Instruction& access);

 private:
  void mark_kernel(llvm::Function& kernel);
  void lay_out_gds(llvm::Module& module);

  std::vector<MarkedObject> objects_;
  // The mark of the accesses at each source location; kNone where they differ.
  llvm::DenseMap<const llvm::DILocation*, std::uint32_t> by_site_;
  // For each __local variable, a temporary instruction that uses its address. The LDS layout
  // rewrites that operand like any other, which reveals the variable's new place.
  std::vector<std::pair<std::uint32_t, llvm::Instruction*>> probes_;
};

}  // namespace clscope::frontend
