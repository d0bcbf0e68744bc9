#include "runtime/engine/recording/recorder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "report/kernel_choice.h"
#include "report/run_files.h"
#include "report/text/text.h"
#include "results/folded_lines.h"
#include "results/journal.h"
#include "runtime/engine/advice/examples.h"
#include "runtime/engine/recording/capture.h"
#include "runtime/engine/recording/command_record.h"
#include "runtime/engine/recording/error_record.h"
#include "sim/analysis/device_record.h"
#include "sim/analysis/kernel_record.h"

namespace clscope::runtime {
namespace {

// Of one kernel, the launch sizes whose details are kept.
constexpr std::size_t kSizesInDetail = 8;
constexpr std::size_t kMostErrorsPrinted = 50;
// Without a journal, so many entries are held back, so that the advice can come before them.
constexpr std::size_t kMostHeldEntries = 2000;

}  // namespace

class Recorder::Output {
 public:
  Output(const Settings& settings, HostInterface& host, const Devices& devices, bool may_report)
      : settings_(settings),
        host_(host),
        owner_(getpid()),
        capture_(settings),
        examples_(settings) {
    const bool has_files = !(settings_.json + settings_.html + settings_.trace).empty();
    if (!settings_.journal.empty()) {
      // Names sort in the order in which processes began.
      journal_path_ =
          fmt::format("{}/{:020}-{}.journal", settings_.journal,
                      std::chrono::steady_clock::now().time_since_epoch().count(), owner_);
      const int file = open(journal_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
      if (file < 0) throw support::FileError("cannot write " + journal_path_);
      journal_ = support::KeptDescriptor(file, journal_path_);
    } else if (may_report && (has_files || !settings_.quiet)) {
      files_.emplace(report::OutputPaths{settings_.json, settings_.html, settings_.trace},
                     settings_.host_clock == HostClock::simulated ? report::Host::on_simulated_clock
                                                                  : report::Host::on_real_clock,
                     settings_.kernels);
    }
    wants_launches_ = (has_files || !settings_.quiet) && (files_ || !journal_path_.empty());
    wants_details_ = !(settings_.json + settings_.html).empty();
    for (const std::unique_ptr<Device>& device : devices) {
      results::Device record = sim::analysis::device_record(device->card, /*with_sheet=*/true);
      record.number = device->index;
      emit(std::move(record));
    }
  }

  bool before_launch(const Event& event) {
    try_to_capture([&] { capture_.before_launch(event); });
    if (!wants_launches_) return false;
    KernelLaunch& work = *event.command.launch;
    RecordedKernel& kernel = work.executable->recorded[work.launch.kernel];
    if (kernel.process != owner_) kernel = {owner_, describe(event)};
    const auto size = std::pair(work.launch.global_size, work.launch.group_size);
    // Once the first few are known, only a launch larger than them all is of interest.
    const auto items = [](const auto& each) {
      return each.first[0] * each.first[1] * each.first[2];
    };
    work.is_first_of_its_size =
        !kernel.sizes.contains(size) &&
        (kernel.sizes.size() < kSizesInDetail || items(size) >= 2 * kernel.most_items);
    if (work.is_first_of_its_size) {
      kernel.sizes.insert(size);
      kernel.most_items = std::max(kernel.most_items, items(size));
    }
    const bool is_candidate = work.is_timed && examples_.before_launch(event, kernel.index);
    return !settings_.trace.empty() ||
           (wants_details_ && (work.is_first_of_its_size || is_candidate));
  }

  void after_command(const Event& event, const sim::FinishedJob& job) {
    const KernelLaunch* work = event.command.launch.get();
    try_to_capture([&] { capture_.after_launch(event, job.execution.completed); });
    for (const sim::KernelError& error : job.execution.errors) add_error(error, work);
    if (!wants_launches_) return;
    if (work != nullptr) {
      results::Launch launch = launch_record(event, job, settings_.mode);
      launch.kernel_index = work->executable->recorded[work->launch.kernel].index;
      if (launch.timing)
        launch.first_of_its_size |= examples_.after_launch(event, launch, job.timing);
      const bool keeps_details = launch.first_of_its_size && wants_details_;
      if (launch.timing && !keeps_details) launch.timing->details.reset();
      if (launch.timing && !launch.first_of_its_size) fold_many_lines(*launch.timing);
      emit(std::move(launch));
    }
    if (settings_.mode != Mode::fast) emit(timeline_record(event, job));
  }

  void add_error(const sim::KernelError& error, const KernelLaunch* work) {
    if (is_suppressed(error, settings_)) return;
    results::Error record = error_record(error);
    if (error_places_.insert(place_of(record)).second) {
      if (work != nullptr) add_launch_to_error(*work, settings_, record);
      if (journal_path_.empty() && error_places_.size() <= kMostErrorsPrinted)
        host_.log("clscope: " + report::text_of(std::span(&record, 1)));
    }
    emit(std::move(record));
  }

  void finish() {
    for (results::Advice& advice : examples_.try_advice()) {
      if (files_) {
        files_->builder().add(std::move(advice));
      } else {
        emit(std::move(advice));
      }
    }
    if (!files_) return;
    release_held_entries();
    const results::Run run = files_->finish();
    if (kernels_ == 0) return;
    if (!settings_.quiet) {
      host_.log(report::text_of(run, {.colour = report::wants_colour(host_.log_is_terminal()),
                                      .full = settings_.full,
                                      .kernels = settings_.kernels}));
    }
    const std::string unknown = report::unknown_kernel_message(run, settings_.kernels);
    if (!unknown.empty()) host_.warn(unknown);
  }

 private:
  template <class Action>
  void try_to_capture(const Action& action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      host_.warn(fmt::format("a launch was not captured: {}", error.what()));
    }
  }

  void emit(results::JournalEntry entry) {
    if (files_) {
      held_entries_.push_back(std::move(entry));
      if (held_entries_.size() == kMostHeldEntries) release_held_entries();
    } else if (!journal_path_.empty()) {
      support::write_all(journal_.get(), journal_line(entry), journal_path_);
    }
  }

  void release_held_entries() {
    for (results::JournalEntry& entry : std::exchange(held_entries_, {}))
      files_->builder().add(std::move(entry));
  }

  std::uint64_t describe(const Event& event) {
    const KernelLaunch& work = *event.command.launch;
    const program::SourceUnit& unit = work.unit();
    const program::Program& program = work.executable->program();
    // Which headers are quoted can differ from card to card.
    std::string texts = unit.text + unit.options;
    for (const program::SourceFile& header : program.headers) texts += header.name + header.text;
    if (!program.headers.empty()) texts += std::to_string(event.device->index);
    const auto [source, is_new] =
        sources_.emplace(std::hash<std::string>()(texts), sources_.size());
    if (is_new) {
      results::Source added = sim::analysis::source_record(unit);
      sim::analysis::add_quoted_headers(program, added);
      emit(std::move(added));
    }
    results::Kernel record =
        sim::analysis::kernel_record(event.device->card, work.kernel(), work.needs, wants_details_);
    record.device_index = event.device->index;
    record.source_index = source->second;
    emit(std::move(record));
    return kernels_++;
  }

  const Settings& settings_;
  HostInterface& host_;
  pid_t owner_;
  Capture capture_;
  Examples examples_;
  std::string journal_path_;
  support::KeptDescriptor journal_;
  std::optional<report::RunFiles> files_;  // When there is no journal.
  std::vector<results::JournalEntry> held_entries_;
  bool wants_launches_ = false;
  bool wants_details_ = false;
  std::map<std::size_t, std::size_t> sources_;  // By hash.
  std::uint64_t kernels_ = 0;
  std::set<std::string> error_places_;
};

Recorder::Recorder(const Settings& settings, HostInterface& host, const Devices& devices)
    : settings_(settings), host_(host), devices_(devices) {
  void* page = mmap(nullptr, sizeof *first_process_records_, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  first_process_records_ = new (page) std::atomic<bool>(false);
}

Recorder::~Recorder() { munmap(first_process_records_, sizeof *first_process_records_); }

// The reports of a forked child would take the place of its parent's. It writes them only if the
// parent runs nothing, as when a program becomes a daemon.
bool Recorder::may_report() const {
  return !is_forked_ || !(parent_records_ || *first_process_records_);
}

// A report that cannot be written must not disturb the program.
template <class Action>
void Recorder::attempt(const Action& action) {
  if (has_ended_) return;
  try {
    if (!output_) {
      if (!is_forked_) *first_process_records_ = true;
      output_ = std::make_unique<Output>(settings_, host_, devices_, may_report());
    }
    action(*output_);
  } catch (const std::exception& error) {
    host_.warn(fmt::format("{}. Nothing more is recorded.", error.what()));
    std::error_code no_folder;
    std::filesystem::permissions(settings_.journal, kJournalFailed,
                                 std::filesystem::perm_options::add, no_folder);
    has_ended_ = true;
    output_.reset();
  }
}

bool Recorder::before_launch(const Event& event) {
  bool details = false;
  attempt([&](Output& output) { details = output.before_launch(event); });
  return details;
}

void Recorder::after_command(const Event& event, const sim::FinishedJob& job) {
  attempt([&](Output& output) { output.after_command(event, job); });
}

void Recorder::add_error(const sim::KernelError& error, const KernelLaunch* work) {
  attempt([&](Output& output) { output.add_error(error, work); });
}

void Recorder::finish() {
  if (output_ && (may_report() || !settings_.journal.empty()))
    attempt([](Output& output) { output.finish(); });
  has_ended_ = true;
  output_.reset();
}

void Recorder::after_fork() {
  parent_records_ = parent_records_ || output_ != nullptr;
  std::ignore = output_.release();  // Destroying it would touch the parent's files.
  is_forked_ = true;
}

}  // namespace clscope::runtime
