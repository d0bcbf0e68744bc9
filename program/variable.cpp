#include "program/variable.h"

#include <array>

namespace clscope::program {

std::string_view name_of(Home home) {
  static constexpr std::array<std::string_view, 13> kNames = {"vector-register",
                                                              "scalar-register",
                                                              "indexed-registers",
                                                              "forwarded",
                                                              "constant-cache",
                                                              "lds",
                                                              "gds",
                                                              "scratch",
                                                              "vram",
                                                              "host-memory",
                                                              "immediate",
                                                              "optimized-out",
                                                              "unknown"};
  return kNames.at(static_cast<std::size_t>(home));
}

}  // namespace clscope::program
