#include "frontend/opencl_c/source_files.h"

#include <llvm/ADT/StringSet.h>

#include "support/served_folder.h"

namespace clscope::frontend {
namespace {

namespace vfs = llvm::vfs;

class RecordingDisk : public vfs::ProxyFileSystem {
 public:
  RecordingDisk(bool is_sealed, std::string support_folder, std::vector<program::SourceFile>& found,
                std::vector<std::string>& missing)
      : ProxyFileSystem(vfs::getRealFileSystem()),
        is_sealed_(is_sealed),
        support_folder_(std::move(support_folder)),
        found_(found),
        missing_(missing) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    if (!look_for(path.str())) return std::errc::no_such_file_or_directory;
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (!look_for(path.str())) return std::errc::no_such_file_or_directory;
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  // Returns whether Clang may see the path. A file is recorded before Clang reads it, so that an
  // edit in between makes the cached result a miss.
  bool look_for(const std::string& path) {
    if (path.starts_with(support_folder_) &&
        path.find("..", support_folder_.size()) == std::string::npos)
      return true;
    if (path.starts_with("/<") || !support::is_served(path)) return false;
    // Clang takes for granted that the current folder exists.
    if (is_sealed_) return path == ".";
    if (!seen_.insert(path).second) return true;
    const llvm::ErrorOr<vfs::Status> entry = ProxyFileSystem::status(path);
    if (!entry) {
      missing_.push_back(path);
    } else if (entry->isRegularFile()) {
      if (const auto text = getUnderlyingFS().getBufferForFile(path))
        found_.push_back({path, (*text)->getBuffer().str()});
    }
    return true;
  }

  bool is_sealed_;
  std::string support_folder_;
  std::vector<program::SourceFile>& found_;
  std::vector<std::string>& missing_;
  llvm::StringSet<> seen_;
};

}  // namespace

std::string display_name(const program::SourceUnit& unit) {
  if (unit.name.empty()) return "<source>";
  return unit.name.starts_with('-') ? "./" + unit.name : unit.name;
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> source_files(
    const program::SourceUnit& unit, const std::vector<program::SourceFile>& in_memory,
    const std::string& support_folder, std::vector<program::SourceFile>& found,
    std::vector<std::string>& missing) {
  auto files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      llvm::makeIntrusiveRefCnt<RecordingDisk>(unit.is_sealed, support_folder, found, missing));
  auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  const auto add = [&](const llvm::Twine& path, llvm::StringRef text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  };
  add(display_name(unit), unit.text);
  for (const program::SourceFile& header : unit.headers)
    add(kHeaderFolder + "/" + header.name, header.text);
  for (const auto* list : {&in_memory, &unit.included_files}) {
    for (const program::SourceFile& file : *list) add(file.name, file.text);
  }
  return files;
}

}  // namespace clscope::frontend
