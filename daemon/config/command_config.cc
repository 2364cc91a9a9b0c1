#include "daemon/config/command_config.h"

#include <re2/re2.h>

#include <boost/algorithm/string.hpp>

#include "collectors/collector.h"
#include "daemon/config/config_providers.h"
#include "daemon/config/jaas.h"
#include "daemon/http/tls.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using Texts = std::map<std::string, std::string>;

// The rest tune producers and consumers.
const RE2 kBearsOnLogin(
    R"((ssl|sasl|https|security|enable\.ssl|enable\.sasl)\..+|bootstrap\.servers|)"
    R"(metadata\.broker\.list|client\.id|client\.dns\.lookup|broker\.address\.family)");
// A line that has lost the backslash before it may be part of a secret, so only these are named.
const RE2 kLooksLikeKey(R"([a-z]+(\.[a-z0-9_-]{1,20})+)");

// Such a key is a piece of a JAAS line.
const RE2 kJaasOption(
    R"(username|password|scope|clientId|clientSecret|keyTab|principal|serviceName|)"
    R"(aws[A-Z]\w{1,24}|extension_\w{1,24}|oauth(\.[a-z]+)+)");

const Texts kRenamed = {
    {"ssl.truststore.location", "ssl.truststore.location"},
    {"ssl.truststore.password", "ssl.truststore.password"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
    {"sasl.oauthbearer.assertion.template.file", "sasl.oauthbearer.assertion.jwt.template.file"},
};

// The -D options that a JVM would get from Kafka's scripts.
Texts SystemPropertiesOf(const Texts& variables) {
  static const RE2 kOption(R"((?:^|\s)["']?-D([^\s=]+)=(\S*(?:\s+[^\s"'-]\S*)*))", RE2::Latin1);
  Texts properties;
  if (variables.contains("HOME")) properties["user.home"] = variables.at("HOME");
  for (const char* variable : {"JAVA_TOOL_OPTIONS", "KAFKA_OPTS"}) {
    if (!variables.contains(variable)) continue;
    absl::string_view rest = variables.at(variable);
    for (std::string name, text; RE2::FindAndConsume(&rest, kOption, &name, &text);)
      properties[name] = boost::trim_copy_if(text, boost::is_any_of("\"'"));
  }
  return properties;
}

// Nothing, unless it is a file: URL.
std::optional<std::string> PathInUrl(const std::string& url) {
  std::string path;
  if (!RE2::FullMatch(url, "file:(?://)?(.*)", &path)) return std::nullopt;
  return http::PercentDecode(path).value_or(path);
}

class Translation {
 public:
  Translation(const Settings& settings, const LoginValues& given, Config& config)
      : settings_(settings),
        given_(given),
        config_(config),
        path_(settings.TextOf("command_config")),
        entries_(ParseProperties(Read(path_), path_)),
        providers_(entries_, settings.variables(), [this](auto& path) { return Read(path); }),
        system_(SystemPropertiesOf(settings.variables())) {}

  CommandConfig Run() && {
    if (entries_.contains("KafkaClient")) {
      entries_.at("KafkaClient")
          .Fail("this is a JAAS file. Name it in KAFKA_OPTS=-Djava.security.auth.login.config=");
    }
    std::vector<std::string> tuning;
    for (const auto& [key, entry] : entries_) {
      if (RE2::FullMatch(key, kBearsOnLogin)) {
        Translate(key, entry, Filled(entry));
      } else if (RE2::FullMatch(key, kJaasOption)) {
        Refuse(entry, "stands on its own. Does the line before it lack a backslash?", false);
      } else if (RE2::FullMatch(key, kLooksLikeKey) && !key.starts_with("config.providers")) {
        tuning.push_back(key);
      }
    }
    if (!jaas_) FindJaasFile();
    if (jaas_) TakeJaas();
    TakeSystemProperties();
    TakeTokenUrl();
    if (!tuning.empty())
      config_.notes.push_back(Say("Not used from the command config: {}.", ListOf(tuning)));
    if (!unknown_.empty()) {
      config_.notes.push_back(Say("{}: not used, since they are not for librdkafka: {}.", path_,
                                  boost::join(unknown_, ", ")));
    }
    return std::move(out_);
  }

 private:
  std::string Read(const std::string& path) {
    return settings_.files().Read(config_.files.emplace_back(path));
  }
  bool Has(const std::string& key) const { return given_.Has(key) || out_.values.Has(key); }
  void Refuse(const Value& where, std::string problem, bool certain) {
    out_.obstacles.push_back({.where = where, .problem = std::move(problem), .certain = certain});
  }

  // A secret that lagwatch's own settings give makes up for one that no provider does.
  std::string Filled(const Value& entry) {
    try {
      return providers_.Fill(entry);
    } catch (const ConfigError& error) {
      const bool own_secret = given_.Has("sasl.password") || given_.Has("token_file") ||
                              settings_.Has("sasl_password_file") || settings_.Has("kafka_files");
      if (!given_.Has(entry.key) && !(own_secret && IsSecretProperty(entry.key))) throw;
      config_.notes.push_back(Say("Left as it stands: {}.", error.what()));
      return entry.text;
    }
  }

  void Translate(const std::string& key, Value entry, const std::string& text) {
    LoginValues& values = out_.values;
    entry.text = text;
    if (key == "ssl.endpoint.identification.algorithm") {
      values.Put(key, entry, text.empty() ? "none" : Lowercase(text));
    } else if (text.empty() || key.ends_with("store.type")) {
      return;  // A store's content says what it is.
    } else if (key == "sasl.jaas.config") {
      jaas_ = ParseJaasLine(entry);
    } else if (key.starts_with("sasl.") && key.ends_with(".class")) {
      TakeClass(entry);
    } else if (key == "ssl.cipher.suites" && text.starts_with("TLS_")) {
      TakeCiphers(entry);
    } else if (key == "sasl.oauthbearer.header.urlencode") {
      encode_credentials_ = entry.Bool();
    } else if (kRenamed.contains(key) || !IsJavasOwn(key, text)) {
      if (RE2::FullMatch(text, R"(".*"|'.*')") && !IsSecretProperty(key) && key != "client.id")
        entry.Fail("has quotes round it. In a properties file, they are part of the value");
      values.Put(kRenamed.contains(key) ? kRenamed.at(key) : key, entry, text);
    } else if (RE2::FullMatch(key, kLooksLikeKey)) {
      unknown_.push_back(key);
    }
  }

  static bool IsJavasOwn(const std::string& key, const std::string& text) {
    // Java's is the path of a program, and librdkafka's a whole command.
    if (key == "sasl.kerberos.kinit.cmd") return text.find(' ') == std::string::npos;
    return !IsProperty(key) || (key == "client.dns.lookup" && text == "default");
  }

  void TakeClass(const Value& entry) {
    if (entry.text.starts_with("software.amazon.msk.auth.iam.")) {
      out_.values.Put("aws_msk_iam", entry, "true");
    } else if (entry.text.ends_with(".JwtBearerJwtRetriever")) {
      out_.values.Put("sasl.oauthbearer.grant.type", entry,
                      "urn:ietf:params:oauth:grant-type:jwt-bearer");
    } else if (!RE2::PartialMatch(entry.text, R"(^io\.strimzi\.|org\.apache\.kafka\.)")) {
      // What those do is built in, or follows from the other settings.
      Refuse(entry, Say("{} is Java code, which lagwatch cannot run", entry.text), false);
    }
    strimzi_ = strimzi_ || entry.text.starts_with("io.strimzi.");
  }

  void TakeCiphers(const Value& entry) {
    std::vector<std::string> names;
    for (const Value& suite : SplitAtCommas(entry, 1000)) {
      const std::string name = http::CipherNamed(suite.text).value_or("");
      if (!name.empty()) names.push_back(name);
    }
    if (names.empty()) return unknown_.push_back(entry.key);
    out_.values.Put(entry.key, entry, boost::join(names, ":"));
  }

  void TakeSystemProperties() {
    LoginValues& values = out_.values;
    const auto take = [&](const std::string& name, const std::string& key) {
      if (system_.contains(name))
        values.PutIfAbsent(key, {.origin = Origin("KAFKA_OPTS"), .path = name}, system_.at(name));
    };
    take("java.security.krb5.conf", "krb5_config");
    take("aws.region", "aws_default_region");
    take("aws.profile", "aws_default_profile");
    // The JVM's trust store stands in for the system's.
    for (const std::string use : {"ssl", "https"}) {
      if (Has(use + ".truststore.location") || Has(use + ".ca.location") || Has(use + ".ca.pem"))
        continue;
      take("javax.net.ssl.trustStore", use + ".truststore.location");
      take("javax.net.ssl.trustStorePassword", use + ".truststore.password");
    }
  }

  void FindJaasFile() {
    constexpr std::array kCredentials = {"sasl.username",        "sasl.oauthbearer.client.id",
                                         "token_file",           "sasl.oauthbearer.method",
                                         "sasl.kerberos.keytab", "sasl.kerberos.kinit.cmd"};
    if (given_.Has("aws_msk_iam")) return;
    const auto named = system_.find("java.security.auth.login.config");
    const bool complete = std::ranges::any_of(kCredentials, [&](auto key) { return Has(key); });
    // With no protocol, a broker's address may yet name one.
    const bool sasl = given_.Has("security.protocol")        ? given_.UsesSasl()
                      : out_.values.Has("security.protocol") ? out_.values.UsesSasl()
                                                             : Has("sasl.mechanism");
    if (complete || !sasl || named == system_.end()) return;
    // A second equals sign tells Java to read no other file.
    std::string path = boost::trim_left_copy_if(named->second, boost::is_any_of("="));
    path = PathInUrl(path).value_or(path);
    jaas_ = ParseJaasFile(Read(path), path, system_);
  }

  // Strimzi's library also takes each of its options from a system property or a variable.
  void AddStrimzisSettings() {
    for (const auto& [variable, text] : settings_.variables()) {
      if (variable.starts_with("OAUTH_"))
        jaas_->options[boost::replace_all_copy(Lowercase(variable), "_", ".")] = text;
    }
    for (const auto& [name, text] : system_) {
      if (name.starts_with("oauth.")) jaas_->options[name] = text;
    }
  }

  void TakeJaas() {
    if (strimzi_) AddStrimzisSettings();
    LoginValues options;
    const std::vector<std::string> unused = TranslateJaas(*jaas_, options, out_.obstacles);
    for (const auto& [key, option] : options.all()) {
      // Kafka's own properties beat the options that they replaced.
      const bool wins = key == "sasl.username" || key == "sasl.password";
      const auto path = key == "sasl.kerberos.keytab" ? PathInUrl(option.text) : std::nullopt;
      if (wins || !out_.values.Has(key)) out_.values.Put(key, option, path.value_or(option.text));
    }
    if (unused.empty()) return;
    config_.notes.push_back(Say("{}: these JAAS options are not used: {}.",
                                jaas_->where.origin.Text(), boost::join(unused, ", ")));
  }

  void TakeTokenUrl() {
    LoginValues& values = out_.values;
    const std::string url = "sasl.oauthbearer.token.endpoint.url";
    if (const auto path = PathInUrl(values.TextOf(url)))
      values.Put("token_file", *values.Take(url), *path);
    for (const char* key : {"sasl.oauthbearer.client.id", "sasl.oauthbearer.client.secret"}) {
      if (encode_credentials_ && values.Has(key))
        values.Put(key, values[key], http::PercentEncode(values[key].text));
    }
  }

  const Settings& settings_;
  const LoginValues& given_;
  Config& config_;
  const std::string path_;
  const PropertiesFile entries_;
  ConfigProviders providers_;
  const Texts system_;
  CommandConfig out_;
  std::optional<JaasLogin> jaas_;
  std::vector<std::string> unknown_;
  bool strimzi_ = false;
  bool encode_credentials_ = false;
};

}  // namespace

CommandConfig ReadCommandConfig(const Settings& settings, const LoginValues& given,
                                Config& config) {
  return Translation(settings, given, config).Run();
}

}  // namespace lagwatch
