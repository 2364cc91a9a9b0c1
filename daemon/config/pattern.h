// A name, or an anchored /regex/. A PatternSet does the matching.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "daemon/yaml/value.h"

namespace re2 {
class RE2;
}

namespace lagwatch {

// Checks the regexes of one config, and holds them all to one limit.
class RegexBudget {
 public:
  struct Measure {
    std::size_t size = 0;  // About the number of RE2's instructions.
    int captures = 0;
  };

  // Both throw ConfigError, which names `value`.
  Measure Check(const std::string& regex, const Value& value);
  void Spend(std::size_t size, const Value& value);

 private:
  std::map<std::string, Measure> checked_;
  std::size_t spent_ = 0;
};

class Pattern {
 public:
  Pattern(const Value& value, RegexBudget& budget);  // Throws ConfigError.

  bool is_regex() const { return measure_.has_value(); }
  const std::string& text() const { return text_; }  // The name, or the regex less its slashes.
  std::size_t size() const { return measure_ ? measure_->size : 0; }
  int captures() const { return measure_ ? measure_->captures : 0; }

  // Puts what the regex captured from `name` in place of $1 to $9, and the name in place of $0.
  // In a URL they are percent-encoded, so that a name cannot change where it leads.
  std::string Expand(std::string_view text, std::string_view name, bool url);

 private:
  std::string text_;
  std::optional<RegexBudget::Measure> measure_;
  std::shared_ptr<const re2::RE2> capturing_;  // Compiled when it is first needed.
};

}  // namespace lagwatch
