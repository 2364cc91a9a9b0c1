// The placeholders of Kafka's config providers: ${env:NAME}, ${file:PATH:KEY} and ${dir:PATH:FILE}.
#pragma once

#include <functional>

#include "daemon/config/properties.h"

namespace lagwatch {

class ConfigProviders {
 public:
  using Read = std::function<std::string(const std::string& path)>;

  // `entries` declare the providers. They and `variables` must outlive this.
  ConfigProviders(const PropertiesFile& entries,
                  const std::map<std::string, std::string>& variables, Read read)
      : entries_(entries), variables_(variables), read_(std::move(read)) {}

  // Throws ConfigError where Java would leave a provider's placeholder in the text.
  std::string Fill(const Value& entry);

 private:
  std::string Setting(const std::string& key) const;
  bool IsDeclared(const std::string& provider) const;
  std::string Provide(const Value& entry, const std::string& provider, const std::string& path,
                      const std::string& key);

  const PropertiesFile& entries_;
  const std::map<std::string, std::string>& variables_;
  Read read_;
  int filled_ = 0;
};

}  // namespace lagwatch
