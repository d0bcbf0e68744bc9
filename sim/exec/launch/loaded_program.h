// A program on a device: its program-scope variables, and its kernels decoded for the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "program/program.h"

namespace clscope::sim {

class LoadedProgram {
 public:
  // Timing sees the program's data at `device_address`, which has room for data_bytes().
  LoadedProgram(std::shared_ptr<const program::Program> program, std::uint64_t device_address);
  ~LoadedProgram();

  static std::uint64_t data_bytes(const program::Program& program);
  const program::Program& program() const { return *program_; }

  struct State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<const program::Program> program_;
  std::unique_ptr<State> state_;
};

}  // namespace clscope::sim
