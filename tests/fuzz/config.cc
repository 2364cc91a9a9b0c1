// libFuzzer target for the config loader. The first byte says what the rest is: a config, a web
// config, a command config or a variable. Whatever path it names, the file that is opened is the
// input itself.
#include "daemon/config/config.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "collectors/collector.h"
#include "daemon/config/salvage.h"
#include "daemon/login/kerberos.h"
#include "daemon/login/msk_iam.h"

namespace lagwatch {

// These stand in for librdkafka, Kerberos, AWS's libraries and the HTTP client, which a setting can
// tell to load a plugin or run a command.
bool IsProperty(const std::string& name) { return name.size() % 4 != 0; }
MskIam OpenMskIam(const MskIamOptions& /*given*/) { return {}; }
std::string PrincipalIn(const std::string& keytab, const std::string& /*principal*/) {
  return keytab;
}
bool HasKerberosTickets(const std::string& cache) { return !cache.empty(); }
void UseKerberos(const KerberosLogin& /*login*/) {}
std::optional<std::string> CheckProperty(const std::string& name, const std::string& /*value*/) {
  return name.find('.') == std::string::npos ? std::optional("no such property") : std::nullopt;
}
std::optional<std::string> CheckConnection(const ConnectionOptions& /*options*/) { return {}; }
bool IsSecretProperty(std::string_view name) { return name.ends_with("password"); }
void http::CheckClientOptions(const ClientOptions& /*options*/) {}

namespace {

std::string AsFile(std::string_view bytes) {
  static const int kFile = memfd_create("input", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(kFile);
}

void Use(const Config& config) {
  PrintConfig(config);
  for (const char* name : {"", "shop.export", "orders-retry", "\xFF"}) {
    config.collector.groups.Passes(name);
    config.collector.topics.Passes(name);
    config.rules.policy(name, std::nullopt);
    config.rules.policy(std::nullopt, name);
    if (*config.rules.policy(name, "payments") != *config.rules.policy(name, "payments"))
      std::abort();
  }
}

void Load(std::uint8_t role, std::string_view bytes) {
  constexpr std::array kVariables = {"CONFIG", "WEB_CONFIG_FILE", "COMMAND_CONFIG", "OVERRIDES",
                                     "GROUP",  "KAFKA",           "LISTEN"};
  constexpr std::size_t kFiles = 3;  // The first ones name a file.
  const std::size_t chosen = role % kVariables.size();
  const std::string path = AsFile(bytes);
  const ConfigSources sources = {
      .variables = {{std::string("LAGWATCH_") + kVariables.at(chosen),
                     chosen < kFiles ? path : std::string(bytes)},
                    {"KAFKA_OPTS", "-Djava.security.auth.login.config=a -Db=c"}},
      .needs_brokers = role >= 128,
      .files =
          std::make_shared<ConfigFiles>([&](const std::string&) { return std::string(path); })};
  try {
    Use(LoadConfig(sources));
  } catch (const ConfigError& error) {
    DescribeError(error.what());
    IsSidecar(sources);
    if (FallbackAddresses(sources).empty()) std::abort();
  }
}

}  // namespace
}  // namespace lagwatch

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) lagwatch::Load(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
