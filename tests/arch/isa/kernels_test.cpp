// Compiles the project's own kernels for each generation, and looks for opcodes that the tables
// lack.
#include <toml++/toml.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "arch/isa/opcodes.h"
#include "support/files.h"
#include "tests/kernels/compiled.h"

namespace clscope::tests {
namespace {

namespace fs = std::filesystem;

// TeraScale 1 to 3, GCN 1, 2, 3 and 5 (GCN 4 has the instructions of GCN 3), and RDNA 1 to 4.
const std::vector<std::string> kGenerations = {"hd4870",   "hd5870",   "hd6970",   "hd7970",
                                               "r9-290x",  "r9-285",   "rxvega64", "rx5700xt",
                                               "rx6900xt", "rx7900xt", "890m",     "rx9070xt"};

// The accuracy benchmark's programs define these for their kernels.
constexpr const char* kProgramMacros =
    "-DBY_GROUP=0 -DCOLUMNS=1 -DCOUNT=128 -DGROUP=64 -DHALVES=0 -DHEIGHT=4 -DPADDING=0 -DPAIRS=4 "
    "-DPASSES=1 -DROWS=1 -DSIDE=64 -DSIZE=256 -DSPARE=0 -DSPREAD=1 -DSTEP=1 -DSTEPS=2 -DSTORES=1 "
    "-DT=float -DTAPS=3 -DUNROLLED_STEPS=2 -DUNROLLED_SWEEPS=1 -DVALUE=0.5 -DWIDTH=16 -DWRAP=0 "
    "-DWRITES=0";

struct Source {
  fs::path path;
  std::string text;
  std::string options;
};

std::string text_of(const fs::path& path) { return support::read_file(path, 1 << 20); }

Source source_of_launch_file(const fs::path& path) {
  const toml::table file = toml::parse(text_of(path));
  Source source{path, file["code"].value_or(""), file["options"].value_or("")};
  if (const auto name = file["source"].value<std::string>())
    source.text = text_of(path.parent_path() / *name);
  if (const toml::table* defines = file["defines"].as_table()) {
    for (const auto& [name, value] : *defines) {
      source.options += " -D" + std::string(name) + "=" +
                        (value.is_string() ? value.ref<std::string>()
                                           : std::to_string(value.ref<std::int64_t>()));
    }
  }
  return source;
}

// An example's source needs the macros of its launch file.
std::vector<Source> all_sources() {
  std::vector<Source> sources;
  const fs::path root = SOURCE_DIR;
  for (const char* folder : {"bench", "tests"}) {
    for (const fs::path& path : fs::recursive_directory_iterator(root / folder)) {
      if (path.extension() != ".cl") continue;
      const bool is_program = path.string().find("accuracy/programs") != std::string::npos;
      sources.push_back({path, text_of(path), is_program ? kProgramMacros : ""});
    }
  }
  for (const fs::path& path : fs::recursive_directory_iterator(root / "examples")) {
    if (path.extension() != ".toml") continue;
    Source source = source_of_launch_file(path);
    if (!source.text.empty()) sources.push_back(std::move(source));
  }
  return sources;
}

TEST_CASE("The tables have every opcode of the tests', benchmarks' and examples' kernels") {
  const std::vector<Source> sources = all_sources();
  REQUIRE(sources.size() >= 30);
  const std::string card = GENERATE(from_range(kGenerations));
  std::size_t built = 0;
  for (const Source& source : sources) {
    CAPTURE(card, source.path);
    const program::BuildResult result = build(request_for(source.text, card, source.options));
    // Older cards lack what some sources use, such as atomics or OpenCL 2.0.
    if (result.status != program::BuildStatus::built) continue;
    ++built;
    for (const program::Kernel& kernel : result.program.kernels) {
      const std::vector<std::string> unknown = arch::isa::unknown_opcodes(kernel.machine);
      CAPTURE(unknown);
      CHECK(unknown.empty());
    }
  }
  CAPTURE(card);
  CHECK(built >= sources.size() * (card == "hd4870" ? 0.6 : 0.8));
}

}  // namespace
}  // namespace clscope::tests
