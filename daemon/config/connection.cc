// Gathers what every source says of the brokers, and the credentials for them.
#include "daemon/config/connection.h"

#include <re2/re2.h>

#include "collectors/collector.h"
#include "daemon/config/command_config.h"
#include "daemon/login/certificates.h"
#include "daemon/yaml/document.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Several times as many as librdkafka has.
constexpr std::size_t kMostProperties = 1000;
// They are all in memory at once, before librdkafka has seen their keys.
constexpr std::size_t kMostSecretFiles = 16;

// Each is opened by name, and again whenever lagwatch looks for a change.
const RE2 kNamesFile(R"((ssl|https)\.(ca|certificate|key|keystore|truststore|crl)\.location|)"
                     R"(sasl\.kerberos\.keytab|sasl\.oauthbearer\..*\.file|token_file)");
// Those of LoginValues that librdkafka does not have.
const RE2 kOwnKey(R"((aws|krb5)_\w+|token_file|secret_token|(ssl|https)\.truststore\..*)");

std::span<const Value> PropertiesIn(const Value& map, std::size_t most) {
  if (map.Map().size() > most) map.Fail(Say("has more than {} keys", most));
  return map.items;
}

// What lagwatch's own keys say.
LoginValues GivenValues(const Settings& settings) {
  LoginValues given;
  for (const Value& property : PropertiesIn(settings["kafka"], kMostProperties)) {
    given.Put(property.key, property, property.Text());
    if (property.key == "ssl.truststore.location" || property.key == "ssl.truststore.password")
      continue;
    if (property.key == "sasl.jaas.config")
      property.Fail("is Java's, so it goes in command_config");
    if (const auto problem = CheckProperty(property.key, property.text)) property.Fail(*problem);
  }
  for (const auto& [key, property] :
       {std::pair("sasl_username", "sasl.username"), std::pair("sasl_password", "sasl.password")}) {
    if (settings.Has(key)) given.Put(property, settings[key], settings.TextOf(key));
  }
  for (const char* key : {"token_file", "krb5_config", "aws_region", "aws_profile", "aws_role_arn",
                          "aws_role_session_name", "aws_external_id", "aws_sts_region"}) {
    if (settings.Has(key)) given.Put(key, settings[key], settings.TextOf(key));
  }
  if (settings["aws_msk_iam"].Bool()) given.Put("aws_msk_iam", settings["aws_msk_iam"], "true");
  return given;
}

// Each has the key of the property whose value it holds.
std::vector<Value> SecretFiles(const Settings& settings) {
  const std::span<const Value> named = PropertiesIn(settings["kafka_files"], kMostSecretFiles);
  std::vector<Value> files(named.begin(), named.end());
  if (settings.Has("sasl_password_file"))
    files.emplace_back(settings["sasl_password_file"]).key = "sasl.password";
  for (Value& file : files) {
    file.key = UsualSpelling(file.key);
    file.text = settings.files().Reopenable(file.Text(), file, kMostFileBytes);
  }
  return files;
}

// Lists each value under the file or variable that it came from.
void NoteTaken(const LoginValues& values, const LoginValues& given, Config& config) {
  std::map<std::string, Value> files;
  for (const auto& [key, value] : values.all()) {
    if (given.Has(key)) {
      config.notes.push_back(
          Say("{}: {} gives way to {}.", value.origin.Text(), key, given[key].origin.Text()));
      continue;
    }
    Value& shown = files[value.origin.Source()].items.emplace_back(value);
    if (key.ends_with(".pem")) shown.text = DescribePem(RewrapPem(value.text));
  }
  for (auto& [name, file] : files)
    config.taken.push_back(
        {.kind = Value::Kind::kMap, .key = name, .items = std::move(file.items)});
}

CommandConfig Gather(const Settings& settings, Config& config) {
  const LoginValues given = GivenValues(settings);
  CommandConfig all;
  if (settings.Has("command_config")) all = ReadCommandConfig(settings, given, config);
  NoteTaken(all.values, given, config);
  for (const auto& [key, value] : given.all()) all.values.Put(key, value, value.text);
  for (const auto& [key, value] : std::map(all.values.all())) {
    if (key.ends_with(".pem")) all.values.Put(key, value, RewrapPem(value.text));
    if (!RE2::FullMatch(key, kNamesFile)) continue;
    if (value.text.empty()) {
      all.values.Take(key);  // As a template leaves it.
      continue;
    }
    const std::size_t most = key == "token_file" ? kMostFileBytes : ConfigFiles::kMostBundleBytes;
    all.values.Put(key, value, settings.files().Reopenable(value.text, value, most));
  }
  return all;
}

// A token and IAM each have only one mechanism, and MSK takes IAM only over TLS.
void FillInProtocol(LoginValues& values) {
  if (values.TextOf("sasl.mechanism") == "AWS_MSK_IAM")
    values.PutIfAbsent("aws_msk_iam", values["sasl.mechanism"], "true");
  for (const char* key : {"token_file", "aws_msk_iam"}) {
    if (values.Has(key)) values.PutIfAbsent("sasl.mechanism", values[key], "OAUTHBEARER");
  }
  if (values.Has("aws_msk_iam"))
    values.PutIfAbsent("security.protocol", values["aws_msk_iam"], "sasl_ssl");
}

void NoteDoubts(const LoginValues& values, Config& config) {
  static const RE2 kPlaceholder(R"(\$\{.*\}|\{\{.*\}\}|<[\w -]+>|".*"|'.*')");
  std::vector<std::string> idle;
  for (const auto& [key, value] : values.all()) {
    const bool sasl = key.starts_with("sasl.") || key.starts_with("aws_") || key == "token_file";
    if ((sasl && !values.UsesSasl()) || (key.starts_with("ssl.") && !values.UsesTls())) {
      idle.push_back(key);
    } else if (RE2::FullMatch(value.text, kPlaceholder)) {
      config.notes.push_back(
          Say("{}: {} looks like a placeholder or has quotes, and is used as it stands.",
              value.origin.Text(), key));
    }
  }
  if (idle.empty()) return;
  const std::string protocol = values.TextOf("security.protocol");
  config.notes.push_back(Say("Not used, since security.protocol is {}: {}.",
                             protocol.empty() ? "not set" : protocol, ListOf(idle)));
}

void ReadTls(LoginValues& values, Config& config) {
  ReadTrustStore("ssl", values, config);
  ReadKeyStore(values, config);
  // librdkafka looks for the address in the certificate with its brackets on.
  const bool checks_names =
      Lowercase(values.TextOf("ssl.endpoint.identification.algorithm")) != "none" &&
      !RE2::FullMatch(values.TextOf("enable.ssl.certificate.verification"), "(?i)f|false|0");
  if (checks_names && RE2::FullMatch(values.TextOf("bootstrap.servers"), R"((\[[^,]*,?)+)")) {
    values["bootstrap.servers"].Fail(
        "a certificate cannot be checked against an IPv6 address here. Give a broker's name, or "
        "set ssl.endpoint.identification.algorithm=none");
  }
  for (const auto& [key, value] : values.all()) {
    if (key.starts_with("ssl.") && RE2::FullMatch(key, kNamesFile) && value.text != "probe")
      RequireReadable(value);
  }
  for (const char* key : {"ssl.certificate.location", "ssl.certificate.pem"}) {
    if (values.Has(key) && !values.Has("ssl.key.location") && !values.Has("ssl.key.pem") &&
        !values.Has("ssl.engine.location") && !values.Has("ssl.keystore.location")) {
      values[key].Fail("is a client certificate, and no key is given for it");
    }
  }
}

// librdkafka's message names the property, if it is about one.
[[noreturn]] void Blame(const LoginValues& values, const std::string& problem) {
  for (const auto& [key, value] : values.all()) {
    if (problem.find(key) != std::string::npos) value.Fail(problem);
  }
  throw ConfigError("the Kafka settings cannot be used: " + problem);
}

}  // namespace

std::string ReadConnection(const Settings& settings, bool needs_brokers, Config& config) {
  ConnectionOptions& connection = config.collector.connection;
  auto [values, obstacles] = Gather(settings, config);
  const std::vector<Value> secret_files = SecretFiles(settings);
  const Value servers = values.Take("bootstrap.servers").value_or(settings.usual_brokers());
  std::vector<http::HostPort> brokers = ReadBrokers(settings["brokers"], values);
  if (brokers.empty()) brokers = ReadBrokers(servers, values);
  FillInProtocol(values);
  for (const auto& [key, value] : values.all()) {
    const auto problem =
        RE2::FullMatch(key, kOwnKey) ? std::nullopt : CheckProperty(key, value.text);
    if (problem) value.Fail(*problem);
  }

  if (needs_brokers) {
    if (brokers.empty()) {
      throw ConfigError(
          "no brokers: give --brokers host:9092, LAGWATCH_BROKERS, or `brokers` in a --config "
          "file");
    }
    for (const Value& file : secret_files) {
      RequireReadable(file);
      values.Put(file.key, file, ReadSecretFile(file.text));
    }
    NoteDoubts(values, config);
    if (values.UsesTls()) ReadTls(values, config);
    if (values.UsesSasl()) {
      ReadSasl(settings, obstacles, values, config);
    } else if (settings.Has("token_file") || settings["aws_msk_iam"].Bool()) {
      settings[settings.Has("token_file") ? "token_file" : "aws_msk_iam"].Fail(
          "needs security.protocol=SASL_SSL");
    }
  }
  for (const auto& [key, value] : values.all()) {
    if (RE2::FullMatch(key, kOwnKey)) continue;
    connection.properties[key] = value.text;
    // The token endpoint's files are opened afresh for each token.
    const bool for_tokens = key.starts_with("https.") || key.starts_with("sasl.oauthbearer.");
    if (RE2::FullMatch(key, kNamesFile) && !for_tokens)
      connection.watched_files.push_back(value.text);
  }
  connection.digest_file = ConfigFiles::Digest;
  connection.read_secret = ReadSecretFile;
  for (const Value& file : secret_files) {
    connection.secret_files[file.key] = file.text;
    connection.properties.erase(file.key);
  }
  if (!needs_brokers) return "";
  if (const auto problem = CheckConnection(connection)) Blame(values, *problem);
  const std::string first = ToString(brokers.front());
  return first.substr(0, first.rfind(':'));
}

}  // namespace lagwatch
