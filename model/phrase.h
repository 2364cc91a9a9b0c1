// Builds the sentences of alerts and errors, with figures written as people read them.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "model/name.h"
#include "model/text.h"

namespace lagwatch {

inline std::string Word(std::string_view text) { return std::string(text); }
inline std::string Word(const Name& name) { return std::string(name.view()); }
inline std::string Word(Duration duration) { return FormatDuration(duration); }
std::string Word(double rate);
template <std::integral Number>
std::string Word(Number count) {
  return FormatCount(static_cast<std::int64_t>(count));
}

std::string FillIn(std::string_view pattern, std::initializer_list<std::string> words);

// Puts each value in place of the next "{}".
template <typename... Values>
std::string Say(std::string_view pattern, const Values&... values) {
  return FillIn(pattern, {Word(values)...});
}

// "a", "a and b", "a, b and c", "a, b, c, d, e and 7 more".
std::string ListOf(std::span<const std::string> items);

// "partition 3", "partitions 1 and 4".
std::string ListOf(std::string_view noun, std::span<const std::int32_t> ids);

// "1 member", "2 members".
std::string CountOf(std::int64_t count, std::string_view noun);

}  // namespace lagwatch
