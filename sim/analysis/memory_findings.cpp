// Findings about accesses: bank and channel conflicts, poor coalescing, spills, scratch, atomics,
// host memory and the CompletePath.
#include <fmt/core.h>

#include <map>

#include "sim/analysis/findings.h"

namespace clscope::sim::analysis {
namespace {

using Culprit = FindingList::Culprit;

// The accesses of one line to one variable, over the whole launch. MemoryTally explains the counts.
struct Accesses {
  double cycles = 0;
  double contended_cycles = 0;  // The part that conflicts and queues caused.
  double runs = 0;              // By waves.
  double lanes = 0;
  double repeated_lanes = 0;
  double cost = 0;
  double ideal_cost = 0;
  double channel_wait = 0;
  double balanced_wait = 0;
  double host_bytes = 0;
  double scratch_bytes = 0;
  bool in_lds = false;
  bool is_atomic = false;
  bool is_spill = false;
  bool takes_complete_path = false;
  CostliestSite costliest;
};

// By the first of the sites that are alike, and by object.
using AccessesBySite = std::map<std::pair<program::SiteId, std::uint32_t>, Accesses>;

AccessesBySite gather_accesses(const Profile& profile) {
  constexpr std::uint32_t kSpills = program::kNone - 1;  // In place of an object.
  AccessesBySite sites;
  for (const TimedOp& op : profile.code.ops) {
    if (op.memory == nullptr || profile.memory_tally_of(op).lanes == 0) continue;
    const MemoryTally& tally = profile.memory_tally_of(op);
    const double scale = profile.scale_of(op);
    // Spills are strewn over a kernel, so they count together, at the costliest.
    const bool is_spill = op.memory->source == program::AddressSource::spill;
    Accesses& sum = is_spill ? sites[{program::SiteId::none, kSpills}]
                             : sites[{profile.sites()[op.site].first_alike, tally.object}];
    const double cycles = profile.cycles_of(op);
    sum.cycles += cycles;
    sum.costliest.add(op.site, cycles);
    sum.contended_cycles += profile.cycles_of(op, true);
    sum.runs += profile.totals.blocks[op.block].waves;
    sum.lanes += scale * tally.lanes;
    sum.repeated_lanes += scale * tally.repeated_lanes;
    sum.cost += scale * tally.cost;
    sum.ideal_cost += scale * tally.ideal_cost;
    sum.channel_wait += scale * tally.channel_wait;
    sum.balanced_wait += scale * tally.balanced_wait;
    sum.host_bytes += scale * tally.passed[Level::host_memory];
    sum.scratch_bytes += tally.is_scratch ? scale * tally.bytes : 0;
    sum.in_lds |= tally.busy[Component::lds] != 0;
    sum.is_atomic |= op.memory->kind == program::AccessKind::atomic;
    sum.is_spill |= is_spill;
    sum.takes_complete_path |= op.memory->path == program::MemoryPath::complete;
  }
  return sites;
}

// Checks the accesses of one site.
class SiteChecker {
 public:
  SiteChecker(const Profile& profile, Culprit culprit, const Accesses& sum, FindingList& findings)
      : profile_(profile),
        culprit_(std::move(culprit)),
        subject_(culprit_.variable.empty() ? "memory" : fmt::format("`{}`", culprit_.variable)),
        sum_(sum),
        findings_(findings) {}

  void run() {
    if (sum_.in_lds) return check_lds();
    if (sum_.is_spill) return report_spills();
    if (sum_.scratch_bytes > 0) return report_scratch();
    if (sum_.host_bytes > 0) report_host_memory();
    if (sum_.is_atomic) return report_atomics();
    if (sum_.takes_complete_path) report_complete_path();
    check_coalescing();
    check_channels();
  }

 private:
  void check_lds() {
    if (sum_.cost < 1.25 * sum_.ideal_cost) return;
    const std::string clocks = fmt::format("{:.1f} clocks of LDS where {:.1f} would do",
                                           sum_.cost / sum_.runs, sum_.ideal_cost / sum_.runs);
    if (sum_.is_atomic) {
      findings_.add(culprit_, "contended-atomics", sum_.contended_cycles,
                    fmt::format("Lanes meet on the same address or bank of {}: an atomic takes {}.",
                                subject_, clocks),
                    "Keep several copies, picked by the low bits of the local id, and add them up "
                    "at the end.");
      return;
    }
    findings_.add(
        culprit_, "bank-conflicts", sum_.contended_cycles,
        fmt::format("Lanes want different words of one bank of {}: a {:.3g}-way conflict, {}.",
                    subject_, sum_.cost / sum_.ideal_cost, clocks),
        fmt::format("Let neighbouring lanes use neighbouring words, or pad each row by one "
                    "element so that its stride is odd (there are {} banks of 4 bytes).",
                    profile_.device.lds.banks));
  }

  void report_spills() {
    findings_.add(
        culprit_, "spills", sum_.cycles,
        fmt::format(
            "{} vector registers are spilled, which moves {:.0f} bytes to and from scratch.",
            profile_.launch.kernel().resources.spilled_vector_registers, sum_.scratch_bytes),
        "Keep fewer values live at once, unroll less, or name a smaller reqd_work_group_size.");
  }

  void report_scratch() {
    findings_.add(
        culprit_, "scratch", sum_.cycles,
        fmt::format("{} is in scratch, which is video memory: this line moves {:.0f} bytes of it.",
                    subject_, sum_.scratch_bytes),
        "Index it with constants, make it smaller, or move it to __local.");
  }

  void report_host_memory() {
    findings_.add(culprit_, "host-memory", sum_.cycles,
                  fmt::format("{} is in host memory: this line moves {:.0f} bytes over the bus.",
                              subject_, sum_.host_bytes),
                  "If it is read more than once, copy it to a buffer in video memory first.");
  }

  void report_atomics() {
    // Atomics meet within a wave, or in the queue that all waves share.
    const double contended = std::max(sum_.repeated_lanes / sum_.lanes,
                                      sum_.contended_cycles / std::max(sum_.cycles, 1.0));
    findings_.add(
        culprit_, "contended-atomics", sum_.cycles * contended,
        fmt::format(
            "Atomics on {} queue up: {:.0f} of them, and those on one address go one at a time.",
            subject_, sum_.lanes),
        "Combine the values of a group in __local first, and make one global atomic for each "
        "group.");
  }

  void report_complete_path() {
    findings_.add(culprit_, "complete-path", sum_.contended_cycles,
                  fmt::format("Accesses of {} take the CompletePath, because the kernel has an "
                              "atomic or a store of fewer than 32 bits.",
                              subject_),
                  "Move those to another kernel, store whole dwords, or declare buffers that are "
                  "only read `const restrict`.");
  }

  void check_coalescing() {
    // An access that is merely misaligned makes one request more, which is no finding.
    if (sum_.cost < 1.75 * sum_.ideal_cost || sum_.cost < sum_.ideal_cost + 1.5 * sum_.runs) return;
    findings_.add(
        culprit_, "poor-coalescing", sum_.cycles * (1 - sum_.ideal_cost / sum_.cost),
        fmt::format(
            "A wave's access of {} makes {:.1f} requests where {:.1f} would carry its bytes.",
            subject_, sum_.cost / sum_.runs, sum_.ideal_cost / sum_.runs),
        "Let neighbouring work-items touch neighbouring elements: swap the indices, use a "
        "structure of arrays, or go through __local.");
  }

  // Only waits that are long, on channels that are mostly idle, show a conflict.
  void check_channels() {
    const bool has_conflict = sum_.channel_wait > 4 * sum_.balanced_wait &&
                              sum_.channel_wait > sum_.cost * timing::clocks(200) &&
                              profile_.utilisation.of(Component::vram) < 0.6;
    if (!has_conflict) return;
    const std::uint32_t channels = profile_.device.memory_channels();
    const std::uint32_t interleave = profile_.device.memory.interleave_bytes;
    findings_.add(
        culprit_, "channel-conflicts",
        sum_.contended_cycles * (1 - sum_.balanced_wait / sum_.channel_wait),
        fmt::format("Accesses of {} crowd into a few of the {} memory channels, or their banks.",
                    subject_, channels),
        fmt::format("Avoid strides that are a multiple of {} bytes: pad each row by {} bytes, or "
                    "stagger where groups start.",
                    channels * interleave, interleave));
  }

  const Profile& profile_;
  Culprit culprit_;
  std::string subject_;  // What sentences call the variable.
  const Accesses& sum_;
  FindingList& findings_;
};

}  // namespace

void find_memory_problems(const Profile& profile, FindingList& findings) {
  for (const auto& [key, accesses] : gather_accesses(profile)) {
    SiteChecker(profile, {accesses.costliest.site(), profile.launch.name_of(key.second)}, accesses,
                findings)
        .run();
  }
}

}  // namespace clscope::sim::analysis
