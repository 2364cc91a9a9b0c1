#include "daemon/http/web_tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <set>

#include "daemon/http/tls.h"
#include "daemon/log/log.h"
#include "model/phrase.h"

namespace lagwatch::http {
namespace {

constexpr Words<13> kKeys = {"cert_file",
                             "key_file",
                             "client_ca_file",
                             "cert",
                             "key",
                             "client_ca",
                             "client_auth_type",
                             "client_allowed_sans",
                             "min_version",
                             "max_version",
                             "cipher_suites",
                             "curve_preferences",
                             "prefer_server_cipher_suites"};

// What is asked of a client's certificate.
struct ClientRule {
  bool verified = false;
  std::set<std::string> names;  // If there are any, it must have one of them.
};

bool HasName(X509* certificate, const std::set<std::string>& names) {
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> all(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(all.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(all.get(), i);
    if (name->type != GEN_DNS && name->type != GEN_EMAIL && name->type != GEN_URI) continue;
    const unsigned char* text = ASN1_STRING_get0_data(name->d.ia5);
    if (names.contains({text, text + ASN1_STRING_length(name->d.ia5)})) return true;
  }
  return std::ranges::any_of(names, [&](const std::string& name) {
    return X509_check_ip_asc(certificate, name.c_str(), 0) == 1;
  });
}

int CheckClient(X509_STORE_CTX* chain, void* argument) {
  const auto& rule = *static_cast<const ClientRule*>(argument);
  if (rule.verified && X509_verify_cert(chain) != 1) return 0;
  if (rule.names.empty() || HasName(X509_STORE_CTX_get0_cert(chain), rule.names)) return 1;
  X509_STORE_CTX_set_error(chain, X509_V_ERR_APPLICATION_VERIFICATION);
  return 0;
}

// OpenSSL frees it with the context, which connections may keep after a reload.
ClientRule& RuleOf(SSL_CTX* tls) {
  static const int kSlot = SSL_CTX_get_ex_new_index(
      0, nullptr, nullptr, nullptr, [](void*, void* rule, CRYPTO_EX_DATA*, int, long, void*) {
        delete static_cast<ClientRule*>(rule);
      });
  auto* rule = new ClientRule();
  SSL_CTX_set_ex_data(tls, kSlot, rule);
  SSL_CTX_set_cert_verify_callback(tls, CheckClient, rule);
  return *rule;
}

void Require(bool loaded, const Value& value, const std::string& what) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  if (!loaded) value.Fail(what + (reason != nullptr ? std::string(": ") + reason : ""));
}

// A certificate, key or authority, in place or in a file.
void LoadPem(const Value& item, SSL_CTX* tls, WebConfig& config) {
  const std::string& text = item.Text();
  const bool file = item.key.ends_with("_file");
  if (file) config.files.push_back(text);
  if (item.key == "key") HideSecret(text);
  const Bio in(file ? BIO_new_file(text.c_str(), "r")
                    : BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
               BIO_free);
  const std::string problem = file ? "cannot load " + text : "is not PEM";
  Require(in != nullptr, item, problem);
  if (item.key.starts_with("key")) {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        PEM_read_bio_PrivateKey(in.get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
    return Require(key && SSL_CTX_use_PrivateKey(tls, key.get()) == 1, item, problem);
  }
  int count = 0;
  while (const Certificate one{PEM_read_bio_X509_AUX(in.get(), nullptr, NoPassword, nullptr),
                               X509_free}) {
    const bool leaf = count++ == 0;
    const long added = item.key.starts_with("client_ca")
                           ? X509_STORE_add_cert(SSL_CTX_get_cert_store(tls), one.get())
                       : leaf ? SSL_CTX_use_certificate(tls, one.get())
                              : SSL_CTX_add1_chain_cert(tls, one.get());
    Require(added == 1, item, problem);
  }
  Require(count > 0, item, problem);
}

void LimitVersions(const Value& item, SSL_CTX* tls, WebConfig& config) {
  const std::size_t chosen = item.Choice(Words<4>{"TLS10", "TLS11", "TLS12", "TLS13"});
  const int version = chosen == 3 ? TLS1_3_VERSION : TLS1_2_VERSION;
  const bool least = item.key == "min_version";
  if (chosen < 2 && !least) item.Fail("lagwatch speaks no TLS older than TLS12");
  if (chosen < 2)
    config.notes.push_back(Say("{}: min_version counts as TLS12.", item.origin.Text()));
  least ? SSL_CTX_set_min_proto_version(tls, version) : SSL_CTX_set_max_proto_version(tls, version);
}

void ChooseCiphers(const Value& list, SSL_CTX* tls) {
  std::string names;
  for (const Value& suite : list.List()) {
    const std::optional<std::string> name = CipherNamed(suite.Text());
    if (!name) suite.Fail(Say("'{}' is not a cipher suite that lagwatch has", suite.text));
    if (!name->empty()) names += *name + ":";
  }
  if (!names.empty()) Require(SSL_CTX_set_cipher_list(tls, names.c_str()) == 1, list, "none fits");
  // As in Go, a list that has only suites of TLS 1.3 leaves none for older versions.
  if (names.empty() && !list.List().empty()) SSL_CTX_set_options(tls, SSL_OP_NO_TLSv1_2);
}

void ChooseCurves(const Value& list, SSL_CTX* tls) {
  constexpr Words<5> kTheirs = {"CurveP256", "CurveP384", "CurveP521", "X25519", "X25519MLKEM768"};
  constexpr std::array kOurs = {"P-256", "P-384", "P-521", "X25519", "X25519MLKEM768"};
  std::string names;
  for (const Value& curve : list.List())
    names.append(names.empty() ? "" : ":").append(kOurs.at(curve.Choice(kTheirs)));
  if (!names.empty()) Require(SSL_CTX_set1_groups_list(tls, names.c_str()) == 1, list, "none fits");
}

}  // namespace

void ParseServerTls(const Value& section, WebConfig& config) {
  constexpr Words<6> kClientAuth = {
      "NoClientCert",      "RequestClientCert",       "RequireAnyClientCert",
      "RequireClientCert", "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"};
  if (section.Map(kKeys).empty()) return;
  config.tls.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* tls = config.tls.get();
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  // A resumed session would outlive the authority that vouched for its client.
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(tls, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(tls, 0);
  ClientRule& rule = RuleOf(tls);
  bool has_authority = false;
  std::string_view client_auth = kClientAuth.front();
  for (const Value& item : section.items) {
    // Templates leave such values, and Prometheus takes them for unset.
    if (item.text.empty() && item.items.empty()) continue;
    if (item.key == "client_auth_type") {
      client_auth = kClientAuth.at(item.Choice(kClientAuth));
    } else if (item.key == "client_allowed_sans") {
      for (const Value& name : item.List()) rule.names.insert(name.Text());
    } else if (item.key.ends_with("_version")) {
      LimitVersions(item, tls, config);
    } else if (item.key == "cipher_suites") {
      ChooseCiphers(item, tls);
    } else if (item.key == "curve_preferences") {
      ChooseCurves(item, tls);
    } else if (item.key == "prefer_server_cipher_suites") {
      if (item.Bool()) SSL_CTX_set_options(tls, SSL_OP_CIPHER_SERVER_PREFERENCE);
    } else {
      LoadPem(item, tls, config);
      has_authority = has_authority || item.key.starts_with("client_ca");
    }
  }
  Require(SSL_CTX_check_private_key(tls) == 1, section, "needs a cert_file and its key_file");
  const long newest = SSL_CTX_get_max_proto_version(tls);
  if (newest != 0 && newest < SSL_CTX_get_min_proto_version(tls))
    section.Fail("min_version is above max_version");
  const bool asks = client_auth != kClientAuth.front();
  rule.verified = client_auth.find("Verify") != std::string_view::npos;
  if (has_authority ? !asks : rule.verified)
    section.Fail("client_ca_file and a client_auth_type that verifies go together");
  if (!rule.names.empty() && !asks) section.Fail("client_allowed_sans needs a client_auth_type");
  // A missing certificate is refused per request, so that probes, which have none, get through.
  if (asks) SSL_CTX_set_verify(tls, SSL_VERIFY_PEER, nullptr);
  config.needs_client_certificate = client_auth.starts_with("Require") || !rule.names.empty();
}

}  // namespace lagwatch::http
