#include "support/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace clscope::support {
namespace {

// A program gets the lowest free number, so it will hardly get one as high as this in the moment
// between our check and our write.
constexpr int kHighDescriptor = 200;

std::optional<FileIdentity> identity_of(int descriptor) {
  struct stat file{};
  if (fstat(descriptor, &file) != 0) return std::nullopt;
  return FileIdentity(file.st_dev, file.st_ino);
}

}  // namespace

KeptDescriptor::KeptDescriptor(int descriptor, std::string path) {
  if (descriptor < 0) return;
  path_ = std::move(path);
  adopt(descriptor);
}

KeptDescriptor& KeptDescriptor::operator=(KeptDescriptor&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  std::swap(identity_, other.identity_);
  return *this;
}

// It never keeps the number of a closed standard stream, which the program may still print to.
void KeptDescriptor::adopt(int descriptor) {
  descriptor_ = fcntl(descriptor, F_DUPFD_CLOEXEC, kHighDescriptor);
  if (descriptor_ < 0) descriptor_ = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (descriptor_ < 0) {
    descriptor_ = descriptor;
  } else {
    ::close(descriptor);
  }
  identity_ = identity_of(descriptor_);
}

bool KeptDescriptor::is_ours() const {
  return descriptor_ >= 0 && identity_ && identity_of(descriptor_) == identity_;
}

int KeptDescriptor::get() {
  if (is_ours()) return descriptor_;
  descriptor_ = -1;
  errno = EBADF;
  const int again = path_.empty() ? -1 : open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (again >= 0) adopt(again);
  return descriptor_;
}

bool KeptDescriptor::close() {
  const bool is_open = is_ours();
  path_.clear();
  const int descriptor = std::exchange(descriptor_, -1);
  return !is_open || ::close(descriptor) == 0;
}

StandardStream::StandardStream(int descriptor)
    : descriptor_(descriptor), first_(identity_of(descriptor)) {}

bool StandardStream::is_intact() const {
  return first_ &&
         (identity_of(descriptor_) == first_ || (fcntl(descriptor_, F_GETFD) & FD_CLOEXEC) == 0);
}

}  // namespace clscope::support
