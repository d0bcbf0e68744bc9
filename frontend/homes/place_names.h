// How places are named: as the listing of the card's machine code names them.
#pragma once

#include <span>
#include <string>

#include "program/variable.h"

namespace clscope::frontend::homes {

class PlaceNames {
 public:
  PlaceNames(bool is_vliw, unsigned wave_size) : is_vliw_(is_vliw), wave_size_(wave_size) {}

  bool is_vliw() const { return is_vliw_; }
  static program::Home home_of(const program::Location& location);
  // Whether the second is the next register, channel, word or lane.
  static bool are_neighbours(program::Location first, const program::Location& second);
  // "v4", "R3.x", "scratch+16", "lane 3 of v40".
  std::string name(const program::Location& location) const;
  // The same, or for some of its bits "low half of v4" or "byte 2 of v4".
  std::string name(const program::Piece& piece) const;
  // Each once, with neighbours joined: "v4..v7, s2".
  std::string list(std::vector<program::Location> locations) const;

 private:
  std::string run_name(const program::Location& first, const program::Location& last) const;

  bool is_vliw_;
  unsigned wave_size_;
};

}  // namespace clscope::frontend::homes
