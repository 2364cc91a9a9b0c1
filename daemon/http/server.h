// The HTTP server: GET and HEAD, keep-alive, gzip, and optionally TLS and basic auth.
//
// One thread serves every connection and answers probes itself. Other requests, and password
// checks, run on two more, so they cannot delay a probe. Thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "daemon/http/message.h"
#include "daemon/http/url.h"
#include "daemon/http/web_config.h"

namespace lagwatch::http {

struct ServerOptions {
  std::vector<HostPort> listen;  // Port 0: any.
  // These need no password, client certificate or even TLS, and their handler must not block.
  std::set<std::string, std::less<>> probes;
  std::size_t max_connections = 256;  // One more closes the one that has been quiet for longest.
  std::uint32_t max_header_bytes = 16384;
  std::chrono::milliseconds request_timeout = std::chrono::seconds(10);
  std::chrono::milliseconds response_timeout = std::chrono::minutes(1);
  std::chrono::milliseconds idle_timeout = std::chrono::minutes(5);
};

class Server {
 public:
  // Starts serving. Throws std::runtime_error if it cannot listen.
  Server(ServerOptions options, WebConfig config, Handler handler);
  ~Server();

  // For passwords, from the next request on. For TLS, from the next connection.
  void Reconfigure(WebConfig config);

  const std::vector<HostPort>& addresses() const;  // As bound.

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lagwatch::http
