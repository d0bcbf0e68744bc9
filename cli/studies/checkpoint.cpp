#include "cli/studies/checkpoint.h"

#include <filesystem>

#include "results/json/reader.h"
#include "results/json/writer.h"
#include "support/files.h"

namespace clscope::cli {

Checkpoint::Checkpoint(std::string path, const std::string& study) : path_(std::move(path)) {
  std::ifstream earlier(path_);
  std::string kept = study + "\n";
  if (std::string line; std::getline(earlier, line) && line == study) {
    // A line with no newline after it was cut short.
    while (std::getline(earlier, line) && !earlier.eof() && restore(line)) kept += line + "\n";
  }
  support::write_file(path_, kept);
  file_.open(path_, std::ios::app);
}

bool Checkpoint::restore(const std::string& line) {
  try {
    const results::SweepPoint point = results::parse_sweep_point(line, path_);
    points_[point.index] = point;
    return true;
  } catch (const support::FileError&) {
    return false;
  }
}

void Checkpoint::add(results::SweepPoint point, bool is_final) {
  if (is_final && !(file_ << to_json(point) << '\n').flush()) {
    throw support::FileError("cannot write " + path_);
  }
  const std::uint64_t index = point.index;
  points_[index] = std::move(point);
}

void Checkpoint::remove() const { std::filesystem::remove(path_); }

}  // namespace clscope::cli
