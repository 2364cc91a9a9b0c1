// HTTP requests and responses as plain values.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace lagwatch::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

// The server compresses or inflates the body to suit the client.
struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  Headers headers;
  std::string body;
  std::shared_ptr<const std::string> gzip;  // If set, it is the body, and is sent without copying.
};

// Answers a GET or a HEAD. The target is the path and the query, still percent-encoded.
using Handler = std::function<Response(std::string_view target)>;

}  // namespace lagwatch::http
