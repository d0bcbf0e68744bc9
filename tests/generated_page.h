// Pages of docs/ that end with text made from the tables in the code.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace clscope::tests {

// What stands before the first line that starts as `generated` does is written by hand, and kept.
inline void check_page(const std::string& name, const std::string& generated) {
  const std::string path = SOURCE_DIR "/docs/" + name;
  std::ostringstream page;
  page << std::ifstream(path).rdbuf();
  const std::size_t start = page.str().find("\n" + generated.substr(0, 2));
  const std::string expected = page.str().substr(0, start) + "\n" + generated;
  if (std::getenv("CLSCOPE_WRITE_DOCS") != nullptr) {
    std::ofstream(path) << expected;
    return;
  }
  INFO("Run this test with CLSCOPE_WRITE_DOCS=1 to bring docs/" + name + " up to date");
  CHECK(page.str() == expected);
}

}  // namespace clscope::tests
