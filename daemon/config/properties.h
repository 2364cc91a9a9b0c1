// A properties file, as Kafka's own tools and kcat read it.
#pragma once

#include <map>
#include <string>

#include "daemon/yaml/value.h"

namespace lagwatch {

using PropertiesFile = std::map<std::string, Value>;

// Java's format, but for the passwords that only librdkafka has a key for: kcat takes those as they
// stand, backslashes and all. Throws ConfigError.
PropertiesFile ParseProperties(const std::string& text, const std::string& path);

// Java's backslash escapes.
std::string Unescape(std::string_view text);

}  // namespace lagwatch
