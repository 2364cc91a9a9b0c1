#include "model/utf8.h"

#include <algorithm>
#include <array>

namespace lagwatch {
namespace {

std::string FromUtf16(std::string_view bytes, bool little) {
  std::string text;
  const auto unit = [&](std::size_t i) -> char32_t {
    return static_cast<unsigned char>(bytes[i + (little ? 1 : 0)]) * 256U +
           static_cast<unsigned char>(bytes[i + (little ? 0 : 1)]);
  };
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    char32_t point = unit(i);
    if (point >= 0xD800 && point < 0xDC00 && i + 3 < bytes.size()) {
      point = 0x10000 + ((point - 0xD800) << 10U) + (unit(i += 2) & 0x3FFU);
    }
    AppendUtf8(text, point);
  }
  return text;
}

}  // namespace

std::optional<CodePoint> DecodeFirst(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0x80) return CodePoint{.value = lead, .length = 1};
  if (lead < 0xC2 || lead > 0xF4) return std::nullopt;
  const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (bytes.size() < length) return std::nullopt;
  char32_t value = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if ((byte & 0xC0U) != 0x80) return std::nullopt;
    value = value << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < kSmallest[length] || value > 0x10FFFF || surrogate) return std::nullopt;
  return CodePoint{.value = value, .length = length};
}

void AppendUtf8(std::string& text, char32_t point) {
  const unsigned more =
      (point >= 0x80 ? 1 : 0) + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
  text += static_cast<char>(more == 0 ? point : (0xFF80U >> more) | (point >> (6 * more)));
  for (unsigned k = more; k-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * k)) & 0x3FU));
}

std::string DecodeText(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    bytes = FromUtf16(bytes, bytes[0] == '\xFF');
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

std::string WithoutFinalBreak(std::string text) {
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

}  // namespace lagwatch
