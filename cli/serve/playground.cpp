#include "cli/serve/playground.h"

#include <fmt/format.h>

#include "arch/catalogue.h"
#include "arch/keys.h"
#include "cli/serve/assets.h"
#include "cli/serve/launch_tree.h"
#include "cli/serve/messages.h"
#include "report/html/html.h"
#include "results/json/reader.h"
#include "results/json/record_reader.h"
#include "results/json/writer.h"
#include "results/run_builder.h"
#include "runtime/engine/settings.h"
#include "runtime/launch_file/launch_file.h"
#include "sim/analysis/device_record.h"
#include "support/served_folder.h"

namespace clscope::cli::serve {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRuns = 8;
// A run may take this many times a launch's limit: it also compiles, and may launch several times.
constexpr double kRunsOverLaunch = 4;
constexpr const char* kFirstExample = "homes.toml";
constexpr const char* kResultsFile = "results.json";

template <class R>
Response json_of(const R& record) {
  return {.type = "application/json", .body = results::JsonWriter::text(record)};
}

std::vector<OpenedLaunch> examples() {
  const auto read = [](const std::string& name) {
    return std::string(std::ranges::find(example_files(), name, &Asset::name)->text);
  };
  std::vector<OpenedLaunch> all;
  for (const Asset& file : example_files()) {
    const std::string name(file.name);
    if (launch_file::is_launch_file(name))
      all.push_back({name, {launch_tree(file.text, name, read)}});
  }
  return all;
}

// Its messages call the launch file by the user's name for it.
std::string write_launch_file(const Job& job, const fs::path& folder) {
  const std::string name = fs::path(job.name).filename();
  const fs::path path = folder / (launch_file::is_launch_file(name) ? name : "launch.toml");
  support::write_file(path, job.launch.value_or(""));
  return path;
}

Response outcome_of(Ending ending, const fs::path& folder) {
  Outcome outcome{std::move(ending.output), std::move(ending.log), std::move(ending.stopped)};
  if (outcome.stopped.empty() && fs::exists(folder / kResultsFile)) {
    results::Document document = results::read_document(folder / kResultsFile);
    abridge(std::get<results::Run>(document));
    outcome.results = {report::page_data(std::move(document))};
  }
  return json_of(outcome);
}

}  // namespace

Playground::Playground(PlaygroundOptions options) : options_(std::move(options)) { start(); }

std::string Playground::served_path(const std::string& path) const {
  if (support::is_within(options_.folder / path, options_.folder)) return options_.folder / path;
  throw std::runtime_error(
      fmt::format("'{}' is outside {}, the folder that is served", path, options_.folder.string()));
}

// A product keeps its name, and a device file gets its whole path.
std::string Playground::card_name(const std::string& card) const {
  const bool is_file =
      launch_file::is_launch_file(card) || fs::is_regular_file(options_.folder / card);
  return is_file ? served_path(card) : arch::load_device(card).product;
}

std::string Playground::served_text(const std::string& path) const {
  return support::read_text(served_path(path), program::kMostSourceBytes);
}

// A browser gives a file's name and text, but not its folder. So a `source` is read only for a
// launch file that the served folder has too: another's would be the wrong file of that name.
OpenedLaunch Playground::opened(const std::string& name,
                                const std::optional<std::string>& text) const {
  std::error_code missing;
  if (!text ||
      (fs::is_regular_file(options_.folder / name, missing) && served_text(name) == text)) {
    const auto read = [this](const std::string& source) { return served_text(source); };
    return {name, {launch_tree(served_text(name), name, read)}};
  }
  const auto refuse = [&](const std::string& source) -> std::string {
    throw std::runtime_error(fmt::format(
        "{} is not in the served folder, so its source, {}, cannot be found. Start `clscope serve` "
        "with its path.",
        name, source));
  };
  return {fs::path(name).stem().string() + " (opened).toml", {launch_tree(*text, name, refuse)}};
}

// The launch file is read again each time, so that a reload finds what an editor has saved.
Response Playground::start() const {
  Start start{.folder = options_.folder,
              .default_card = std::string(arch::kDefaultDevice),
              .examples = examples()};
  if (options_.launch_file.empty()) {
    start.launch = *std::ranges::find(start.examples, kFirstExample, &OpenedLaunch::name);
    start.launch.name = "homes (example).toml";
  } else {
    start.launch = opened(options_.launch_file, std::nullopt);
  }
  for (const std::string& card : options_.cards) start.chosen_cards.push_back(card_name(card));
  static const std::vector<arch::Device> catalogue = arch::search_devices("");
  for (const arch::Device& card : catalogue)
    start.cards.push_back({card.product, card.architecture});
  for (const arch::Key& key : arch::keys()) {
    if (!key.describes_only)
      start.keys.push_back(
          {std::string(key.name), std::string(key.unit), std::string(key.meaning)});
  }
  for (const Asset& lesson : lessons()) start.lessons.emplace_back(lesson.name, lesson.text);
  return json_of(start);
}

Pending Playground::run(const Job& job, bool in_debugger) {
  std::erase_if(running_, [](const auto& each) { return each.expired(); });
  if (running_.size() == kMostRuns)
    return at_once(
        {.status = 503, .body = fmt::format("{} runs are under way already", kMostRuns)});
  const auto process = std::make_shared<LimitedProcess>(
      Limits{kRunsOverLaunch * options_.launch_seconds, options_.memory_mib});
  const fs::path& folder = process->folder();

  support::ProcessSpec spec{
      .words = {program_, in_debugger ? "debug" : "run", write_launch_file(job, folder),
                "--device=" + card_name(job.card), "--cache=" + cache_.path().string(),
                fmt::format("--time-limit={}", options_.launch_seconds)},
      .environment = {{support::kServedFolderVariable, options_.folder}},
      .folder = options_.folder};
  // What the user has set for other runs must not change these.
  for (const runtime::Option& option : runtime::kOptions) spec.environment[option.variable] = "";
  for (const std::string& setting : job.settings) spec.words.push_back("--set=" + setting);
  if (job.check) spec.words.emplace_back("--check");
  if (in_debugger) {
    support::write_file(folder / "commands", fmt::format("{}\n", fmt::join(job.commands, "\n")));
    spec.words.push_back("--commands=" + (folder / "commands").string());
    if (job.machine) spec.words.emplace_back("--machine");
  } else {
    spec.words.insert(spec.words.end(), {"--quiet", "--json=" + (folder / kResultsFile).string()});
    if (!job.trials) spec.words.emplace_back("--no-trials");
  }
  process->start(std::move(spec));
  running_.push_back(process);
  return [process]() -> std::optional<Response> {
    std::optional<Ending> ending = process->poll();
    if (!ending) return std::nullopt;
    return outcome_of(std::move(*ending), process->folder());
  };
}

Pending Playground::answer(const Request& request) {
  const std::string route = request.method + " " + request.path;
  const auto job = [&] { return results::parse_record<Job>(request.body, "the request"); };
  const auto page = [](std::string_view text) {
    return at_once({.type = "text/html", .body = std::string(text)});
  };
  if (route == "GET /") return page(playground_page());
  if (route == "GET /report") return page(report::page_template());
  if (route == "GET /start") return at_once(start());
  if (route == "POST /run" || route == "POST /debug") return run(job(), request.path == "/debug");
  if (route == "POST /card") {
    const arch::Device card = arch::load_device(card_name(job().card));
    return at_once(json_of(sim::analysis::device_record(card, /*with_sheet=*/true)));
  }
  if (route == "POST /open") {
    const Job file = job();
    return at_once(json_of(opened(file.name, file.launch)));
  }
  return at_once({.status = 404, .body = "The playground has no such page."});
}

}  // namespace clscope::cli::serve
