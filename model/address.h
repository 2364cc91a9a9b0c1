// A host and a port in one word.
#pragma once

#include <string>

namespace lagwatch {

// Kafka tells an IPv6 address without its brackets.
inline std::string AddressOf(const std::string& host, int port) {
  const bool bare = host.find(':') != std::string::npos && !host.starts_with('[');
  return (bare ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

}  // namespace lagwatch
