// JAAS, in which Java's clients are given their credentials.
#pragma once

#include <map>
#include <string>

#include "daemon/config/login_values.h"

namespace lagwatch {

struct JaasLogin {
  Value where;
  std::string module;
  std::map<std::string, std::string> options;
};

// jaas_syntax.cc. Both throw ConfigError, which quotes none of the text.
JaasLogin ParseJaasLine(const Value& line);
// Its KafkaClient section. `properties` are the JVM's, for ${name} in values.
JaasLogin ParseJaasFile(const std::string& text, const std::string& path,
                        const std::map<std::string, std::string>& properties);

// jaas_options.cc. Returns the names of the options that have no bearing here.
std::vector<std::string> TranslateJaas(const JaasLogin& login, LoginValues& values,
                                       std::vector<Obstacle>& obstacles);

}  // namespace lagwatch
