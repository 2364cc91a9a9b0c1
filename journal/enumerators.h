// Tells whether a number from disk is one of an enum's values, with no list to keep up to date.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace lagwatch::schema {

// GCC and Clang end this function's name with "Enum::kName]" for an enumerator, and with "(Enum)7]"
// for any other number.
template <auto kValue>
constexpr bool HasName() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  return signature[signature.find_last_not_of("0123456789]")] != ')';
}

template <typename Enum>
constexpr bool IsEnumerator(std::uint64_t number) {
  constexpr std::size_t kBits = 64;
  constexpr std::uint64_t kNamed = []<std::size_t... kNumber>(std::index_sequence<kNumber...>) {
    return (... | (std::uint64_t{HasName<static_cast<Enum>(kNumber)>()} << kNumber));
  }(std::make_index_sequence<kBits>());
  static_assert(kNamed != 0 && kNamed >> (kBits - 1) == 0, "a stored enum's values are 0 to 62");
  return number < kBits && (kNamed >> number & 1U) != 0;
}

}  // namespace lagwatch::schema
