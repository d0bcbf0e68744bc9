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

// What is left of a damaged message stands before the next one's header, and is dropped with that.
std::optional<std::string> Stream::next_content() {
  constexpr std::string_view kField = "content-length:";
  constexpr std::string_view kHeaderEnd = "\r\n\r\n";
  constexpr std::size_t kMostHeaderBytes = 4096;
  constexpr double kMostBytes = 1 << 26;
  const std::size_t end = input_.find(kHeaderEnd);
  if (end == std::string::npos) {
    input_.erase(0, input_.size() - std::min(input_.size(), kMostHeaderBytes));
    return std::nullopt;
  }
  const std::size_t start = end + kHeaderEnd.size();
  const std::string header = support::lower_case(input_.substr(0, start));
  std::optional<double> length;
  if (const std::size_t field = header.rfind(kField); field != std::string::npos) {
    const std::size_t value = field + kField.size();
    length = support::parse_number(
        support::trimmed(header.substr(value, header.find('\r', value) - value)));
  }
  if (!length || *length < 0 || *length > kMostBytes) {
    input_.erase(0, start);
    throw support::FileError("its header needs a Content-Length, of at most 64 MiB");
  }
  const auto size = static_cast<std::size_t>(*length);
  if (input_.size() < start + size) return std::nullopt;
  std::string content = input_.substr(start, size);
  input_.erase(0, start + size);
  return content;
}

std::optional<Request> Stream::next_request() {
  for (;;) {
    try {
      const std::optional<std::string> json = next_content();
      if (!json) return std::nullopt;
      auto request = results::parse_record<Request>(*json, "the request");
      if (request.type == "request" && request.seq >= 1 && request.seq <= INT32_MAX) return request;
      throw support::FileError("it needs the type \"request\", and a seq from 1 on");
    } catch (const support::FileError& error) {
      output("console", fmt::format("A message from the editor is ignored: {}\n", error.what()));
    }
  }
}

RequestArguments Stream::arguments_of(const Request& request) {
  if (std::holds_alternative<std::monostate>(request.arguments)) return {};
  return results::parse_record<RequestArguments>(results::JsonWriter::text(request.arguments),
                                                 "the request");
}

void Stream::respond(const Request& request, UnknownJson body) {
  send(results::JsonWriter::text(Response{.seq = ++sent_,
                                          .request_seq = request.seq,
                                          .command = request.command,
                                          .body = std::move(body)}));
}

void Stream::refuse(const Request& request, const std::string& reason) {
  const UnknownJson body{results::JsonWriter::text(Refusal{{.format = reason}})};
  send(results::JsonWriter::text(Response{.seq = ++sent_,
                                          .request_seq = request.seq,
                                          .command = request.command,
                                          .success = false,
                                          .message = reason,
                                          .body = body}));
}

void Stream::announce(const std::string& event, UnknownJson body) {
  send(results::JsonWriter::text(Event{.seq = ++sent_, .event = event, .body = std::move(body)}));
}

void Stream::output(const std::string& category, const std::string& text) {
  if (!text.empty()) announce("output", {results::JsonWriter::text(Output{category, text})});
}

}  // namespace clscope::cli::dap
