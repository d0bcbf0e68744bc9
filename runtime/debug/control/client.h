// The driver's view of `clscope debug`: what it has asked for, and the way to it.
#pragma once

#include <map>
#include <set>

#include "runtime/debug/channel.h"

namespace clscope::runtime::debug {

class Client {
 public:
  // Waits for the breakpoints.
  explicit Client(const std::string& folder);

  // False once it has gone. The program then runs on as if it had never been there.
  bool is_there() { return channel_.is_open(); }
  // Takes in what has come meanwhile.
  void poll();
  // The next request that wants an answer. Nothing if the client has gone.
  std::optional<Request> wait();
  void send(const Answer& answer) { channel_.send(answer); }
  // The same text is sent only once.
  void note(const std::string& text);

  std::vector<Breakpoint> breakpoints;
  std::uint64_t version = 0;  // Of those.
  std::map<std::string, std::string>
      files;  // The texts, by path, of all that breakpoints have named.
  bool steps_machine_code = false;
  bool wants_pause = false;

 private:
  bool take(Request& request);

  Channel channel_;
  std::set<std::string> noted_;
};

}  // namespace clscope::runtime::debug
