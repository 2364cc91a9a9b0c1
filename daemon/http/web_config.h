// Who may talk to the server, in the format of Prometheus's web-config file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/http/message.h"

namespace lagwatch::http {

// The values of `client_auth_type`.
enum class ClientAuth { kNone, kRequest, kRequireAny, kVerifyIfGiven, kRequireAndVerify };

struct ServerTls {
  std::string cert_file;
  std::string key_file;
  std::string client_ca_file;
  ClientAuth client_auth = ClientAuth::kNone;
  std::vector<std::string> client_allowed_sans;  // If any, a client must show one of them.
  int min_version = 12;                          // 12 is TLS 1.2.
  int max_version = 13;
  std::vector<std::string> cipher_suites;  // By IANA name. They apply up to TLS 1.2.

  bool operator==(const ServerTls&) const = default;
};

struct WebConfig {
  std::optional<ServerTls> tls;
  std::map<std::string, std::string> users;  // Each with the bcrypt hash of the password.
  Headers headers;                           // Added to every response.

  bool operator==(const WebConfig&) const = default;
};

// Also loads the certificates, to check them. Throws std::runtime_error, which names the file,
// line and key.
WebConfig LoadWebConfig(const std::string& path);

}  // namespace lagwatch::http
