// Collects the records of a run, from one process or several. Launches and commands go straight to
// the files that want them and fold into a summary, so memory does not grow with a run's length.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "report/json.h"
#include "report/trace.h"
#include "support/files.h"

namespace clscope::report {

struct OutputPaths {
  std::string json;
  std::string html;
  std::string trace;
};

class Results {
 public:
  // Opens the files at once, so that a bad path is found before any work. Throws FileError.
  explicit Results(const OutputPaths& paths = {});

  // `list` is the document's list that the record belongs in: devices, sources, kernels, launches,
  // timeline or errors. Records refer to earlier ones of their own process by their position.
  void add(std::string_view list, json::object record);
  void next_process();
  // Adds a journal: lines of a list's name, a space and a record. A torn last line is ignored.
  void add_journal(const std::string& path);
  void add_saved_run(View saved);

  // Completes the files. The document that it gives has no launches and only the first commands.
  json::value finish();

 private:
  struct Shelf {
    json::array records;
    std::map<std::size_t, std::size_t> by_hash;
    std::vector<std::size_t> of_this_process;
  };
  struct Fold {
    std::uint64_t launches = 0;
    double time_ns = 0;
    double shortest_ns = 0;
    double longest_ns = 0;
    json::value example;
  };

  void add_launch(json::object launch);
  void add_command(json::object command);
  void add_error(json::object error);
  void write_json(const json::object& document);

  std::map<std::string, Shelf, std::less<>> shelves_;
  std::map<std::size_t, Fold> folds_;  // By kernel.
  json::array errors_;
  std::map<std::string, std::size_t> error_places_;
  json::array first_commands_;
  std::uint64_t launches_ = 0;
  std::uint64_t commands_ = 0;
  std::size_t process_ = 0;
  double cycles_ = 0;
  double end_ns_ = 0;
  std::map<std::string, double> bus_bytes_;

  std::optional<OutputFile> json_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> timeline_{nullptr, nullptr};
  std::optional<OutputFile> html_;
  std::optional<Trace> trace_;
};

// Reads what --json wrote. Throws FileError.
json::value read_saved(const std::string& path);

}  // namespace clscope::report
