// File descriptors in a process that is not ours. The program that has loaded the driver may close
// any of them, as a daemon does, and then get the same number for a file of its own.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

namespace clscope::support {

// A file's device and inode.
using FileIdentity = std::pair<dev_t, ino_t>;

// A descriptor that is written to, and closed, only while it still refers to its file.
class KeptDescriptor {
 public:
  // Takes over `descriptor`, which may be -1. If it is lost, the file at `path` is opened again for
  // appending. Give no path for what cannot be, such as a pipe.
  explicit KeptDescriptor(int descriptor = -1, std::string path = {});
  ~KeptDescriptor() { close(); }
  KeptDescriptor(KeptDescriptor&& other) noexcept { *this = std::move(other); }
  KeptDescriptor& operator=(KeptDescriptor&& other) noexcept;

  // -1, with errno set, if it is lost for good.
  int get();
  // False, with errno set, if closing fails.
  bool close();

 private:
  void adopt(int descriptor);
  bool is_ours() const;

  int descriptor_ = -1;
  std::string path_;
  std::optional<FileIdentity> identity_;
};

// Standard output or standard error, which the program may redirect, or close and use for a file.
class StandardStream {
 public:
  explicit StandardStream(int descriptor);

  // False once the number stands for another file and was not redirected to it: the stream was
  // closed from the start, or the file is one that child processes do not inherit.
  bool is_intact() const;

 private:
  int descriptor_;
  std::optional<FileIdentity> first_;
};

}  // namespace clscope::support
