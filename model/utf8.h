// UTF-8: one code point at a time, and the text in a file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace lagwatch {

struct CodePoint {
  char32_t value;
  std::size_t length;  // In bytes.
};

// Nothing, if `bytes` do not start with valid UTF-8. They must not be empty.
std::optional<CodePoint> DecodeFirst(std::string_view bytes);

void AppendUtf8(std::string& text, char32_t point);

// A file's bytes as UTF-8, less any byte order mark.
std::string DecodeText(std::string bytes);

// An editor or `echo` ends a file with one, and it is no part of a secret.
std::string WithoutFinalBreak(std::string text);

}  // namespace lagwatch
