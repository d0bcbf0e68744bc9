// Who may use the playground. Any user of the machine can reach a port on loopback, and so can any
// page in a browser. So a request needs the token, a Host that names loopback (against DNS
// rebinding), and no Origin but the playground's own.
#pragma once

#include "cli/serve/http.h"

namespace clscope::cli::serve {

class Authorization {
 public:
  explicit Authorization(std::uint16_t port);  // Makes a new token.

  std::string address() const;  // Of the page, with the token.
  // Why the request is refused, if it is.
  std::optional<std::string> refusal_of(const Request& request) const;

 private:
  bool is_token(std::string_view text) const;

  std::uint16_t port_;
  std::string token_;
};

}  // namespace clscope::cli::serve
