// Reads Kafka's big-endian wire format from untrusted bytes. It never reads out of bounds: past
// the end it gives zeros and empty strings, and `ok()` turns false.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lagwatch {

class Wire {
 public:
  explicit Wire(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }

  // From here on, lengths are varints, and each struct ends with tagged fields.
  void BeFlexible(bool flexible) { flexible_ = flexible; }

  std::string_view Take(std::uint64_t size) {
    if (size > rest_.size()) Fail();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Integer>
  Integer Read() {
    std::uint64_t value = 0;
    for (const char byte : Take(sizeof(Integer)))
      value = value << 8U | static_cast<unsigned char>(byte);
    return static_cast<Integer>(value);
  }

  std::optional<std::string_view> NullableString() { return Sized(Length<std::int16_t>()); }
  std::string_view String() { return NullableString().value_or(""); }
  std::string_view Bytes() { return Sized(Length<std::int32_t>()).value_or(""); }

  // Calls `read` for each item of an array, and stops at the first fault. Every item takes up at
  // least a byte, so a false count cannot make it loop or allocate beyond the input's size.
  template <typename ReadItem>
  void Array(ReadItem read) {
    const std::int64_t count = Length<std::int32_t>();
    if (count > static_cast<std::int64_t>(rest_.size())) Fail();
    for (std::int64_t i = 0; i < count && ok_; ++i) read();
  }

  // Calls `take(tag, bytes)` for each tagged field.
  template <typename TakeField>
  void Tags(TakeField take) {
    for (std::uint64_t left = flexible_ ? Varint() : 0; left > 0 && ok_; --left) {
      const std::uint64_t tag = Varint();
      const std::string_view bytes = Take(Varint());
      if (ok_) take(tag, bytes);
    }
  }

 private:
  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  std::uint64_t Varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
      const auto byte = Read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  // Negative for null.
  template <typename Fixed>
  std::int64_t Length() {
    return flexible_ ? static_cast<std::int64_t>(Varint()) - 1 : Read<Fixed>();
  }

  std::optional<std::string_view> Sized(std::int64_t length) {
    if (length < 0) return std::nullopt;
    return Take(static_cast<std::uint64_t>(length));
  }

  std::string_view rest_;
  bool flexible_ = false;
  bool ok_ = true;
};

}  // namespace lagwatch
