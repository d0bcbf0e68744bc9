// The Debug Adapter Protocol's messages on standard input and output, each after its header.
#pragma once

#include "cli/debug/dap_messages.h"

namespace clscope::cli::dap {

class Stream {
 public:
  // Takes in what has come. False at the end of the input.
  bool read_more();
  // The next request, if all of it has come. Throws support::FileError for one that is not valid,
  // which is then behind it, and UsageError if the input is not this protocol at all.
  std::optional<Request> next_request();
  static RequestArguments arguments_of(const Request& request);

  void respond(const Request& request, UnknownJson body);
  void refuse(const Request& request, const std::string& reason);
  void announce(const std::string& event, UnknownJson body = {"{}"});

 private:
  std::string input_;
  Number sent_ = 0;
};

}  // namespace clscope::cli::dap
