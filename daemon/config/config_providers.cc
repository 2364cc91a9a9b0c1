#include "daemon/config/config_providers.h"

#include <re2/re2.h>

#include "daemon/yaml/document.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Each may read a file.
constexpr int kMostPlaceholders = 64;

}  // namespace

std::string ConfigProviders::Setting(const std::string& key) const {
  const auto found = entries_.find("config.providers" + key);
  return found == entries_.end() ? "" : found->second.text;
}

bool ConfigProviders::IsDeclared(const std::string& provider) const {
  std::string names = "," + Setting("") + ",";
  std::erase(names, ' ');
  return names.find("," + provider + ",") != std::string::npos;
}

std::string ConfigProviders::Provide(const Value& entry, const std::string& provider,
                                     const std::string& path, const std::string& key) {
  const std::string type = Setting("." + provider + ".class");
  if (type.ends_with(".EnvVarConfigProvider")) {
    if (!variables_.contains(key)) entry.Fail(Say("the variable {} is not set", key));
    return variables_.at(key);
  }
  const bool folder = type.ends_with(".DirectoryConfigProvider");
  if (!folder && !type.ends_with(".FileConfigProvider")) {
    entry.Fail(
        Say("config.providers.{}.class is '{}', and lagwatch has only Kafka's own "
            "EnvVarConfigProvider, FileConfigProvider and DirectoryConfigProvider",
            provider, type));
  }
  if (path.empty()) entry.Fail(Say("the provider {} needs both a path and a key", provider));
  PropertiesFile provided;
  try {
    if (folder) return std::string(Trim(read_(path + "/" + key)));
    provided = ParseProperties(read_(path), path);
  } catch (const ConfigError& error) {
    entry.Fail(error.what());
  }
  if (!provided.contains(key)) entry.Fail(Say("{} has no key {}", path, key));
  return provided.at(key).text;
}

std::string ConfigProviders::Fill(const Value& entry) {
  static const RE2 kPlaceholder(R"((\$\{([^}:]*):(?:([^}:]*):)?([^}]*)\}))", RE2::Latin1);
  static const RE2 kUsualName("env|file|dir|directory");
  std::string text;
  absl::string_view rest = entry.text;
  absl::string_view uncopied = rest;
  absl::string_view whole;
  std::string provider;
  std::string path;
  std::string key;
  while (RE2::FindAndConsume(&rest, kPlaceholder, &whole, &provider, &path, &key)) {
    if (++filled_ > kMostPlaceholders) entry.Fail("more than 64 placeholders");
    if (!IsDeclared(provider)) {
      if (RE2::FullMatch(provider, kUsualName))
        entry.Fail(Say("uses the provider {}, which config.providers does not list", provider));
      continue;  // A password may look like a placeholder.
    }
    text.append(uncopied.begin(), whole.begin()).append(Provide(entry, provider, path, key));
    uncopied = rest;
    if (text.size() > kMostFileBytes) entry.Fail(kFileTooLarge);
  }
  return text.append(uncopied);
}

}  // namespace lagwatch
