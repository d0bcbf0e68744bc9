// NumPy's .npz format: a zip archive with one .npy file for each array.
#include <fmt/format.h>
#include <zip.h>

#include <algorithm>
#include <memory>

#include "runtime/launch_file/data_files.h"
#include "support/text.h"

namespace clscope::launch_file {
namespace {

constexpr std::string_view kExtension = ".npy";

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

// It refers to `bytes`, and does not copy them.
Source source_of(std::string_view bytes) {
  Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (!source) throw std::bad_alloc();
  return source;
}

Archive open_archive(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (!archive) throw LaunchError("it is not a zip archive, or it is cut short");
  zip_source_keep(source.get());  // The archive has taken over one reference.
  return archive;
}

std::vector<std::string> array_names(zip_t* archive) {
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const char* member = zip_get_name(archive, index, 0);
    const std::string_view name = member != nullptr ? member : "";
    if (name.ends_with(kExtension))
      names.emplace_back(name.substr(0, name.size() - kExtension.size()));
  }
  return names;
}

std::string chosen_name(const std::vector<std::string>& names, const std::string& wanted) {
  if (names.empty()) throw LaunchError("it holds no NumPy array");
  if (wanted.empty() && names.size() == 1) return names.front();
  if (std::ranges::count(names, wanted) > 0) return wanted;
  const std::string list = support::shortened(fmt::format("{}", fmt::join(names, ", ")), 200);
  if (wanted.empty())
    throw LaunchError(fmt::format("it holds several arrays ({}); 'array' picks one", list));
  throw LaunchError(fmt::format("it has no array '{}', only {}", wanted, list));
}

// `read` fills a chunk, and gives its size: 0 at the end, and less after an error.
template <class Read>
std::string read_to_end(const Read& read) {
  std::string bytes;
  std::string chunk(std::size_t{1} << 16, '\0');
  for (zip_int64_t size = 0; (size = read(chunk.data(), chunk.size())) != 0;) {
    if (size < 0) throw LaunchError("its data is damaged");
    bytes.append(chunk, 0, size);
    if (bytes.size() > kMostFileBytes) throw LaunchError("its array is over the limit of 64 GiB");
  }
  return bytes;
}

std::string read_member(std::string_view bytes, const std::string& array) {
  const Archive archive = open_archive(source_of(bytes), ZIP_RDONLY);
  const std::string member = chosen_name(array_names(archive.get()), array).append(kExtension);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive.get(), member.c_str(), 0), zip_fclose);
  if (!file) throw LaunchError(zip_strerror(archive.get()));
  return read_to_end([&](char* to, std::size_t size) { return zip_fread(file.get(), to, size); });
}

}  // namespace

// An archive starts with the header of its first member, which ends with that member's name.
bool is_npz(std::string_view bytes) {
  constexpr std::size_t kNameLengthAt = 26;
  constexpr std::size_t kNameAt = 30;
  return bytes.starts_with("PK\x03\x04") && bytes.size() > kNameAt &&
         bytes.substr(kNameAt, static_cast<unsigned char>(bytes[kNameLengthAt]))
             .ends_with(kExtension);
}

FileData parse_npz(std::string_view bytes, const std::string& name, const std::string& array) {
  std::string member;
  try {
    member = read_member(bytes, array);
  } catch (const LaunchError& error) {
    throw LaunchError(fmt::format("cannot read {}: {}", name, error.what()));
  }
  return parse_npy(member, name);
}

// The array has the name that numpy.savez() gives to one that has none.
std::string to_npz(const Array& array, const std::vector<std::size_t>& shape) {
  const std::string npy = to_npy(array, shape);
  const Source file = source_of({});
  Archive archive = open_archive(file, ZIP_TRUNCATE);
  Source member = source_of(npy);
  if (zip_file_add(archive.get(), "arr_0.npy", member.get(), 0) < 0)
    throw LaunchError(zip_strerror(archive.get()));
  std::ignore = member.release();
  zip_set_file_compression(archive.get(), 0, ZIP_CM_STORE, 0);
  if (zip_close(archive.get()) != 0) throw LaunchError(zip_strerror(archive.get()));
  std::ignore = archive.release();
  zip_source_open(file.get());
  return read_to_end(
      [&](char* to, std::size_t size) { return zip_source_read(file.get(), to, size); });
}

}  // namespace clscope::launch_file
