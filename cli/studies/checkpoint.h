// Lets an interrupted sweep resume. Each finished point is appended to a file at once, and a later
// run of the same study reads them back. The file's first line names the study.
#pragma once

#include <fstream>
#include <map>

#include "results/document.h"

namespace clscope::cli {

using PointsByIndex = std::map<std::uint64_t, results::SweepPoint>;

class Checkpoint {
 public:
  // Starts afresh if the file is another study's. Throws support::FileError.
  Checkpoint(std::string path, const std::string& study);

  const PointsByIndex& points() const { return points_; }
  // A point that is not final is left out of the file, so that a resumed sweep runs it again.
  void add(results::SweepPoint point, bool is_final);
  void remove() const;

 private:
  bool restore(const std::string& line);

  std::string path_;
  std::ofstream file_;
  PointsByIndex points_;
};

}  // namespace clscope::cli
