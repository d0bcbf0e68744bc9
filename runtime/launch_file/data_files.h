// The formats of data files. A file is read as its author meant it, or refused with the reason and
// the key that settles it. Each function throws LaunchError or FileError, and `name` is what its
// messages call the file.
#pragma once

#include "runtime/launch_file/data.h"

namespace clscope::launch_file {

inline constexpr std::size_t kMostFileBytes = std::size_t{64} << 30;

struct FileData {
  Array array;
  // The numbers in a row of a table, or along an array's last axis. 1 for a plain list.
  std::size_t row_length = 1;
};

// With its numbers in `type`, if that is given. `sizes` are the counts of numbers that would fill
// the buffer, if that has a count: they can settle how a file is to be read.
FileData read_data_file(const DataSource& source, const std::optional<ElementType>& type,
                        const std::vector<std::size_t>& sizes);

struct CsvTable {
  std::vector<Number> numbers;  // Row by row.
  std::size_t columns = 0;
  std::string warning;
};
CsvTable parse_csv(std::string_view text, const std::string& name, const CsvOptions& options,
                   const std::vector<std::size_t>& sizes = {});

// These go by the first bytes.
bool is_npy(std::string_view bytes);
bool is_npz(std::string_view bytes);

// The numbers come in C order, and a complex one as a vector of two.
FileData parse_npy(std::string_view bytes, const std::string& name);
// `array` may be empty if the archive holds only one.
FileData parse_npz(std::string_view bytes, const std::string& name, const std::string& array);
std::string to_npy(const Array& array, const std::vector<std::size_t>& shape);
std::string to_npz(const Array& array, const std::vector<std::size_t>& shape);

}  // namespace clscope::launch_file
