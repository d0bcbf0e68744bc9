#include "frontend/variables/wording.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "frontend/amdgpu/registers.h"

namespace clscope::frontend {
namespace {

using program::Home;
using program::Place;
using program::RegisterFile;
using program::RegisterRange;

constexpr std::size_t kMostListed = 6;

std::string listed(std::vector<std::string> items) {
  if (items.size() > kMostListed) {
    const std::size_t more = items.size() - kMostListed + 1;
    items.resize(kMostListed - 1);
    items.push_back(fmt::format("{} more", more));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

bool is_numbered(const Place& place) {
  return place.registers.size() == 1 && place.registers[0].file != RegisterFile::special &&
         place.detail == place_in(place.registers[0]).detail;
}

std::string explain_spill(const Places& places) {
  std::set<std::uint32_t> lines;
  for (const Place& place : places)
    lines.insert(place.spill_lines.begin(), place.spill_lines.end());
  std::vector<std::string> numbers;
  numbers.reserve(lines.size());
  for (const std::uint32_t line : lines) numbers.push_back(std::to_string(line));
  const std::string where = lines.empty()
                                ? ""
                                : fmt::format(" (stored and loaded at line{} {})",
                                              lines.size() > 1 ? "s" : "", listed(numbers));
  return "the registers ran out, so it is spilled to scratch, which is video memory" + where +
         "; fewer values alive at once, or a smaller reqd_work_group_size, would keep it in "
         "registers";
}

std::string explain_home(Home home, const SourceVariable& source, const Places& places,
                         const program::Target& target) {
  const bool is_argument = source.variable.is_argument;
  const bool moved = home != places.front().home;
  switch (home) {
    case Home::vector_register:
      if (source.is_aggregate)
        return "only ever indexed by constants, so each element is a register of its own";
      if (is_argument || (moved && places.front().home == Home::scalar_register))
        return "held in a vector register where the vector ALU computes with it";
      return target.is_vliw
                 ? "needed after the next bundle, so each work-item keeps it in a register"
                 : "computed by the vector ALU, so each work-item has its own copy in a vector "
                   "register";
    case Home::scalar_register:
      if (is_argument)
        return "an argument is the same for every work-item, so the wave loads it once, through "
               "the scalar cache, into scalar registers";
      if (source.variable.type.ends_with("bool"))
        return "a condition takes one bit for each lane, so a scalar register holds it for the "
               "whole wave";
      return moved ? "held in a scalar register where it is the same for the whole wave"
                   : "the same for every work-item of the wave, so one scalar register serves them "
                     "all";
    case Home::forwarded:
      return moved ? "also read straight from the previous bundle's results (PV or PS)"
                   : "used only by the next bundle, which reads it from PV or PS, so it needs no "
                     "register";
    case Home::constant_cache:
      return "known before the kernel starts, so the ALU reads it straight from the constant cache";
    case Home::scratch: return explain_spill(places);
    case Home::immediate:
      return "known when compiling, so it is part of the instructions that use it";
    default: return "";
  }
}

}  // namespace

std::string describe_places(const Places& places) {
  std::set<std::pair<RegisterFile, unsigned>> numbers;
  std::vector<std::string> others;
  for (const Place& place : places) {
    if (is_numbered(place)) {
      const RegisterRange& range = place.registers[0];
      for (unsigned number = range.first; number < range.first + range.count; ++number)
        numbers.emplace(range.file, number);
    } else if (!place.detail.empty() && !llvm::is_contained(others, place.detail)) {
      others.push_back(place.detail);
    }
  }
  std::vector<RegisterRange> runs;
  for (const auto& [file, number] : numbers) {
    if (!runs.empty() && runs.back().file == file &&
        runs.back().first + runs.back().count == number) {
      ++runs.back().count;
    } else {
      runs.push_back({file, static_cast<std::uint16_t>(number)});
    }
  }
  std::vector<std::string> names;
  names.reserve(runs.size());
  for (const RegisterRange& run : runs) names.push_back(place_in(run).detail);
  llvm::append_range(names, others);
  return listed(names);
}

std::string explain_value(const SourceVariable& source, const Places& places,
                          const program::Target& target) {
  std::vector<std::string> reasons;
  std::set<Home> explained;
  for (const Place& place : places) {
    if (!explained.insert(place.home).second) continue;
    const bool has_own = !place.reason.empty() && place.home != Home::scratch;
    std::string reason = has_own ? place.reason : explain_home(place.home, source, places, target);
    if (!reason.empty()) reasons.push_back(std::move(reason));
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

std::string describe_lds(const program::MemoryObject& object, const program::Target& target) {
  const std::uint64_t last = object.offset + std::max<std::uint64_t>(object.size, 1) - 1;
  const std::uint64_t words = last / 4 - object.offset / 4 + 1;
  const std::uint32_t banks = target.lds_banks;
  const std::string range = fmt::format("LDS {}..{}", object.offset, last);
  if (words >= banks) return fmt::format("{}, all {} banks", range, banks);
  if (words == 1) return fmt::format("{}, bank {}", range, object.offset / 4 % banks);
  return fmt::format("{}, banks {}..{}", range, object.offset / 4 % banks, last / 4 % banks);
}

}  // namespace clscope::frontend
