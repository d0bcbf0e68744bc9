#include "report/build_names.h"

#include <catch2/catch.hpp>

namespace clscope::report {
namespace {

using results::Strings;

// Of a kernel `k` that is built from each source.
std::vector<BuildName> builds_of(const std::vector<results::Source>& sources) {
  results::Run run{.sources = sources};
  for (std::uint64_t index = 0; index < sources.size(); ++index)
    run.kernels.push_back({.kernel = "k", .source_index = index});
  return build_names(run);
}

Strings names_of(const std::vector<results::Source>& sources) {
  Strings names;
  for (const BuildName& build : builds_of(sources)) names.push_back(build.name);
  return names;
}

TEST_CASE("Builds are named by the options that differ") {
  CHECK(names_of({{.options = "-DA=1"}}) == Strings{"k"});
  CHECK(names_of({{.options = "-DA=1 -D B=2"}, {.options = "-D A=1 -DB=3"}}) ==
        Strings{"k [B=2]", "k [B=3]"});
  CHECK(names_of({{.options = "-DFAST"}, {}}) == Strings{"k [FAST]", "k [no FAST]"});
  CHECK(names_of({{.options = R"(-D "T=unsigned int")"}, {.options = "-DT=int -cl-mad-enable"}}) ==
        Strings{"k [T=unsigned int]", "k [T=int -cl-mad-enable]"});
}

TEST_CASE("Builds with equal options are named by their #define lines") {
  const std::string rest = "#ifndef TILE\n  #define TILE 8\n#endif\n#define ONE 1";
  CHECK(names_of({{.text = "#define TILE 16 // wide\n" + rest},
                  {.text = "# define\tTILE  32\r\n" + rest}}) ==
        Strings{"k [TILE=16]", "k [TILE=32]"});
}

TEST_CASE("Of many macros, a name has only those that it needs") {
  const auto options = [](const std::string& size, const std::string& width) {
    return results::Source{.options = "-DNUMBER_OF_ATOMS=" + size +
                                      " -DPADDED_NUMBER_OF_ATOMS=" + size + " -DWIDTH=" + width};
  };
  const auto builds = builds_of({options("1", "2"), options("1", "4"), options("3", "4")});
  CHECK(builds[1].name == "k [NUMBER_OF_ATOMS=1 WIDTH=4]");
  CHECK(builds[1].differences == "NUMBER_OF_ATOMS=1 PADDED_NUMBER_OF_ATOMS=1 WIDTH=4");
}

TEST_CASE("Builds that no macro tells apart are numbered") {
  CHECK(names_of({{.text = "a"}, {.text = "b"}}) == Strings{"k [build 1]", "k [build 2]"});
  CHECK(names_of({{.options = "-DA=1", .text = "a"}, {.options = "-DA=1"}, {.options = "-DA=2"}}) ==
        Strings{"k [A=1, build 1]", "k [A=1, build 2]", "k [A=2]"});
}

}  // namespace
}  // namespace clscope::report
