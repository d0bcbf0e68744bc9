#include "cli/serve/http.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace clscope::cli::serve {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using namespace std::chrono_literals;

constexpr std::uint64_t kMostBodyBytes = std::uint64_t{32} << 20;
// A browser sends the cookies of every other server on localhost too.
constexpr std::uint32_t kMostHeaderBytes = 1U << 20;
constexpr auto kPatience = 30s;  // With a client that neither sends nor reads.
constexpr auto kPollPeriod = 4ms;

asio::awaitable<void> pause(std::chrono::milliseconds length) {
  asio::steady_timer timer(co_await asio::this_coro::executor, length);
  co_await timer.async_wait(use_awaitable);
}

void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

bool has_left(tcp::socket& client) {
  char next = 0;
  const ssize_t count = recv(client.native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
  return count == 0 || (count < 0 && errno != EAGAIN);
}

Request request_of(http::request<http::string_body> message) {
  const std::string target(message.target());
  const std::size_t mark = target.find('?');
  Request request{.method = std::string(message.method_string()),
                  .path = target.substr(0, mark),
                  .query = mark == std::string::npos ? "" : target.substr(mark + 1),
                  .host = std::string(message[http::field::host]),
                  .authorization = std::string(message[http::field::authorization]),
                  .body = std::move(message.body())};
  if (message.count(http::field::origin) > 0)
    request.origin = std::string(message[http::field::origin]);
  return request;
}

http::response<http::string_body> message_of(Response response) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, response.type + "; charset=utf-8");
  message.set(http::field::cache_control, "no-store");
  message.set("Referrer-Policy", "no-referrer");
  message.set("X-Content-Type-Options", "nosniff");
  message.set("X-Frame-Options", "DENY");
  message.keep_alive(false);
  message.body() = std::move(response.body);
  message.prepare_payload();
  return message;
}

// One request and its response. A broken connection throws, which ends only this coroutine.
asio::awaitable<void> converse(tcp::socket client, const Handler* handler) {
  boost::beast::tcp_stream stream(std::move(client));
  boost::beast::flat_buffer buffer;
  http::request_parser<http::string_body> parser;
  parser.header_limit(kMostHeaderBytes);
  parser.body_limit(kMostBodyBytes);
  boost::system::error_code unread;
  stream.expires_after(kPatience);
  co_await http::async_read(stream, buffer, parser, asio::redirect_error(use_awaitable, unread));
  std::optional<Response> response;
  try {
    if (unread) throw std::runtime_error("the request cannot be read: " + unread.message());
    const Pending pending = (*handler)(request_of(parser.release()));
    for (response = pending(); !response; response = pending()) {
      if (has_left(stream.socket())) co_return;
      co_await pause(kPollPeriod);
    }
  } catch (const std::exception& error) {
    response = {.status = 400, .body = error.what()};
  }
  auto message = message_of(std::move(*response));
  stream.expires_after(kPatience);
  co_await http::async_write(stream, message, use_awaitable);
}

asio::awaitable<void> accept_clients(tcp::acceptor* acceptor, const Handler* handler) {
  for (;;) {
    boost::system::error_code refused;
    tcp::socket client =
        co_await acceptor->async_accept(asio::redirect_error(use_awaitable, refused));
    if (refused) {  // As when the descriptors have run out.
      co_await pause(kPollPeriod);
      continue;
    }
    keep_from_children(client.native_handle());
    co_spawn(acceptor->get_executor(), converse(std::move(client), handler), asio::detached);
  }
}

}  // namespace

struct HttpServer::Sockets {
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

HttpServer::HttpServer(std::uint16_t port) : sockets_(std::make_unique<Sockets>()) {
  try {
    sockets_->acceptor = tcp::acceptor(sockets_->context, {asio::ip::address_v4::loopback(), port});
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on port {}: {}. --port names another, and --port 0 any free one",
                    port, error.code().message()));
  }
  keep_from_children(sockets_->acceptor.native_handle());
}

HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const { return sockets_->acceptor.local_endpoint().port(); }

void HttpServer::run(const Handler& handler, const std::function<bool()>& should_stop) {
  co_spawn(sockets_->context, accept_clients(&sockets_->acceptor, &handler), asio::detached);
  while (!should_stop()) sockets_->context.run_for(100ms);
  sockets_.reset();
}

}  // namespace clscope::cli::serve
