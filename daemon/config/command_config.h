// The client.properties that people already give Kafka's own tools or kcat, and what it leads to:
// config providers, and the JAAS file and system properties in KAFKA_OPTS.
#pragma once

#include "daemon/config/login_values.h"
#include "daemon/config/settings.h"

namespace lagwatch {

struct CommandConfig {
  LoginValues values;
  std::vector<Obstacle> obstacles;
};

// `given` is what lagwatch's own settings say, so that KAFKA_OPTS is asked only for what they and
// the file both lack. Adds to the config's files and notes. Throws ConfigError.
CommandConfig ReadCommandConfig(const Settings& settings, const LoginValues& given, Config& config);

}  // namespace lagwatch
