// The socket between `clscope debug` and one process of its target. It lies in a folder that only
// the user can enter.
#pragma once

#include "runtime/debug/protocol.h"
#include "support/descriptor.h"

namespace clscope::runtime::debug {

// `clscope debug` names that folder here.
inline constexpr const char* kFolderVariable = "CLSCOPE_DEBUG";

class Channel {
 public:
  explicit Channel(int descriptor = -1) : socket_(descriptor) {}
  // It is closed if nothing listens there.
  static Channel connect(const std::string& folder);
  // Gives the descriptor to accept connections on. Throws std::system_error.
  static int listen(const std::string& folder);

  int descriptor() { return socket_.get(); }
  bool is_open() { return descriptor() >= 0; }
  // Whether a message, or the end, has come.
  bool is_readable();

  // When the other end has gone, these close the channel and give nothing.
  void send(const Request& request);
  void send(const Answer& answer);
  std::optional<Request> receive_request();
  std::optional<Answer> receive_answer();

 private:
  void send_frame(const std::string& bytes);
  std::optional<std::string> receive_frame();

  support::KeptDescriptor socket_;
};

}  // namespace clscope::runtime::debug
