#include "frontend/homes/place_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace clscope::frontend::homes {
namespace {

namespace special = program::scalar_register;
using program::Home;
using program::Location;
using program::Storage;

std::string scalar_name(std::uint32_t number) {
  if (number < special::kVcc) return fmt::format("s{}", number);
  if (number < special::kTrapTemporaries) return number == special::kVcc ? "vcc_lo" : "vcc_hi";
  if (number < special::kM0) return fmt::format("ttmp{}", number - special::kTrapTemporaries);
  return number == special::kM0 ? "m0" : "scc";
}

std::string channel_name(std::string_view file, std::uint32_t index) {
  return fmt::format("{}{}.{}", file, index / 4, "xyzw"[index % 4]);
}

}  // namespace

Home PlaceNames::home_of(const Location& location) {
  switch (location.storage) {
    case Storage::scalar:
    case Storage::lane_mask: return Home::scalar_register;
    case Storage::scratch: return Home::scratch;
    case Storage::forwarded: return Home::forwarded;
    case Storage::argument: return Home::constant_cache;
    case Storage::immediate: return Home::immediate;
    default: return Home::vector_register;
  }
}

bool PlaceNames::are_neighbours(Location first, const Location& second) {
  if (first.storage == Storage::vector_lane) {
    ++first.lane;
  } else {
    first.index += first.storage == Storage::scratch || first.storage == Storage::argument ? 4 : 1;
  }
  return first == second;
}

std::string PlaceNames::name(const Location& at) const {
  switch (at.storage) {
    case Storage::vector:
      return is_vliw_ ? channel_name("R", at.index) : fmt::format("v{}", at.index);
    case Storage::scalar: return scalar_name(at.index);
    case Storage::lane_mask:
      if (wave_size_ == 32) return scalar_name(at.index);
      return at.index == special::kVcc ? "vcc" : fmt::format("s{}..s{}", at.index, at.index + 1);
    case Storage::vector_lane: return fmt::format("lane {} of v{}", at.lane, at.index);
    case Storage::scratch: return fmt::format("scratch+{}", at.index);
    case Storage::temporary: return channel_name("T", at.index);
    case Storage::forwarded:
      if (at.index < 4) return fmt::format("PV.{}", "xyzw"[at.index]);
      return at.index == 4 ? "PS" : fmt::format("PS{}", at.index - 3);
    case Storage::argument:
      return fmt::format("KC{}[{}].{}", at.lane, at.index / 16, "xyzw"[at.index / 4 % 4]);
    case Storage::immediate: break;
  }
  return fmt::format("{:#x}", at.index);
}

std::string PlaceNames::name(const program::Piece& piece) const {
  std::string whole = name(piece.location);
  if (piece.bits == 8) return fmt::format("byte {} of {}", piece.location_bit / 8, whole);
  if (piece.bits != 16) return whole;
  return fmt::format("{} half of {}", piece.location_bit == 0 ? "low" : "high", whole);
}

std::string PlaceNames::run_name(const Location& first, const Location& last) const {
  if (first == last) return name(first);
  if (first.storage == Storage::vector_lane)
    return fmt::format("lanes {}..{} of v{}", first.lane, last.lane, first.index);
  if (first.storage == Storage::scratch)
    return fmt::format("scratch+{}..{}", first.index, last.index + 3);
  return name(first) + ".." + name(last);
}

std::string PlaceNames::list(std::vector<Location> locations) const {
  std::ranges::sort(locations);
  locations.erase(std::unique(locations.begin(), locations.end()), locations.end());
  const auto follows = [&](const Location& before, const Location& after) {
    const bool is_numbered = after.storage == Storage::scalar
                                 ? after.index < special::kVcc
                                 : after.storage == Storage::scratch ||
                                       (!is_vliw_ && after.storage != Storage::lane_mask);
    return is_numbered && are_neighbours(before, after);
  };
  std::vector<std::string> names;
  for (std::size_t first = 0, end = 1; first < locations.size(); first = end++) {
    while (end < locations.size() && follows(locations[end - 1], locations[end])) ++end;
    std::string run = run_name(locations[first], locations[end - 1]);
    if (std::ranges::count(names, run) == 0) names.push_back(std::move(run));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace clscope::frontend::homes
