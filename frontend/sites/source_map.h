// Finds the text that a file's name and a line's number stand for. Debug information gives them as
// #line left them, and several units or stretches of one text may use the same.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "program/program.h"

namespace clang {
class SourceManager;
}

namespace clscope::frontend {

class SourceMap {
 public:
  // Records the user's files of the next unit, once Clang has read them all.
  void add_unit(clang::SourceManager& files, const std::string& support_folder);
  std::uint32_t unit_count() const { return units_.size(); }

  // Fills in Program::headers, and the `header` and `text_line` of every frame.
  void locate_frames(program::Program& program) const;

 private:
  struct Text {
    program::SourceFile file;  // No two have the same name.
    std::vector<std::size_t> line_starts;
  };

  // Consecutive lines of one text that have consecutive numbers under one name.
  struct Stretch {
    std::uint32_t first_line = 1;
    std::uint32_t count = 0;
    std::size_t text = 0;
    std::uint32_t first_text_line = 1;
    bool is_renumbered = false;  // By #line.

    bool holds(std::uint32_t line) const { return line - first_line < count; }
    std::uint32_t text_line_of(std::uint32_t line) const {
      return line - first_line + first_text_line;
    }
  };

  struct Unit {
    std::size_t text = 0;
    std::map<std::string, std::vector<Stretch>> stretches;  // By name, in the order of reading.
  };

  std::size_t add_text(const std::string& name, std::string_view text);
  const Stretch* stretch_of(const program::Frame& frame) const;
  bool declares_function(const Stretch& stretch, const program::Frame& frame) const;

  std::vector<Text> texts_;
  std::vector<Unit> units_;
};

}  // namespace clscope::frontend
