#include "daemon/config/salvage.h"

#include <algorithm>

#include "daemon/config/kafka_exporter_flags.h"
#include "daemon/config/settings.h"
#include "daemon/yaml/document.h"

namespace lagwatch {
namespace {

std::string FlagOf(const std::string& argument) { return argument.substr(0, argument.find('=')); }

bool IsOwnFlag(const std::string& flag, bool is_switch) {
  return std::ranges::any_of(ConfigKeys(), [&](const ConfigKey& key) {
    std::string name(key.name);
    std::ranges::replace(name, '_', '-');
    return key.has_flag && (key.shape == ConfigKey::Shape::kSwitch) == is_switch &&
           (flag == "--" + name || (is_switch && flag == "--no-" + name));
  });
}

bool TakesValue(const std::string& flag) {
  return flag == "-X" || flag == "--config" || IsOwnFlag(flag, false) ||
         IsKafkaExporterFlagWithValue(flag);
}

bool IsFlag(const std::string& argument) {
  return TakesValue(FlagOf(argument)) || IsOwnFlag(FlagOf(argument), true);
}

std::optional<Value> Salvage(const ConfigSources& sources, std::string_view key) {
  try {
    if (auto outside = OutsideFile(sources, key)) return outside;
    const auto path = OutsideFile(sources, "config");
    if (!path) return std::nullopt;
    Value file = ParseYamlUpToFault(sources.files->Read(path->Text()), path->text);
    const auto found = std::ranges::find(file.items, key, &Value::key);
    if (found == file.items.end() || found->kind == Value::Kind::kNull) return std::nullopt;
    return std::move(*found);
  } catch (const ConfigError&) {
    return std::nullopt;
  }
}

std::optional<http::HostPort> Parsed(const std::string& address) {
  try {
    return ParseListenAddress(address);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::vector<Value> ListenItems(const ConfigSources& sources) {
  try {
    return SplitAtCommas(Salvage(sources, "listen").value_or(Value{}), kMostListeners);
  } catch (const ConfigError&) {
    return {};
  }
}

}  // namespace

void RefuseFlagsAsValues(const std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
    if (TakesValue(arguments[i]) && IsFlag(arguments[i + 1]))
      throw ConfigError(arguments[i] + ": needs a value");
  }
}

bool AsksToServe(const std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (i > 0 && TakesValue(arguments[i - 1])) continue;
    if (word == "serve") return true;
    if (word == "check" || word == "replay" || word == "config") return false;
  }
  return true;
}

std::vector<Value> SalvageFlags(const std::vector<std::string>& arguments) {
  std::vector<Value> flags;
  for (std::size_t i = arguments.size(); i-- > 0;) {
    const std::string flag = FlagOf(arguments[i]);
    std::optional<std::string> text;
    if (flag != arguments[i]) {
      text = arguments[i].substr(flag.size() + 1);
    } else if (TakesValue(flag) && i + 1 < arguments.size() && !IsFlag(arguments[i + 1])) {
      text = arguments[i + 1];
    }
    const auto put = [&](const char* key, const std::string& value) {
      flags.push_back(
          {.kind = Value::Kind::kText, .origin = Origin(flag), .key = key, .text = value});
    };
    if (flag == "--sidecar") put("sidecar", text.value_or("true"));
    if (flag == "--no-sidecar") put("sidecar", "false");
    if (flag == "--config" && text) put("config", *text);
    if ((flag == "--listen" || flag == "--web.listen-address") && text) put("listen", *text);
  }
  return flags;
}

bool IsSidecar(const ConfigSources& sources) {
  const std::optional<Value> sidecar = Salvage(sources, "sidecar");
  try {
    return sidecar && sidecar->Bool();
  } catch (const ConfigError&) {
    return true;
  }
}

std::vector<http::HostPort> FallbackAddresses(const ConfigSources& sources) {
  const std::string usual(std::ranges::find(ConfigKeys(), "listen", &ConfigKey::name)->fallback);
  const std::vector<Value> items = ListenItems(sources);
  std::vector<http::HostPort> addresses;
  for (const Value& item : items) {
    if (const auto address = Parsed(item.text)) addresses.push_back(*address);
  }
  for (const Value& item : items) {
    // With no colon, it is a port or a word, unless it has the dots of an address.
    const bool has_host = item.text.find_first_of(":.") != std::string::npos;
    const std::string host = has_host ? item.text.substr(0, item.text.rfind(':')) : "";
    if (const auto address = Parsed(host + usual)) addresses.push_back(*address);
  }
  if (addresses.empty()) addresses.push_back(ParseListenAddress(usual));
  return addresses;
}

}  // namespace lagwatch
