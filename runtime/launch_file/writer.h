// Writes the launch file for one launch whose source and data are in files beside it.
#pragma once

#include "runtime/launch_file/launch_file.h"

namespace clscope::launch_file {

// All names of files are relative to the launch file.
struct SavedSource {
  using Files = std::map<std::string, std::string>;  // By the name that the compiler knows.

  std::string file;
  std::string name;  // What the compiler is to call it, if not by its file.
  std::string options;
  Files headers;   // As clCompileProgram was given them.
  Files included;  // Those that were found on disk.
};

struct SavedProgram {
  std::vector<SavedSource> sources;  // They are linked in this order.
  std::string link_options;
  std::uint64_t address = 0;
};

// A buffer or an image.
struct SavedBuffer {
  std::string name;
  ElementType type;  // Of a buffer.
  std::optional<runtime::ImageLayout> image;
  std::uint64_t address = 0;
  bool is_read_only = false;
  bool in_host_memory = false;
  Svm svm = Svm::none;
  std::uint64_t host_address = 0;  // Of shared virtual memory.
  std::string data_file;
  std::string expected_file;  // Empty if nothing is expected of it.
};

struct SavedLaunch {
  std::string device;  // A card's name, or a device file.
  SavedProgram program;
  // It has all its sizes, and all its arguments in order. Their names become comments, and one of
  // the kind `numbers` must be a single integer.
  LaunchSpec spec;
  std::vector<SavedBuffer> buffers;
};

// Buffers of floats get a tolerance, since another card may round their results differently.
std::string to_toml(const SavedLaunch& launch);

}  // namespace clscope::launch_file
