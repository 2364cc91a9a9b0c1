// Turns untrusted bytes and plain figures into text that every output can carry.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/time.h"

namespace lagwatch {

// Valid UTF-8 for labels and JSON. Each bad byte becomes U+FFFD and its two hex digits, so two
// different names never merge.
std::string RepairUtf8(std::string_view bytes);

// The inverse of RepairUtf8, for names that come back in a URL or a flag.
std::string RestoreBytes(std::string_view text);

// One line that is safe in a log or a terminal: repaired, with control characters and
// direction overrides written as escapes.
std::string Printable(std::string_view bytes);

// "450ms", "42s", "5m03s", "41m", "2h05m", "3d04h".
std::string FormatDuration(Duration duration);

// "88,104".
std::string FormatCount(std::int64_t count);

// RFC 3339 in UTC, with milliseconds.
std::string FormatTime(Time time);

// RFC 3339, in any zone. Absent for other text.
std::optional<Time> ParseTime(std::string text);

}  // namespace lagwatch
