// The remedies for a card that has too few waves: all the time, or while the last groups run. Each
// tries a step that an edit could take, and not the card's limit.
#include <fmt/format.h>

#include "sim/advice/reliefs.h"
#include "sim/advice/suspects.h"
#include "support/wording.h"

namespace clscope::sim::advice {
namespace {

// Of the waves that the launch could keep resident. With more on average, its tail is short.
constexpr double kFullEnough = 0.75;
constexpr std::uint64_t kMostRoundsWithTail = 8;
constexpr double kLeastIdleShare = 0.12;

void suspect_occupancy(Inquiry& inquiry) {
  const Inquiry::Entries entries = inquiry.found("low-occupancy");
  if (entries.empty()) return;
  const arch::Occupancy& now = inquiry.profile.launch.occupancy;
  arch::Device device = inquiry.profile.device;
  arch::GroupNeeds needs = inquiry.profile.launch.needs;
  std::string change;
  if (now.limited_by == arch::Limiter::lds) {
    const GroupUse& use = inquiry.group_use();
    const bool has_spare = use.has_finished && use.local_bytes <= needs.lds_bytes / 2;
    const std::uint64_t bytes = has_spare ? use.local_bytes : needs.lds_bytes / 2;
    change = has_spare
                 ? fmt::format("A group touches only {} of its {} bytes of LDS. With no more",
                               support::with_commas(bytes), support::with_commas(needs.lds_bytes))
                 : fmt::format("With half the LDS, {} bytes", support::with_commas(bytes));
    needs.lds_bytes = bytes;
  } else if (now.limited_by == arch::Limiter::group_slots) {
    change = "With larger groups";
    device.dispatch.max_groups_per_cu = now.max_waves_per_cu;
  } else if (now.limited_by == arch::Limiter::vector_registers) {
    needs.vector_registers -= std::max(now.next.vector_registers, needs.vector_registers / 3);
    change = fmt::format("With at most {} vector registers", needs.vector_registers);
  } else if (now.next.scalar_registers != 0) {
    needs.scalar_registers -= now.next.scalar_registers;
    change = fmt::format("With at most {} scalar registers", needs.scalar_registers);
  }
  const arch::Occupancy raised = arch::occupancy_of(device, needs);
  if (raised.waves_per_cu <= now.waves_per_cu) return;
  if (Suspect* added = inquiry.add(entries, [raised](Setup& setup) { setup.occupancy = raised; }))
    added->finding.cure = fmt::format("{}, it would hold {}.", change, raised.waves_per_cu);
}

Remedy dividing_among(std::uint64_t groups) {
  return [groups](Setup& setup) {
    setup.groups = groups;
    timing::Relief* relief = setup.keep(with_data_for_repeats());
    for (timing::TimedOp& op : setup.code.ops) {
      // Atomics meet in one place, however many groups there are.
      if (op.kind == timing::TimedOp::Kind::vector_memory &&
          op.memory->kind != program::AccessKind::atomic)
        op.relief = relief;
    }
  };
}

// With fewer groups than compute units, smaller groups would bring the idle ones in.
void suspect_large_groups(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const Launch& launch = profile.launch.launch;
  const program::Kernel& kernel = profile.launch.kernel();
  const std::uint64_t groups = profile.launch.execution.group_count();
  const std::uint64_t processors = profile.device.group_processors();
  if (2 * groups > processors || profile.launch.occupancy.waves_per_group == 1 ||
      kernel.required_group_size[0] != 0 || profile.launch.execution.local_bytes_per_group() != 0)
    return;
  // The last dimensions are cut first, so that neighbours in the first stay together.
  std::array<std::uint32_t, 3> size = launch.group_size;
  for (unsigned axis = launch.dimensions; axis-- > 0;) {
    while (size[axis] > 1 && (size[0] * size[1] * size[2] > profile.device.wave_size ||
                              launch.group_size[axis] % size[axis] != 0))
      --size[axis];
  }
  analysis::FindingList list = inquiry.new_list();
  list.add({kernel.site}, "large-groups", profile.running_cycles() / 2,
           fmt::format("The launch has {} for {} {}, so the others have no work.",
                       support::counted(groups, "group"), processors,
                       profile.device.cus_per_group() == 1 ? "compute units" : "WGPs"),
           fmt::format("Use groups of {}, which give the same results in this launch.",
                       fmt::join(std::span(size).first(launch.dimensions), " x ")));
  if (Suspect* added = inquiry.add(std::move(list).entries(),
                                   [size](Setup& setup) { setup.launch.group_size = size; }))
    added->must_keep_results = true;
}

void suspect_tail(Inquiry& inquiry) {
  const analysis::Profile& profile = inquiry.profile;
  const arch::Occupancy& occupancy = profile.launch.occupancy;
  const std::uint64_t groups = profile.launch.execution.group_count();
  const std::uint64_t processors = profile.device.group_processors();
  if (groups <= processors || groups > kMostRoundsWithTail * occupancy.resident_groups) return;
  // What the whole chip shares can be kept busy by a few of its compute units.
  for (const timing::Component shared :
       {timing::Component::vram, timing::Component::l2, timing::Component::atomics,
        timing::Component::infinity_cache, timing::Component::store_bus,
        timing::Component::host_reads}) {
    if (profile.utilisation.of(shared) * profile.cycles >= kFullEnough * profile.running_cycles())
      return;
  }
  const double most_waves = std::min(groups, occupancy.resident_groups) * occupancy.waves_per_group;
  const double resident =
      profile.totals.wave_ticks / timing::kClock / profile.running_cycles() / most_waves;
  const std::uint64_t round =
      groups > occupancy.resident_groups ? occupancy.resident_groups : processors;
  const std::uint64_t whole_rounds = (groups + round - 1) / round * round;
  const double idle = 1 - 1.0 * groups / whole_rounds;
  // One more group on a compute unit takes longer only if that unit is busy, or has no room for it.
  const bool is_misfit =
      idle >= kLeastIdleShare &&
      (groups > occupancy.resident_groups || profile.busiest_share() >= kFullEnough * (1 - idle));
  if (!is_misfit && (resident >= kFullEnough || groups < occupancy.resident_groups)) return;

  analysis::FindingList list = inquiry.new_list();
  const analysis::FindingList::Culprit kernel{profile.launch.kernel().site};
  if (is_misfit) {
    list.add(
        kernel, "poor-tail", idle * profile.running_cycles(),
        fmt::format("The card takes groups {} at a time, so the last {} of the {} leave much of "
                    "it idle.",
                    round, groups % round, groups),
        fmt::format("Divide the work among a multiple of {} groups, such as {}.", round,
                    whole_rounds));
  } else {
    list.add(kernel, "poor-tail", (1 - resident) * profile.running_cycles() / 2,
             fmt::format("The card is {} full on average: it waits for the slowest groups to end.",
                         support::percent(resident)),
             "Divide the work among twice the groups, or give them more equal shares.");
  }
  inquiry.add(std::move(list).entries(), dividing_among(is_misfit ? whole_rounds : 2 * groups));
}

}  // namespace

void suspect_too_few_waves(Inquiry& inquiry) {
  suspect_occupancy(inquiry);
  const timing::ActiveLaunch& launch = inquiry.profile.launch;
  if (launch.kernel().may_wait_for_other_groups || launch.kernel().syncs_all_groups) return;
  suspect_large_groups(inquiry);
  const Remedy doubling = dividing_among(2 * launch.execution.group_count());
  if (Suspect* added = inquiry.add(inquiry.found("small-launch"), doubling)) {
    added->finding.cure =
        "Split the work over more work-items (twice as many were tried), or run other kernels "
        "beside it on another queue.";
  }
  suspect_tail(inquiry);
}

}  // namespace clscope::sim::advice
