// Feeds any bytes to the parser that FUZZ_TARGET names. A parser may refuse them with its own
// error, and do nothing else.
#include <cstdlib>
#include <map>

#include "arch/catalogue.h"
#include "cli/studies/sweep_plan.h"
#include "frontend/opencl_c/options.h"
#include "report/csv.h"
#include "report/html/html.h"
#include "report/text/text.h"
#include "results/json/reader.h"
#include "results/json/writer.h"
#include "runtime/engine/compiler/binary.h"
#include "runtime/engine/settings.h"
#include "runtime/launch_file/data_files.h"
#include "runtime/launch_file/launch_file.h"
#include "sim/exec/launch/printf_output.h"

namespace clscope {
namespace {

void render(std::string_view bytes) {
  const results::Document saved = results::parse_document(bytes, "input");
  report::text_report(saved);
  report::html_page(saved);
  if (const auto* sweep = std::get_if<results::Sweep>(&saved)) report::csv_of(*sweep);
  if (const auto* list = std::get_if<results::DeviceList>(&saved)) report::csv_of(*list);
  // Whatever can be read is written as JSON that can be read again.
  try {
    results::parse_document(to_json(saved), "output");
  } catch (const std::runtime_error&) {
    std::abort();
  }
}

// The first byte picks one of the parsers that take a few words.
void read_words(std::string_view bytes) {
  if (bytes.empty()) return;
  const std::size_t choice = static_cast<unsigned char>(bytes.front()) % 8;
  const std::string text(bytes.substr(1));
  if (choice == 0) {
    cli::expand_values(text);
  } else if (choice == 1) {
    arch::load_device("hd7970", std::array{text});
  } else if (choice == 2) {
    const std::array<std::byte, 256> values{std::byte{0xff}, std::byte{0x7f}};
    sim::printf_text({text, {{4, 1, false}, {8, 16, true}, {2, 3, true}, {1, 2, false}}},
                     values.data(), [](std::uint64_t) { return "text"; });
  } else {
    const std::array flags = {"suppress", "capture-only", "time-limit", "threads", "mode"};
    runtime::parse_settings({{flags.at(choice - 3), text}});
  }
}

void read_options(std::string_view bytes) {
  const std::string text(bytes);
  frontend::parse_compile_options(text, {});
  frontend::parse_link_options(text, {});
}

void feed(std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"launch",
       [](std::string_view text) { launch_file::parse_launch_file(text, "/none/input", {}); }},
      {"csv",
       [](std::string_view text) {
         launch_file::parse_csv(text, "input", {.column = text.size() % 4 == 0 ? "x" : ""});
       }},
      {"npy",
       [](std::string_view text) {
         launch_file::is_npz(text) ? launch_file::parse_npz(text, "input", "")
                                   : launch_file::parse_npy(text, "input");
       }},
      {"device", [](std::string_view text) { arch::parse_device(text, "input"); }},
      {"results", render},
      {"words", read_words},
      {"options", read_options},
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
