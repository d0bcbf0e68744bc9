// Saves chosen launches as launch files with their source and data, to be studied without the
// program that made them.
#pragma once

#include <filesystem>
#include <map>

#include "runtime/opencl/commands/event.h"

namespace clscope::runtime {

class Capture {
 public:
  // These save the inputs, and then the results. Each throws std::runtime_error.
  void before_launch(const Event& event);
  void after_launch(const Event& event, bool completed);

 private:
  struct Block {
    std::string name;
    Ref<Memory> memory;  // A whole buffer, or an image.
    std::string keys;
    bool is_written = false;
  };
  struct Pending {
    std::filesystem::path folder;
    std::string launch;  // The part of the launch file before its buffers.
    std::vector<Block> blocks;
  };

  static std::string describe_argument(const Event& event, std::size_t index, Pending& pending);
  static void write_launch_file(const Pending& pending, bool with_results);

  std::map<std::string, std::uint64_t> launches_;  // By kernel.
  std::map<std::uint64_t, Pending> pending_;       // By event.
};

}  // namespace clscope::runtime
