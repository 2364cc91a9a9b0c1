#include "daemon/http/retry_after.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <ctime>
#include <string>

namespace lagwatch::http {

std::optional<std::chrono::sys_seconds> ParseDate(std::string_view text) {
  const std::string terminated(text);
  std::tm fields{};
  const char* end = strptime(terminated.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &fields);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&fields)));
}

std::optional<std::chrono::seconds> ParseRetryAfter(std::string_view text, std::string_view date) {
  std::uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error == std::errc() && end == text.end()) return std::chrono::seconds(seconds);
  const auto until = ParseDate(text);
  if (!until) return std::nullopt;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return std::max(*until - ParseDate(date).value_or(now), std::chrono::seconds(0));
}

}  // namespace lagwatch::http
