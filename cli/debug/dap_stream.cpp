#include "cli/debug/dap_stream.h"

#include <unistd.h>

#include "cli/output.h"
#include "results/json/record_reader.h"
#include "results/json/writer.h"
#include "support/text.h"

namespace clscope::cli::dap {
namespace {

void send(const std::string& json) {
  print(fmt::format("Content-Length: {}\r\n\r\n{}", json.size(), json));
}

}  // namespace

bool Stream::read_more() {
  std::array<char, 1 << 16> bytes{};
  const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
  input_.append(bytes.data(), std::max<ssize_t>(count, 0));
  return count > 0;
}

std::optional<Request> Stream::next_request() {
  constexpr std::string_view kField = "content-length:";
  constexpr std::size_t kMostHeaderBytes = 4096;
  constexpr double kMostBytes = 1 << 26;
  const std::size_t end = input_.find("\r\n\r\n");
  if (end == std::string::npos && input_.size() < kMostHeaderBytes) return std::nullopt;
  std::optional<double> length;
  for (const std::string& field :
       support::split(support::lower_case(input_.substr(0, end)), '\n')) {
    if (field.starts_with(kField))
      length = support::parse_number(support::trimmed(field.substr(kField.size())));
  }
  if (end == std::string::npos || !length || *length < 0 || *length > kMostBytes)
    throw UsageError(
        "a message of the Debug Adapter Protocol must start with its Content-Length, of at most 64 "
        "MiB");
  const std::size_t start = end + 4;
  const auto size = static_cast<std::size_t>(*length);
  if (input_.size() < start + size) return std::nullopt;
  const std::string json = input_.substr(start, size);
  input_.erase(0, start + size);
  return results::parse_record<Request>(json, "the request");
}

RequestArguments Stream::arguments_of(const Request& request) {
  const auto* json = std::get_if<UnknownJson>(&request.arguments);
  return json != nullptr ? results::parse_record<RequestArguments>(json->text, "the request")
                         : RequestArguments();
}

void Stream::respond(const Request& request, UnknownJson body) {
  send(results::JsonWriter::text(Response{.seq = ++sent_,
                                          .request_seq = request.seq,
                                          .command = request.command,
                                          .body = std::move(body)}));
}

void Stream::refuse(const Request& request, const std::string& reason) {
  send(results::JsonWriter::text(Response{.seq = ++sent_,
                                          .request_seq = request.seq,
                                          .command = request.command,
                                          .success = false,
                                          .message = reason}));
}

void Stream::announce(const std::string& event, UnknownJson body) {
  send(results::JsonWriter::text(Event{.seq = ++sent_, .event = event, .body = std::move(body)}));
}

}  // namespace clscope::cli::dap
