// The HTTP server: GET and HEAD, keep-alive, gzip, and optionally TLS and basic auth.
//
// One thread serves every connection and answers probes and scrapes itself. Other requests, and
// password checks, wait for threads of their own, so they can delay neither. Thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/http/message.h"
#include "daemon/http/web_config.h"

namespace lagwatch::http {

struct ServerOptions {
  std::vector<std::string> listen = {":9308"};  // As ParseHostPort takes them. Port 0: any.
  std::string web_config_file;                  // Read again when it, or a file it names, changes.
  std::optional<WebConfig> web_config;          // Used if there is no such file.

  std::size_t max_connections = 256;  // One more closes the connection that has stalled longest.
  std::size_t max_header_bytes = 16384;
  // For a handshake and a request's header, and for each step in sending a response.
  std::chrono::milliseconds io_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(5);

  std::function<void(std::string_view)> warn;  // Called from any thread.
};

struct Routes {
  // By exact path. These two kinds run on the server's own thread, so they must not block.
  std::map<std::string, Handler> probes;  // Need no password, client certificate or even TLS.
  std::map<std::string, Handler> scrapes;
  Handler other;  // Every other path, one request at a time. It may be slow, and may throw.
};

class Server {
 public:
  // Starts serving. Throws std::runtime_error if it cannot listen, or the web config is bad.
  Server(ServerOptions options, Routes routes);
  // Closes every connection, and waits only for a handler that is running.
  ~Server();

  std::uint16_t port() const;                  // Of the first address.
  std::vector<std::string> addresses() const;  // As bound, such as "127.0.0.1:9308".
  bool tls() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch::http
