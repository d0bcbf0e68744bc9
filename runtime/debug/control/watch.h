// Some bytes of memory whose writes are watched: by a watchpoint, or to find the last of them.
#pragma once

#include "runtime/debug/debugged_launch.h"

namespace clscope::runtime::debug {

class Watch {
 public:
  struct Write {
    bool is_declaration() const { return after == "<uninitialised>"; }
    bool is_change() const { return before != after && !is_declaration(); }

    Mask lanes = 0;
    std::string before;
    std::string after;
  };

  // Of what the term is in this lane now. Throws DebugError if that is not in memory.
  Watch(DebuggedLaunch& launch, const Term& term, const Lane& lane, std::string text,
        std::uint32_t number);

  // Private and local memory, and the program's variables, last no longer than a group does here.
  bool is_in_buffer() const { return is_in_buffer_; }
  // Whether the launch has those bytes among its buffers.
  bool is_reached_by(const sim::Launch& launch) const;
  // Reads the value afresh, and gives it.
  const std::string& refresh(const GroupReplay& group);
  // Call it after each step of a wave, while the group logs its accesses.
  std::optional<Write> after_step(const GroupReplay& group, unsigned wave);

  std::uint32_t id;
  std::string expression;

 private:
  std::shared_ptr<SourceProgram> program_;  // It has the types.
  const Types* types_;
  Address at_;
  Term term_;
  unsigned wave_;
  unsigned lane_;
  bool is_in_buffer_ = false;
  std::string value_;
};

}  // namespace clscope::runtime::debug
