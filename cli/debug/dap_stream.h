// The Debug Adapter Protocol's messages on standard input and output, each after its header.
#pragma once

#include "cli/debug/dap_messages.h"

namespace clscope::cli::dap {

class Stream {
 public:
  // Takes in what has come. False at the end of the input.
  bool read_more();
  // The next request, if all of it has come. A message that is too damaged to have a response is
  // passed over, with a complaint in the editor's console.
  std::optional<Request> next_request();
  // Throws std::runtime_error.
  static RequestArguments arguments_of(const Request& request);

  void respond(const Request& request, UnknownJson body);
  void refuse(const Request& request, const std::string& reason);
  void announce(const std::string& event, UnknownJson body = {"{}"});
  void output(const std::string& category, const std::string& text);

 private:
  std::optional<std::string> next_content();

  std::string input_;
  Number sent_ = 0;
};

}  // namespace clscope::cli::dap
