// Follows __local variables and private arrays through the back end, which merges the former into
// one struct and may move the latter to registers or the LDS.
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

struct MarkedObject {
  std::string kernel;
  std::string name;
  std::vector<const llvm::DIVariable*> variables;
  bool is_local = false;
  bool is_in_gds = false;  // It then has no holder, and its address is `offset`.
  bool is_indexed_at_run_time = false;
  std::uint64_t size = 0;
  std::string holder;         // The name of the IR global or alloca that it lies in.
  std::uint32_t offset = 0;   // Within the holder.
  std::string source_holder;  // The holder before the back end.
  llvm::SmallPtrSet<const llvm::DILocation*, 4> access_sites;
};

class MemoryMarks {
 public:
  // Lists the objects, and marks each access with the one that it derives from.
  explicit MemoryMarks(llvm::Module& module);

  // Called on either side of LLVM's pass that lays out the LDS.
  void before_lds_layout(llvm::Module& module);
  void after_lds_layout();
  // Marks the accesses that passes have made since, by their place in the source.
  void renew(llvm::Module& module) const;

  const std::vector<MarkedObject>& objects() const { return objects_; }
  // The index of the object that an access is marked with, or kNone.
  static std::uint32_t mark_of(const llvm::Instruction& access);

 private:
  void mark_kernel(llvm::Function& kernel);
  void lay_out_gds(llvm::Module& module);

  std::vector<MarkedObject> objects_;
  llvm::DenseMap<const llvm::DILocation*, std::uint32_t> by_site_;  // kNone where two share one.
  std::vector<std::pair<std::uint32_t, llvm::Instruction*>> probes_;
};

}  // namespace clscope::frontend
