// Reading and writing whole files, with errors that name the file and the cause.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace clscope::support {

class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `name` is what an error calls the stream. Each throws FileError, also past `most_bytes`.
std::string read_all(int descriptor, std::size_t most_bytes, const std::string& name);
void write_all(int descriptor, std::string_view bytes, const std::string& name);
std::string read_file(const std::string& path, std::size_t most_bytes);
// The same, without a byte-order mark. UTF-16 is converted to UTF-8.
std::string read_text(const std::string& path, std::size_t most_bytes);

// A file that takes the place of `path` only when it is whole, so that a failure loses nothing.
// A pipe or a terminal, such as /dev/stdout, is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  void flush();

  std::string name_;
  std::string target_;
  std::string draft_;  // Empty when writing directly.
  std::string buffer_;
  KeptDescriptor descriptor_;
};

// Bytes that are put aside, to be read back once. When they are many they go to a temporary file.
class Spool {
 public:
  Spool() = default;
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  void write(std::string_view bytes);
  void copy_to(OutputFile& file) const;

 private:
  std::string path_;  // Empty until there is a file.
  std::string buffer_;
  KeptDescriptor descriptor_;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace clscope::support
