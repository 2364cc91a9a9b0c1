#include "daemon/http/web_config.h"

#include <crypt.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <filesystem>

#include "daemon/log/log.h"

namespace lagwatch::http {
namespace {

void Require(bool loaded, const Value& value, const std::string& what) {
  if (loaded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  value.Fail(what + (reason != nullptr ? std::string(": ") + reason : ""));
}

void ParseTls(const Value& value, const std::string& folder, WebConfig& config) {
  constexpr Words<6> kKeys = {"cert_file",        "key_file",    "client_ca_file",
                              "client_auth_type", "min_version", "max_version"};
  constexpr Words<2> kVersions = {"TLS12", "TLS13"};
  constexpr Words<3> kClientAuth = {"NoClientCert", "VerifyClientCertIfGiven",
                                    "RequireAndVerifyClientCert"};
  if (value.Map(kKeys).empty()) return;
  config.tls.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* tls = config.tls.get();
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  // A resumed session would outlive the authority that vouched for its client.
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(tls, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(tls, 0);
  bool has_authority = false;
  std::size_t client_auth = 0;
  for (const Value& item : value.items) {
    if (item.key == "client_auth_type") {
      client_auth = item.Choice(kClientAuth);
    } else if (item.key.ends_with("_version")) {
      const int version = item.Choice(kVersions) == 0 ? TLS1_2_VERSION : TLS1_3_VERSION;
      item.key == "min_version" ? SSL_CTX_set_min_proto_version(tls, version)
                                : SSL_CTX_set_max_proto_version(tls, version);
    } else {
      const std::string& path =
          config.files.emplace_back(std::filesystem::path(folder) / item.Text());
      int loaded = 0;
      if (item.key == "cert_file") loaded = SSL_CTX_use_certificate_chain_file(tls, path.c_str());
      if (item.key == "key_file")
        loaded = SSL_CTX_use_PrivateKey_file(tls, path.c_str(), SSL_FILETYPE_PEM);
      if (item.key == "client_ca_file") loaded = SSL_CTX_load_verify_file(tls, path.c_str());
      has_authority = has_authority || item.key == "client_ca_file";
      Require(loaded == 1, item, "cannot load " + path);
    }
  }
  Require(SSL_CTX_check_private_key(tls) == 1, value, "needs a cert_file and its key_file");
  if (has_authority != (client_auth > 0))
    value.Fail("client_ca_file and a client_auth_type that verifies go together");
  // A missing certificate is refused per request, so that probes, which have none, get through.
  if (client_auth > 0) SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, nullptr);
  config.needs_client_certificate = client_auth == 2;
}

}  // namespace

WebConfig ParseWebConfig(const Value& value, const std::string& folder) {
  WebConfig config;
  for (const Value& section :
       value.Map(Words<3>{"tls_server_config", "http_server_config", "basic_auth_users"})) {
    if (section.key == "tls_server_config") {
      ParseTls(section, folder, config);
    } else if (section.key == "basic_auth_users") {
      for (const Value& user : section.Map()) {
        HideSecret(user.Text());
        if (user.text.size() != 60 || !user.text.starts_with("$2")) {
          user.Fail("must be a bcrypt hash, as `htpasswd -nB` prints");
        }
        config.users[user.key] = user.text;
      }
    } else {
      for (const Value& item : section.Map(Words<2>{"headers", "http2"})) {
        if (item.key == "http2") continue;  // Clients fall back to HTTP/1.1 by themselves.
        for (const Value& header : item.Map())
          config.headers.emplace_back(header.key, Trim(header.Text()));
      }
    }
  }
  return config;
}

bool IsAuthorized(const WebConfig& config, std::string_view authorization) {
  if (config.users.empty()) return true;
  if (Lowercase(authorization.substr(0, 6)) != "basic ") return false;
  const std::string_view encoded = authorization.substr(6);
  std::string pair(encoded.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(pair.data()),
                      reinterpret_cast<const unsigned char*>(encoded.data()),
                      static_cast<int>(encoded.size())) < 0) {
    return false;
  }
  const std::size_t colon = pair.find(':');
  if (colon == std::string::npos) return false;
  const auto user = config.users.find(pair.substr(0, colon));
  // An unknown user takes as long as a known one.
  const std::string& hash = (user != config.users.end() ? user : config.users.begin())->second;
  const auto scratch = std::make_unique<crypt_data>();
  const char* result =
      crypt_rn(pair.c_str() + colon + 1, hash.c_str(), scratch.get(), sizeof(crypt_data));
  return result != nullptr && CRYPTO_memcmp(result, hash.data(), hash.size()) == 0 &&
         user != config.users.end();
}

}  // namespace lagwatch::http
