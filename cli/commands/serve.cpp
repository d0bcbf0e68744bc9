// clscope serve
#include <fmt/core.h>

#include "arch/catalogue.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/serve/authorization.h"
#include "cli/serve/playground.h"
#include "runtime/launch_file/launch_file.h"
#include "support/files.h"
#include "support/text.h"

namespace clscope::cli {
namespace {

namespace fs = std::filesystem;

// A browser keeps work for each port apart, so the playground takes the same one if it can.
constexpr std::uint16_t kUsualPort = 5870;
constexpr double kUsualSeconds = 5;
constexpr std::uint64_t kUsualMemoryMib = 2048;

serve::PlaygroundOptions options_of(const Arguments& arguments) {
  if (!arguments.program.empty() || arguments.words.size() > 1 ||
      !std::ranges::all_of(arguments.words, launch_file::is_launch_file)) {
    throw UsageError(
        "clscope serve takes one .toml launch file, or none. "
        "'clscope run --capture' makes one from a program.");
  }
  const fs::path file = arguments.words.empty()
                            ? fs::current_path() / ""
                            : fs::weakly_canonical(fs::absolute(arguments.words[0]));
  serve::PlaygroundOptions options{
      .folder = file.parent_path(),
      .launch_file = file.filename(),
      .launch_seconds =
          arguments.has("time-limit") ? arguments.number("time-limit", 0, 1e6) : kUsualSeconds,
      .memory_mib = arguments.has("memory-limit")
                        ? static_cast<std::uint64_t>(arguments.number("memory-limit", 1, 1e9))
                        : kUsualMemoryMib};
  if (!arguments.options.at("device").empty()) options.cards = arguments.settings.devices;
  if (options.cards.size() > 2) throw UsageError("the playground shows one card or two");
  for (std::string& card : options.cards) {
    arch::load_device(card);
    if (std::error_code none; fs::is_regular_file(card, none)) card = fs::absolute(card);
  }
  return options;
}

std::unique_ptr<serve::HttpServer> listen(const Arguments& arguments) {
  using serve::HttpServer;
  if (arguments.has("port"))
    return std::make_unique<HttpServer>(arguments.number("port", 0, UINT16_MAX));
  try {
    return std::make_unique<HttpServer>(kUsualPort);
  } catch (const std::runtime_error&) {
    return std::make_unique<HttpServer>(0);
  }
}

// Other users can read a command's words, so the token goes to the browser in a private file.
void open_browser(const std::string& address, const support::TemporaryFolder& folder) {
  const fs::path page = folder.path() / "playground.html";
  support::write_file(
      page, fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={0}">)"
                        R"(<a href="{0}">Open the playground</a>)",
                        address));
  // In the background of a shell, so that the browser is no child of ours, and outlives us.
  support::start_process({.words = {"sh", "-c", R"(xdg-open "$0" &)", page},
                          .log = "/dev/null",
                          .has_own_session = true});
  support::wait_for_any_process();
}

}  // namespace

int serve_playground(const Arguments& arguments) {
  support::interruption();  // From here on Ctrl-C lets us clean up.
  const serve::PlaygroundOptions options = options_of(arguments);
  serve::Playground playground(options);
  const std::unique_ptr<serve::HttpServer> server = listen(arguments);
  const serve::Authorization authorization(server->port());
  print(fmt::format("The playground is at {}\n", authorization.address()));
  print(fmt::format("Its kernels may read the files in {}. Ctrl-C ends it.\n",
                    support::printable(options.folder.string())));
  const support::TemporaryFolder folder;
  if (!arguments.has("no-open")) open_browser(authorization.address(), folder);
  server->run(
      [&](const serve::Request& request) {
        if (std::optional<std::string> refusal = authorization.refusal_of(request))
          return serve::at_once({.status = 403, .body = std::move(*refusal)});
        return playground.answer(request);
      },
      [] { return support::interruption() != 0; });
  return 0;
}

}  // namespace clscope::cli
