// The files that Clang sees while it compiles one unit: those that came with the unit, in front of
// the disk. What Clang looks for on the disk is recorded, found or not, because the result of the
// build depends on both.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <string>
#include <vector>

#include "program/build.h"

namespace clscope::frontend {

// The unit's embedded headers are in this folder, which exists only in memory.
inline constexpr llvm::StringRef kHeaderFolder = "/<headers>";

// The file name under which a unit appears in build logs and debug information.
std::string display_name(const program::SourceUnit& unit);

// `in_memory` are further files that stand in front of the disk. What is found on the disk, outside
// the support folder, is added to `found`, and what is not to `missing`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> source_files(
    const program::SourceUnit& unit, const std::vector<program::SourceFile>& in_memory,
    const std::string& support_folder, std::vector<program::SourceFile>& found,
    std::vector<std::string>& missing);

}  // namespace clscope::frontend
