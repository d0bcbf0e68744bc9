#include "runtime/debug/source_program.h"

#include <algorithm>

#include "sim/checks/unused_values.h"
#include "sim/checks/unwritten.h"
#include "support/text.h"

namespace clscope::runtime::debug {
namespace {

using program::kNone;
using program::StatementKind;

std::uint32_t text_line_of(const program::Frame& frame) {
  return frame.text_line != 0 ? frame.text_line : frame.line;
}

bool has_only_braces(std::string line) {
  line.resize(std::min({line.find("//"), line.find("/*"), line.size()}));
  std::erase_if(line, [](char each) {
    return std::string_view("{}; \t\r").find(each) != std::string_view::npos;
  });
  return line.empty() || line.starts_with("else");
}

// Where a function starts in a file that has it in a string. Escapes and substitutions may change
// some of its lines, but not the first, and not half of them.
std::optional<std::uint32_t> line_of_copy(std::span<const std::string> function,
                                          std::span<const std::string> file) {
  std::optional<std::uint32_t> best;
  std::size_t most = function.size() / 2;
  for (std::size_t first = 0; first + function.size() <= file.size(); ++first) {
    const auto is_alike = [&](std::size_t line) {
      return file[first + line].find(support::trimmed(function[line])) != std::string::npos;
    };
    std::size_t alike = 0;
    for (std::size_t line = 0; line < function.size() && is_alike(0); ++line)
      alike += is_alike(line) ? 1 : 0;
    if (alike <= most) continue;
    most = alike;
    best = first + 1;
  }
  return best;
}

// The shadows of its variables are how the debugger knows which are uninitialised.
std::shared_ptr<sim::LoadedProgram> load(program::Program program) {
  constexpr std::uint64_t kDataAddress = 1ULL << 46;
  for (program::Kernel& kernel : program.kernels) {
    sim::excuse_unused_values(kernel);
    sim::follow_unwritten_values(kernel, sim::Buffers::count_as_written);
  }
  return std::make_shared<sim::LoadedProgram>(
      std::make_shared<program::Program>(std::move(program)), kDataAddress);
}

}  // namespace

SourceKernel::SourceKernel(const program::Kernel& compiled, const program::Program& program,
                           const std::string& own_text)
    : kernel(compiled),
      info(compiled.debug),
      types(info.types),
      statement_of_(compiled.code.blocks.size()) {
  lines_[""] = support::split(own_text, '\n');
  for (const program::SourceFile& header : program.headers)
    lines_[header.name] = support::split(header.text, '\n');
  for (const Statement& statement : info.statements) {
    statement_of_[statement.block] = index_of(statement);
    const program::Frame& frame = frame_of(statement.site);
    const std::vector<std::string>& lines = lines_of(frame);
    const std::uint32_t line = text_line_of(frame);
    const bool is_brace =
        statement.only_jumps && line - 1 < lines.size() && has_only_braces(lines[line - 1]);
    is_step_.push_back(statement.kind <= StatementKind::next_trip && !is_brace);
    std::uint32_t& last = last_lines_[function_of(frame)];
    last = std::max(last, line);
  }
  for (std::size_t block = 1; block < statement_of_.size(); ++block)
    statement_of_[block] = std::max(statement_of_[block], statement_of_[block - 1]);
}

ScopeId SourceKernel::function_of(ScopeId scope) const {
  while (info.scopes[scope].parent != 0) scope = info.scopes[scope].parent;
  return scope;
}

bool SourceKernel::is_within(ScopeId inner, ScopeId outer) const {
  for (; inner != kNone; inner = info.scopes[inner].caller) {
    if (function_of(inner) == function_of(outer)) return true;
  }
  return false;
}

SourceKernel::Function SourceKernel::function_of(const program::Frame& frame) {
  return {frame.header, text_line_of(frame) - (frame.line - frame.function_line)};
}

const std::vector<std::string>& SourceKernel::lines_of(const program::Frame& frame) const {
  static const std::vector<std::string> none;
  const auto found = lines_.find(frame.header);
  return found != lines_.end() ? found->second : none;
}

std::optional<std::uint32_t> SourceKernel::line_in(const std::string& file_text,
                                                   const program::Frame& frame) const {
  const Function function = function_of(frame);
  const auto last = last_lines_.find(function);
  const std::vector<std::string>& own = lines_of(frame);
  if (last == last_lines_.end() || function.second - 1 >= last->second || last->second > own.size())
    return std::nullopt;
  const auto [known, is_new] = found_.try_emplace({std::hash<std::string>()(file_text), function});
  if (is_new) {
    const std::vector<std::string> lines = support::split(file_text, '\n');
    known->second = line_of_copy(
        std::span(own).subspan(function.second - 1, last->second - function.second + 1), lines);
  }
  if (!known->second) return std::nullopt;
  return *known->second + text_line_of(frame) - function.second;
}

Place SourceKernel::place_of(program::SiteId site,
                             const std::map<std::string, std::string>& files) const {
  const program::Frame& frame = frame_of(site);
  Place place{.function = frame.function,
              .file = frame.file,
              .line = frame.line,
              .is_in_header = !frame.header.empty(),
              .text_line = text_line_of(frame)};
  if (place.text_line - 1 < lines_of(frame).size())
    place.text = lines_of(frame)[place.text_line - 1];
  for (const auto& [path, text] : files) {
    const std::optional<std::uint32_t> line = line_in(text, frame);
    if (!line) continue;
    place.path = path;
    place.path_line = *line;
  }
  return place;
}

SourceProgram::SourceProgram(program::Program program, const program::BuildRequest& request)
    : macros(program.macros), loaded(load(std::move(program))) {
  for (const program::SourceUnit& unit : request.units) units_.push_back(unit.text);
}

SourceKernel& SourceProgram::kernel(std::uint32_t index) {
  const program::Kernel& compiled = loaded->program().kernels.at(index);
  if (compiled.debug.statements.empty()) throw DebugError("it has no lines of source");
  return kernels_
      .try_emplace(index, compiled, loaded->program(),
                   units_.at(compiled.code.sites[compiled.site].frame.unit))
      .first->second;
}

}  // namespace clscope::runtime::debug
