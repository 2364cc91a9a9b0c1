#include "daemon/config/kafka_exporter_flags.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "model/phrase.h"

namespace lagwatch {
namespace {

using Names = std::set<std::string, std::less<>>;

const Names kSwitches = {"offset.show-all",
                         "sasl.enabled",
                         "tls.enabled",
                         "tls.insecure-skip-tls-verify",
                         "server.tls.enabled",
                         "server.tls.mutual-auth-enabled",
                         "use.consumelag.zookeeper"};
const Names kValues = {"kafka.server",
                       "kafka.labels",
                       "web.listen-address",
                       "web.telemetry-path",
                       "topic.filter",
                       "topic.exclude",
                       "group.filter",
                       "group.exclude",
                       "sasl.mechanism",
                       "sasl.username",
                       "sasl.password",
                       "sasl.oauthbearer-token-url",
                       "sasl.oauthbearer-scopes",
                       "sasl.service-name",
                       "sasl.kerberos-config-path",
                       "sasl.realm",
                       "sasl.keytab-path",
                       "sasl.kerberos-auth-type",
                       "tls.server-name",
                       "tls.ca-file",
                       "tls.cert-file",
                       "tls.key-file",
                       "server.tls.ca-file",
                       "server.tls.cert-file",
                       "server.tls.key-file",
                       "log.level",
                       "log.format"};
const Names kIdleSwitches = {"kafka.allow-auto-topic-creation", "concurrent.enable",
                             "sasl.handshake", "sasl.disable-PA-FX-FAST", "log.enable-sarama"};
const Names kIdleValues = {
    "kafka.version",         "refresh.metadata", "topic.workers",    "group.workers",
    "group.metrics.timeout", "sasl.aws-region",  "zookeeper.server", "verbosity"};

class Translation {
 public:
  Translation(std::multimap<std::string, std::string> given, ConfigSources& sources)
      : given_(std::move(given)), sources_(sources) {}

  void Run() {
    if (On("use.consumelag.zookeeper"))
      Of("use.consumelag.zookeeper").Fail("offsets in ZooKeeper are not supported");
    Value servers = {
        .kind = Value::Kind::kList, .origin = Origin("--kafka.server"), .key = "brokers"};
    for (auto [at, end] = given_.equal_range("kafka.server"); at != end; ++at)
      servers.items.push_back(Make("kafka.server", "", at->second));
    const bool has_own = OutsideFile(sources_, "brokers") || OutsideFile(sources_, "config");
    if (servers.items.empty() && !has_own)
      servers.items.push_back(Make("kafka.server", "", "kafka:9092"));
    if (!servers.items.empty()) sources_.flags.push_back(servers);
    Pass(sources_.flags, {{"web.listen-address", "listen"},
                          {"web.telemetry-path", "metrics_path"},
                          {"log.level", "log_level"},
                          {"log.format", "log_format"}});
    // Its regexes are not anchored.
    for (const auto& [flag, key] : Renames{{"topic.filter", "topic"},
                                           {"topic.exclude", "exclude_topic"},
                                           {"group.filter", "group"},
                                           {"group.exclude", "exclude_group"}}) {
      if (given_.contains(flag))
        sources_.flags.push_back(Make(flag, key, "/.*(?:" + Of(flag).text + ").*/"));
    }
    if (given_.contains("offset.show-all") && !On("offset.show-all")) {
      sources_.flags.push_back(Make("offset.show-all", "series", "assigned"));
    }
    Labels();
    Security();
    Server();
  }

 private:
  using Renames = std::vector<std::pair<std::string, std::string>>;

  static Value Make(const std::string& flag, const std::string& key, std::string text) {
    return {.kind = Value::Kind::kText,
            .origin = Origin("--" + flag),
            .key = key,
            .text = std::move(text)};
  }
  static Value MapOf(const std::string& flag, const std::string& key, std::vector<Value> items) {
    return {.kind = Value::Kind::kMap,
            .origin = Origin("--" + flag),
            .key = key,
            .items = std::move(items)};
  }
  Value Of(const std::string& flag, const std::string& variable = "") const {
    const auto [first, end] = given_.equal_range(flag);
    std::string text = first == end ? "" : std::prev(end)->second;
    if (text.empty() && sources_.variables.contains(variable))
      text = sources_.variables.at(variable);
    return Make(flag, "", text);
  }
  bool On(const std::string& flag) const { return given_.contains(flag) && Of(flag).Bool(); }
  void Pass(std::vector<Value>& into, const Renames& renames) const {
    for (const auto& [flag, key] : renames) {
      if (!Of(flag).text.empty()) into.push_back(Make(flag, key, Of(flag).text));
    }
  }

  void Labels() {
    const std::string text = Of("kafka.labels").text;
    std::vector<Value> labels;
    for (std::size_t at = 0; at < text.size();) {
      const std::string pair = text.substr(at, text.find(',', at) - at);
      at += pair.size() + 1;
      const std::size_t equals = pair.find('=');
      if (equals != std::string::npos)
        labels.push_back(Make("kafka.labels", pair.substr(0, equals), pair.substr(equals + 1)));
    }
    if (!labels.empty()) sources_.flags.push_back(MapOf("kafka.labels", "metric_labels", labels));
  }

  void Sasl(std::vector<Value>& properties) const {
    const auto put = [&](const char* key, const std::string& text) {
      properties.push_back(Make("sasl.mechanism", key, text));
    };
    const Value mechanism = Of("sasl.mechanism");
    if (Lowercase(mechanism.text) == "awsiam") {
      mechanism.Fail("awsiam is not supported: lagwatch has no MSK IAM signer. See `token_file`");
    }
    constexpr std::array<std::string_view, 5> kTheirs = {"plain", "scram-sha256", "scram-sha512",
                                                         "gssapi", "oauthbearer"};
    constexpr std::array kOurs = {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "GSSAPI",
                                  "OAUTHBEARER"};
    const std::string_view chosen = kOurs.at(mechanism.Choice(kTheirs));
    put("sasl.mechanism", std::string(chosen));
    const std::string user = Of("sasl.username").text;
    const std::string password = Of("sasl.password", "SASL_USER_PASSWORD").text;
    if (chosen == "GSSAPI") {
      if (Of("sasl.kerberos-auth-type").text != "keytabAuth")
        Of("sasl.kerberos-auth-type").Fail("only keytabAuth is supported");
      put("sasl.kerberos.principal",
          user + (Of("sasl.realm").text.empty() ? "" : "@" + Of("sasl.realm").text));
      Pass(properties, {{"sasl.service-name", "sasl.kerberos.service.name"},
                        {"sasl.keytab-path", "sasl.kerberos.keytab"}});
      const std::string path = Of("sasl.kerberos-config-path").text;
      if (!path.empty()) setenv("KRB5_CONFIG", path.c_str(), 1);
    } else if (chosen == "OAUTHBEARER") {
      put("sasl.oauthbearer.method", "oidc");
      put("sasl.oauthbearer.client.id", user);
      put("sasl.oauthbearer.client.secret", password);
      put("sasl.oauthbearer.token.endpoint.url",
          Of("sasl.oauthbearer-token-url", "SASL_OAUTHBEARER_TOKEN_URL").text);
      std::string scopes = Of("sasl.oauthbearer-scopes").text;
      std::ranges::replace(scopes, ',', ' ');
      if (!scopes.empty()) put("sasl.oauthbearer.scope", scopes);
    } else {
      put("sasl.username", user);
      put("sasl.password", password);
    }
  }

  void Security() {
    const bool tls = On("tls.enabled");
    const bool sasl = On("sasl.enabled");
    if (!tls && !sasl) return;
    std::vector<Value> properties = {
        Make("tls.enabled", "security.protocol",
             std::string(sasl ? "sasl_" : "") + (tls ? "ssl" : "plaintext"))};
    if (sasl) Sasl(properties);
    if (tls) {
      Pass(properties, {{"tls.ca-file", "ssl.ca.location"},
                        {"tls.cert-file", "ssl.certificate.location"},
                        {"tls.key-file", "ssl.key.location"}});
      if (On("tls.insecure-skip-tls-verify")) {
        properties.push_back(
            Make("tls.insecure-skip-tls-verify", "enable.ssl.certificate.verification", "false"));
      } else if (!Of("tls.server-name").text.empty()) {
        Of("tls.server-name")
            .Fail(
                "not supported: each broker's certificate is checked against the name that it "
                "advertises. "
                "To check only its issuer, give -X ssl.endpoint.identification.algorithm=none in "
                "place of this");
      }
    }
    sources_.flags.push_back(MapOf("tls.enabled", "kafka", properties));
  }

  void Server() {
    if (!On("server.tls.enabled")) return;
    std::vector<Value> tls;
    Pass(tls, {{"server.tls.cert-file", "cert_file"}, {"server.tls.key-file", "key_file"}});
    if (tls.size() < 2)
      Of("server.tls.enabled").Fail("needs --server.tls.cert-file and --server.tls.key-file");
    if (On("server.tls.mutual-auth-enabled")) {
      Pass(tls, {{"server.tls.ca-file", "client_ca_file"}});
      tls.push_back(
          Make("server.tls.mutual-auth-enabled", "client_auth_type", "RequireAndVerifyClientCert"));
    }
    sources_.flags.push_back(MapOf("server.tls.enabled", "web",
                                   {MapOf("server.tls.enabled", "tls_server_config", tls)}));
  }

  std::multimap<std::string, std::string> given_;
  ConfigSources& sources_;
};

}  // namespace

std::string TranslateKafkaExporterFlags(std::vector<std::string>& arguments,
                                        ConfigSources& sources) {
  std::multimap<std::string, std::string> given;
  std::vector<std::string> others;
  std::string idle;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::size_t equals = argument.find('=');
    const bool negated = argument.starts_with("--no-");
    const std::string name =
        argument.starts_with("--") ? argument.substr(0, equals).substr(negated ? 5 : 2) : "";
    const bool is_switch = kSwitches.contains(name) || kIdleSwitches.contains(name);
    if (!is_switch && (negated || (!kValues.contains(name) && !kIdleValues.contains(name)))) {
      others.push_back(argument);
      continue;
    }
    if (equals != std::string::npos) {
      given.emplace(name, argument.substr(equals + 1));
    } else if (is_switch) {
      given.emplace(name, negated ? "false" : "true");
    } else if (i + 1 < arguments.size()) {
      given.emplace(name, arguments[++i]);
    } else {
      throw ConfigError(Say("--{}: needs a value", name));
    }
    if (kIdleSwitches.contains(name) || kIdleValues.contains(name)) idle += " --" + name;
  }
  arguments = std::move(others);
  if (!given.empty()) Translation(std::move(given), sources).Run();
  return idle.empty() ? ""
                      : "These kafka_exporter flags have no meaning here, and are ignored:" + idle;
}

bool IsKafkaExporterFlagWithValue(std::string_view flag) {
  return flag.starts_with("--") &&
         (kValues.contains(flag.substr(2)) || kIdleValues.contains(flag.substr(2)));
}

std::string KafkaExporterHelp() {
  std::string help = "KAFKA_EXPORTER'S FLAGS:";
  for (const auto& [title, names] :
       {std::pair("With a value:", &kValues), std::pair("Switches, also as --no-x:", &kSwitches),
        std::pair("Ignored:", &kIdleValues), std::pair("Ignored switches:", &kIdleSwitches)}) {
    help += Say("\n{}", title);
    for (const std::string& name : *names) help += " --" + name;
  }
  return help;
}

}  // namespace lagwatch
