// The words in which a stored struct's schema is written. A schema gives each member a tag, which
// stands for it on disk for ever. docs/journal.md says how to add, rename and retire one.
//
//   template <Is<Rewind> T>
//   constexpr auto kSchema<T> = std::tuple{Field(0, &T::partition), Retired(1), Field(2, &T::to)};
//
// A member that is at its default is not written, so the default is part of the format too.
#pragma once

#include <algorithm>
#include <array>
#include <boost/pfr/tuple_size.hpp>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace lagwatch::schema {

using Tag = std::uint32_t;

template <typename T, typename Struct>
concept Is = std::same_as<T, Struct>;

// A tuple of the entries below, for each struct that is stored.
template <typename T>
constexpr auto kSchema = nullptr;

template <typename T>
concept HasSchema = !std::is_null_pointer_v<decltype(kSchema<T>)>;

// A member that is written and read.
template <typename Struct, typename Value>
struct Field {
  constexpr Field(Tag its_tag, Value Struct::* its_member) : tag(its_tag), member(its_member) {}

  Tag tag;
  Value Struct::* member;
};

// A tag that is no longer written, and is skipped when read. It is listed so that nothing reuses
// it.
struct Retired {
  constexpr explicit Retired(Tag its_tag) : tag(its_tag) {}

  Tag tag;
};

// A retired tag whose value is still of use. `take` gets what an older file holds there.
template <typename Struct, typename Value>
struct Converted {
  Tag tag;
  void (*take)(Struct&, Value);
};

// Former(4, [](T& to, float seconds) { to.rhythm.gap = FromSeconds(seconds); })
// It is not called if the old member was at its default, which format 2 does not write.
template <typename Take>
constexpr auto Former(Tag tag, Take take) {
  return Converted{tag, +take};
}

template <typename Entry>
concept IsField = requires(Entry entry) { entry.member; };

template <typename... Entries>
constexpr bool TagsAreDistinct(const std::tuple<Entries...>& schema) {
  auto tags = std::apply(
      [](const auto&... entry) { return std::array<Tag, sizeof...(Entries)>{entry.tag...}; },
      schema);
  std::ranges::sort(tags);
  return std::ranges::adjacent_find(tags) == tags.end();
}

template <typename A, typename B>
constexpr bool SameMember(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B> && IsField<A>) return a.member == b.member;
  return false;
}

template <typename T, typename... Entries>
constexpr bool TagsEachMemberOnce(const std::tuple<Entries...>& schema) {
  return std::apply(
      [](const auto&... entry) {
        const auto uses = [&](const auto& one) { return (0 + ... + SameMember(one, entry)); };
        return (0U + ... + (uses(entry) == 1)) == boost::pfr::tuple_size_v<T> &&
               ((uses(entry) <= 1) && ...);
      },
      schema);
}

// The schema of T, checked.
template <typename T>
constexpr const auto& SchemaOf() {
  static_assert(HasSchema<T>, "this struct is stored, so it needs a kSchema");
  static_assert(TagsAreDistinct(kSchema<T>), "a tag is used twice, or a retired one is used again");
  static_assert(TagsEachMemberOnce<T>(kSchema<T>), "each member needs exactly one Field");
  return kSchema<T>;
}

}  // namespace lagwatch::schema
