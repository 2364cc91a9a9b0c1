// What the users of AWS's C libraries share.
#pragma once

#include <aws/auth/credentials.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace lagwatch {

// It also starts the libraries, so a process that does not use IAM never does.
inline aws_allocator* AwsAllocator() {
  static aws_allocator* const kAllocator = [] {
    aws_auth_library_init(aws_default_allocator());
    return aws_default_allocator();
  }();
  return kAllocator;
}

inline aws_byte_cursor CursorOf(std::string_view text) {
  return aws_byte_cursor_from_array(text.data(), text.size());
}

inline std::string TextOf(aws_byte_cursor cursor) { return {cursor.ptr, cursor.ptr + cursor.len}; }

// AWS's libraries read the process's own variables, so the code beside them does too.
inline std::string AwsVariable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace lagwatch
