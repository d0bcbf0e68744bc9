#include "cli/studies/shards.h"

#include <fmt/core.h>

#include "cli/studies/checkpoint.h"
#include "results/json/reader.h"
#include "support/text.h"

namespace clscope::cli {

Shard read_shard(const Arguments& arguments) {
  if (!arguments.has("shard")) return {};
  const std::vector<std::string> parts = support::split(arguments.one("shard"), '/');
  const double part = support::parse_number(parts.front()).value_or(0);
  const double whole = support::parse_number(parts.back()).value_or(0);
  if (parts.size() != 2 || part < 1 || part > whole || whole > kMostPoints) {
    throw UsageError("--shard takes I/N, with I from 1 to N, such as 2/8");
  }
  return {static_cast<std::size_t>(part), static_cast<std::size_t>(whole)};
}

results::Sweep merge_shards(const std::vector<std::string>& paths) {
  results::Sweep whole;
  PointsByIndex points;
  for (const std::string& path : paths) {
    const results::Document saved = results::read_document(path);
    const auto* shard = std::get_if<results::Sweep>(&saved);
    if (shard == nullptr) throw UsageError(path + " does not hold a sweep");
    if (&path == paths.data()) whole = *shard;
    if (shard->study != whole.study) {
      throw UsageError(fmt::format(
          "{} and {} are of different sweeps: their options or inputs differ", paths[0], path));
    }
    for (const results::SweepPoint& point : shard->points) {
      if (point.index < whole.point_count) points[point.index] = point;
    }
  }
  if (points.size() != whole.point_count) {
    throw UsageError(fmt::format("a shard is missing: these hold {} of the sweep's {} points",
                                 points.size(), whole.point_count));
  }
  whole.points.clear();
  for (auto& [index, point] : points) whole.points.push_back(std::move(point));
  return whole;
}

}  // namespace clscope::cli
