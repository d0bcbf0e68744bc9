#include "runtime/engine/advice/examples.h"

#include <bit>

#include "results/launch_classes.h"
#include "runtime/engine/compiler/compiler.h"
#include "sim/advice/advice.h"
#include "sim/exec/interpreter/float_mode.h"
#include "support/host.h"
#include "support/ranking.h"

namespace clscope::runtime {
namespace {

using sim::advice::LaunchSnapshot;

constexpr std::uint64_t kFirstCandidates = 16;
// After so many candidates in vain, ever fewer launches are candidates.
constexpr std::uint64_t kPatience = 64;

constexpr std::size_t kMostSnapshots = 48;
constexpr std::uint64_t kMostHeldBytes = std::uint64_t{2} << 30;
// What may be copied for kernels that have a snapshot already: at first, and for each instruction
// of a wave that has been timed.
constexpr double kFreeCopyBytes = 64 << 20;
constexpr double kCopyBytesPerInstruction = 2;

constexpr std::size_t kMostKernelsTried = 16;
constexpr double kLeastShareTried = 0.02;  // Of the run's time.
// Trials may time this share of the instructions that the run timed, or else this many.
constexpr double kBudgetShare = 0.1;
constexpr double kLeastBudget = 5e6;
// Kernels that each have this share of the run's time have at least so many between them.
constexpr double kMainShare = 0.15;
constexpr double kLeastBudgetOfMainKernels = 3e7;
constexpr std::size_t kLeastTrialsOfFirstKernel = 3;

struct Held {
  std::unique_ptr<LaunchSnapshot> snapshot;
  std::uint64_t bytes = 0;
  const arch::Device* card = nullptr;
  std::optional<program::BuildRequest> request;  // If a trial might build it again.
  results::Advice advice;                        // Its findings are still to come.
  sim::LaunchTiming timing;
};

struct KernelHistory {
  results::LaunchClasses classes;
  double time_ns = 0;
  std::uint64_t launches = 0;
  std::uint64_t launches_without_example = 0;  // Of the class that takes most time.
};

}  // namespace

struct Examples::State {
  using Key = std::pair<std::uint64_t, std::size_t>;  // A kernel and a class.

  bool is_chosen(const std::string& kernel) const {
    return settings.kernels.empty() || std::ranges::count(settings.kernels, kernel) != 0;
  }

  std::uint64_t held_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [key, each] : held) bytes += each.bytes;
    return bytes;
  }

  // Gives false if it should have been taken, and would cost too much.
  bool take_snapshot(const Event& event, bool is_needed) {
    const KernelLaunch& work = *event.command.launch;
    // A snapshot has no host to answer it, and no queue for the kernels that it would enqueue.
    const bool can_repeat = !event.command.may_spin_on_host && !work.kernel().enqueues_kernels;
    if (!settings.trials || !can_repeat || !is_chosen(work.kernel().name)) return true;
    const std::uint64_t bytes = LaunchSnapshot::bytes_for(work.launch);
    std::uint64_t all_pending = bytes;
    for (const auto& [number, each] : pending) all_pending += each.bytes;
    const bool is_affordable =
        copied_bytes + bytes <= kFreeCopyBytes + kCopyBytesPerInstruction * timed_instructions;
    if (all_pending > most_bytes || pending.size() >= kMostSnapshots ||
        !(is_needed || is_affordable))
      return false;
    if (!is_needed) copied_bytes += bytes;
    try {
      pending[event.number] = {std::make_unique<LaunchSnapshot>(work.launch), bytes};
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  void hold(Key key, Held taken, const Event& event) {
    const KernelLaunch& work = *event.command.launch;
    taken.card = &event.device->card;
    if (!work.kernel().costly_operations.empty()) taken.request = work.executable->request;
    held[key] = std::move(taken);
    while (held.size() > kMostSnapshots || held_bytes() > most_bytes) {
      held.erase(std::ranges::min_element(held, {}, [&](const auto& each) {
        return kernels[each.first.first].classes[each.first.second].time_ns;
      }));
    }
  }

  // The snapshot of the launch that the report will show, if there is one.
  Held* example_of(std::uint64_t kernel) {
    const results::LaunchClasses& classes = kernels[kernel].classes;
    for (const std::size_t number : classes.ranked()) {
      if (!classes[number].has_example) continue;
      const auto found = held.find({kernel, number});
      return found != held.end() ? &found->second : nullptr;
    }
    return nullptr;
  }

  std::shared_ptr<const program::Program> rebuild(const Held& example,
                                                  const program::Rewrite& rewrite) const {
    if (!example.request) return nullptr;
    program::BuildRequest request = *example.request;
    request.rewrite = rewrite;
    program::BuildResult result = compile(request, settings.cache);
    if (result.status != program::BuildStatus::built) return nullptr;
    return std::make_shared<const program::Program>(std::move(result.program));
  }

  const Settings& settings;
  std::uint64_t most_bytes =
      std::min<std::uint64_t>(kMostHeldBytes, support::spare_host_bytes() / 4);
  std::map<std::uint64_t, KernelHistory> kernels;
  std::map<std::uint64_t, Held>
      pending;  // The candidates that are running, by their command's number.
  std::map<Key, Held> held;
  double copied_bytes = 0;
  double timed_instructions = 0;
  double time_ns = 0;
};

Examples::Examples(const Settings& settings) : state_(std::make_unique<State>(State{settings})) {}

Examples::~Examples() = default;

bool Examples::before_launch(const Event& event, std::uint64_t kernel) {
  const bool is_first_of_its_size = event.command.launch->is_first_of_its_size;
  KernelHistory& history = state_->kernels[kernel];
  const std::uint64_t waited = history.launches_without_example;
  const bool is_wanted = waited != 0 && (waited <= kPatience || std::has_single_bit(waited));
  if (++history.launches > kFirstCandidates && !is_first_of_its_size && !is_wanted) return false;
  const bool is_needed = is_first_of_its_size || waited == 1;
  if (!state_->take_snapshot(event, is_needed) && !is_needed) return false;
  state_->pending.try_emplace(event.number);
  return true;
}

bool Examples::after_launch(const Event& event, const results::Launch& record,
                            const sim::LaunchTiming& timing) {
  State& state = *state_;
  const std::uint64_t kernel = record.kernel_index;
  if (!timing.reused) state.timed_instructions += timing.timed_instructions;
  state.time_ns += timing.time_ns;
  KernelHistory& history = state.kernels[kernel];
  history.time_ns += timing.time_ns;
  const std::size_t number = history.classes.add(timing.time_ns);
  auto candidate = state.pending.extract(event.number);
  const bool is_example = candidate && history.classes.offer_example(number, timing.time_ns);
  if (is_example && candidate.mapped().snapshot && record.completed) {
    Held& taken = candidate.mapped();
    taken.advice = {kernel, record.global_size, record.group_size, timing.time_ns, timing.bound_by};
    taken.timing = timing;
    state.hold({kernel, number}, std::move(taken), event);
  }
  const bool is_explained = history.classes[history.classes.ranked().front()].has_example;
  history.launches_without_example = is_explained ? 0 : history.launches_without_example + 1;
  return is_example;
}

std::vector<results::Advice> Examples::try_advice() {
  State& state = *state_;
  // After Ctrl-C the user wants the report at once.
  std::error_code absent;
  if (!state.settings.journal.empty() &&
      std::filesystem::exists(std::filesystem::path(state.settings.journal) / kInterruptFile,
                              absent))
    return {};
  const sim::DefaultFloatMode float_mode;
  std::vector<std::pair<Held*, double>> examples;
  for (const auto& [kernel, history] : state.kernels) {
    if (Held* example = state.example_of(kernel)) examples.emplace_back(example, history.time_ns);
  }
  examples =
      support::largest_first(std::move(examples), [](const auto& each) { return each.second; });
  examples.resize(std::min(examples.size(), kMostKernelsTried));

  // What the user has asked for by name is tried in full.
  const bool are_named = !state.settings.kernels.empty();
  sim::advice::Means means{.sampling = state.settings.sampling,

                           .least_trials = are_named ? SIZE_MAX : kLeastTrialsOfFirstKernel};
  std::vector<results::Advice> tried;
  double spent = 0;
  for (const auto& [example, time_ns] : examples) {
    const double budget =
        std::max(time_ns >= kMainShare * state.time_ns ? kLeastBudgetOfMainKernels : kLeastBudget,
                 kBudgetShare * state.timed_instructions);
    means.budget = budget - spent;
    if (means.least_trials == 0 &&
        (means.budget <= 0 || time_ns < kLeastShareTried * state.time_ns))
      break;
    means.rebuild = [&state, held = example](const program::Rewrite& rewrite) {
      return state.rebuild(*held, rewrite);
    };
    if (auto findings =
            sim::advice::try_advice(*example->card, *example->snapshot, example->timing, means)) {
      example->advice.findings = std::move(*findings);
      tried.push_back(std::move(example->advice));
    }
    spent = budget - means.budget;
    example->snapshot.reset();
    if (!are_named) means.least_trials = 0;
  }
  return tried;
}

}  // namespace clscope::runtime
