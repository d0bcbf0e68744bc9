// A program as it was built for the debugger, with the texts of its sources.
#pragma once

#include <memory>

#include "program/build.h"
#include "runtime/debug/expression/tokens.h"
#include "runtime/debug/expression/types.h"
#include "runtime/debug/protocol.h"
#include "sim/exec/launch/loaded_program.h"

namespace clscope::runtime::debug {

using program::ScopeId;
using program::Statement;

// One kernel of it.
class SourceKernel {
 public:
  SourceKernel(const program::Kernel& compiled, const program::Program& program,
               const std::string& own_text);

  // The statement that a block starts; otherwise null.
  const Statement* starting_at(program::BlockId block) const {
    const Statement& statement = holding(block);
    return statement.block == block ? &statement : nullptr;
  }
  const Statement& holding(program::BlockId block) const {
    return info.statements[statement_of_[block]];
  }
  std::size_t index_of(const Statement& statement) const {
    return &statement - info.statements.data();
  }
  // Whether `step` stops there: it starts a line that has more than a brace on it.
  bool is_step(const Statement& statement) const { return is_step_[index_of(statement)]; }
  const program::Frame& frame_of(program::SiteId site) const {
    return kernel.code.sites[site].frame;
  }

  // The outermost scope of the same call of the same function.
  ScopeId function_of(ScopeId scope) const;
  // Whether `outer` is in the same call as `inner`, or in one of those that led to it.
  bool is_within(ScopeId inner, ScopeId outer) const;

  const std::vector<std::string>& lines_of(const program::Frame& frame) const;
  // The frame's line in a file that has the text of its function, as a program's own source may
  // have it within a string.
  std::optional<std::uint32_t> line_in(const std::string& file_text,
                                       const program::Frame& frame) const;
  // `files` are texts by path.
  Place place_of(program::SiteId site, const std::map<std::string, std::string>& files) const;

  const program::Kernel& kernel;
  const program::DebugInfo& info;
  Types types;

 private:
  // A function, by its text and its first line there.
  using Function = std::pair<std::string, std::uint32_t>;
  static Function function_of(const program::Frame& frame);

  std::vector<std::uint32_t> statement_of_;  // By block.
  std::vector<bool> is_step_;
  std::map<std::string, std::vector<std::string>> lines_;  // By header; the kernel's own by "".
  std::map<Function, std::uint32_t> last_lines_;
  // What line_in() has found: the function's first line in each file, by the hash of its text.
  mutable std::map<std::pair<std::size_t, Function>, std::optional<std::uint32_t>> found_;
};

class SourceProgram {
 public:
  // `program` was built from `request`, with BuildRequest::for_debugger.
  SourceProgram(program::Program program, const program::BuildRequest& request);

  SourceKernel& kernel(std::uint32_t index);

  const Macros macros;
  const std::shared_ptr<sim::LoadedProgram> loaded;

 private:
  std::vector<std::string> units_;
  std::map<std::uint32_t, SourceKernel> kernels_;
};

}  // namespace clscope::runtime::debug
