// What the options of each login module mean: Kafka's own, the JDK's, Strimzi's and Amazon's.
#include <re2/re2.h>

#include "daemon/config/jaas.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

const std::map<std::string, std::string> kNames = {
    {"username", "sasl.username"},
    {"password", "sasl.password"},

    {"keyTab", "sasl.kerberos.keytab"},
    {"principal", "sasl.kerberos.principal"},
    {"serviceName", "sasl.kerberos.service.name"},
    {"ticketCache", "krb5_cache"},

    {"clientId", "sasl.oauthbearer.client.id"},
    {"clientSecret", "sasl.oauthbearer.client.secret"},
    {"scope", "sasl.oauthbearer.scope"},
    // In this place, they are for the token endpoint.
    {"ssl.truststore.location", "https.truststore.location"},
    {"ssl.truststore.password", "https.truststore.password"},
    {"ssl.truststore.certificates", "https.ca.pem"},

    {"oauth.token.endpoint.uri", "sasl.oauthbearer.token.endpoint.url"},
    {"oauth.client.id", "sasl.oauthbearer.client.id"},
    {"oauth.client.secret", "sasl.oauthbearer.client.secret"},
    {"oauth.scope", "sasl.oauthbearer.scope"},
    {"oauth.access.token", "secret_token"},
    {"oauth.access.token.location", "token_file"},
    {"oauth.ssl.truststore.location", "https.truststore.location"},
    {"oauth.ssl.truststore.password", "https.truststore.password"},
    {"oauth.ssl.truststore.certificates", "https.ca.pem"},

    {"awsProfileName", "aws_profile"},
    {"awsRoleArn", "aws_role_arn"},
    {"awsRoleSessionName", "aws_role_session_name"},
    {"awsRoleExternalId", "aws_external_id"},
    {"awsStsRegion", "aws_sts_region"},
    {"awsRoleAccessKeyId", "aws_access_key_id"},
    {"awsRoleSecretAccessKey", "aws_secret_access_key"},
    {"awsRoleSessionToken", "aws_secret_session_token"},
};

// They say what lagwatch does anyway, or only tune Java's retries and logs.
const RE2 kNoBearing(
    R"(useKeyTab|useTicketCache|storeKey|doNotPrompt|renewT\w+|refreshKrb5Config|debug|client|)"
    R"(isInitiator|tokenauth|(oauth\.)?ssl\.truststore\.type|awsDebugCreds|awsMax\w+|)"
    R"(oauth\.access\.token\.is\.jwt)");
// librdkafka asks for a token in one way, and with nothing else in the request.
const RE2 kOtherRequest(
    R"(oauth\.(audience|refresh\.token.*|password\.grant\..*|client\.assertion.*|)"
    R"(client\.credentials\.grant\.type))");

void Append(LoginValues& values, const std::string& key, const Value& where, char separator,
            const std::string& pair) {
  std::string text = values.TextOf(key);
  if (!text.empty()) text += separator;
  for (const char c : pair) text += (c == separator || c == '\\' ? "\\" : "") + std::string(1, c);
  values.Put(key, where, text);
}

// Kafka's default for OAUTHBEARER, which is meant for trials: a token that nobody signs.
bool TakeUnsecured(const std::string& name, const std::string& text, const Value& where,
                   LoginValues& values) {
  std::string key;
  if (RE2::FullMatch(name, "unsecuredLoginExtension_(.*)", &key)) key = "extension_" + key;
  if (name == "unsecuredLoginStringClaim_sub") key = "principal";
  if (name == "unsecuredLoginLifetimeSeconds") key = "lifeSeconds";
  if (key.empty()) return false;
  values.Put("enable.sasl.oauthbearer.unsecure.jwt", where, "true");
  Append(values, "sasl.oauthbearer.config", where, ' ', key + "=" + text);
  return true;
}

}  // namespace

std::vector<std::string> TranslateJaas(const JaasLogin& login, LoginValues& values,
                                       std::vector<Obstacle>& obstacles) {
  static const RE2 kExtension(R"((?:extension_|oauth\.sasl\.extension\.)(.*))");
  static const RE2 kKnownModule(R"(|(.*\.)?(Plain|Scram|Krb5|OAuthBearer|IAM)LoginModule)");
  const Value& where = login.where;
  const auto is = [&](const std::string& name, std::string_view text) {
    return login.options.contains(name) && Lowercase(login.options.at(name)) == text;
  };
  const auto refuse = [&](const std::string& problem, bool certain = true) {
    obstacles.push_back({.where = where, .problem = problem, .certain = certain});
  };
  std::vector<std::string> unused;
  for (const auto& [name, text] : login.options) {
    std::string extension;
    if (text.empty() || (name.ends_with(".grant.type") && text == "client_credentials")) continue;
    if (kNames.contains(name)) {
      if (name != "keyTab" || !is("useKeyTab", "false")) values.Put(kNames.at(name), where, text);
    } else if (RE2::FullMatch(name, kExtension, &extension)) {
      Append(values, "sasl.oauthbearer.extensions", where, ',', extension + "=" + text);
    } else if (RE2::FullMatch(name, kOtherRequest)) {
      refuse(
          Say("{} cannot be used: lagwatch asks for a token with a client's id and secret "
              "alone. Have something else write tokens to a `token_file`",
              name));
    } else if (name == "ssl.keystore.location" || name == "ssl.keystore.key") {
      refuse(Say("{} cannot be used: the token endpoint gets no client certificate", name), false);
    } else if (!TakeUnsecured(name, text, where, values) && !RE2::FullMatch(name, kNoBearing)) {
      unused.push_back(name);
    }
  }
  if (is("tokenauth", "true")) refuse("librdkafka cannot log in with a delegation token");
  if (is("oauth.access.token.is.jwt", "false") && values.Has("sasl.oauthbearer.client.id"))
    refuse("a token from the endpoint must be a JWT. Any other kind needs a `token_file`");
  if (!RE2::FullMatch(login.module, kKnownModule))
    refuse(Say("the login module {} is Java code, which lagwatch cannot run", login.module), false);
  return unused;
}

}  // namespace lagwatch
