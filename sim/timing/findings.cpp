#include "sim/timing/findings.h"

#include <fmt/core.h>

#include <map>

namespace clscope::sim::timing {
namespace {

using program::AccessKind;

constexpr double kLeastShare = 0.02;  // Of the time for which waves run.
constexpr std::size_t kMostFindings = 12;

// The accesses of one line to one variable, over the whole launch.
struct Accesses {
  double cycles = 0;
  double contended_cycles = 0;
  double runs = 0;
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
  bool is_complete = false;
};

// The ALU instructions of one line.
struct Computation {
  double cycles = 0;
  double idle_cycles = 0;  // The part that falls to lanes that branches switched off.
  double bundles = 0;      // A bundle counts for each line by its share of the slots.
  double slots = 0;
  double t_slots = 0;
};

class Finder {
 public:
  Finder(const Profile& profile, const LaunchTiming& timing)
      : profile_(profile),
        timing_(timing),
        device_(profile.device),
        run_(profile.run),
        running_(timing.cycles - 1.0 * (run_.first_dispatch - run_.start) / kClock) {}

  std::vector<Finding> run() {
    for (const auto& [place, accesses] : gather_accesses()) {
      line_ = place.first;
      variable_ = run_.name_of(place.second);
      accesses.in_lds ? check_lds(accesses) : check_memory(accesses);
    }
    variable_.clear();
    for (const auto& [line, computation] : gather_computations()) {
      line_ = line;
      check_divergence(computation);
      check_packing(computation);
    }
    line_ = run_.kernel().line;
    check_occupancy();
    std::ranges::sort(findings_, [](const Finding& a, const Finding& b) {
      return std::tie(b.cycles, a.line, a.kind, a.variable) <
             std::tie(a.cycles, b.line, b.kind, b.variable);
    });
    findings_.resize(std::min(findings_.size(), kMostFindings));
    return std::move(findings_);
  }

 private:
  void report(std::string_view kind, double cycles, std::string message, std::string cure) {
    if (cycles < std::max(kLeastShare * running_, 1.0)) return;
    findings_.push_back({std::string(kind), line_, variable_, static_cast<std::uint64_t>(cycles),
                         std::move(message), std::move(cure)});
  }
  std::string subject() const {
    return variable_.empty() ? "memory" : fmt::format("`{}`", variable_);
  }

  std::map<std::pair<std::uint32_t, std::uint32_t>, Accesses> gather_accesses() const {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Accesses> places;
    for (const Step& step : run_.code->steps) {
      if (step.memory == nullptr || run_.memory[step.memory_index].lanes == 0) continue;
      const MemoryTally& tally = run_.memory[step.memory_index];
      const double scale = profile_.scale_of(step);
      const bool is_spill = step.memory->source == program::AddressSource::spill;
      // Spills are strewn over a kernel, so they count together, at the line of the first.
      auto spills = std::ranges::find_if(
          places, [&](const auto& entry) { return is_spill && entry.second.is_spill; });
      Accesses& sum = spills != places.end()
                          ? spills->second
                          : places[{step.line, is_spill ? program::kNone - 1 : tally.object}];
      sum.cycles += profile_.cycles_of(step, false) + profile_.cycles_of(step, true);
      sum.contended_cycles += profile_.cycles_of(step, true);
      sum.runs += profile_.extent.blocks[step.block].waves;
      sum.lanes += scale * tally.lanes;
      sum.repeated_lanes += scale * tally.repeated_lanes;
      sum.cost += scale * tally.cost;
      sum.ideal_cost += scale * tally.ideal_cost;
      sum.channel_wait += scale * tally.channel_wait;
      sum.balanced_wait += scale * tally.balanced_wait;
      sum.host_bytes += scale * tally.passed[Level::host_memory];
      sum.scratch_bytes += tally.is_scratch ? scale * tally.bytes : 0;
      sum.in_lds |= tally.busy[Part::lds] != 0;
      sum.is_atomic |= step.memory->kind == AccessKind::atomic;
      sum.is_spill |= is_spill;
      sum.is_complete |= step.memory->path == program::MemoryPath::complete;
    }
    return places;
  }

  std::map<std::uint32_t, Computation> gather_computations() const {
    std::map<std::uint32_t, Computation> lines;
    const BlockCount& entry = profile_.extent.blocks[0];
    for (std::size_t i = 0; i < profile_.instructions.size(); ++i) {
      const TimedInstruction& each = run_.code->instructions[i];
      const BlockCount& visits = profile_.visits_of(each);
      if (each.machine->unit != program::Unit::vector_alu || visits.waves == 0) continue;
      const CauseShares& causes = profile_.instructions[i];
      const double cycles =
          causes[static_cast<int>(Cause::alu)] + causes[static_cast<int>(Cause::dependency)];
      const double active =
          std::min(1.0, 1.0 * visits.lanes / visits.waves * entry.waves / entry.lanes);
      const auto add = [&](std::uint32_t number, double part) -> Computation& {
        Computation& line = lines[number];
        line.cycles += part * cycles;
        line.idle_cycles += part * cycles * (1 - active);
        line.bundles += part * visits.waves;
        return line;
      };
      if (each.machine->slots.empty()) add(each.machine->line, 1);
      for (const program::VliwSlot& slot : each.machine->slots) {
        Computation& line = add(slot.line, 1.0 / each.machine->slots.size());
        line.slots += visits.waves;
        line.t_slots += slot.needs_t_unit ? visits.waves : 0;
      }
    }
    lines.erase(0);
    return lines;
  }

  void check_lds(const Accesses& sum) {
    if (sum.cost < 1.25 * sum.ideal_cost) return;
    const std::string clocks = fmt::format("{:.1f} clocks of LDS where {:.1f} would do",
                                           sum.cost / sum.runs, sum.ideal_cost / sum.runs);
    if (sum.is_atomic) {
      report("contended-atomics", sum.contended_cycles,
             fmt::format("Lanes meet on the same address or bank of {}: an atomic takes {}.",
                         subject(), clocks),
             "Keep several copies, picked by the low bits of the local id, and add them up at the "
             "end.");
      return;
    }
    report("bank-conflicts", sum.contended_cycles,
           fmt::format("Lanes want different words of one bank of {}: a {:.3g}-way conflict, {}.",
                       subject(), sum.cost / sum.ideal_cost, clocks),
           fmt::format("Let neighbouring lanes use neighbouring words, or pad each row by one "
                       "element so that its stride is odd (there are {} banks of 4 bytes).",
                       device_.lds.banks));
  }

  void check_memory(const Accesses& sum) {
    if (sum.is_spill) {
      report(
          "spills", sum.cycles,
          fmt::format(
              "{} vector registers are spilled, which moves {:.0f} bytes to and from scratch.",
              run_.kernel().resources.spilled_vector_registers, sum.scratch_bytes),
          "Keep fewer values live at once, unroll less, or name a smaller reqd_work_group_size.");
      return;
    }
    if (sum.scratch_bytes > 0) {
      report("scratch", sum.cycles,
             fmt::format(
                 "{} is in scratch, which is video memory: this line moves {:.0f} bytes of it.",
                 subject(), sum.scratch_bytes),
             "Index it with constants, make it smaller, or move it to __local.");
      return;
    }
    if (sum.host_bytes > 0) {
      report("host-memory", sum.cycles,
             fmt::format("{} is in host memory: this line moves {:.0f} bytes over the bus.",
                         subject(), sum.host_bytes),
             "If it is read more than once, copy it to a buffer in video memory first.");
    }
    if (sum.is_atomic) {
      report(
          "contended-atomics",
          sum.cycles * std::max(sum.repeated_lanes / sum.lanes,
                                sum.contended_cycles / std::max(sum.cycles, 1.0)),
          fmt::format(
              "Atomics on {} queue up: {:.0f} of them, and those on one address go one at a time.",
              subject(), sum.lanes),
          "Combine the values of a group in __local first, and make one global atomic for each "
          "group.");
      return;
    }
    if (sum.is_complete) {
      report("complete-path", sum.contended_cycles,
             fmt::format("Accesses of {} take the CompletePath, because the kernel has an atomic "
                         "or a store of fewer than 32 bits.",
                         subject()),
             "Move those to another kernel, store whole dwords, or declare buffers that are only "
             "read `const restrict`.");
    }
    if (sum.cost >= 1.75 * sum.ideal_cost && sum.cost >= sum.ideal_cost + 1.5 * sum.runs) {
      report("poor-coalescing", sum.cycles * (1 - sum.ideal_cost / sum.cost),
             fmt::format(
                 "A wave's access of {} makes {:.1f} requests where {:.1f} would carry its bytes.",
                 subject(), sum.cost / sum.runs, sum.ideal_cost / sum.runs),
             "Let neighbouring work-items touch neighbouring elements: swap the indices, use a "
             "structure of arrays, or go through __local.");
    }
    // Only waits that are long, on channels that are mostly idle, show a conflict.
    if (sum.channel_wait > 4 * sum.balanced_wait && sum.channel_wait > sum.cost * clocks(200) &&
        profile_.share_of(Part::vram) < 0.6) {
      report(
          "channel-conflicts", sum.contended_cycles * (1 - sum.balanced_wait / sum.channel_wait),
          fmt::format("Accesses of {} crowd into a few of the {} memory channels, or their banks.",
                      subject(), device_.memory_channels()),
          fmt::format("Avoid strides that are a multiple of {} bytes: pad each row by {} bytes, or "
                      "stagger where groups start.",
                      device_.memory_channels() * device_.memory.interleave_bytes,
                      device_.memory.interleave_bytes));
    }
  }

  void check_divergence(const Computation& line) {
    if (line.idle_cycles < 0.2 * line.cycles) return;
    report("divergence", line.idle_cycles,
           fmt::format("This line runs with {:.0f}% of its lanes: the others took another branch, "
                       "or left the loop.",
                       100 * (1 - line.idle_cycles / line.cycles)),
           fmt::format("Make the condition the same for each {} neighbouring work-items, or sort "
                       "the work so that they do alike.",
                       device_.wave_size));
  }

  void check_packing(const Computation& line) {
    if (line.slots == 0) return;
    const double width = device_.vliw.vector_slots + device_.vliw.transcendental_slots;
    const double filled = line.slots / line.bundles;
    const double wasted = line.cycles * (1 - filled / width) * profile_.share_of(Part::vector_alu);
    const unsigned t_units = device_.vliw.transcendental_slots;
    if (t_units == 0 ? line.t_slots > line.slots / 2 : line.t_slots / t_units > line.bundles / 2) {
      const double cost = t_units > 0 ? wasted
                                      : line.cycles * 0.75 * line.t_slots / line.slots *
                                            profile_.share_of(Part::vector_alu);
      report("t-unit-pressure", cost,
             t_units > 0
                 ? fmt::format("Only slot t does 32-bit multiplies, conversions and "
                               "transcendentals, so this line's bundles fill {:.1f} of {} slots.",
                               filled, width)
                 : "Each 32-bit multiply or transcendental of this line takes three or four slots.",
             "Use mul24 and mad24 where the operands have at most 24 bits, and compute each "
             "transcendental once.");
    } else if (filled < 0.6 * width) {
      report("low-packing", wasted,
             fmt::format("This line's operations depend on each other, so its bundles fill {:.1f} "
                         "of {} slots.",
                         filled, width),
             "Give each work-item independent work: use vector types such as float4, or unroll.");
    }
  }

  void check_occupancy() {
    const arch::Occupancy& occupancy = run_.occupancy;
    const double busiest = std::ranges::max(profile_.part_shares) * timing_.cycles / running_;
    const double waiting = running_ * std::max(0.0, 1 - busiest / 0.8);
    const std::uint64_t groups = run_.execution.group_count();
    if (groups * 2 <= occupancy.resident_groups) {
      report(
          "small-launch", waiting * (1 - 1.0 * groups / occupancy.resident_groups),
          fmt::format("The launch has {} of the {} groups that the card holds at once.", groups,
                      occupancy.resident_groups),
          "Split the work over more work-items, or run other kernels beside it on another queue.");
    } else if (occupancy.waves_per_cu <= 0.6 * occupancy.max_waves_per_cu) {
      report("low-occupancy", waiting * (1 - occupancy.waves_per_cu / occupancy.max_waves_per_cu),
             fmt::format(
                 "A compute unit holds {} of {} waves, limited by {}: too few to hide their waits.",
                 occupancy.waves_per_cu, occupancy.max_waves_per_cu, name_of(occupancy.limited_by)),
             occupancy.advice);
    }
  }

  const Profile& profile_;
  const LaunchTiming& timing_;
  const arch::Device& device_;
  const Run& run_;
  double running_;
  std::uint32_t line_ = 0;
  std::string variable_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_problems(const Profile& profile, const LaunchTiming& timing) {
  return Finder(profile, timing).run();
}

}  // namespace clscope::sim::timing
