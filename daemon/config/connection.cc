// The brokers, and the credentials for them.
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "collectors/collector.h"
#include "daemon/config/settings.h"
#include "daemon/yaml/document.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// librdkafka starts a thread for each.
constexpr std::size_t kMostBrokers = 1000;
// Several times as many as librdkafka has.
constexpr std::size_t kMostProperties = 1000;
// They are all in memory at once, before librdkafka has seen their keys.
constexpr std::size_t kMostSecretFiles = 16;

// librdkafka or the collectors open these by name, and again whenever they look for a change.
constexpr Words<6> kFileProperties = {"ssl.ca.location",  "ssl.certificate.location",
                                      "ssl.key.location", "ssl.keystore.location",
                                      "ssl.crl.location", "sasl.kerberos.keytab"};

std::span<const Value> PropertiesIn(const Value& map, std::size_t most) {
  if (map.Map().size() > most) map.Fail(Say("has more than {} keys", most));
  return map.items;
}

// librdkafka reads PKCS#12 key stores, but not trust stores.
std::string AuthoritiesOf(const Value& store, const std::string& password, ConfigFiles& files) {
  using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
  const Bio file(BIO_new_file(files.Reopenable(store.text, store).c_str(), "rb"), BIO_free);
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> bundle(
      file ? d2i_PKCS12_bio(file.get(), nullptr) : nullptr, PKCS12_free);
  STACK_OF(X509)* certificates = nullptr;
  if (!bundle ||
      PKCS12_parse(bundle.get(), password.c_str(), nullptr, nullptr, &certificates) != 1 ||
      certificates == nullptr) {
    store.Fail("is neither PEM nor a PKCS#12 store that ssl.truststore.password opens");
  }
  const std::unique_ptr<STACK_OF(X509), decltype(&OSSL_STACK_OF_X509_free)> owner(
      certificates, OSSL_STACK_OF_X509_free);
  const Bio pem(BIO_new(BIO_s_mem()), BIO_free);
  for (int i = 0; i < sk_X509_num(certificates); ++i)
    PEM_write_bio_X509(pem.get(), sk_X509_value(certificates, i));
  std::string text(BIO_ctrl_pending(pem.get()), '\0');
  BIO_read(pem.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

// librdkafka would run kinit through a shell, and the image has neither. MIT Kerberos can get its
// own tickets from a keytab.
void UseKeytabDirectly(std::map<std::string, std::string>& properties) {
  const auto keytab = properties.find("sasl.kerberos.keytab");
  if (keytab == properties.end() || properties.contains("sasl.kerberos.kinit.cmd")) return;
  properties["sasl.kerberos.min.time.before.relogin"] = "0";
  setenv("KRB5_CLIENT_KTNAME", keytab->second.c_str(), 0);
  setenv("KRB5CCNAME", "MEMORY:lagwatch", 0);
}

std::vector<Value> GatherProperties(const Settings& settings, Config& config) {
  std::vector<Value> all;
  if (settings.Has("command_config")) {
    all = ReadCommandConfig(config.files.emplace_back(settings.TextOf("command_config")),
                            settings.files(), config.notes);
  }
  std::ranges::copy(PropertiesIn(settings["kafka"], kMostProperties), std::back_inserter(all));
  for (const auto& [key, property] :
       {std::pair("sasl_username", "sasl.username"), std::pair("sasl_password", "sasl.password")}) {
    if (settings.Has(key)) all.emplace_back(settings[key]).key = property;
  }
  std::string trust_password;
  for (const Value& property : all) {
    if (IsSecretProperty(property.key)) HideSecret(property.Text());
    if (property.key == "ssl.truststore.password") trust_password = property.text;
  }
  std::erase_if(all,
                [](const Value& property) { return property.key == "ssl.truststore.password"; });
  for (Value& property : all) {
    if (property.key == "sasl.mechanisms") property.key = "sasl.mechanism";
    if (property.key == "metadata.broker.list") property.key = "bootstrap.servers";
    if (std::ranges::count(kFileProperties, property.key) > 0)
      property.text = settings.files().Reopenable(property.Text(), property);
    if (property.key != "ssl.truststore.location") continue;
    config.files.push_back(property.Text());
    property.key = "ssl.ca.pem";
    property.text = AuthoritiesOf(property, trust_password, settings.files());
  }
  return all;
}

}  // namespace

std::string ReadConnection(const Settings& settings, bool needs_brokers, Config& config) {
  ConnectionOptions& connection = config.collector.connection;
  auto& properties = connection.properties;
  for (const Value& property : GatherProperties(settings, config)) {
    if (const auto problem = CheckProperty(property.key, property.Text())) property.Fail(*problem);
    properties[property.key] = property.text;
  }
  const auto path_of = [&](const Value& file) {
    return settings.files().Reopenable(file.Text(), file, kMostFileBytes);
  };
  for (const Value& file : PropertiesIn(settings["kafka_files"], kMostSecretFiles))
    connection.secret_files[file.key] = path_of(file);
  if (settings.Has("sasl_password_file"))
    connection.secret_files["sasl.password"] = path_of(settings["sasl_password_file"]);
  if (settings.Has("token_file")) connection.token_file = path_of(settings["token_file"]);
  if (!connection.token_file.empty()) properties.try_emplace("sasl.mechanism", "OAUTHBEARER");

  UseKeytabDirectly(properties);

  std::string servers;
  for (const Value& broker : SplitAtCommas(settings["brokers"], kMostBrokers)) {
    std::string_view address = broker.text;
    if (const std::size_t mark = address.find("://"); mark != std::string_view::npos) {
      // Listeners can have any name. Those that are protocols say how to connect.
      const std::string scheme = Lowercase(address.substr(0, mark));
      if (!CheckProperty("security.protocol", scheme))
        properties.try_emplace("security.protocol", scheme);
      address.remove_prefix(mark + 3);
    }
    try {
      const bool has_port = address.find(':') != std::string_view::npos && !address.ends_with(']');
      const http::HostPort parsed =
          http::ParseHostPort(std::string(address) + (has_port ? "" : ":9092"));
      if (parsed.host.empty()) throw std::invalid_argument("it has no host");
      servers += (servers.empty() ? "" : ",") + ToString(parsed);
    } catch (const std::invalid_argument& error) {
      broker.Fail(Say("not a broker's host:port: {}", error.what()));
    }
  }
  if (!servers.empty()) properties["bootstrap.servers"] = servers;
  if (!needs_brokers) return "";
  if (!properties.contains("bootstrap.servers")) {
    throw ConfigError(
        "no brokers: give --brokers host:9092, LAGWATCH_BROKERS, or `brokers` in a --config file");
  }
  if (const auto problem = CheckConnection(connection))
    throw ConfigError("the Kafka settings cannot be used: " + *problem);
  const std::string& all = properties["bootstrap.servers"];
  const std::string first = all.substr(0, all.find(','));
  return first.substr(0, first.rfind(':'));
}

}  // namespace lagwatch
