// An editor's breakpoints. It sends them in sets, each of which replaces the last: one set for each
// source, one of functions, and one of data.
#pragma once

#include "cli/debug/breakpoint_list.h"
#include "cli/debug/dap_views.h"

namespace clscope::cli::dap {

class BreakpointSets {
 public:
  BreakpointSets(Debuggee& debuggee, BreakpointList& list, Views& views)
      : debuggee_(debuggee), list_(list), views_(views) {}

  Breakpoints set_in_source(const RequestArguments& arguments);
  Breakpoints set_on_functions(const RequestArguments& arguments);
  Breakpoints set_on_data(const RequestArguments& arguments);
  DataBreakpointInfo data_info(const RequestArguments& arguments);

  // The driver looks for a kernel's text in each file that has had a breakpoint. This makes it look
  // in these too.
  void offer_files(const std::vector<debug::Breakpoint>& files);

  bool is_on_function(std::uint32_t id) const;
  // Since the last call: breakpoints that a kernel has code for, and watchpoints that have ended.
  std::vector<BreakpointChange> take_changes();

 private:
  struct Known {
    std::uint32_t id = 0;
    bool is_verified = false;  // As far as the editor knows.
  };
  // By all that the editor says of each. One that it sends again keeps its id and its hits.
  using Set = std::map<std::string, Known>;
  // Gives the new breakpoint's id, or throws.
  using Adder = std::function<std::uint32_t(const WantedBreakpoint&)>;

  Breakpoints replace(Set& set, const RequestArguments& arguments, const Adder& add);
  std::uint32_t add(debug::Breakpoint breakpoint, const std::string& text,
                    const std::string& condition);

  Debuggee& debuggee_;
  BreakpointList& list_;
  Views& views_;
  std::map<std::string, Set> sets_;
  std::map<std::string, debug::Request> watchable_;  // By `dataId`.
};

}  // namespace clscope::cli::dap
