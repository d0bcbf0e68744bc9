#include "report/results.h"

#include <fmt/core.h>

#include <fstream>

#include "report/html.h"

namespace clscope::report {
namespace {

constexpr std::size_t kMostSavedBytes = std::size_t{1} << 30;
constexpr std::size_t kCommandsKept = 2000;

// A kernel's variables as they were in one launch: buffers may be in host memory, and have traffic.
json::array variables_in(View launch, View kernel) {
  json::array variables;
  for (const View declared : kernel["variables"].items()) {
    json::value& variable = variables.emplace_back(declared.copy());
    if (!declared["object"].exists()) continue;
    const auto is_same = [&](View other) {
      return other["object"].exists() && other["object"].number() == declared["object"].number();
    };
    for (const View buffer : launch["buffers"].items()) {
      if (is_same(buffer) && declared["points_to"].text() == "vram") {
        variable.as_object()["points_to"] = buffer["home"].copy();
      }
    }
    for (const View traffic : launch["traffic"].items()) {
      if (is_same(traffic)) variable.as_object()["traffic"] = traffic.copy();
    }
  }
  return variables;
}

json::value whole_launch(json::value launch, View kernel) {
  json::array variables = variables_in(launch, kernel);
  launch.as_object()["resources"] = kernel["resources"].copy();
  launch.as_object()["variables"] = std::move(variables);
  return launch;
}

}  // namespace

Results::Results(const OutputPaths& paths) {
  for (const char* list : {"devices", "sources", "kernels"}) shelves_[list];
  if (!paths.json.empty()) {
    json_.emplace(paths.json);
    json_->write(fmt::format("{{\"schema\":{},\n\"launches\":[", kSchema));
    timeline_ = {std::tmpfile(), [](std::FILE* file) { return std::fclose(file); }};
    if (!timeline_) throw FileError("cannot make a temporary file");
  }
  if (!paths.html.empty()) html_.emplace(paths.html);
  if (!paths.trace.empty()) trace_.emplace(paths.trace);
}

void Results::add(std::string_view list, json::object record) {
  for (auto& [name, shelf] : shelves_) {
    json::value* index = record.if_contains(name.substr(0, name.size() - 1) + "_index");
    if (index == nullptr) continue;
    const double position = View(*index).number();
    if (!(position >= 0 && position < shelf.of_this_process.size())) {
      throw FileError(fmt::format("the results are damaged: one of the {} is missing", name));
    }
    *index = shelf.of_this_process[static_cast<std::size_t>(position)];
  }
  if (list == "launches") return add_launch(std::move(record));
  if (list == "timeline") return add_command(std::move(record));
  if (list == "errors") return add_error(std::move(record));
  const auto found = shelves_.find(list);
  if (found == shelves_.end()) return;
  // A program that is built again, or by another process, is still the same program.
  Shelf& shelf = found->second;
  const auto [known, is_new] =
      shelf.by_hash.emplace(std::hash<std::string>()(to_text(record)), shelf.records.size());
  if (is_new) shelf.records.push_back(std::move(record));
  shelf.of_this_process.push_back(known->second);
}

void Results::next_process() {
  for (auto& [name, shelf] : shelves_) shelf.of_this_process.clear();
  ++process_;
}

void Results::add_launch(json::object record) {
  json::value launch = std::move(record);
  const View view = launch;
  if (!view["kernel_index"].exists())
    throw FileError("the results are damaged: a launch has no kernel");
  const auto kernel = static_cast<std::size_t>(view["kernel_index"].number());
  if (json_) {
    json_->write(launches_ == 0 ? "\n" : ",\n");
    json_->write(to_text(whole_launch(launch, shelves_["kernels"].records[kernel])));
  }
  ++launches_;
  cycles_ += view["cycles"].number();
  Fold& fold = folds_[kernel];
  const double time_ns = view["time_ns"].number();
  fold.shortest_ns = fold.launches == 0 ? time_ns : std::min(fold.shortest_ns, time_ns);
  fold.longest_ns = std::max(fold.longest_ns, time_ns);
  fold.time_ns += time_ns;
  // The example is the longest launch of those that were the first of their size.
  if (fold.launches++ == 0 ||
      (view["first_of_its_size"].is_true() && time_ns > View(fold.example)["time_ns"].number())) {
    fold.example = std::move(launch);
  }
}

void Results::add_command(json::object record) {
  if (process_ > 0) record["process"] = process_;
  json::value command = std::move(record);
  const View view = command;
  end_ns_ = std::max(end_ns_, view["end_ns"].number());
  if (view["direction"].exists()) bus_bytes_[view["direction"].text()] += view["bytes"].number();
  if (trace_) {
    const json::array& devices = shelves_["devices"].records;
    const auto device = static_cast<std::size_t>(view["device_index"].number());
    trace_->add(command, device < devices.size() ? View(devices[device]) : View());
  }
  if (timeline_)
    std::fputs(((commands_ == 0 ? "\n" : ",\n") + to_text(command)).c_str(), timeline_.get());
  if (commands_++ < kCommandsKept) {
    command.as_object().erase("compute_units");
    first_commands_.push_back(std::move(command));
  }
}

void Results::add_error(json::object record) {
  const json::value error = std::move(record);
  const View view = error;
  const std::string place = fmt::format("{} {} {} {}", view["kind"].text(), view["kernel"].text(),
                                        view["line"].text(), view["variable"].text());
  const auto [known, is_new] = error_places_.emplace(place, errors_.size());
  if (is_new) {
    errors_.push_back(error);
  } else {
    json::value& count = errors_[known->second].as_object()["count"];
    count = View(count).number() + view["count"].number();
  }
}

void Results::add_journal(const std::string& path) {
  std::ifstream journal(path);
  for (std::string line; std::getline(journal, line) && !journal.eof();) {
    const std::size_t space = line.find(' ');
    json::value record = parse_json(std::string_view(line).substr(space + 1), path);
    if (record.is_object()) add(line.substr(0, space), std::move(record.get_object()));
  }
}

void Results::add_saved_run(View saved) {
  for (const char* list : {"devices", "sources", "kernels", "launches", "timeline", "errors"}) {
    for (const View item : saved[list].items()) {
      json::value record = item.copy();
      if (!record.is_object()) throw FileError(fmt::format("the results' {} are damaged", list));
      add(list, std::move(record.get_object()));
    }
  }
}

void Results::write_json(const json::object& document) {
  json_->write("],\n\"timeline\":[");
  if (std::fseek(timeline_.get(), 0, SEEK_SET) != 0 || std::ferror(timeline_.get()) != 0) {
    throw FileError("cannot write a temporary file; is the disk full?");
  }

  std::string chunk(1 << 16, '\0');
  while (std::feof(timeline_.get()) == 0 && std::ferror(timeline_.get()) == 0) {
    json_->write({chunk.data(), std::fread(chunk.data(), 1, chunk.size(), timeline_.get())});
  }
  json_->write("]," + to_document(document).substr(1));
  json_->commit();
}

json::value Results::finish() {
  std::multimap<double, json::object, std::greater<>> longest_first;
  double time_ns = 0;
  for (auto& [kernel, fold] : folds_) {
    time_ns += fold.time_ns;
    longest_first.emplace(
        fold.time_ns, json::object{{"launches", fold.launches},
                                   {"time_ns", fold.time_ns},
                                   {"shortest_ns", fold.shortest_ns},
                                   {"longest_ns", fold.longest_ns},
                                   {"example", whole_launch(std::move(fold.example),
                                                            shelves_["kernels"].records[kernel])}});
  }
  json::object document{{"command", "run"},
                        {"errors", std::move(errors_)},
                        {"launch_count", launches_},
                        {"command_count", commands_},
                        {"time_ns", time_ns},
                        {"cycles", cycles_},
                        {"end_ns", end_ns_},
                        {"transferred_bytes", json::object(bus_bytes_.begin(), bus_bytes_.end())}};
  json::array& summary = document["summary"].emplace_array();
  for (auto& [unused, entry] : longest_first) summary.push_back(std::move(entry));
  for (auto& [name, shelf] : shelves_) document[name] = std::move(shelf.records);
  if (json_) write_json(document);
  document["schema"] = kSchema;
  document["timeline"] = std::move(first_commands_);
  json::value whole = std::move(document);
  if (trace_) trace_->finish();
  if (html_) {
    html_->write(html_page(whole));
    html_->commit();
  }
  return whole;
}

json::value read_saved(const std::string& path) {
  json::value saved = parse_json(read_text(path, kMostSavedBytes), path);
  const View view = saved;
  if (!view["schema"].exists() || !view["command"].exists()) {
    throw FileError(path + " was not written by clscope --json");
  }
  if (view["schema"].number() != kSchema) {
    throw FileError(fmt::format("{} has schema {}, and this release reads schema {}", path,
                                view["schema"].text(), kSchema));
  }
  return saved;
}

}  // namespace clscope::report
