// Every key's value, once flags, variables, the file and the defaults have had their say.
#pragma once

#include "daemon/config/config.h"
#include "daemon/config/pattern.h"

namespace lagwatch {

inline constexpr std::size_t kMostListeners = 64;

class Settings {
 public:
  explicit Settings(const ConfigSources& sources);  // They must outlive it.

  // Of kind kNull if the key has no value.
  const Value& operator[](std::string_view key) const;
  bool Has(std::string_view key) const { return (*this)[key].kind != Value::Kind::kNull; }
  std::string TextOf(std::string_view key) const { return Has(key) ? (*this)[key].Text() : ""; }

  const Value& all() const { return all_; }
  Value TakeAll() && { return std::move(all_); }
  const std::string& file() const { return file_; }
  ConfigFiles& files() const { return *sources_.files; }
  const std::map<std::string, std::string>& variables() const { return sources_.variables; }
  const Value& usual_brokers() const { return sources_.usual_brokers; }

 private:
  const ConfigSources& sources_;
  std::string file_;
  Value all_ = {.kind = Value::Kind::kMap};
};

// Items that are given in one piece, with commas between them, come apart. Refuses more than
// `most`.
std::vector<Value> SplitAtCommas(const Value& list, std::size_t most,
                                 std::string_view commas = ",");

// config.cc: host:port, or a port alone. Throws std::invalid_argument.
http::HostPort ParseListenAddress(const std::string& text);

// config.cc: as it was typed, less any user and password.
std::string ReadRunbookUrl(const Value& value);

// policy.cc
PolicyLookup ReadPolicy(const Settings& settings, const NameFilter& groups, RegexBudget& budget,
                        std::vector<std::string>& notes);

// overrides.cc
Labels ReadLabels(const Value& value, std::span<const std::string_view> reserved,
                  std::string_view noun = "label");

}  // namespace lagwatch
