// Remembers answers by key, within a budget of memory. Not thread-safe.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace lagwatch {

template <typename Answer>
class Memo {
 public:
  explicit Memo(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  // Null if it is not known. Good until the next Put.
  const Answer* Find(std::string_view key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : &found->second.answer;
  }

  // `heap_bytes` is what the answer holds outside itself.
  const Answer& Put(std::string_view key, Answer answer, std::size_t heap_bytes = 0) {
    const std::size_t bytes = kNodeBytes + key.size() + heap_bytes;
    while (!entries_.empty() && bytes_ + bytes > most_bytes_) Thin();
    Entry& entry = entries_[std::string(key)];
    bytes_ += bytes - entry.bytes;
    entry = {.answer = std::move(answer), .bytes = bytes};
    return entry.answer;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  struct Entry {
    Answer answer;
    std::size_t bytes = 0;
  };
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // With the table's two links and hash, and the allocator's header.
  static constexpr std::size_t kNodeBytes = sizeof(std::string) + sizeof(Entry) + 32;

  // Forgets one entry in eight, whatever its age. Every poll asks for the same keys in the same
  // order, so to forget the oldest, or all, would miss every time once there is one key too many.
  void Thin() {
    std::size_t seen = 0;
    std::erase_if(entries_, [&](const auto& entry) {
      if (seen++ % 8 != 0) return false;
      bytes_ -= entry.second.bytes;
      return true;
    });
  }

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::unordered_map<std::string, Entry, Hash, std::equal_to<>> entries_;
};

// Numbers as part of a key.
template <typename Number>
void AppendToKey(std::string& key, Number number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace lagwatch
