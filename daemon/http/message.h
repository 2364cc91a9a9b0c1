// HTTP requests and responses as plain values.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lagwatch::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

// The first header of that name, in any case.
std::optional<std::string_view> FindHeader(const Headers& headers, std::string_view name);

// A GET or a HEAD: the server refuses other methods, and drops the body for a HEAD.
struct Request {
  std::string path;   // Still percent-encoded, so that %2F differs from a slash.
  std::string query;  // Likewise. Without the question mark.
  Headers headers;
};

// A gzip stream in pieces, which responses share and the server sends without copying.
struct GzipBody {
  std::vector<std::shared_ptr<const std::string>> pieces;
  std::size_t plain_size = 0;
};

// The server compresses or inflates the body to suit the client.
struct Response {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  Headers headers;
  std::string body;
  std::optional<GzipBody> gzip;  // If present, it is the body.
};

using Handler = std::function<Response(const Request&)>;

}  // namespace lagwatch::http
