// The HTTP server: GET and HEAD, keep-alive, gzip, and optionally TLS and basic auth.
//
// One thread serves every connection and answers probes itself. Scrapes have a second and all
// other requests a third, each with their password checks, so no kind delays a more urgent one.
// Thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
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
  // Tells a scrape by its target. It must not block.
  std::function<bool(std::string_view target)> is_scrape = [](std::string_view) { return false; };
  // Called for each response that a limit below refuses or cuts short.
  std::function<void()> on_dropped = [] {};
  // What responses in flight may keep in memory: this for scrapes, and as much for the rest.
  std::size_t max_body_bytes = std::size_t{16} << 20U;
  std::size_t max_waiting = 128;      // Of requests that are not scrapes. One more gets a 503.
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
