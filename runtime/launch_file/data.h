// The contents of buffers: generated, or read from and saved to NumPy, CSV and raw files.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/launch_file/elements.h"

namespace clscope::launch_file {

struct CsvOptions {
  std::string column;  // A heading, or a position from 1. If empty, all are read, row by row.
  std::size_t skip_rows = 0;
  char decimal = 0;  // '.' or ','. If 0, it is inferred from the file.
};

struct DataSource {
  enum class Kind : std::uint8_t { none, fill, range, random, values, file };
  Kind kind = Kind::none;
  std::string place;
  std::vector<Number> values;  // A pattern to fill with, start and step, or min and max.
  std::uint64_t seed = 1;
  std::string path;
  CsvOptions csv;
};

struct Array {
  ElementType type;
  std::string bytes;

  std::size_t size() const { return bytes.size() / type.bytes; }  // In scalars.
  Number operator[](std::size_t index) const { return type.load(&bytes[index * type.bytes]); }
};

// `scalars` is 0 when the source must give the size. Without a type, a NumPy file gives its own,
// and all else is float. Each throws LaunchError or FileError.
Array make_data(const DataSource& source, std::optional<ElementType> type, std::size_t scalars);
// The path's extension picks the format.
void save_data(const std::string& path, const Array& array, std::vector<std::size_t> shape);

// `name` is what messages call the file.
std::vector<Number> parse_csv(std::string_view text, const std::string& name,
                              const CsvOptions& options);
Array parse_npy(std::string_view bytes, const std::string& name);
std::string to_npy(const Array& array, const std::vector<std::size_t>& shape);

}  // namespace clscope::launch_file
