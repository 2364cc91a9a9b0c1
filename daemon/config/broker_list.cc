// The ways in which people write where the brokers are.
#include <re2/re2.h>

#include "daemon/config/connection.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// librdkafka starts a thread for each.
constexpr std::size_t kMostBrokers = 1000;

http::HostPort ParseBroker(const Value& broker, LoginValues& values) {
  static const RE2 kAddress(R"((?s)(?:([\w+.-]*)://)?(.*?)/?)", RE2::Latin1);
  std::string scheme;
  std::string address;
  RE2::FullMatch(broker.text, kAddress, &scheme, &address);
  // Listeners can have any name. Those that are protocols say how to connect.
  std::string protocol;
  if (RE2::FullMatch(Lowercase(scheme), R"((?:kafka\+)?((?:sasl_)?(?:ssl|plaintext)))", &protocol))
    values.PutIfAbsent("security.protocol", broker, protocol);
  try {
    if (address.find('@') != std::string::npos)
      throw std::invalid_argument("a user and password go in sasl_username and sasl_password_file");
    if (address.empty()) throw std::invalid_argument("it has no host");
    const bool has_port = address.find(':') != std::string::npos && !address.ends_with(']');
    http::HostPort parsed = http::ParseHostPort(address + (has_port ? "" : ":9092"));
    if (parsed.port == 0) throw std::invalid_argument("its port is 0");
    if (parsed.host.empty()) parsed.host = "localhost";  // As for kcat and kafka_exporter.
    return parsed;
  } catch (const std::invalid_argument& error) {
    broker.Fail(Say("not a broker's host:port: {}", error.what()));
  }
}

}  // namespace

std::vector<http::HostPort> ReadBrokers(const Value& list, LoginValues& values) {
  std::vector<http::HostPort> brokers;
  std::string servers;
  for (const Value& broker : SplitAtCommas(list, kMostBrokers, ", \t\r\n")) {
    brokers.push_back(ParseBroker(broker, values));
    servers += (servers.empty() ? "" : ",") + ToString(brokers.back());
  }
  if (!brokers.empty()) values.Put("bootstrap.servers", list, servers);
  return brokers;
}

}  // namespace lagwatch
