// A small HTTP server on the loopback address, with one thread. It knows nothing of the playground.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace clscope::cli::serve {

struct Request {
  std::string method;
  std::string path;
  std::string query;  // What follows the "?".
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string type = "text/plain";
  std::string body;
};

// Asked again and again until it has the response. If the client leaves first, it is destroyed,
// which must end its work.
using Pending = std::function<std::optional<Response>()>;
// An exception, from this or from what it gives, is answered with the status 400 and its message.
using Handler = std::function<Pending(const Request&)>;

inline Pending at_once(Response response) {
  return [ready = std::move(response)] { return ready; };
}

class HttpServer {
 public:
  // Port 0 is any free one. Throws std::runtime_error if it cannot listen there.
  explicit HttpServer(std::uint16_t port);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  std::uint16_t port() const;
  // Serves until `should_stop` holds, and then drops what is pending. Call it once.
  void run(const Handler& handler, const std::function<bool()>& should_stop);

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace clscope::cli::serve
