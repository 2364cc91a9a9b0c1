// A setting from a file, a variable or a flag, which knows where it came from. Whatever is wrong
// with it is a ConfigError that names the file, line and key.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/name.h"
#include "model/time.h"

namespace lagwatch {

class ConfigError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The choices or keys that a value may have.
template <std::size_t Size>
using Words = std::array<std::string_view, Size>;

// "lagwatch.yaml:12", "--window" or "LAGWATCH_WINDOW". The values of a file share its name, so how
// many fit in memory does not depend on its path.
class Origin {
 public:
  Origin() = default;
  explicit Origin(std::string_view source) : source_(source) {}

  Origin AtLine(int line) const;
  std::string Text() const;
  std::string Source() const { return std::string(source_.view()); }  // With no line.

 private:
  Name source_;
  int line_ = 0;  // None.
};

struct Value {
  enum class Kind : std::uint8_t { kNull, kText, kList, kMap };

  Kind kind = Kind::kNull;
  Origin origin;
  std::string path;  // "overrides[0].expect".
  std::string key;   // In the map that holds it.
  std::string text;
  std::vector<Value> items;  // Of a list or a map.

  [[noreturn]] void Fail(std::string_view problem) const;

  const std::string& Text() const;
  bool Bool() const;
  std::int64_t Count() const;  // Not negative. "1000", "1_000" or "1e3".
  std::int64_t Bytes() const;  // "256MiB", "1G".
  Duration Time() const;       // "5m", "300s", "1h30m".
  std::size_t Choice(std::span<const std::string_view> choices) const;

  // One value stands for a list of one, and nothing for an empty list or map.
  std::span<const Value> List() const;
  std::span<const Value> Map() const;
  // Also refuses a key that is not among `keys`, and names the nearest.
  std::span<const Value> Map(std::span<const std::string_view> keys) const;
};

// Reads a small text file, less any byte order mark. UTF-16 is converted.
std::string ReadTextFile(const std::string& path);

// Refuses text that is too large, too deep, or grows too much through aliases.
Value ParseYaml(const std::string& text, const std::string& origin);

std::optional<Duration> ParseDuration(std::string_view text);
std::string_view NearestOf(std::string_view word, std::span<const std::string_view> choices);
std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

}  // namespace lagwatch
