// Sees that the SASL mechanism has all that it needs, and sets up what librdkafka does not.
#include <re2/re2.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>

#include "daemon/config/connection.h"
#include "daemon/http/tls.h"
#include "daemon/log/log.h"
#include "daemon/login/certificates.h"
#include "daemon/login/kerberos.h"
#include "daemon/login/msk_iam.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// An opaque token, so its life is unknown.
class GivenToken : public TokenSource {
 public:
  explicit GivenToken(std::function<std::string()> read) : read_(std::move(read)) {}

  Token Next() override {
    const std::string token(Trim(read_()));
    HideSecret(token);
    return {.text = token};
  }

 private:
  std::function<std::string()> read_;
};

class Sasl {
 public:
  Sasl(const Settings& settings, std::span<const Obstacle> obstacles, LoginValues& values,
       Config& config)
      : settings_(settings), obstacles_(obstacles), values_(values), config_(config) {}

  void Run() {
    // A token of the user's own stands in for whatever the command config would have done.
    for (const Obstacle& obstacle : obstacles_) {
      if (obstacle.certain && !settings_.Has("token_file")) obstacle.where.Fail(obstacle.problem);
    }
    const std::string mechanism = boost::to_upper_copy(values_.TextOf("sasl.mechanism"));
    if (!mechanism.empty()) values_.Put("sasl.mechanism", Blamed(), mechanism);
    if (mechanism == "PLAIN" || mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512") {
      Password(mechanism);
    } else if (mechanism == "OAUTHBEARER" || mechanism == "AWS_MSK_IAM") {
      values_.Put("sasl.mechanism", Blamed(), "OAUTHBEARER");
      Bearer(mechanism == "AWS_MSK_IAM" || values_.Has("aws_msk_iam"));
    } else if (mechanism.empty() || mechanism == "GSSAPI") {
      Kerberos();
    } else {
      Lacks(
          Say("'{}' is not one of PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM "
              "and GSSAPI",
              mechanism));
    }
    if (settings_.Has("token_file") && !connection().tokens)
      settings_["token_file"].Fail("needs sasl.mechanism=OAUTHBEARER");
    if (settings_["aws_msk_iam"].Bool() && !connection().tokens)
      settings_["aws_msk_iam"].Fail(Say("does not go with sasl.mechanism={}", mechanism));
    for (const Obstacle& obstacle : obstacles_) {
      config_.notes.push_back(Say("{}: {}: not used: {}.", obstacle.where.origin.Text(),
                                  obstacle.where.path, obstacle.problem));
    }
  }

 private:
  ConnectionOptions& connection() { return config_.collector.connection; }
  Value Blamed() const {
    return values_[values_.Has("sasl.mechanism") ? "sasl.mechanism" : "security.protocol"];
  }

  // What only Java can do is the likelier cause of whatever is missing.
  [[noreturn]] void Lacks(const std::string& problem) const {
    if (!obstacles_.empty()) obstacles_.front().where.Fail(obstacles_.front().problem);
    Blamed().Fail(problem);
  }

  void Password(const std::string& mechanism) {
    if (values_.TextOf("sasl.username").empty()) {
      Lacks(
          Say("{} needs a user: give sasl_username, or a command config with sasl.jaas.config "
              "or sasl.username in it",
              mechanism));
    }
    if (values_.TextOf("sasl.password").empty()) {
      Lacks(
          Say("{} needs a password that is not empty: give sasl_password_file, or a command "
              "config with sasl.jaas.config or sasl.password in it",
              mechanism));
    }
  }

  void Bearer(bool iam) {
    const std::string url = "sasl.oauthbearer.token.endpoint.url";
    if (values_.Has("token_file")) {
      RequireReadable(values_["token_file"]);
      UseToken([path = values_.TextOf("token_file")] { return ReadTextFile(path); });
    } else if (values_.Has("secret_token")) {
      UseToken([token = values_.TextOf("secret_token")] { return token; });
    } else if (iam) {
      Iam();
    } else if (values_.Has(url) || values_.TextOf("sasl.oauthbearer.method") == "oidc") {
      Oidc(url);
    } else if (!values_.Has("enable.sasl.oauthbearer.unsecure.jwt")) {
      Lacks("OAUTHBEARER needs a source of tokens: " + url + ", token_file or aws_msk_iam");
    }
  }

  void UseToken(std::function<std::string()> read) {
    connection().tokens = std::make_shared<GivenToken>(std::move(read));
    values_.Take("sasl.oauthbearer.method");
    values_.Take("enable.sasl.oauthbearer.unsecure.jwt");
  }

  // librdkafka opens these only when it asks for a token.
  void RequirePem(const std::string& key) const {
    if (!values_.Has(key)) return;
    RequireReadable(values_[key]);
    if (!std::filesystem::is_directory(values_[key].text) &&
        FormatOfStore(values_[key].text) != StoreFormat::kPem)
      values_[key].Fail(Say("{} is not PEM", values_[key].text));
  }

  void Oidc(const std::string& url) {
    const Value source = values_[values_.Has(url) ? url : "sasl.oauthbearer.method"];
    if (values_.Has(url) && RE2::PartialMatch(source.text, R"(^$|[\s"<{]|^(?i:file|ftp):)"))
      source.Fail("is not an http:// or https:// URL");
    if (!obstacles_.empty() && !values_.Has("sasl.oauthbearer.client.id") &&
        !values_.Has("sasl.oauthbearer.grant.type")) {
      Lacks("the token endpoint needs sasl.oauthbearer.client.id");
    }
    values_.Put("sasl.oauthbearer.method", source, "oidc");
    values_.Take("enable.sasl.oauthbearer.unsecure.jwt");
    for (const auto& [key, value] : values_.all()) {
      if (key.starts_with("sasl.oauthbearer.") && key.ends_with(".file")) RequireReadable(value);
      if (key.starts_with("sasl.oauthbearer.assertion.") &&
          !values_.Has("sasl.oauthbearer.grant.type") &&
          !values_.Has("sasl.oauthbearer.client.secret")) {
        value.Fail(
            "an assertion can be the grant (jwt-bearer), but cannot stand in for the client's "
            "secret. Have something else write tokens to a `token_file`");
      }
    }
    RequirePem("sasl.oauthbearer.assertion.private.key.file");
    if (!Lowercase(source.text).starts_with("https:")) return;
    ReadTrustStore("https", values_, config_);
    // With "probe" too, libcurl first opens the bundle of the place where it was built.
    if (values_.TextOf("https.ca.location") == "probe") values_.Take("https.ca.location");
    RequirePem("https.ca.location");
    if (!values_.Has("https.ca.pem"))
      values_.PutIfAbsent("https.ca.location", source, http::SystemAuthorities());
  }

  void Iam() {
    // As in b-1.name.abc123.c2.kafka.eu-west-1.amazonaws.com, and .kafka-serverless. alike.
    static const RE2 kRegion(R"(\.kafka(?:-[a-z]+)?\.([a-z]+(?:-[a-z]+)+-\d+)\.)");
    MskIamOptions options = {.region = values_.TextOf("aws_region"),
                             .profile = values_.TextOf("aws_profile"),
                             .default_profile = values_.TextOf("aws_default_profile"),
                             .keys = {.id = values_.TextOf("aws_access_key_id"),
                                      .secret = values_.TextOf("aws_secret_access_key"),
                                      .session_token = values_.TextOf("aws_secret_session_token")},
                             .role_arn = values_.TextOf("aws_role_arn"),
                             .role_session_name = values_.TextOf("aws_role_session_name"),
                             .external_id = values_.TextOf("aws_external_id"),
                             .sts_region = values_.TextOf("aws_sts_region")};
    if (options.region.empty())
      RE2::PartialMatch(Lowercase(values_.TextOf("bootstrap.servers")), kRegion, &options.region);
    if (options.region.empty()) options.region = values_.TextOf("aws_default_region");
    try {
      const MskIam iam = OpenMskIam(options);
      connection().tokens = iam.tokens;
      config_.notes.push_back(Say("Logging in to MSK by IAM {}.", iam.summary));
    } catch (const std::runtime_error& error) {
      Blamed().Fail(Say("MSK IAM: {}", error.what()));
    }
    values_.Take("sasl.oauthbearer.method");
    if (!values_.UsesTls())
      config_.notes.emplace_back("TLS is off, and MSK takes IAM only over TLS.");
    // MSK limits the rate of new connections that use IAM.
    values_.PutIfAbsent("reconnect.backoff.ms", Blamed(), "1000");
  }

  std::string Variable(const std::string& name, const std::string& key) const {
    const auto& variables = settings_.variables();
    return values_.Has(key) || !variables.contains(name) ? values_.TextOf(key) : variables.at(name);
  }

  void Kerberos() {
    const std::string keytab = "sasl.kerberos.keytab";
    const std::string relogin = "sasl.kerberos.min.time.before.relogin";
    KerberosLogin login = {.config = Variable("KRB5_CONFIG", "krb5_config"),
                           .keytab = Variable("KRB5_CLIENT_KTNAME", keytab),
                           .cache = Variable("KRB5CCNAME", "krb5_cache"),
                           .principal = values_.TextOf("sasl.kerberos.principal")};
    if (values_.Has("krb5_config")) RequireReadable(values_["krb5_config"]);
    if (values_.Has("sasl.kerberos.kinit.cmd")) {
      if (values_.Has(keytab)) RequireReadable(values_[keytab]);
      login.keytab.clear();
    } else if (!login.keytab.empty()) {
      CheckKeytab(login, values_.Has(keytab) ? values_[keytab] : Blamed());
    } else if (!values_.Has("sasl.mechanism") && values_.Has("sasl.username")) {
      Lacks("there is a user and no sasl.mechanism. Set it to PLAIN, SCRAM-SHA-256 or -512");
    } else if (values_.TextOf(relogin) != "0" && !HasKerberosTickets(login.cache)) {
      const std::string problem = "GSSAPI needs sasl.kerberos.keytab, or tickets from kinit";
      if (!values_.Has("sasl.mechanism"))
        Lacks("SASL needs sasl.mechanism. The default is GSSAPI, and there is no keytab");
      // Whoever names a cache or a krb5.conf may have something that is about to fill it.
      if (login.cache.empty() && !values_.Has("krb5_config")) Lacks(problem);
      config_.notes.push_back(problem + ", and there are none yet.");
    }
    if (!values_.Has("sasl.kerberos.kinit.cmd")) values_.Put(relogin, Blamed(), "0");
    connection().prepare = std::make_shared<std::function<void()>>([login] { UseKerberos(login); });
  }

  void CheckKeytab(const KerberosLogin& login, const Value& source) {
    std::string found;
    try {
      found = PrincipalIn(login.keytab, login.principal);
    } catch (const std::runtime_error& error) {
      source.Fail(error.what());
    }
    if (login.principal.empty() || (found + "@").starts_with(login.principal + "@")) return;
    config_.notes.push_back(Say("{} has no key for {}, so lagwatch logs in as {}.", login.keytab,
                                login.principal, found));
  }

  const Settings& settings_;
  std::span<const Obstacle> obstacles_;
  LoginValues& values_;
  Config& config_;
};

}  // namespace

void ReadSasl(const Settings& settings, std::span<const Obstacle> obstacles, LoginValues& values,
              Config& config) {
  Sasl(settings, obstacles, values, config).Run();
}

}  // namespace lagwatch
