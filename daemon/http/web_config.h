// Who may talk to the server, in the format of Prometheus's web-config file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/http/message.h"
#include "daemon/yaml/value.h"

struct ssl_ctx_st;

namespace lagwatch::http {

struct WebConfig {
  std::shared_ptr<ssl_ctx_st> tls;  // Null for plain HTTP.
  bool needs_client_certificate = false;
  std::map<std::string, std::string> users;  // Each with the bcrypt hash of the password.
  Headers headers;                           // Added to every response.
  std::vector<std::string> files;            // That it was made from.
  std::vector<std::string> notes;            // On what it does otherwise than Prometheus would.
};

// Loads the certificates too. Throws ConfigError.
WebConfig ParseWebConfig(const Value& value);

// Whether an Authorization header names one of the users. It takes bcrypt's time.
bool IsAuthorized(const WebConfig& config, std::string_view authorization);

}  // namespace lagwatch::http
