// The name of a topic or group: untrusted bytes, stored once and cheap to copy.
// Pass it through model/text.h before it reaches any output.
#pragma once

#include <algorithm>
#include <compare>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace lagwatch {

class Name {
 public:
  Name() = default;
  explicit Name(std::string_view bytes) : bytes_(std::make_shared<const std::string>(bytes)) {}

  std::string_view view() const { return bytes_ ? std::string_view(*bytes_) : ""; }
  const char* c_str() const { return bytes_ ? bytes_->c_str() : ""; }

  bool operator==(const Name& other) const {
    return bytes_ == other.bytes_ || view() == other.view();
  }
  std::strong_ordering operator<=>(const Name& other) const {
    return bytes_ == other.bytes_ ? std::strong_ordering::equal : view() <=> other.view();
  }

 private:
  friend class NameTable;
  std::shared_ptr<const std::string> bytes_;
};

// Hands out one stored copy for each distinct name. Not thread-safe, though its names are.
class NameTable {
 public:
  Name Intern(std::string_view bytes);

  // Forgets the names that nothing else holds any more.
  void Sweep();

 private:
  std::unordered_map<std::string_view, Name> names_;
};

// Binary search in an array that is sorted by its items' `name`. Null if there is no such item.
template <typename Items>
auto* FindNamed(Items& items, std::string_view name) {
  auto found = std::partition_point(items.begin(), items.end(),
                                    [name](const auto& item) { return item.name.view() < name; });
  return found != items.end() && found->name.view() == name ? &*found : nullptr;
}

}  // namespace lagwatch
