#include "daemon/config/login_values.h"

#include <re2/re2.h>

#include "collectors/collector.h"
#include "daemon/log/log.h"

namespace lagwatch {

std::string UsualSpelling(const std::string& key) {
  static const std::map<std::string, std::string> kSpellings = {
      {"metadata.broker.list", "bootstrap.servers"},
      {"sasl.mechanisms", "sasl.mechanism"},
      {"sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id"},
      {"sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret"}};
  return kSpellings.contains(key) ? kSpellings.at(key) : key;
}

void LoginValues::Put(const std::string& key, const Value& source, std::string text) {
  static const RE2 kInAddress(R"((?:[^:/@,]*:([^@/]*)@|[?&]\w*(?i:secret|password|key)=([^&]*)))");
  const std::string name = UsualSpelling(key);
  if (IsSecretProperty(name)) HideSecret(text);
  std::array<std::string, 2> inner;
  if ((name.ends_with(".url") || name == "bootstrap.servers") &&
      RE2::PartialMatch(text, kInAddress, &inner[0], &inner[1])) {
    HideSecret(inner[0] + inner[1]);
  }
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
