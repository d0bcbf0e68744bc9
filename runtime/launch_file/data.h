// The contents of buffers: generated, or read from and saved to NumPy, CSV and raw files.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/launch_file/elements.h"

namespace clscope::launch_file {

enum class FileFormat : std::uint8_t { raw, npy, npz, csv };

struct CsvOptions {
  bool operator==(const CsvOptions&) const = default;

  std::string column;  // A heading, or a position from 1. If empty, all are read, row by row.
  std::optional<std::size_t> skip_rows;
  char decimal = 0;    // '.' or ','. If 0, it is inferred from the file.
  char separator = 0;  // Likewise.
};

struct DataSource {
  enum class Kind : std::uint8_t { none, fill, range, random, values, file };
  Kind kind = Kind::none;
  std::string place;
  std::vector<Number> values;  // A pattern to fill with, start and step, or min and max.
  std::uint64_t seed = 1;
  std::string path;
  std::optional<FileFormat> format;  // If unset, the file's first bytes or its extension say.
  std::string array;                 // Which one of an .npz file.
  CsvOptions csv;
};

struct Array {
  ElementType type;
  std::string bytes;
  std::string warning;  // What the user should know about how its file was read, if anything.

  std::size_t size() const { return bytes.size() / type.bytes; }  // In scalars.
  Number operator[](std::size_t index) const { return type.load(&bytes[index * type.bytes]); }
};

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

// `elements` is 0 when the source must give the size. Without a type, a NumPy file gives its own,
// and all else is float. Each throws LaunchError or FileError.
Array make_data(const DataSource& source, std::optional<ElementType> type, std::size_t elements);
// The path's extension picks the format.
void save_data(const std::string& path, const Array& array, std::vector<std::size_t> shape);

}  // namespace clscope::launch_file
