// Turns LLVM's debug locations into the sites of program/sites.h.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <map>

#include "program/sites.h"

namespace llvm {
class DILocation;
class Function;
class Instruction;
}  // namespace llvm

namespace clscope::frontend {

// Finds sites in one kernel's table, and adds those that it lacks.
class SiteFinder {
 public:
  explicit SiteFinder(program::SiteTable& table);

  // SiteId::none if the location is null, or has no line.
  program::SiteId site_of(const llvm::DILocation* location);
  program::SiteId declaration_of(const llvm::Function& function);

 private:
  program::SiteId add(program::Frame frame, program::SiteId caller);
  void index(program::SiteId id);

  program::SiteTable& table_;
  llvm::DenseMap<const llvm::DILocation*, program::SiteId> by_location_;
  std::map<std::pair<program::SiteId, program::Frame>, program::SiteId> by_caller_;
  std::map<std::pair<std::uint32_t, program::Frame>, program::SiteId> by_line_;
};

// For build errors. They are empty where LLVM has no line.
program::Stack stack_of(const llvm::Instruction& instruction);
program::Stack stack_of(const llvm::Function& function);

// A file's name as frames have it: "./a/./b.h" is "a/b.h", and a header that came with the program
// has the name that #include gives it.
std::string frame_file_name(llvm::StringRef path);

}  // namespace clscope::frontend
