#include "report/csv.h"

#include "results/json/writer.h"
#include "support/text.h"

namespace clscope::report {
namespace {

using results::Strings;

std::string csv_line(const Strings& cells) {
  std::string line;
  for (const std::string& given : cells) {
    if (&given != cells.data()) line += ',';
    std::string cell = support::printable(given);
    const std::size_t first = cell.find_first_not_of(' ');
    if (first != std::string::npos &&
        std::string_view("=+-@").find(cell[first]) != std::string::npos &&
        !support::parse_number(cell)) {
      cell.insert(0, "'");
    }
    if (cell.find_first_of(",;\"") == std::string::npos) {
      line += cell;
      continue;
    }
    line += '"';
    for (const char each : cell) line.append(each == '"' ? 2 : 1, each);
    line += '"';
  }
  return line + '\n';
}

// One record's cells, each beside its heading.
struct Row {
  template <class T>
  void add(std::string_view heading, const T& value) {
    headings.emplace_back(heading);
    cells.push_back(cell_of(value));
  }

  template <class T>
  static std::string cell_of(const T& value) {
    if constexpr (requires { value.has_value(); }) {
      return value ? cell_of(*value) : "";
    } else if constexpr (std::is_arithmetic_v<T>) {
      return results::JsonWriter::text(value);
    } else {
      return results::plain_text(value);
    }
  }

  Strings headings;
  Strings cells;
};

Row row_of(const results::SweepPoint& point, const Strings& keys) {
  const results::PointFigures figures = point.figures.value_or(results::PointFigures());
  const results::Resources used = figures.resources.value_or(results::Resources());
  const auto given = [](bool is_known, auto value) {
    return is_known ? std::optional(value) : std::nullopt;
  };
  const bool has_kernel = figures.resources.has_value();
  Row row;
  for (const std::string& key : keys) row.add(key, point.settings.value_of(key));
  row.add("time_ns", point.time_ns);
  row.add("cycles", point.cycles);
  row.add("launches", given(point.figures.has_value(), figures.launches));
  row.add("bound_by", figures.bound_by);
  row.add("error", point.error);
  row.add("vector_registers", given(has_kernel, used.vector_registers));
  row.add("scalar_registers", given(has_kernel, used.scalar_registers));
  row.add("lds_bytes", given(has_kernel, used.lds_bytes));
  row.add("scratch_bytes", given(has_kernel, used.scratch_bytes));
  row.add("waves_per_cu", figures.occupancy.waves_per_cu);
  return row;
}

// The fields that every card's record has.
Row row_of(const results::Device& device) {
  Row row;
  for_each_field(device, [&]<class T>(std::string_view key, const T& field) {
    if constexpr (!requires { field.has_value(); }) row.add(key, field);
  });
  return row;
}

}  // namespace

std::string csv_of(const results::Sweep& sweep) {
  std::string out = csv_line(row_of({}, sweep.keys).headings);
  for (const auto& point : sweep.points) out += csv_line(row_of(point, sweep.keys).cells);
  return out;
}

std::string csv_of(const results::DeviceList& list) {
  std::string out = csv_line(row_of({}).headings);
  for (const results::Device& device : list.devices) out += csv_line(row_of(device).cells);
  return out;
}

}  // namespace clscope::report
