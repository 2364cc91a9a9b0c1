// A name, or an anchored /regex/. Thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "collectors/options.h"
#include "daemon/yaml/value.h"

namespace re2 {
class RE2;
}

namespace lagwatch {

class Pattern {
 public:
  explicit Pattern(const Value& value);  // Throws ConfigError.

  bool Matches(std::string_view name) const;
  const std::optional<std::string>& literal() const { return literal_; }
  int captures() const;

  // Puts what the regex captured from `name` in place of $1 to $9, and the name in place of $0.
  std::string Expand(std::string_view text, std::string_view name) const;

 private:
  std::optional<std::string> literal_;
  std::shared_ptr<const re2::RE2> regex_;
};

NameFilter ReadFilter(const Value& includes, const Value& excludes);

}  // namespace lagwatch
