#include "runtime/debug/control/client.h"

namespace clscope::runtime::debug {

Client::Client(const std::string& folder) : channel_(Channel::connect(folder)) {
  if (std::optional<Request> first = channel_.receive_request()) take(*first);
}

// False for a request that wants an answer.
bool Client::take(Request& request) {
  wants_pause = wants_pause || request.verb == Verb::pause;
  if (request.verb != Verb::set_breakpoints) return request.verb == Verb::pause;
  breakpoints = std::move(request.breakpoints);
  steps_machine_code = request.steps_machine_code;
  ++version;
  for (const Breakpoint& each : breakpoints) {
    if (!each.file_text.empty()) files[each.file] = each.file_text;
  }
  return true;
}

void Client::poll() {
  while (is_there() && channel_.is_readable()) {
    std::optional<Request> request = channel_.receive_request();
    if (request && !take(*request)) send({.error = "The kernel is running."});
  }
}

std::optional<Request> Client::wait() {
  std::optional<Request> request = channel_.receive_request();
  while (request && take(*request)) request = channel_.receive_request();
  // A pause that crossed a stop has had its effect.
  wants_pause = false;
  return request;
}

void Client::note(const std::string& text) {
  if (noted_.insert(text).second) send({.kind = Answer::Kind::note, .text = text});
}

}  // namespace clscope::runtime::debug
