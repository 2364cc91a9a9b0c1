// Reads the client.properties that people already give Kafka's own tools.
#include <re2/re2.h>

#include <charconv>
#include <set>

#include "collectors/collector.h"
#include "daemon/config/settings.h"
#include "model/phrase.h"
#include "model/utf8.h"

namespace lagwatch {
namespace {

using Entries = std::map<std::string, Value>;

// Many times what Kafka's clients have.
constexpr std::size_t kMostEntries = 10'000;

// Those that mean the same to librdkafka. The rest tune producers and consumers.
const std::set<std::string_view> kShared = {
    "bootstrap.servers",          "client.id",
    "security.protocol",          "sasl.mechanism",
    "sasl.kerberos.service.name", "ssl.key.password",
    "ssl.keystore.password",      "sasl.oauthbearer.token.endpoint.url",
    "sasl.oauthbearer.scope"};

std::string Unescape(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      out += text[i];
      continue;
    }
    const char code = text[++i];
    unsigned point = 0;
    if (code == 'u' && text.size() - i > 4 &&
        std::from_chars(&text[i + 1], &text[i + 4] + 1, point, 16).ec == std::errc()) {
      i += 4;
      AppendUtf8(out, point);
    } else {
      const std::size_t special = std::string_view("ntrf").find(code);
      out += special == std::string_view::npos ? code : "\n\t\r\f"[special];
    }
  }
  return out;
}

Entries ParseProperties(const std::string& text, const std::string& path) {
  static const RE2 kEntry(R"((?s)((?:\\.|[^=:\s\\])*)\s*[=:]?\s*(.*))", RE2::Latin1);
  Entries entries;
  std::string logical;
  int number = 0;
  int first = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    const std::string_view line = Trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    ++number;
    if (logical.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    if (logical.empty()) first = number;
    const bool continues = (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
    logical += line.substr(0, line.size() - (continues ? 1 : 0));
    if (continues && !rest.empty()) continue;
    std::string key;
    std::string value;
    RE2::FullMatch(std::exchange(logical, {}), kEntry, &key, &value);
    key = Unescape(key);
    entries[key] = {.kind = Value::Kind::kText,
                    .origin = Origin(path).AtLine(first),
                    .path = key,
                    .key = key,
                    .text = Unescape(value)};
    if (entries.size() > kMostEntries) entries[key].Fail("more than 10,000 properties");
  }
  return entries;
}

class Translation {
 public:
  Translation(Entries entries, ConfigFiles& files) : entries_(std::move(entries)), files_(files) {}

  std::vector<Value> Run(std::vector<std::string>& notes) {
    Stores();
    if (const auto jaas = Take("sasl.jaas.config")) Jaas(*jaas);
    if (const auto check = Take("ssl.endpoint.identification.algorithm")) {
      Put("ssl.endpoint.identification.algorithm", *check,
          check->text.empty() ? "none" : Lowercase(check->text));
    }
    Rename("sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.id");
    Rename("sasl.oauthbearer.client.credentials.client.secret", "sasl.oauthbearer.client.secret");
    std::vector<std::string> unused;
    for (const auto& [key, value] : entries_) {
      if (key == "sasl.mechanism" && value.text == "AWS_MSK_IAM") {
        value.Fail(
            "lagwatch has no MSK IAM signer. Use OAUTHBEARER with `token_file`, SCRAM or mutual "
            "TLS");
      }
      if (key == "sasl.oauthbearer.token.endpoint.url")
        Put("sasl.oauthbearer.method", value, "oidc");
      if (kShared.contains(key)) {
        out_.push_back(value);
      } else if (key.find('.') != std::string::npos) {
        unused.push_back(key);
      }
    }
    if (!unused.empty())
      notes.push_back(Say("Not used from the command config: {}.", ListOf(unused)));
    return std::move(out_);
  }

 private:
  std::optional<Value> Take(const std::string& key) {
    auto node = entries_.extract(key);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

  void Put(const std::string& key, const Value& source, std::string text) {
    out_.push_back({.kind = Value::Kind::kText,
                    .origin = source.origin,
                    .path = source.path,
                    .key = key,
                    .text = std::move(text)});
  }

  void Rename(const std::string& from, const std::string& to) {
    if (const auto value = Take(from)) Put(to, *value, value->text);
  }

  // Java goes by a store's content more than by its declared type, and so does this.
  void Stores() {
    Take("ssl.truststore.type");
    Take("ssl.keystore.type");
    const auto trust_password = Take("ssl.truststore.password");
    Rename("ssl.truststore.certificates", "ssl.ca.pem");
    Rename("ssl.keystore.certificate.chain", "ssl.certificate.pem");
    Rename("ssl.keystore.key", "ssl.key.pem");
    for (const bool trust : {true, false}) {
      const auto store = Take(trust ? "ssl.truststore.location" : "ssl.keystore.location");
      if (!store) continue;
      const std::string bytes = ReadTextFile(files_.Reopenable(store->text, *store));
      if (bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE")) {
        store->Fail(
            Say("a JKS store cannot be used. Convert it: keytool -importkeystore -srckeystore {} "
                "-destkeystore {}.p12 -deststoretype PKCS12",
                store->text, store->text));
      }
      if (bytes.find("-----BEGIN") != std::string::npos) {
        Put(trust ? "ssl.ca.location" : "ssl.certificate.location", *store, store->text);
        if (!trust) Put("ssl.key.location", *store, store->text);
      } else if (trust) {
        Put("ssl.truststore.location", *store, store->text);
        Put("ssl.truststore.password", *store, trust_password ? trust_password->text : "");
      } else {
        Put("ssl.keystore.location", *store, store->text);
      }
    }
  }

  void Jaas(const Value& jaas) {
    static const RE2 kOption(
        R"re(([\w.]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^\s;"']+)))re",
        RE2::Latin1);
    static const std::map<std::string, std::string> kNames = {
        {"username", "sasl.username"},
        {"password", "sasl.password"},
        {"keyTab", "sasl.kerberos.keytab"},
        {"principal", "sasl.kerberos.principal"},
        {"serviceName", "sasl.kerberos.service.name"},
        {"clientId", "sasl.oauthbearer.client.id"},
        {"clientSecret", "sasl.oauthbearer.client.secret"},
        {"scope", "sasl.oauthbearer.scope"}};
    absl::string_view rest = jaas.text;
    std::string name;
    std::array<std::string, 3> forms;
    std::string extensions;
    std::map<std::string, std::string> options;
    while (RE2::FindAndConsume(&rest, kOption, &name, &forms[0], &forms[1], &forms[2])) {
      const std::string value = Unescape(forms[0] + forms[1]) + forms[2];
      if (kNames.contains(name)) options[kNames.at(name)] = value;
      if (name.starts_with("extension_"))
        extensions += (extensions.empty() ? "" : ",") + name.substr(10) + "=" + value;
    }
    for (const auto& [key, value] : options) Put(key, jaas, value);
    if (!extensions.empty()) Put("sasl.oauthbearer.extensions", jaas, extensions);
  }

  Entries entries_;
  ConfigFiles& files_;
  std::vector<Value> out_;
};

}  // namespace

std::vector<Value> ReadCommandConfig(const std::string& path, ConfigFiles& files,
                                     std::vector<std::string>& notes) {
  return Translation(ParseProperties(files.Read(path), path), files).Run(notes);
}

}  // namespace lagwatch
