// What files, variables and flags say about reaching the brokers, by librdkafka's names.
//
// A few keys are lagwatch's own, for what librdkafka has no name for. Those are taken out as they
// are acted on, and whatever is left goes to librdkafka.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/yaml/value.h"

namespace lagwatch {

std::string UsualSpelling(const std::string& key);

class LoginValues {
 public:
  // Replaces an earlier value, under any of the key's spellings. A fault is blamed on `source`.
  void Put(const std::string& key, const Value& source, std::string text);
  void PutIfAbsent(const std::string& key, const Value& source, std::string text);

  bool Has(const std::string& key) const { return values_.contains(key); }
  const Value& operator[](const std::string& key) const { return values_.at(key); }
  std::string TextOf(const std::string& key) const { return Has(key) ? (*this)[key].text : ""; }
  std::optional<Value> Take(const std::string& key);
  std::string TakeText(const std::string& key) { return Take(key).value_or(Value{}).text; }
  const std::map<std::string, Value>& all() const { return values_; }

  bool UsesSasl() const { return Lowercase(TextOf("security.protocol")).starts_with("sasl_"); }
  bool UsesTls() const { return Lowercase(TextOf("security.protocol")).ends_with("ssl"); }

 private:
  std::map<std::string, Value> values_;
};

// Something that a file asks of SASL, and that only Java can do.
struct Obstacle {
  Value where;
  std::string problem;
  // If not, the login may well work without it, so long as the rest of it is complete.
  bool certain = true;
};

}  // namespace lagwatch
