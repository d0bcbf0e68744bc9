#include "runtime/launch_file/data_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/files.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

constexpr std::size_t kMostCsvBytes = std::size_t{1} << 30;

// Files that hold numbers among other things, so that their bytes are not the numbers.
constexpr auto kOtherExtensions = std::to_array<std::string_view>(
    {".7z",  ".arrow", ".bmp",     ".bz2",         ".exr",    ".feather", ".fits", ".gif",
     ".gz",  ".h5",    ".hdf5",    ".jpeg",        ".jpg",    ".json",    ".mat",  ".mtx",
     ".nc",  ".ods",   ".parquet", ".pgm",         ".pickle", ".pkl",     ".png",  ".ppm",
     ".pt",  ".pth",   ".rds",     ".safetensors", ".tar",    ".tif",     ".tiff", ".wav",
     ".xls", ".xlsm",  ".xlsx",    ".xz",          ".zip",    ".zst"});

std::string extension_of(const std::string& path) {
  return support::lower_case(std::filesystem::path(path).extension().string());
}

FileFormat format_by_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return FileFormat::npy;
  if (extension == ".npz") return FileFormat::npz;
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" ? FileFormat::csv
                                                                           : FileFormat::raw;
}

bool is_text_with_numbers(std::string_view bytes) {
  const auto is_text = [](char each) {
    return (each >= ' ' && each <= '~') || each == '\t' || each == '\n' || each == '\r';
  };
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return std::ranges::all_of(bytes, is_text) &&
         bytes.find_first_of("0123456789") != std::string_view::npos &&
         bytes.find_first_of("\r\n,; \t") != std::string_view::npos;
}

// For a file that nothing but its name says is raw. Any file can be meant as a buffer of bytes.
void refuse_unless_raw(const std::string& path, std::string_view bytes, const ElementType& type) {
  const std::string extension = extension_of(path);
  if (type.bytes == 1 || extension == ".bin" || extension == ".raw") return;
  if (std::ranges::count(kOtherExtensions, extension) > 0) {
    throw LaunchError(
        fmt::format("cannot read {}: clscope does not read {} files. Save the numbers as .npy or "
                    ".csv, or set format = \"raw\" to take the file's bytes",
                    path, extension));
  }
  if (is_text_with_numbers(bytes)) {
    throw LaunchError(fmt::format(
        "{} holds text. Set format = \"csv\" to read its numbers, or \"raw\" to take its bytes",
        path));
  }
}

void refuse_keys_of_other_formats(const DataSource& source, FileFormat format) {
  if (format != FileFormat::csv && source.csv != CsvOptions()) {
    throw LaunchError(fmt::format(
        "column, skip_rows, decimal and separator are for CSV files, and {} is not read as one",
        source.path));
  }
  if (format != FileFormat::npz && !source.array.empty())
    throw LaunchError(fmt::format("'array' is for .npz files, and {} is not one", source.path));
}

}  // namespace

FileData read_data_file(const DataSource& source, const std::optional<ElementType>& type,
                        const std::vector<std::size_t>& sizes) {
  const std::string& path = source.path;
  const ElementType wanted = type.value_or(ElementType());
  FileFormat format = source.format.value_or(format_by_extension(path));
  std::string bytes = format == FileFormat::csv ? support::read_text(path, kMostCsvBytes)
                                                : support::read_file(path, kMostFileBytes);
  if (!source.format && is_npy(bytes)) format = FileFormat::npy;
  if (!source.format && is_npz(bytes)) format = FileFormat::npz;
  if (!source.format && format == FileFormat::raw) refuse_unless_raw(path, bytes, wanted);
  refuse_keys_of_other_formats(source, format);

  if (format == FileFormat::csv) {
    const CsvTable table = parse_csv(bytes, path, source.csv, sizes);
    FileData data{convert(table.numbers, wanted), table.columns};
    data.array.warning = table.warning;
    return data;
  }
  if (format == FileFormat::raw) {
    if (bytes.size() % wanted.bytes != 0) {
      throw LaunchError(fmt::format("{} has {} bytes, which is not a whole number of {}", path,
                                    bytes.size(), wanted.name()));
    }
    return {{wanted, std::move(bytes)}};
  }
  FileData data =
      format == FileFormat::npy ? parse_npy(bytes, path) : parse_npz(bytes, path, source.array);
  if (!type) return data;
  if (type->kind != data.array.type.kind || type->bytes != data.array.type.bytes)
    data.array = convert(data.array, *type);
  data.array.type = *type;
  return data;
}

void save_data(const std::string& path, const Array& array, std::vector<std::size_t> shape) {
  const std::size_t components = array.type.stored_components();
  if (shape.empty()) shape = {array.size() / components};
  if (components > 1) shape.push_back(components);
  switch (format_by_extension(path)) {
    case FileFormat::raw: return support::write_file(path, array.bytes);
    case FileFormat::npy: return support::write_file(path, to_npy(array, shape));
    case FileFormat::npz: return support::write_file(path, to_npz(array, shape));
    case FileFormat::csv: break;
  }
  const std::size_t columns = shape.size() > 1 ? array.size() / shape.front() : 1;
  support::OutputFile file(path);
  for (std::size_t index = 0; index < array.size(); ++index) {
    file.write(to_text(array[index], array.type) + ((index + 1) % columns == 0 ? '\n' : ','));
  }
  file.commit();
}

}  // namespace clscope::launch_file
