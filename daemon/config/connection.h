// From settings to `config.collector.connection`. Each step throws ConfigError for what is sure to
// fail, and adds a note to the config for what it leaves unused. None touches the network.
#pragma once

#include <span>

#include "daemon/config/login_values.h"
#include "daemon/config/settings.h"

namespace lagwatch {

// connection.cc: all of the steps. Returns the first broker's host.
std::string ReadConnection(const Settings& settings, bool needs_brokers, Config& config);

// broker_list.cc: makes `bootstrap.servers` a plain list of host:port, whichever way it was given.
std::vector<http::HostPort> ReadBrokers(const Value& list, LoginValues& values);

// tls_files.cc: `use` is "ssl" for the brokers, or "https" for the token endpoint.
void ReadTrustStore(const std::string& use, LoginValues& values, Config& config);
void ReadKeyStore(LoginValues& values, Config& config);
void RequireReadable(const Value& path);

// sasl.cc
void ReadSasl(const Settings& settings, std::span<const Obstacle> obstacles, LoginValues& values,
              Config& config);

}  // namespace lagwatch
