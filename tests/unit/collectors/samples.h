// Records that a real broker wrote, as the capture scripts of tests/e2e saved them.
#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace lagwatch {

struct Bytes {
  std::string key;
  std::optional<std::string> value;
};

inline std::string FromHex(std::string_view hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  return bytes;
}

inline std::vector<Bytes> Captured(const std::string& version,
                                   const std::string& log = "offsets-topic") {
  std::ifstream in("tests/samples/" + log + "-" + version + ".hex");
  std::vector<Bytes> records;
  for (std::string key, value; in >> key >> value;) {
    records.push_back({.key = FromHex(key),
                       .value = value == "-" ? std::nullopt : std::optional(FromHex(value))});
  }
  return records;
}

}  // namespace lagwatch
