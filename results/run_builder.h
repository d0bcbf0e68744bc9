// Builds a Run from the journal entries of one process or several. Launches and commands are handed
// on as they come and fold into a summary, so memory does not grow with the length of a run.
#pragma once

#include <functional>
#include <map>

#include "results/document.h"
#include "results/launch_classes.h"

namespace clscope::results {

// Drops what only a JSON file holds in full: the launches, and all but the first commands.
void abridge(Run& run);

class RunBuilder {
 public:
  // If set, these see every launch and command in its final form.
  std::function<void(const Launch&)> on_launch;
  std::function<void(const Command&, const Device&)> on_command;

  // Throws support::FileError if the entry refers to one that has not come. Advice may come first,
  // and then reaches every launch that it holds for. If it comes last, it reaches the examples.
  void add(JournalEntry entry);
  // The entries that follow are another process's.
  void next_process();
  // Gives the run, abridged.
  Run finish();

 private:
  // Keeps one copy of each distinct record: a program that is built again, or by another process,
  // is still the same program.
  template <class R>
  class DistinctList {
   public:
    void add(R record);
    // Turns the position that the current process knows a record by into its position here.
    void renumber(std::uint64_t& index) const;
    bool is_at(std::uint64_t index, std::uint64_t position) const {
      return index < positions_.size() && positions_[index] == position;
    }
    void next_process() { positions_.clear(); }

    std::vector<R> records;

   private:
    std::map<std::size_t, std::size_t> by_hash_;
    std::vector<std::size_t> positions_;
  };

  struct KernelLaunches {
    KernelSummary summary;  // Until the end, its example is the first launch.
    LaunchClasses classes;
    std::map<std::size_t, Launch> examples;  // By class.
  };

  void add_record(Device device) { devices_.add(std::move(device)); }
  void add_record(Source source) { sources_.add(std::move(source)); }
  void add_record(Kernel kernel);
  void add_record(Launch launch);
  void add_record(Command command);
  void add_record(Error error);
  void add_record(Advice advice) { advice_.push_back(std::move(advice)); }
  void add_record(FailedExpectation failure);
  void apply_advice(Launch& launch) const;
  void advise_examples();
  Launch with_kernel(Launch launch, bool with_ranges) const;

  Run run_;
  DistinctList<Device> devices_;
  DistinctList<Source> sources_;
  DistinctList<Kernel> kernels_;
  std::map<std::uint64_t, KernelLaunches> launches_;  // By kernel.
  std::vector<Advice> advice_;                        // Of the current process.
  std::map<std::string, std::size_t> error_places_;   // To the error's position.
  std::map<std::string, std::uint64_t> transferred_bytes_;
  std::uint64_t process_ = 0;
};

// Errors with the same place are repeats of one error.
std::string place_of(const Error& error);

}  // namespace clscope::results
