// Maths functions, divisions and 64-bit integers on the lines that keep the ALUs busy. What the
// cheaper form would cost only the compiler can say, so these are tried by building the kernel
// again.
#include <fmt/format.h>

#include <set>

#include "sim/advice/suspects.h"

namespace clscope::sim::advice {
namespace {

using program::CostlyKind;

// Of the running cycles. A build is dearer than other trials, so it takes more to ask for one.
constexpr double kLeastShareForBuild = 0.1;
constexpr std::size_t kMostInstructionsToBuild = 30000;

struct Wording {
  CostlyKind kind;
  std::string_view finding;
  std::string_view message;  // Takes the names of the line's operations.
  std::string_view cure;
};
constexpr std::array kWordings = {
    Wording{CostlyKind::function, "slow-function",
            "This line computes {} to full precision, in software.",
            "Use the native_ functions, if their error will do."},
    Wording{CostlyKind::float_division, "slow-division",
            "Each {} on floats is a sequence of instructions, for its range and precision.",
            "Use native_divide, if its error will do, or multiply by a reciprocal."},
    Wording{CostlyKind::integer_division, "slow-division",
            "Each {} by a variable is a long sequence of instructions: the card has no integer "
            "divider.",
            "Make the divisor known when compiling, with -D or reqd_work_group_size."},
    Wording{CostlyKind::wide_integer, "64-bit-arithmetic",
            "This line computes in 64 bits, though with 32 this launch gives the same results.",
            "Use uint or int in place of size_t and long."}};

// The cycles for which each line computes, as far as the launch waits for that.
std::map<program::SiteId, double> computing_cycles(const analysis::Profile& profile) {
  std::map<program::SiteId, double> lines;
  for (std::size_t i = 0; i < profile.instructions.size(); ++i) {
    const analysis::CauseShares& causes = profile.instructions[i];
    const double cycles = causes[Cause::alu] + causes[Cause::scalar] + causes[Cause::dependency];
    const program::MachineInstruction& machine = *profile.code.instructions[i].machine;
    if (machine.slots.empty()) lines[profile.sites()[machine.site].first_alike] += cycles;
    for (const program::VliwSlot& slot : machine.slots)
      lines[profile.sites()[slot.site].first_alike] += cycles / machine.slots.size();
  }
  return lines;
}

program::Rewrite rewrite_for(const timing::ActiveLaunch& active, CostlyKind kind) {
  const Launch& launch = active.launch;
  program::Rewrite rewrite{.kernel = active.kernel().name, .replaces = kind};
  if (kind != CostlyKind::integer_division) return rewrite;
  rewrite.global_size = launch.global_size;
  rewrite.group_size = launch.group_size;
  for (const Argument& argument : launch.arguments) {
    std::string& bytes = rewrite.arguments.emplace_back();
    if (const auto* value = std::get_if<ValueBytes>(&argument))
      bytes.assign(reinterpret_cast<const char*>(value->data()), value->size());
  }
  return rewrite;
}

}  // namespace

void suspect_costly_operations(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  if (profile.instructions.size() > kMostInstructionsToBuild) return;
  std::map<program::SiteId, double> cycles = computing_cycles(profile);
  for (const Wording& wording : kWordings) {
    std::map<program::SiteId, std::set<std::string>> names;
    for (const program::CostlyOperation& each : profile.launch.kernel().costly_operations) {
      if (each.kind == wording.kind) names[each.site].insert("`" + each.name + "`");
    }
    analysis::FindingList list = inquiry.new_list();
    program::Rewrite rewrite = rewrite_for(profile.launch, wording.kind);
    double total = 0;
    for (const auto& [site, of_line] : names) {
      total += cycles[site];
      rewrite.lines.push_back(profile.sites()[site].frame);
      list.add({site}, wording.finding, cycles[site],
               fmt::format(fmt::runtime(wording.message), fmt::join(of_line, " and ")),
               std::string(wording.cure));
    }
    if (total < kLeastShareForBuild * profile.running_cycles()) continue;
    if (Suspect* added = inquiry.add(std::move(list).entries(), nullptr)) {
      added->rewrite = std::move(rewrite);
      added->must_keep_results = wording.kind == CostlyKind::wide_integer;
    }
  }
}

}  // namespace clscope::sim::advice
