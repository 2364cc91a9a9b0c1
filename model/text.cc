#include "model/text.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <sstream>

#include "model/utf8.h"

namespace lagwatch {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
constexpr std::string_view kHexDigits = "0123456789ABCDEF";

bool StartsWithEscape(std::string_view text) {
  return text.size() >= 5 && text.starts_with(kReplacement) &&
         text.substr(3, 2).find_first_not_of(kHexDigits) == std::string_view::npos;
}

void AppendHex(std::string& out, char32_t value, unsigned digits) {
  while (digits-- > 0) out += kHexDigits[(value >> (4 * digits)) & 0xFU];
}

bool SteersTerminal(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

std::string TwoUnits(std::int64_t large, char large_unit, std::int64_t small, char small_unit) {
  std::string out = std::to_string(large) + large_unit;
  if (small != 0) out += (small < 10 ? "0" : "") + std::to_string(small) + small_unit;
  return out;
}

}  // namespace

std::string RepairUtf8(std::string_view bytes) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    // A name that already looks like an escape is escaped too, which keeps the mapping one-to-one.
    const auto point = StartsWithEscape(bytes) ? std::nullopt : DecodeFirst(bytes);
    if (point) {
      out += bytes.substr(0, point->length);
    } else {
      out += kReplacement;
      AppendHex(out, static_cast<unsigned char>(bytes.front()), 2);
    }
    bytes.remove_prefix(point ? point->length : 1);
  }
  return out;
}

std::string RestoreBytes(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (StartsWithEscape(text)) {
      out += static_cast<char>((kHexDigits.find(text[3]) * 16) + kHexDigits.find(text[4]));
      text.remove_prefix(5);
    } else {
      out += text.front();
      text.remove_prefix(1);
    }
  }
  return out;
}

std::string Printable(std::string_view bytes) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto point = DecodeFirst(bytes);
    if (!point) {
      out += "\\x";
      AppendHex(out, static_cast<unsigned char>(bytes.front()), 2);
    } else if (point->value == '\n') {
      out += "\\n";
    } else if (SteersTerminal(point->value)) {
      out += "\\u";
      AppendHex(out, point->value, 4);
    } else {
      out += bytes.substr(0, point->length);
    }
    bytes.remove_prefix(point ? point->length : 1);
  }
  return out;
}

std::string FormatDuration(Duration duration) {
  const std::int64_t millis = std::max<std::int64_t>(duration.count(), 0);
  if (millis == 0) return "0s";
  if (millis < 1000) return std::to_string(millis) + "ms";
  const std::int64_t seconds = (millis / 1000) + (millis % 1000 >= 500 ? 1 : 0);
  if (seconds < 60) return std::to_string(seconds) + "s";
  if (seconds < 3600) return TwoUnits(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 172800) return TwoUnits(seconds / 3600, 'h', seconds / 60 % 60, 'm');
  return TwoUnits(seconds / 86400, 'd', seconds / 3600 % 24, 'h');
}

std::string FormatCount(std::int64_t count) {
  std::string digits = std::to_string(count);
  const std::size_t first = count < 0 ? 1 : 0;
  for (std::size_t at = digits.size(); at > first + 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string FormatTime(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), static_cast<int>(clock.hours().count()),
                static_cast<int>(clock.minutes().count()),
                static_cast<int>(clock.seconds().count()),
                static_cast<int>(clock.subseconds().count()));
  return text.data();
}

std::optional<Time> ParseTime(std::string text) {
  if (text.ends_with('Z')) text.replace(text.size() - 1, 1, "+00:00");
  Time time;
  std::istringstream in(text);
  const bool whole = in >> std::chrono::parse("%FT%T%Ez", time) && in.peek() == EOF;
  return whole ? std::optional(time) : std::nullopt;
}

}  // namespace lagwatch
