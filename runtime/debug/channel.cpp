#include "runtime/debug/channel.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <system_error>

#include "support/encoding.h"

namespace clscope::runtime::debug {
namespace {

namespace encoding = support::encoding;

// Gives a socket that `attach` has bound or connected, or -1. A socket's path is limited to 108
// bytes, so the folder is named by a descriptor.
int open_socket(const std::string& folder, int (*attach)(int, const sockaddr*, socklen_t)) {
  support::KeptDescriptor place(open(folder.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/debugger", place.get());
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (attach(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return made;
  close(made);
  return -1;
}

// Repeats `move`, which is send() or recv(), until it has moved all the bytes.
template <class Byte, class Move>
bool move_all(int socket, Byte* bytes, std::size_t count, const Move& move) {
  while (count > 0) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move(socket, bytes, count, MSG_NOSIGNAL));
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

}  // namespace

Channel Channel::connect(const std::string& folder) {
  return Channel(open_socket(folder, ::connect));
}

int Channel::listen(const std::string& folder) {
  const int made = open_socket(folder, ::bind);
  if (made < 0 || ::listen(made, SOMAXCONN) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket in " + folder);
  return made;
}

bool Channel::is_readable() {
  pollfd watched{descriptor(), POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

// A frame is a string as support/encoding.h writes it: its length, then its bytes.
void Channel::send_frame(const std::string& bytes) {
  const std::string frame = encoding::encode(bytes);
  if (!move_all(descriptor(), frame.data(), frame.size(), ::send))
    socket_ = support::KeptDescriptor();
}

std::optional<std::string> Channel::receive_frame() {
  std::uint32_t size = 0;
  if (move_all(descriptor(), reinterpret_cast<char*>(&size), sizeof size, ::recv)) {
    std::string bytes(size, '\0');
    if (move_all(descriptor(), bytes.data(), size, ::recv)) return bytes;
  }
  socket_ = support::KeptDescriptor();
  return std::nullopt;
}

void Channel::send(const Request& request) { send_frame(encoding::encode(request)); }
void Channel::send(const Answer& answer) { send_frame(encoding::encode(answer)); }

std::optional<Request> Channel::receive_request() {
  const std::optional<std::string> bytes = receive_frame();
  return bytes ? std::optional(encoding::decode<Request>(*bytes)) : std::nullopt;
}

std::optional<Answer> Channel::receive_answer() {
  const std::optional<std::string> bytes = receive_frame();
  return bytes ? std::optional(encoding::decode<Answer>(*bytes)) : std::nullopt;
}

}  // namespace clscope::runtime::debug
