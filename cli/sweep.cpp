// clscope sweep and clscope merge.
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <fstream>

#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/sweep_plan.h"
#include "support/wording.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;
namespace json = report::json;
using report::View;
using Points = std::map<std::size_t, json::value>;

// Each finished point is appended to a file at once, and a later run of the same study reads them.
class Checkpoint {
 public:
  Checkpoint(std::string path, const std::string& study) : path_(std::move(path)) {
    std::ifstream earlier(path_);
    std::string kept = study + "\n";
    if (std::string line; std::getline(earlier, line) && line == study) {
      while (std::getline(earlier, line) && !earlier.eof() && remember(line)) kept += line + "\n";
    }
    support::write_file(path_, kept);
    file_.open(path_, std::ios::app);
  }

  void add(const json::value& point, bool is_final) {
    const std::string line = report::to_text(point);
    remember(line);
    if (is_final && !(file_ << line << '\n').flush())
      throw support::FileError("cannot write " + path_);
  }
  void remove() const { fs::remove(path_); }

  Points points;

 private:
  bool remember(const std::string& line) {
    try {
      const json::value point = report::parse_json(line, path_);
      points[static_cast<std::size_t>(
          std::clamp<double>(View(point)["index"].number(), 0, kMostPoints))] = point;
      return true;
    } catch (const support::FileError&) {
      return false;
    }
  }

  std::string path_;
  std::ofstream file_;
};

std::string checkpoint_path(const Arguments& arguments, const std::string& study) {
  const runtime::Settings& settings = arguments.settings;
  for (const std::string& output :
       {settings.json, runtime::output_path(arguments.one("csv")), settings.html}) {
    if (!output.empty() && !output.starts_with("/dev/")) return output + ".resume";
  }
  std::error_code unusable;
  if (!settings.cache.empty()) fs::create_directories(settings.cache, unusable);
  return (settings.cache.empty() || unusable ? fs::path(".") : fs::path(settings.cache)) /
         ("sweep-" + study + ".resume");
}

json::value point_record(std::size_t index, const Changes& changes, View run) {
  json::object settings;
  for (const auto& [key, text] : changes) {
    const std::optional<double> number =
        key == "device" ? std::nullopt : support::parse_number(text);
    settings[key] = number                              ? json::value(*number)
                    : text == "true" || text == "false" ? json::value(text == "true")
                                                        : json::value(text);
  }
  json::object point{{"index", index}, {"settings", std::move(settings)}, {"time_ns", nullptr}};
  if (run["error"].exists()) {
    point["error"] = run["error"].text();
    return point;
  }
  // All but the sums describe the kernel that took longest.
  const View launch = run["summary"].at(0)["example"];
  if (launch["time_ns"].exists()) {
    point["time_ns"] = run["time_ns"].copy();
    point["cycles"] = run["cycles"].copy();
  }
  point["launches"] = run["launch_count"].copy();
  for (const char* key :
       {"kernel", "device", "bound_by", "simulated_fraction", "resources", "counters"}) {
    point[key] = launch[key].copy();
  }
  point["occupancy"] = {{"waves_per_cu", launch["occupancy"]["waves_per_cu"].copy()},
                        {"limited_by", launch["occupancy"]["limited_by"].copy()}};
  point["held_fixed"] = run["devices"].at(0)["held_fixed"].copy();
  return point;
}

std::pair<std::size_t, std::size_t> read_shard(const Arguments& arguments) {
  if (!arguments.has("shard")) return {1, 1};
  const std::vector<std::string> parts = support::split(arguments.one("shard"), '/');
  const double part = support::parse_number(parts.front()).value_or(0);
  const double whole = support::parse_number(parts.back()).value_or(0);
  if (parts.size() != 2 || part < 1 || part > whole || whole > kMostPoints) {
    throw UsageError("--shard takes I/N, with I from 1 to N, such as 2/8");
  }
  return {part, whole};
}

json::value with_points(json::object document, Points points) {
  json::array& list = document["points"].emplace_array();
  for (auto& [index, point] : points) list.push_back(std::move(point));
  return document;
}

// Some points may fail. When all do, the mistake is in the command.
int conclude(const json::value& document, const Arguments& arguments) {
  const std::vector<View> points = View(document)["points"].items();
  publish(document, arguments);
  const auto failed =
      std::ranges::count_if(points, [](View point) { return point["error"].exists(); });
  if (failed == 0) return 0;
  const View first =
      *std::ranges::find_if(points, [](View point) { return point["error"].exists(); });
  print_error(fmt::format("clscope: {} of {} failed; the first: {}\n", failed,
                          support::counted(points.size(), "point"),
                          support::printable(first["error"].text())));
  return failed == std::ssize(points) && !arguments.has("shard") ? kMistake : 0;
}

}  // namespace

json::value merge_shards(const std::vector<std::string>& paths) {
  json::value whole;
  Points points;
  for (const std::string& path : paths) {
    const json::value shard = report::read_saved(path);
    const View view = shard;
    if (view["command"].text() != "sweep") throw UsageError(path + " does not hold a sweep");
    if (whole.is_null()) whole = shard;
    if (view["study"].text() != View(whole)["study"].text()) {
      throw UsageError(fmt::format(
          "{} and {} are of different sweeps: their options or inputs differ", paths[0], path));
    }
    for (const View point : view["points"].items()) {
      const double index = point["index"].number();
      if (index >= 0 && index < std::min<double>(kMostPoints, view["point_count"].number())) {
        points[static_cast<std::size_t>(index)] = point.copy();
      }
    }
  }
  if (const double total = View(whole)["point_count"].number(); points.size() != total) {
    throw UsageError(fmt::format("a shard is missing: these hold {} of the sweep's {} points",
                                 points.size(), total));
  }
  return with_points(std::move(whole.as_object()), std::move(points));
}

int merge(const Arguments& arguments) {
  if (arguments.words.empty()) throw UsageError("name the files that the shards' --json wrote");
  check_outputs(arguments);
  return conclude(merge_shards(arguments.words), arguments);
}

int sweep(const Arguments& arguments) {
  const Target target(arguments);
  check_outputs(arguments, target.input_files());
  const SweepPlan plan(arguments, target);
  if (arguments.has("slurm")) return conclude(sweep_on_slurm(arguments, plan), arguments);
  const auto [part, parts] = read_shard(arguments);
  const json::value document = plan.document();
  const std::string study = fmt::format("{}-{}-{}", View(document)["study"].text(), part, parts);
  Checkpoint checkpoint(checkpoint_path(arguments, study), study);
  if (!checkpoint.points.empty() && !arguments.settings.quiet) {
    print_error(fmt::format("clscope: resuming after {}\n",
                            support::counted(checkpoint.points.size(), "point")));
  }

  std::vector<std::size_t> indices;
  std::vector<Changes> runs;
  for (std::size_t index = part - 1; index < plan.size(); index += parts) {
    if (checkpoint.points.contains(index)) continue;
    indices.push_back(index);
    runs.push_back(plan.point(index));
  }
  run_batch(target, arguments, runs, [&](std::size_t run, const RunOutcome& outcome) {
    checkpoint.add(point_record(indices[run], runs[run], outcome.run), !outcome.was_killed);
  });
  if (interruption() != 0) {
    print_error(fmt::format("clscope: stopped after {}; the same command resumes from there\n",
                            support::counted(checkpoint.points.size(), "point")));
    return 128 + interruption();
  }
  const int status =
      conclude(with_points(document.as_object(), std::move(checkpoint.points)), arguments);
  checkpoint.remove();
  return status;
}

}  // namespace clscope::cli
