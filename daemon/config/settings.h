// Every key's value, once flags, variables, the file and the defaults have had their say.
#pragma once

#include "daemon/config/config.h"

namespace lagwatch {

class Settings {
 public:
  explicit Settings(const ConfigSources& sources);

  // Of kind kNull if the key has no value.
  const Value& operator[](std::string_view key) const;
  bool Has(std::string_view key) const { return (*this)[key].kind != Value::Kind::kNull; }
  std::string TextOf(std::string_view key) const { return Has(key) ? (*this)[key].Text() : ""; }

  // Items that are given in one piece, with commas between them, come apart.
  std::vector<Value> CommaList(std::string_view key) const;

  const Value& all() const { return all_; }
  const std::string& file() const { return file_; }

 private:
  std::string file_;
  Value all_ = {.kind = Value::Kind::kMap};
};

// connection.cc: fills in `config.collector.connection`, and returns the first broker's host.
std::string ReadConnection(const Settings& settings, bool needs_brokers, Config& config);

// command_config.cc: a Java client.properties file, as librdkafka properties.
std::vector<Value> ReadCommandConfig(const std::string& path, std::vector<std::string>& notes);

// policy.cc
PolicyLookup ReadPolicy(const Settings& settings, const NameFilter& groups);
Labels ReadLabels(const Value& value, std::span<const std::string_view> reserved);

}  // namespace lagwatch
