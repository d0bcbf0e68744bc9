#include "runtime/engine/recording/captured_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.h"

namespace clscope::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSource = "source.cl";
constexpr const char* kLinkedPrefix = "linked-";

// Whether the capture may need this name for a file of its own.
bool is_reserved(const std::string& name) {
  return name.empty() || name == kSource || name.starts_with(kLinkedPrefix) ||
         name.starts_with('.') || name == "headers" || name.ends_with(".bin") ||
         name.ends_with(".toml");
}

// A header is saved beside source.cl, so that `--replace KERNEL=source.cl` finds it too. Different
// headers that have the same file name go to numbered folders.
class Headers {
 public:
  explicit Headers(const program::BuildRequest& request) {
    for (const program::SourceUnit& unit : request.units) {
      for (const auto* list : {&unit.headers, &unit.included_files}) {
        for (const program::SourceFile& header : *list) {
          std::vector<std::string_view>& texts = texts_[name_of(header)];
          if (std::ranges::count(texts, header.text) == 0) texts.push_back(header.text);
        }
      }
    }
  }

  bool has_namesakes() const {
    return std::ranges::any_of(texts_, [](const auto& entry) { return entry.second.size() > 1; });
  }

  launch_file::SavedSource::Files save(const std::vector<program::SourceFile>& headers,
                                       const fs::path& folder) const {
    launch_file::SavedSource::Files files;
    for (const program::SourceFile& header : headers) {
      const std::string file = file_for(header);
      fs::create_directories((folder / file).parent_path());
      support::write_file(folder / file, header.text);
      files.emplace(header.name, file);
    }
    return files;
  }

 private:
  static std::string name_of(const program::SourceFile& header) {
    return fs::path(header.name).filename();
  }

  std::string file_for(const program::SourceFile& header) const {
    std::string name = name_of(header);
    const std::vector<std::string_view>& texts = texts_.at(name);
    if (texts.size() == 1 && !is_reserved(name)) return name;
    return fmt::format("headers/{}/{}", std::ranges::find(texts, header.text) - texts.begin() + 1,
                       name);
  }

  std::map<std::string, std::vector<std::string_view>> texts_;  // By file name.
};

}  // namespace

launch_file::SavedProgram save_program(const KernelLaunch& work, const fs::path& folder) {
  const program::BuildRequest& request = work.executable->request;
  const Headers headers(request);
  launch_file::SavedProgram saved{.link_options = request.link_options,
                                  .address = work.executable->range.address()};
  unsigned linked = 0;
  for (const program::SourceUnit& unit : request.units) {
    launch_file::SavedSource source{
        .file = &unit == &work.unit() ? kSource : fmt::format("{}{}.cl", kLinkedPrefix, ++linked),
        .options = unit.options,
        .headers = headers.save(unit.headers, folder),
        .included = headers.save(unit.included_files, folder)};
    support::write_file(folder / source.file, unit.text);
    // #include "..." looks in the source's own folder first. Where that may decide between two
    // headers, the source must seem to be where it was.
    if (headers.has_namesakes())
      source.name = unit.name.empty() ? "<" + source.file + ">" : unit.name;
    // Otherwise it is enough that the folder is searched, as the current one always is.
    const fs::path own_folder = fs::path(unit.name).parent_path();
    if (const std::string option = launch_file::include_option(own_folder);
        !own_folder.empty() && !unit.included_files.empty() && !unit.options.ends_with(option)) {
      source.options += " " + option;
    }
    saved.sources.push_back(std::move(source));
  }
  return saved;
}

}  // namespace clscope::runtime
