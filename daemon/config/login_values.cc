#include "daemon/config/login_values.h"

#include "collectors/collector.h"
#include "daemon/log/log.h"

namespace lagwatch {

void LoginValues::Put(const std::string& key, const Value& source, std::string text) {
  static const std::map<std::string, std::string> kSpellings = {
      {"metadata.broker.list", "bootstrap.servers"},
      {"sasl.mechanisms", "sasl.mechanism"},
      {"sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"},
      {"sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"}};
  const std::string name = kSpellings.contains(key) ? kSpellings.at(key) : key;
  if (IsSecretProperty(name)) HideSecret(text);
  values_[name] = {.kind = Value::Kind::kText,
                   .origin = source.origin,
                   .path = source.path,
                   .key = name,
                   .text = std::move(text)};
}

void LoginValues::PutIfAbsent(const std::string& key, const Value& source, std::string text) {
  if (!Has(key)) Put(key, source, std::move(text));
}

std::optional<Value> LoginValues::Take(const std::string& key) {
  auto node = values_.extract(key);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

}  // namespace lagwatch
