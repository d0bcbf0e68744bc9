#include "cli/serve/authorization.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "support/text.h"

namespace clscope::cli::serve {

Authorization::Authorization(std::uint16_t port) : port_(port) {
  std::array<std::uint8_t, 24> secret{};
  if (getentropy(secret.data(), secret.size()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a token");
  token_ = fmt::format("{:02x}", fmt::join(secret, ""));
}

std::string Authorization::address() const {
  return fmt::format("http://127.0.0.1:{}/?token={}", port_, token_);
}

// It takes as long wherever the first difference is.
bool Authorization::is_token(std::string_view text) const {
  if (text.size() != token_.size()) return false;
  unsigned differences = 0;
  for (std::size_t index = 0; index < text.size(); ++index)
    differences |= text[index] ^ token_[index];
  return differences == 0;
}

std::optional<std::string> Authorization::refusal_of(const Request& request) const {
  constexpr std::uint16_t kUnspokenPort = 80;
  const std::string host = support::lower_case(request.host);
  const std::string port = port_ == kUnspokenPort ? "" : fmt::format(":{}", port_);
  if (host != "127.0.0.1" + port && host != "localhost" + port)
    return fmt::format("The playground answers only as 127.0.0.1{0} or localhost{0}.", port);
  if (request.origin && *request.origin != "http://" + host)
    return "The playground takes no requests from other sites.";

  const auto holds_token = [&](std::string_view text, std::string_view lead) {
    return text.starts_with(lead) && is_token(text.substr(lead.size()));
  };
  if (holds_token(request.authorization, "Bearer ")) return std::nullopt;
  for (const std::string& parameter : support::split(request.query, '&')) {
    if (holds_token(parameter, "token=")) return std::nullopt;
  }
  return "This needs the playground's token. Open the address that `clscope serve` printed: it is "
         "new at each start, and your work will be there.";
}

}  // namespace clscope::cli::serve
