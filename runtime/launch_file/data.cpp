#include "runtime/launch_file/data.h"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "runtime/launch_file/data_files.h"

namespace clscope::launch_file {
namespace {

// C++ fixes a generator's output but not that of its distributions, so none is used: a seed must
// give the same data with every standard library.
Array random_data(const DataSource& source, const ElementType& type, std::size_t scalars) {
  const bool is_real = type.kind == 'f';
  const Number least = std::isnan(source.values[0]) ? 0 : source.values[0];
  const Number most = !std::isnan(source.values[1]) ? source.values[1] : is_real ? 1 : 99;
  if (!(least <= most)) throw LaunchError("random's min is above its max");
  std::mt19937_64 generator(source.seed);
  return generate(type, scalars, [&](std::size_t) {
    const Number share = generator() * 0x1p-64L;
    return is_real
               ? least + share * (most - least)
               : least + static_cast<std::uint64_t>(share * std::min(most - least + 1, 0x1p64L));
  });
}

// A vector of 3 is stored as 4.
Array with_padding(const Array& array) {
  const std::size_t given_bytes = 3 * array.type.bytes;
  Array padded{array.type, {}, array.warning};
  padded.bytes.reserve(array.bytes.size() / 3 * 4);
  for (std::size_t at = 0; at < array.bytes.size(); at += given_bytes)
    padded.bytes.append(array.bytes, at, given_bytes).append(array.type.bytes, '\0');
  return padded;
}

// Vectors of 3 may come with 3 numbers each or with 4. The length of the rows tells which, or else
// the count, or else the total.
Array as_vectors(FileData data, const std::string& name, std::size_t elements) {
  Array& array = data.array;
  const std::size_t row = data.row_length;
  const std::size_t components = array.type.components;
  const bool is_unclear =
      components == 3 ? row != 1 && row != 3 && row != 4 : components > 1 && row == 3;
  if (is_unclear && elements == 0) {
    throw LaunchError(fmt::format(
        "{} has rows of {} numbers, which are not one {} each. Give a count if that is as meant",
        name, row, array.type.name()));
  }
  if (components == 3 && row == 3 && elements != 0 && array.size() != 3 * elements) {
    throw LaunchError(fmt::format("{} has {} rows of 3 numbers, and the buffer holds {} {}", name,
                                  array.size() / 3, elements, array.type.name()));
  }
  if (components != 3 || array.size() % 3 != 0) return std::move(array);
  const bool is_list = row == 1 || (row == array.size() && row != 4);
  const bool has_three = elements != 0 ? array.size() == 3 * elements : array.size() % 4 != 0;
  return row == 3 || (is_list && has_three) ? with_padding(array) : std::move(array);
}

Array filled(std::vector<Number> pattern, const ElementType& type, std::size_t scalars) {
  if (type.components == 3 && pattern.size() == 3) pattern.push_back(0);
  return generate(type, scalars,
                  [&](std::size_t index) { return pattern[index % pattern.size()]; });
}

Array make(const DataSource& source, const std::optional<ElementType>& given,
           std::size_t elements) {
  const ElementType type = given.value_or(ElementType());
  const std::size_t scalars = elements * type.stored_components();
  const std::vector<Number>& values = source.values;
  switch (source.kind) {
    case DataSource::Kind::file: {
      std::vector<std::size_t> sizes;
      if (elements != 0) sizes = {scalars, elements * type.components};
      return as_vectors(read_data_file(source, given, sizes), source.path, elements);
    }
    case DataSource::Kind::values: return as_vectors({convert(values, type)}, "the list", elements);
    case DataSource::Kind::random: return random_data(source, type, scalars);
    case DataSource::Kind::fill: return filled(values, type, scalars);
    case DataSource::Kind::range:
      return generate(type, scalars,
                      [&](std::size_t index) { return values[0] + index * values[1]; });
    default: return {type, std::string(scalars * type.bytes, '\0')};
  }
}

}  // namespace

Array make_data(const DataSource& source, std::optional<ElementType> type, std::size_t elements) {
  try {
    Array array = make(source, type, elements);
    if (array.size() == 0) throw LaunchError("the buffer needs a count, or data that gives one");
    const std::size_t scalars = elements * array.type.stored_components();
    if (scalars != 0 && array.size() != scalars) {
      throw LaunchError(fmt::format("{} has {} numbers, and the buffer holds {}",
                                    source.path.empty() ? "the list" : source.path, array.size(),
                                    scalars));
    }
    return array;
  } catch (const std::runtime_error& error) {
    throw LaunchError(source.place + ": " + error.what());
  }
}

}  // namespace clscope::launch_file
