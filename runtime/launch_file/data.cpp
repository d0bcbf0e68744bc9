#include "runtime/launch_file/data.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <random>

#include "support/files.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

constexpr std::size_t kMostFileBytes = std::size_t{64} << 30;
constexpr std::size_t kMostCsvBytes = std::size_t{1} << 30;

enum class Format : std::uint8_t { raw, npy, csv };

Format format_of(const std::string& path) {
  const std::string extension =
      support::lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".npy") return Format::npy;
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" ? Format::csv
                                                                           : Format::raw;
}

template <class ValueAt>
Array generate(const ElementType& type, std::size_t scalars, const ValueAt& value_at) {
  Array array{type, std::string(scalars * type.bytes, '\0')};
  for (std::size_t index = 0; index < scalars; ++index)
    type.store(&array.bytes[index * type.bytes], value_at(index));
  return array;
}

template <class Values>
Array convert(const Values& values, const ElementType& type) {
  return generate(type, values.size(), [&](std::size_t index) { return values[index]; });
}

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

Array file_data(const DataSource& source, const std::optional<ElementType>& type) {
  const ElementType wanted = type.value_or(ElementType());
  const Format format = format_of(source.path);
  if (format == Format::csv) {
    return convert(
        parse_csv(support::read_text(source.path, kMostCsvBytes), source.path, source.csv), wanted);
  }
  std::string bytes = support::read_file(source.path, kMostFileBytes);
  if (format == Format::npy) {
    Array array = parse_npy(bytes, source.path);
    const bool is_as_wanted =
        !type || (type->kind == array.type.kind && type->bytes == array.type.bytes);
    if (!is_as_wanted) return convert(array, wanted);
    array.type = type.value_or(array.type);
    return array;
  }
  if (bytes.size() % wanted.bytes != 0) {
    throw LaunchError(fmt::format("{} has {} bytes, which is not a whole number of {}", source.path,
                                  bytes.size(), wanted.name()));
  }
  return {wanted, std::move(bytes)};
}

Array make(const DataSource& source, const std::optional<ElementType>& given, std::size_t scalars) {
  const ElementType type = given.value_or(ElementType());
  const std::vector<Number>& values = source.values;
  switch (source.kind) {
    case DataSource::Kind::file: return file_data(source, given);
    case DataSource::Kind::values: return convert(values, type);
    case DataSource::Kind::random: return random_data(source, type, scalars);
    case DataSource::Kind::fill:
      return generate(type, scalars,
                      [&](std::size_t index) { return values[index % values.size()]; });
    case DataSource::Kind::range:
      return generate(type, scalars,
                      [&](std::size_t index) { return values[0] + index * values[1]; });
    default: return {type, std::string(scalars * type.bytes, '\0')};
  }
}

}  // namespace

Array make_data(const DataSource& source, std::optional<ElementType> type, std::size_t scalars) {
  try {
    Array array = make(source, type, scalars);
    if (array.size() == 0) throw LaunchError("the buffer needs a count, or data that gives one");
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

void save_data(const std::string& path, const Array& array, std::vector<std::size_t> shape) {
  const std::size_t components = array.type.stored_components();
  if (shape.empty()) shape = {array.size() / components};
  if (components > 1) shape.push_back(components);
  const Format format = format_of(path);
  if (format != Format::csv)
    return support::write_file(path, format == Format::npy ? to_npy(array, shape) : array.bytes);
  const std::size_t columns = shape.size() > 1 ? array.size() / shape.front() : 1;
  support::OutputFile file(path);
  for (std::size_t index = 0; index < array.size(); ++index) {
    file.write(to_text(array[index], array.type) + ((index + 1) % columns == 0 ? '\n' : ','));
  }
  file.commit();
}

}  // namespace clscope::launch_file
