#include "cli/debug/dap_breakpoints.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.h"

namespace clscope::cli::dap {
namespace {

using debug::DebugError;

constexpr const char* kFunctions = "functions";

// "5" and ">= 5" both pass over the first four hits.
std::uint64_t hits_to_ignore(std::string_view hit_condition) {
  std::string_view text = support::trimmed(hit_condition);
  if (text.empty()) return 0;
  const bool is_inclusive = text.starts_with(">=") || !text.starts_with('>');
  if (text.starts_with('>')) text.remove_prefix(is_inclusive ? 2 : 1);
  try {
    const std::uint64_t count = parse_count(text);
    return is_inclusive && count > 0 ? count - 1 : count;
  } catch (const DebugError&) {
    throw DebugError(fmt::format(
        "'{}' is not a hit count. Write 5 or >= 5 to stop from the fifth hit on.", hit_condition));
  }
}

}  // namespace

Breakpoints BreakpointSets::replace(Set& set, const RequestArguments& arguments, const Adder& add) {
  Set earlier = std::exchange(set, {});
  Breakpoints made;
  for (const WantedBreakpoint& wanted : arguments.breakpoints) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", wanted.line.value_or(0), wanted.name,
                                        wanted.dataId, wanted.condition, wanted.hitCondition);
    try {
      set.insert(earlier.extract(key));
      if (!set.contains(key) || !list_.entries().contains(set[key].id)) {
        set.erase(key);
        const std::uint64_t ignored = hits_to_ignore(wanted.hitCondition);
        const std::uint32_t id = add(wanted);
        list_.change(id, [&](BreakpointList::Entry& entry) { entry.hits_to_ignore = ignored; });
        set[key] = {id};
      }
    } catch (const std::runtime_error& error) {
      made.breakpoints.push_back(
          {.message = error.what(), .reason = "failed", .line = wanted.line});
      continue;
    }
    Known& known = set[key];
    known.is_verified = list_.entries().at(known.id).was_placed;
    Breakpoint& breakpoint = made.breakpoints.emplace_back(
        Breakpoint{.id = known.id, .verified = known.is_verified, .line = wanted.line});
    if (known.is_verified) continue;
    breakpoint.message = "No kernel has been launched yet that has code here.";
    breakpoint.reason = "pending";
  }
  for (const auto& [key, known] : earlier) {
    if (list_.entries().contains(known.id)) list_.remove(known.id);
  }
  return made;
}

std::uint32_t BreakpointSets::add(debug::Breakpoint breakpoint, const std::string& text,
                                  const std::string& condition) {
  if (!condition.empty()) {
    check_syntax(condition);
    breakpoint.condition = breakpoint.condition.empty()
                               ? condition
                               : fmt::format("({}) && ({})", breakpoint.condition, condition);
  }
  const bool is_placed = debuggee_.has_code_for(breakpoint);
  return list_.add({.breakpoint = std::move(breakpoint), .text = text, .was_placed = is_placed});
}

Breakpoints BreakpointSets::set_in_source(const RequestArguments& arguments) {
  debug::Breakpoint common;
  if (arguments.source.sourceReference > 0) {
    common.file = fmt::format("<source {}>", *arguments.source.sourceReference);
    common.file_text = views_.source(arguments).content;
  } else if (arguments.source.path && !arguments.source.path->empty()) {
    common = breakpoint_at(*arguments.source.path, 0);
  } else {
    throw DebugError("The source has neither a path nor a sourceReference.");
  }
  return replace(sets_["source " + common.file], arguments, [&](const WantedBreakpoint& wanted) {
    const Number last =
        common.file_text.empty() ? INT32_MAX : std::ranges::count(common.file_text, '\n') + 1;
    if (wanted.line < views_.first_line || *wanted.line - views_.first_line >= last)
      throw DebugError("The file has no such line.");
    common.line = *wanted.line - views_.first_line + 1;
    return add(common, fmt::format("{}:{}", common.file, common.line), wanted.condition);
  });
}

Breakpoints BreakpointSets::set_on_functions(const RequestArguments& arguments) {
  return replace(sets_[kFunctions], arguments, [&](const WantedBreakpoint& wanted) {
    return add(parse_breakpoint(wanted.name), wanted.name, wanted.condition);
  });
}

Breakpoints BreakpointSets::set_on_data(const RequestArguments& arguments) {
  return replace(sets_["data"], arguments, [&](const WantedBreakpoint& wanted) {
    const auto found = watchable_.find(wanted.dataId);
    if (found == watchable_.end()) throw DebugError("That variable is from another session.");
    if (!wanted.condition.empty()) throw DebugError("A data breakpoint takes no condition.");
    if (!wanted.accessType.empty() && wanted.accessType != "write")
      throw DebugError("A data breakpoint stops only at writes.");
    require_stop(debuggee_);
    return list_.add_watch(found->second).first;
  });
}

DataBreakpointInfo BreakpointSets::data_info(const RequestArguments& arguments) {
  try {
    const debug::Request request = views_.watch_for(arguments);
    const std::string id = std::to_string(watchable_.size());
    watchable_[id] = request;
    return {id,
            request.expression + (request.lane ? fmt::format(" in lane {}", *request.lane) : ""),
            Strings{"write"}};
  } catch (const DebugError& error) {
    return {.description = error.what()};
  }
}

void BreakpointSets::offer_files(const std::vector<debug::Breakpoint>& files) {
  for (const debug::Breakpoint& file : files) list_.remove(list_.add({file}));
}

bool BreakpointSets::is_on_function(std::uint32_t id) const {
  const auto found = sets_.find(kFunctions);
  return found != sets_.end() &&
         std::ranges::any_of(found->second, [&](const auto& each) { return each.second.id == id; });
}

std::vector<BreakpointChange> BreakpointSets::take_changes() {
  std::vector<BreakpointChange> changes;
  for (auto& [name, set] : sets_) {
    for (auto& [key, known] : set) {
      const auto entry = list_.entries().find(known.id);
      if (entry == list_.entries().end()) {
        changes.push_back({"removed", {known.id}});
      } else if (entry->second.was_placed && !std::exchange(known.is_verified, true)) {
        changes.push_back({"changed", {known.id, true}});
      }
    }
    std::erase_if(set, [&](const auto& each) { return !list_.entries().contains(each.second.id); });
  }
  return changes;
}

}  // namespace clscope::cli::dap
