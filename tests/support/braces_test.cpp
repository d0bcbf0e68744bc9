#include "support/braces.h"

#include <catch2/catch.hpp>

TEST_CASE("Braces stand for each of their alternatives") {
  CHECK(
      clscope::support::expand_braces("V_CMP{,X}_{LT,GT} MOV  {A,}B") ==
      std::vector<std::string>{"V_CMP_LT", "V_CMP_GT", "V_CMPX_LT", "V_CMPX_GT", "MOV", "AB", "B"});
}
