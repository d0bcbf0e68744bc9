#include "frontend/sites/site_finder.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Path.h>

#include "frontend/opencl_c/source_files.h"
#include "frontend/opencl_c/symbol_names.h"

namespace clscope::frontend {
namespace {

using program::SiteId;

llvm::StringRef source_name_of(const llvm::DISubprogram& function) {
  llvm::StringRef name = function.getName();
  name.consume_front(kKernelBodyPrefix);
  return name;
}

program::Frame frame_in(const llvm::DILocalScope& scope, std::uint32_t line) {
  const llvm::DISubprogram& function = *scope.getSubprogram();
  program::Frame frame{.file = frame_file_name(scope.getFilename()),
                       .line = line,
                       .function = source_name_of(function).str(),
                       .function_line = function.getLine()};
  // compile_unit() has Clang record the unit's number as its flags.
  if (const llvm::DICompileUnit* unit = function.getUnit())
    unit->getFlags().getAsInteger(10, frame.unit);
  return frame;
}

// The call that the location was inlined through, unless it is a kernel's call of its own body.
const llvm::DILocation* call_of(const llvm::DILocation& location) {
  for (const llvm::DILocation* call = location.getInlinedAt(); call != nullptr;
       call = call->getInlinedAt()) {
    const llvm::DISubprogram& callee = *location.getScope()->getSubprogram();
    const llvm::DISubprogram& caller = *call->getScope()->getSubprogram();
    const bool is_own_body = callee.getLine() == caller.getLine() &&
                             source_name_of(callee) == source_name_of(caller) &&
                             call->getInlinedAt() == nullptr;
    if (!is_own_body && call->getLine() != 0) return call;
  }
  return nullptr;
}

}  // namespace

SiteFinder::SiteFinder(program::SiteTable& table) : table_(table) {
  for (std::size_t id = 1; id < table.sites.size(); ++id) index(static_cast<SiteId>(id));
}

SiteId SiteFinder::site_of(const llvm::DILocation* location) {
  if (location == nullptr || location->getLine() == 0) return SiteId::none;
  if (const SiteId known = by_location_.lookup(location); known != SiteId::none) return known;
  const SiteId id =
      add(frame_in(*location->getScope(), location->getLine()), site_of(call_of(*location)));
  return by_location_[location] = id;
}

SiteId SiteFinder::declaration_of(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source == nullptr ? SiteId::none : add(frame_in(*source, source->getLine()), SiteId::none);
}

SiteId SiteFinder::add(program::Frame frame, SiteId caller) {
  if (const auto known = by_caller_.find({caller, frame}); known != by_caller_.end())
    return known->second;
  const program::Frame* kernel = &frame;
  for (SiteId outer = caller; outer != SiteId::none; outer = table_[outer].caller)
    kernel = &table_[outer].frame;
  const bool is_in_kernel_file = frame.file == kernel->file && frame.unit == kernel->unit;
  const std::uint32_t line = is_in_kernel_file ? frame.line : table_[caller].line;
  const auto id = static_cast<SiteId>(table_.sites.size());
  table_.sites.push_back({.frame = std::move(frame), .caller = caller, .line = line});
  index(id);
  return id;
}

void SiteFinder::index(SiteId id) {
  program::Site& site = table_.sites[static_cast<std::size_t>(id)];
  by_caller_.try_emplace({site.caller, site.frame}, id);
  site.first_alike = by_line_.try_emplace({site.line, site.frame}, id).first->second;
}

program::Stack stack_of(const llvm::Instruction& instruction) {
  program::SiteTable table;
  return table.position_of(SiteFinder(table).site_of(instruction.getDebugLoc().get())).stack;
}

program::Stack stack_of(const llvm::Function& function) {
  program::SiteTable table;
  return table.position_of(SiteFinder(table).declaration_of(function)).stack;
}

std::string frame_file_name(llvm::StringRef path) {
  if (path.consume_front(kHeaderFolder)) path.consume_front("/");
  llvm::SmallString<128> name(path);
  llvm::sys::path::remove_dots(name);
  return name.str().str();
}

}  // namespace clscope::frontend
