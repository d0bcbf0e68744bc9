#include "frontend/sites/source_map.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Basic/SourceManagerInternals.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/sites/site_finder.h"

namespace clscope::frontend {

void SourceMap::add_unit(clang::SourceManager& files, const std::string& support_folder) {
  Unit& unit = units_.emplace_back();
  std::map<clang::FileID, const std::vector<clang::LineEntry>*> directives;
  for (const auto& [file, entries] : files.getLineTable()) directives[file] = &entries;

  for (unsigned index = 1; index < files.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = files.getLocalSLocEntry(index);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry) continue;
    const clang::FileID file =
        files.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
    const llvm::StringRef path = entry.getFile().getName();
    if (path.starts_with(support_folder) || path.starts_with("/<clscope>")) continue;

    std::string name = frame_file_name(path);
    const std::string own_name = name;
    Stretch stretch{.text = add_text(name, files.getBufferData(file))};
    if (file == files.getMainFileID()) unit.text = stretch.text;
    const auto end_stretch = [&](std::uint32_t last_text_line) {
      stretch.count = last_text_line + 1 - stretch.first_text_line;
      unit.stretches[name].push_back(stretch);
    };
    if (const auto found = directives.find(file); found != directives.end()) {
      for (const clang::LineEntry& directive : *found->second) {
        const std::uint32_t text_line = files.getLineNumber(file, directive.FileOffset);
        end_stretch(text_line);
        name = directive.FilenameID < 0
                   ? own_name
                   : frame_file_name(files.getLineTable().getFilename(directive.FilenameID));
        stretch.first_line = directive.LineNo;
        stretch.first_text_line = text_line + 1;
        stretch.is_renumbered = name != own_name || stretch.first_line != stretch.first_text_line;
      }
    }
    end_stretch(files.getLineNumber(file, files.getBufferData(file).size()));
  }
}

std::size_t SourceMap::add_text(const std::string& name, std::string_view text) {
  std::string unique = name;
  for (unsigned copy = 2;; ++copy) {
    const auto known = std::ranges::find(
        texts_, unique, [](const Text& each) -> const std::string& { return each.file.name; });
    if (known == texts_.end()) break;
    if (known->file.text == text) return known - texts_.begin();
    unique = name + " (" + std::to_string(copy) + ")";
  }
  Text& added = texts_.emplace_back(Text{{unique, std::string(text)}, {0}});
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') added.line_starts.push_back(at + 1);
  }
  return texts_.size() - 1;
}

bool SourceMap::declares_function(const Stretch& stretch, const program::Frame& frame) const {
  const Text& text = texts_[stretch.text];
  const std::uint32_t line = stretch.text_line_of(frame.function_line);
  if (!stretch.holds(frame.function_line) || line > text.line_starts.size()) return false;
  const llvm::StringRef declaration =
      llvm::StringRef(text.file.text).substr(text.line_starts[line - 1]).split('\n').first;
  // A template's name has its arguments.
  const llvm::StringRef name = llvm::StringRef(frame.function).split('<').first;
  const auto is_in_name = [&](std::size_t at) {
    return at < declaration.size() && (llvm::isAlnum(declaration[at]) || declaration[at] == '_');
  };
  for (std::size_t at = declaration.find(name); at != llvm::StringRef::npos;
       at = declaration.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) return true;
  }
  return false;
}

// A host that puts a preamble and `#line 1` before a source gives two lines each number. The right
// one is the first from the function's declaration on.
const SourceMap::Stretch* SourceMap::stretch_of(const program::Frame& frame) const {
  const auto& by_name = units_.at(frame.unit).stretches;
  const auto named = by_name.find(frame.file);
  if (named == by_name.end()) return nullptr;
  const Stretch* found = nullptr;
  const Stretch* after_declaration = nullptr;
  for (const Stretch& stretch : llvm::reverse(named->second)) {
    if (stretch.holds(frame.line)) after_declaration = &stretch;
    if (found == nullptr) found = after_declaration;
    if (after_declaration != nullptr && declares_function(stretch, frame)) return after_declaration;
  }
  return found;
}

void SourceMap::locate_frames(program::Program& program) const {
  for (std::size_t text = 0; text < texts_.size(); ++text) {
    if (units_.size() > 1 || text != units_.front().text)
      program.headers.push_back(texts_[text].file);
  }
  for (program::Kernel& kernel : program.kernels) {
    const std::size_t own_text = units_.at(kernel.code.sites[kernel.site].frame.unit).text;
    for (program::Site& site : llvm::drop_begin(kernel.code.sites.sites)) {
      program::Frame& frame = site.frame;
      const Stretch* stretch = stretch_of(frame);
      if (stretch == nullptr) {
        frame.header = frame.file;  // There is no such header, so nothing is quoted.
        continue;
      }
      if (stretch->text != own_text) frame.header = texts_[stretch->text].file.name;
      if (stretch->is_renumbered) frame.text_line = stretch->text_line_of(frame.line);
    }
  }
}

}  // namespace clscope::frontend
