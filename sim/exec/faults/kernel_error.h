// A bug found in a kernel while it ran.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "program/wave_code.h"

namespace clscope::sim {

enum class ErrorKind : std::uint8_t {
  out_of_bounds,
  misaligned,
  read_only,
  barrier_divergence,
  race,
  uninitialized,
  async_copy,
  write_only,
  mapped,
  nan,  // Or an infinity.
  division_by_zero,
  deadlock,
  stopped,  // Launch::stop ended it, at this line.
};

// A launch that could not finish is always reported.
constexpr bool can_be_suppressed(ErrorKind kind) {
  return kind != ErrorKind::deadlock && kind != ErrorKind::stopped;
}

// The spellings that reports use, by ErrorKind.
inline constexpr std::array<std::string_view, 13> kErrorKinds = {
    "out-of-bounds", "misaligned",    "read-only",        "barrier-divergence",
    "race",          "uninitialized", "async-copy",       "write-only",
    "mapped",        "nan",           "division-by-zero", "deadlock",
    "stopped"};

constexpr std::string_view name_of(ErrorKind kind) {
  return kErrorKinds.at(static_cast<std::size_t>(kind));
}

// What messages call an access.
constexpr std::string_view noun_of(program::AccessKind kind) {
  constexpr std::array kNouns = {"read", "write", "atomic update"};
  return kNouns.at(static_cast<std::size_t>(kind));
}

// Repeats at one place fold into one error, which names the lowest work-item that made it.
struct KernelError {
  ErrorKind kind = ErrorKind::out_of_bounds;
  std::string kernel;
  std::uint32_t line = 0;  // As in program::Site.
  std::string variable;
  std::array<std::uint64_t, 3> work_item{};
  std::uint64_t count = 1;
  std::string message;  // Whole: what happened, to which variable, in which work-item.
  program::Stack stack;
  bool is_hidden_by_lock_step = false;  // A race between lanes that this card runs together.
  bool has_work_item = true;            // False if it was found in a transfer or a map.
};

}  // namespace clscope::sim
