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

RunWriter::RunWriter(const std::string& path)
    : file_(path), timeline_(std::tmpfile(), [](std::FILE* file) { return std::fclose(file); }) {
  if (!timeline_) throw support::FileError("cannot make a temporary file");
  file_.write(opening());
}

void RunWriter::add(const Launch& launch) {
  file_.write(separator(has_launches_));
  file_.write(JsonWriter::text(launch));
}

void RunWriter::add(const Command& command) {
  std::fputs((separator(has_commands_) + JsonWriter::text(command)).c_str(), timeline_.get());
}

void RunWriter::finish(Run run) {
  file_.write(kBetweenLists);
  if (std::fseek(timeline_.get(), 0, SEEK_SET) != 0 || std::ferror(timeline_.get()) != 0) {
    throw support::FileError("cannot write a temporary file; is the disk full?");
  }
  std::string chunk(1 << 16, '\0');
  while (std::feof(timeline_.get()) == 0 && std::ferror(timeline_.get()) == 0) {
    file_.write({chunk.data(), std::fread(chunk.data(), 1, chunk.size(), timeline_.get())});
  }
  // With both lists empty, the run's text starts with just what has been written around them.
  run.launches.emplace();
  run.timeline.clear();
  file_.write(to_json_file(std::move(run)).substr(opening().size() + kBetweenLists.size()));
  file_.commit();
}

}  // namespace clscope::results
