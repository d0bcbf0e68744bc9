#include "sim/advice/advice.h"

#include <future>

#include "sim/advice/suspects.h"
#include "sim/analysis/rounding.h"
#include "support/ranking.h"

namespace clscope::sim::advice {
namespace {

using Clock = std::chrono::steady_clock;

// A smaller gain is within what chance does to a launch, or to a sample of one.
constexpr double kLeastSpeedup = 1.03;
constexpr double kLeastSampledSpeedup = 1.05;
// A launch that was this much quicker than its trial on a cold chip found its data in the caches.
constexpr double kColdPenalty = 1.1;
// One that takes this many times as long as the launch did is waiting for something that it lacks.
constexpr std::uint64_t kLongestRepeat = 32;
// What a build counts as, in the units of Means::budget: for itself, and for each instruction.
constexpr double kBuildCost = 2e6;
constexpr double kBuildCostPerInstruction = 2e3;

class Adviser {
 public:
  Adviser(const arch::Device& device, LaunchSnapshot& snapshot, const LaunchTiming& timing,
          Means& means)
      : device_(device),
        snapshot_(snapshot),
        timing_(timing),
        means_(means),
        conditions_{.sampling = means.sampling,
                    .most_cycles = kLongestRepeat * std::max<std::uint64_t>(timing.cycles, 1)} {}

  std::optional<std::vector<results::Finding>> run() {
    if (!repeat_as_it_is()) return std::nullopt;
    std::vector<results::Finding> findings;
    for (std::size_t rank = 0; rank < suspects_.size(); ++rank) {
      results::Finding& finding = suspects_[rank].finding;
      if (rank >= means_.least_trials && means_.budget <= 0) {
        // Only sim/analysis's own kinds are sure enough to be given untried.
        if (std::ranges::count(timing_.findings, finding.kind, &results::Finding::kind) != 0)
          findings.push_back(finding);
        continue;
      }
      const double cycles = timing_.fixed_cycles + running_cycles() * time_left(suspects_[rank]);
      const double speedup = timing_.cycles / cycles;
      if (speedup < (is_sampled_ ? kLeastSampledSpeedup : kLeastSpeedup)) continue;
      finding.speedup = analysis::rounded(speedup, 2);
      finding.cycles = std::llround(timing_.cycles - cycles);
      findings.push_back(finding);
    }
    return support::largest_first(std::move(findings), [](const results::Finding& finding) {
      return finding.speedup.value_or(0);
    });
  }

 private:
  double running_cycles() const { return 1.0 * timing_.cycles - timing_.fixed_cycles; }

  // Finds the conditions under which the launch ran, and its suspects.
  bool repeat_as_it_is() {
    for (;; conditions_.has_warm_caches = true) {
      const Clock::time_point start = Clock::now();
      const Setup setup(device_, snapshot_.fresh_launch());
      const Trial trial(device_, setup, conditions_);
      means_.budget -= trial.launch().tally.instructions;
      has_errors_ = trial.has_errors();
      if (!trial.has_finished() || (has_errors_ && !snapshot_.is_whole())) return false;
      if (!conditions_.has_warm_caches && trial.running_cycles() > kColdPenalty * running_cycles())
        continue;
      real_time_ = Clock::now() - start;
      base_cycles_ = trial.running_cycles();
      is_sampled_ = trial.totals().is_sampled;
      conditions_.most_cycles = 2 * trial.cycles();
      find_suspects(trial);
      return true;
    }
  }

  void find_suspects(const Trial& trial) {
    const analysis::Profile profile(device_, trial.launch(), trial.totals(), trial.cycles());
    for (std::size_t block = 0; block < profile.code.blocks.size(); ++block)
      base_instructions_ +=
          1.0 * profile.code.blocks[block].instructions * profile.totals.blocks[block].waves;
    code_length_ = profile.code.instructions.size();
    Inquiry inquiry(profile, [&] { return probe_group(snapshot_.fresh_launch()); });
    for (const auto suspect :
         {suspect_memory, suspect_unused_reuse, suspect_serial_loads, suspect_filtering_by_hand,
          suspect_tree_reductions, suspect_arithmetic, suspect_costly_operations,
          suspect_too_few_waves})
      suspect(inquiry);
    suspects_ = std::move(inquiry).ranked();
  }

  // The share of the running cycles that is left without the suspect's cause.
  double time_left(const Suspect& suspect) {
    if (suspect.rewrite)
      return time_left_when_rewritten(*suspect.rewrite, suspect.must_keep_results);
    return time_left_if_right(suspect.must_keep_results, [&] {
      Setup setup(device_, snapshot_.fresh_launch());
      suspect.remedy(setup);
      return setup;
    });
  }

  // It is 1 if the change must keep the launch's results, and does not. `fresh_setup` gives the
  // changed launch on restored memory.
  double time_left_if_right(bool must_keep_results, const std::function<Setup()>& fresh_setup) {
    const double share = time_left(fresh_setup());
    if (!must_keep_results || share * kLeastSpeedup > 1) return share;
    const Launch changed = fresh_setup().launch;
    const std::optional<std::size_t> found = results_of(changed);
    Launch original = snapshot_.fresh_launch();
    original.stop = changed.stop;
    return found && results_of(original) == found ? share : 1;
  }

  double time_left(const Setup& setup) {
    const Trial trial(device_, setup, conditions_);
    const double instructions = trial.launch().tally.instructions;
    means_.budget -= instructions;
    if (!trial.has_finished() || (trial.has_errors() && !has_errors_)) return 1;
    // Groups that were repeated did more than the launch's work.
    const double work = setup.groups != 0 ? instructions / base_instructions_ : 1;
    return trial.running_cycles() / work / base_cycles_;
  }

  // A rewritten kernel computes other values, with which a loop may never end. So it runs beside a
  // clock that stops it.
  double time_left_when_rewritten(const program::Rewrite& rewrite, bool must_keep_results) {
    means_.budget -= kBuildCost + kBuildCostPerInstruction * code_length_;
    const std::shared_ptr<const program::Program> rebuilt = means_.rebuild(rewrite);
    if (!rebuilt) return 1;
    std::atomic<bool> stop = false;
    std::future<double> left = std::async(std::launch::async, [&] {
      return time_left_if_right(must_keep_results, [&] {
        Setup setup(device_, snapshot_.fresh_launch(rebuilt.get()));
        setup.launch.stop = &stop;
        return setup;
      });
    });
    const double slowdown = 10 / std::max(timing_.simulated_fraction, 0.1);
    stop =
        left.wait_for(std::chrono::seconds(5) + slowdown * real_time_) != std::future_status::ready;
    return left.get();
  }

  std::optional<std::size_t> results_of(const Launch& launch) {
    Execution execution(launch);
    execution.run({.repeatable = true, .resident_groups = timing_.occupancy.resident_groups});
    return execution.finish().completed ? std::optional(snapshot_.hash()) : std::nullopt;
  }

  const arch::Device& device_;
  LaunchSnapshot& snapshot_;
  const LaunchTiming& timing_;
  Means& means_;
  Conditions conditions_;
  std::vector<Suspect> suspects_;
  // Of the trial of the launch as it is.
  double base_cycles_ = 0;
  double base_instructions_ = 0;
  std::size_t code_length_ = 0;
  bool is_sampled_ = false;
  bool has_errors_ = false;
  Clock::duration real_time_{};
};

}  // namespace

std::optional<std::vector<results::Finding>> try_advice(const arch::Device& device,
                                                        LaunchSnapshot& snapshot,
                                                        const LaunchTiming& timing, Means& means) {
  try {
    return Adviser(device, snapshot, timing, means).run();
  } catch (const std::exception&) {
    return std::nullopt;  // For lack of memory or of a thread. The run's own results still stand.
  }
}

}  // namespace clscope::sim::advice
