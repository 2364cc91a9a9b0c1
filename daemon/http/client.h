// A blocking HTTP client with deadlines, which another thread can cancel. Thread-safe.
//
// Each call makes its own connection and reads certificates and secret files afresh, so rotation
// needs no restart. It follows no redirect and uses no proxy.
#pragma once

#include <chrono>
#include <cstddef>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/http/message.h"
#include "daemon/http/url.h"

namespace lagwatch::http {

struct ClientTls {
  std::string ca_file;  // If empty, the system's authorities.
  std::string cert_file;
  std::string key_file;
  std::string server_name;  // To verify, in place of the URL's host.
  bool insecure_skip_verify = false;

  bool operator==(const ClientTls&) const = default;
};

struct ClientOptions {
  ClientTls tls;
  // Basic auth; else a bearer token; else the URL's own user. A file beats the value beside it.
  std::string username;
  std::string password;
  std::string password_file;
  std::string bearer_token;
  std::string bearer_token_file;
  Headers headers;
  std::chrono::milliseconds timeout = std::chrono::seconds(10);  // For the whole call.
  std::size_t max_body_bytes = std::size_t{256} << 20U;

  bool operator==(const ClientOptions&) const = default;
};

struct Call {
  Url url;
  std::string method = "GET";
  std::string content_type;
  std::string body;
  std::string address;  // Connect to this address of the URL's host. If empty, try each.
};

struct Reply {
  int status = 0;     // 0 if there was no answer.
  std::string error;  // Why there was none. Holds no secret.
  Headers headers;
  std::string body;
};

Reply Fetch(const Call& call, const ClientOptions& options, const std::stop_token& stop = {});

struct Resolution {
  std::vector<std::string> addresses;  // Each once, the preferred first.
  std::string error;                   // Why there are none.
};

Resolution Resolve(const std::string& host, std::chrono::milliseconds timeout,
                   const std::stop_token& stop = {});

// Reads the files that the options name. Throws std::runtime_error if one cannot be used.
void CheckClientOptions(const ClientOptions& options);

}  // namespace lagwatch::http
