// A suspect is a finding that has not been tried yet, with the remedy that takes its cause away.
// Lines that have the same problem make one suspect, since curing one of them alone often gains
// nothing.
#pragma once

#include <functional>

#include "program/build.h"
#include "sim/advice/group_probe.h"
#include "sim/advice/trial.h"
#include "sim/analysis/findings.h"

namespace clscope::sim::advice {

using Remedy = std::function<void(Setup&)>;

struct Suspect {
  results::Finding finding;  // Its `cycles` are an estimate.
  Remedy remedy;
  std::optional<program::Rewrite> rewrite;  // In place of a remedy.
  bool must_keep_results = false;           // The advice is wrong if the change alters them.
};

// What is known of a launch as it is, and the suspects that are drawn from that.
class Inquiry {
 public:
  using Entry = analysis::FindingList::Entry;
  using Entries = std::vector<Entry>;

  // `probe` is called once at most.
  Inquiry(const analysis::Profile& profile, std::function<GroupUse()> probe);

  // What sim/analysis has found of one kind, the costliest first.
  Entries found(std::string_view kind) const;
  // A list for the kinds that only a trial can confirm.
  analysis::FindingList new_list() const;
  // The ops that make the entry's accesses, as indices.
  std::vector<std::size_t> ops_of(const Entry& entry) const;
  // Whether any of the kernel's accesses may write the object.
  bool is_written(std::uint32_t object) const;
  const GroupUse& group_use();

  // Joins the entries into one suspect, and gives it. Null if they cost too little to try.
  Suspect* add(const Entries& entries, Remedy remedy);
  // The costliest first.
  std::vector<Suspect> ranked() &&;

  const analysis::Profile& profile;

 private:
  Entries found_;
  std::function<GroupUse()> probe_;
  std::optional<GroupUse> group_use_;
  std::vector<Suspect> suspects_;
};

// All the cycles that are charged to the block's instructions.
double cycles_of_block(const analysis::Profile& profile, program::BlockId block);

// Each of these has a file of its own.
void suspect_memory(Inquiry& inquiry);
void suspect_unused_reuse(Inquiry& inquiry);
void suspect_serial_loads(Inquiry& inquiry);
void suspect_filtering_by_hand(Inquiry& inquiry);
void suspect_tree_reductions(Inquiry& inquiry);
void suspect_arithmetic(Inquiry& inquiry);
void suspect_costly_operations(Inquiry& inquiry);
void suspect_too_few_waves(Inquiry& inquiry);

}  // namespace clscope::sim::advice
