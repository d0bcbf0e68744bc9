#include "results/json/run_writer.h"

#include <fmt/core.h>

#include <utility>

#include "results/json/writer.h"

namespace clscope::results {
namespace {

// A run's text up to its first launch, and from its last launch to its first command.
std::string opening() { return fmt::format("{{\n\"schema\":{},\n\"launches\":[", kSchema); }
constexpr std::string_view kBetweenLists = "],\n\"timeline\":[";

const char* separator(bool& has_items) { return std::exchange(has_items, true) ? ",\n" : "\n"; }

}  // namespace

RunWriter::RunWriter(const std::string& path) : file_(path) { file_.write(opening()); }

void RunWriter::add(const Launch& launch) {
  file_.write(separator(has_launches_));
  file_.write(JsonWriter::text(launch));
}

void RunWriter::add(const Command& command) {
  timeline_.write(separator(has_commands_) + JsonWriter::text(command));
}

void RunWriter::finish(Run run) {
  file_.write(kBetweenLists);
  timeline_.copy_to(file_);
  // With both lists empty, the run's text starts with just what has been written around them.
  run.launches.emplace();
  run.timeline.clear();
  file_.write(to_json_file(std::move(run)).substr(opening().size() + kBetweenLists.size()));
  file_.commit();
}

}  // namespace clscope::results
