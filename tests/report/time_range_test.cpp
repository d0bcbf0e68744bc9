#include "report/text/time_range.h"

#include <catch2/catch.hpp>
#include <vector>

namespace clscope::report {
namespace {

TEST_CASE("A range is in its time's unit, and is rounded outwards") {
  using Range = std::vector<double>;
  CHECK(duration_with_range(344e3, Range{297e3, 401e3}) == "344 us (290 to 410)");
  CHECK(duration_with_range(919e3, Range{735e3, 1195e3}) == "919 us (730 to 1200)");
  CHECK(duration_with_range(1.05e6, Range{0.845e6, 1.37e6}) == "1.05 ms (0.84 to 1.4)");
  CHECK(duration_with_range(344e3, Range{}) == "344 us");
}

}  // namespace
}  // namespace clscope::report
