// What the playground's server answers. It keeps no user's work: the page sends the whole launch
// file with each request, and the browser stores it.
#pragma once

#include "cli/serve/http.h"
#include "cli/serve/limited_process.h"

namespace clscope::cli::serve {

struct Job;
struct OpenedLaunch;

struct PlaygroundOptions {
  std::filesystem::path folder;    // The one that is served.
  std::string launch_file;         // In it. Empty for none.
  std::vector<std::string> cards;  // To start with.
  double launch_seconds = 0;       // As --time-limit.
  std::uint64_t memory_mib = 0;
};

class Playground {
 public:
  // Throws if the launch file or a card cannot be loaded.
  explicit Playground(PlaygroundOptions options);

  Pending answer(const Request& request);

 private:
  std::string served_path(const std::string& path) const;
  std::string card_name(const std::string& card) const;
  std::string served_text(const std::string& path) const;
  OpenedLaunch opened(const std::string& name, const std::optional<std::string>& text) const;
  Response start() const;
  Pending run(const Job& job, bool in_debugger);

  PlaygroundOptions options_;
  std::string program_ = std::filesystem::canonical("/proc/self/exe");
  // Its own, so that nothing that was built from files outside the folder is found in it.
  support::TemporaryFolder cache_;
  std::vector<std::weak_ptr<LimitedProcess>> running_;
};

}  // namespace clscope::cli::serve
