// Feeds any bytes to the parser that FUZZ_TARGET names. A parser may refuse them with its own
// error, and do nothing else.
#include <cstdlib>
#include <map>

#include "arch/catalogue.h"
#include "cli/launch/launch_file.h"
#include "report/html.h"
#include "report/results.h"
#include "report/text.h"
#include "runtime/binary.h"

namespace clscope {
namespace {

void render(std::string_view bytes) {
  const report::json::value saved = report::parse_json(bytes, "input");
  report::text_report(saved);
  report::sweep_csv(saved);
  report::Results results;
  results.add_saved_run(saved);
  report::html_page(results.finish());
}

void feed(std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"launch",
       [](std::string_view text) { cli::launch::parse_launch_file(text, "/none/input", {}); }},
      {"csv",
       [](std::string_view text) {
         cli::launch::parse_csv(text, "input", {.column = text.size() % 4 == 0 ? "x" : ""});
       }},
      {"npy", [](std::string_view text) { cli::launch::parse_npy(text, "input"); }},
      {"device", [](std::string_view text) { arch::parse_device(text, "input"); }},
      {"results", render},
      {"binary", [](std::string_view text) { runtime::read_binary(text); }},
      {"encoding", [](std::string_view text) { program::decode_result(text); }}};
  static const char* const name = std::getenv("FUZZ_TARGET");
  const auto parse = targets.at(name != nullptr ? name : "launch");
  try {
    parse(bytes);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal is right.
  }
}

}  // namespace
}  // namespace clscope

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clscope::feed({reinterpret_cast<const char*>(data), size});
  return 0;
}
