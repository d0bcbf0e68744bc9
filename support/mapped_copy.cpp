#include "support/mapped_copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <memory>

#include "support/files.h"

namespace clscope::support {

MappedCopy::MappedCopy(std::span<const std::byte> bytes, std::size_t skew) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path();
  const std::size_t size = skew + bytes.size() + sysconf(_SC_PAGESIZE);
  // Writing past the limit on a file's size would raise a signal.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (size > limit.rlim_cur || size > fs::space(folder).available / 4)
    throw FileError("there is too little room in " + folder.string());

  std::string path = folder / "clscope-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) throw FileError("cannot write in " + folder.string());
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &file, [](const int* open) { close(*open); });
  unlink(path.c_str());
  if (ftruncate(file, size) != 0 || lseek(file, skew, SEEK_SET) < 0)
    throw FileError("cannot write " + path);
  write_all(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}, path);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) throw FileError("cannot map " + path);
  mapping_ = {static_cast<std::byte*>(start), size};
  bytes_ = mapping_.subspan(skew, bytes.size());
}

MappedCopy::~MappedCopy() { munmap(mapping_.data(), mapping_.size()); }

void MappedCopy::restore() { madvise(mapping_.data(), mapping_.size(), MADV_DONTNEED); }

}  // namespace clscope::support
