#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <memory>

namespace clscope::support {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 16;
constexpr std::size_t kSpoolBytes = std::size_t{1} << 20;

[[noreturn]] void fail(std::string_view verb, const std::string& name) {
  throw FileError(
      fmt::format("cannot {} {}: {}", verb, name, std::generic_category().message(errno)));
}

std::string from_utf16(std::string bytes, const std::string& name) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("decode", name);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) throw FileError(fmt::format("{} is not valid UTF-16; save it as UTF-8", name));
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_all(int descriptor, std::size_t most_bytes, const std::string& name) {
  const auto refuse_past = [&](std::size_t size) {
    if (size <= most_bytes) return;
    throw FileError(fmt::format("{} is over the limit of {} bytes", name, most_bytes));
  };
  std::string bytes;
  if (struct stat file{}; fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    refuse_past(file.st_size);
    bytes.reserve(file.st_size + kChunkBytes);
  }
  for (;;) {
    const std::size_t had = bytes.size();
    bytes.resize(had + kChunkBytes);
    const ssize_t got = read(descriptor, &bytes[had], kChunkBytes);
    if (got < 0 && errno != EINTR) fail("read", name);
    bytes.resize(had + std::max<ssize_t>(got, 0));
    refuse_past(bytes.size());
    if (got == 0) return bytes;
  }
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t put = write(descriptor, bytes.data(), bytes.size());
    if (put < 0 && errno != EINTR) fail("write", name);
    bytes.remove_prefix(std::max<ssize_t>(put, 0));
  }
}

std::string read_file(const std::string& path, std::size_t most_bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("read", path);
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &descriptor, [](const int* open) { close(*open); });
  return read_all(descriptor, most_bytes, path);
}

std::string read_text(const std::string& path, std::size_t most_bytes) {
  std::string bytes = read_file(path, most_bytes);
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return from_utf16(std::move(bytes), path);
  }
  return bytes;
}

OutputFile::OutputFile(const std::string& path) : name_(path), target_(path) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  int descriptor = -1;
  if (path == "/dev/stdout" || path == "/dev/stderr") {
    descriptor = fcntl(path == "/dev/stdout" ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    static std::atomic<unsigned> drafts = 0;
    if (exists) target_ = std::filesystem::canonical(path);  // A link stays a link.
    draft_ = fmt::format("{}.{}-{}.part", target_, getpid(), drafts++);
    descriptor = open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                      exists ? existing.st_mode & 0777 : 0666);
  }
  if (descriptor < 0) fail("write", name_);
  descriptor_ = KeptDescriptor(descriptor, draft_);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kChunkBytes) flush();
  if (bytes.size() > kChunkBytes) return write_all(descriptor_.get(), bytes, name_);
  buffer_ += bytes;
}

void OutputFile::flush() {
  write_all(descriptor_.get(), buffer_, name_);
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  if (!descriptor_.close()) fail("write", name_);
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail("write", name_);
  draft_.clear();
}

Spool::~Spool() {
  if (!path_.empty()) unlink(path_.c_str());
}

// The file keeps its name, so that it can be opened again if its descriptor is lost.
void Spool::write(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() < kSpoolBytes) return;
  if (path_.empty()) {
    std::error_code unusable;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(unusable);
    std::string path = std::filesystem::absolute((unusable ? "/tmp" : folder) / "clscope-XXXXXX");
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) fail("write", path);
    path_ = path;
    descriptor_ = KeptDescriptor(descriptor, path_);
  }
  write_all(descriptor_.get(), buffer_, path_);
  buffer_.clear();
}

void Spool::copy_to(OutputFile& file) const {
  if (!path_.empty()) {
    std::ifstream spooled(path_, std::ios::binary);
    std::string chunk(kChunkBytes, '\0');
    while (spooled.read(chunk.data(), kChunkBytes).gcount() > 0)
      file.write(std::string_view(chunk).substr(0, spooled.gcount()));
    if (!spooled.eof()) fail("read", path_);
  }
  file.write(buffer_);
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace clscope::support
