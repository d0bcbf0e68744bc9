// Saves the memory that a captured launch can reach: its buffers and images, and the shared virtual
// memory (SVM) that it is given or that pointers in any of those lead to.
#pragma once

#include <filesystem>

#include "runtime/engine/commands/command.h"
#include "runtime/launch_file/writer.h"

namespace clscope::runtime {

// Each function throws std::runtime_error.
class CapturedMemory {
 public:
  // Finds the memory of the command's launch, and saves nothing yet.
  explicit CapturedMemory(const Command& command);

  // For an argument that is a buffer, an image or a pointer.
  const launch_file::Argument& argument(std::size_t index) const { return arguments_.at(index); }
  const std::vector<launch_file::SavedBuffer>& buffers() const { return buffers_; }

  void save_inputs(const std::filesystem::path& folder) const;
  // Saves what the launch may have written, and has buffers() expect that.
  void save_results(const std::filesystem::path& folder);

 private:
  // A whole buffer, an image, or an allocation of SVM.
  struct Object {
    Ref<Memory> memory;
    bool is_written = false;
  };

  std::size_t add(const Ref<Memory>& whole, const program::Parameter& parameter);
  launch_file::Argument add_argument(const Command& command, std::size_t index);
  void add_shared_memory(const Command& command);

  std::vector<Object> objects_;
  std::vector<launch_file::SavedBuffer> buffers_;           // One for each object.
  std::map<std::size_t, launch_file::Argument> arguments_;  // By index.
};

}  // namespace clscope::runtime
