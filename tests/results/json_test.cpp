#include <catch2/catch.hpp>
#include <cmath>

#include "results/json/reader.h"
#include "results/json/writer.h"

namespace clscope::results {
namespace {

using Catch::Contains;

Run parse_run(const std::string& fields) {
  return std::get<Run>(parse_document(R"({"schema":1,"command":"run",)" + fields + "}", "r.json"));
}

Launch parse_launch(const std::string& text) {
  return std::get<Launch>(parse_journal_entry(JournalEntry(Launch()).index(), text, "journal"));
}

TEST_CASE("Each kind of field is written as its type says") {
  SweepPoint point{.index = 2, .settings = {{"a", 1.5}, {"b", true}, {"c", std::string("x")}}};
  const std::string start = R"({"index":2,"settings":{"a":1.5,"b":true,"c":"x"},"time_ns":null)";
  CHECK(to_json(point) == start + "}");
  point.error = "no";
  CHECK(to_json(point) == start + R"(,"error":"no"})");
  point.figures = PointFigures{.launches = 3};
  CHECK_THAT(to_json(point), Contains(R"("error":"no","launches":3,"kernel":null,)"));
  CHECK(JsonWriter::text(LaneAddress{1, 4096, 2, 3}) == "[1,4096,2,3]");
  CHECK_THAT(to_json(Document(Inspection{.asm_ = true})), Contains(R"("asm":true)"));
}

TEST_CASE("Any text and any number give valid JSON") {
  const Source source{.text = "\"\\\n\x01 \xc3\xa9 \xff \xed\xa0\x80"};
  CHECK_THAT(JsonWriter::text(source), Contains(R"("\"\\\n\u0001 é \ufffd \ufffd\ufffd\ufffd")"));
  CHECK(JsonWriter::text(ScaledRun{.factor = INFINITY}) == R"({"factor":null})");
  CHECK(JsonWriter::text(UINT64_MAX) == "18446744073709551615");
}

TEST_CASE("A launch has a timing only if its cycles are known") {
  const Launch timed =
      parse_launch(R"({"cycles":7,"simulated_fraction":0.5,"counters":{"waves":4}})");
  REQUIRE(timed.timing);
  CHECK(!timed.no_timing);
  CHECK(timed.timing->simulated_fraction == 0.5);
  CHECK(timed.timing->counters[Counter::waves] == 4);
  const Launch fast = parse_launch(R"({"cycles":null,"simulated_fraction":0,"counters":{}})");
  CHECK(!fast.timing);
  CHECK(fast.no_timing);
  CHECK(fast.unknown_fields.text.empty());
}

TEST_CASE("Unknown fields are written back as valid JSON, with all their digits") {
  CHECK_THAT(to_json(parse_run(R"("x":[0.1234567890123456,1e999,{"y":-3}])")),
             Contains(R"("x":[0.1234567890123456,null,{"y":-3}])"));
}

TEST_CASE("A value of the wrong type is refused with its path") {
  CHECK_THROWS_WITH(
      parse_run(R"("launches":[{},{"cycles":1,"lines":[{"line":"3"}]}])"),
      Contains("r.json is damaged: launches[1].lines[0].line should be a whole number"));
  CHECK_THROWS_WITH(parse_run(R"("launch_count":-1)"), Contains("launch_count should be"));
  CHECK_THROWS_WITH(parse_run(R"("errors":{})"), Contains("errors should be a list"));
  CHECK_THROWS_WITH(parse_document(R"({"schema":1,"command":"dance"})", "r.json"),
                    Contains("\"dance\", a command that this release lacks"));
  // A large sum may have been written with an exponent.
  CHECK(parse_run(R"("cycles":1e+15)").cycles == 1'000'000'000'000'000);
}

TEST_CASE("An index outside its list is refused") {
  CHECK_THROWS_WITH(parse_run(R"("summary":[{}])"), Contains("a launch names kernel 0"));
  CHECK_THROWS_WITH(parse_run(R"("devices":[{}],"kernels":[{"source_index":2}])"),
                    Contains("a kernel names source 2"));
  CHECK_THROWS_WITH(parse_run(R"("timeline":[{}])"), Contains("a command names device 0"));
  CHECK_THROWS_WITH(
      parse_document(R"({"schema":1,"command":"compare","runs":[{"summary":[{}]}]})", "r.json"),
      Contains("a launch names kernel 0"));
}

}  // namespace
}  // namespace clscope::results
