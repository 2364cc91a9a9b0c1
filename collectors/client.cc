#include "collectors/client.h"

#include <array>
#include <chrono>
#include <cstring>
#include <stdexcept>

#include "collectors/collector.h"
#include "collectors/tokens.h"
#include "model/phrase.h"
#include "model/secrets.h"

namespace lagwatch {
namespace {

using Conf = Handle<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using ErrorText = std::array<char, 512>;

// The user may change these.
const Properties kDefaults = {
    {"client.id", "lagwatch"},
    // As long as Kafka's own clients wait. Past that, the connection is taken for dead.
    {"socket.timeout.ms", "30000"},
    {"api.version.request.timeout.ms", "30000"},
    {"socket.keepalive.enable", "true"},
    {"socket.nagle.disable", "true"},

    {"reconnect.backoff.max.ms", "3000"},
    {"topic.metadata.refresh.interval.ms", "300000"},
    {"enable.metrics.push", "false"},
};

// These keep lagwatch a reader.
const Properties kFixed = {
    {"allow.auto.create.topics", "false"},
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
};

struct Symptom {
  std::string_view sign;
  std::string_view reason;
  std::string_view advice;
};

// Most telling first.
constexpr std::array<Symptom, 10> kSymptoms = {{
    {"certificate verify failed", "tls",
     "The broker's certificate is not trusted, or is for another name: check ssl.ca.location."},
    {"Failed to acquire", "authentication",
     "No token could be had: check the settings of OAUTHBEARER or IAM."},
    {"SASL", "authentication",
     "The broker refused lagwatch's credentials: check the user, the password and the mechanism."},

    {"alert", "tls",
     "The broker refused the TLS handshake: check lagwatch's client certificate and key."},
    {"SSL handshake", "tls", "The TLS handshake failed. Does that port speak TLS?"},
    {"security.protocol", "protocol",
     "The broker hung up at once. Its port may need TLS or SASL: check security.protocol."},
    {"in state APIVERSION_QUERY", "protocol",
     "The broker hung up, or did not answer, at once. If it is healthy, its port may need TLS: "
     "check security.protocol."},
    {"Invalid response size", "protocol",
     "That port does not speak plain Kafka. It may need TLS: check security.protocol."},
    {"resolve", "dns", "A broker's name does not resolve."},
    {"", "unreachable", "No broker answers."},
}};

std::size_t RankOf(std::string_view reason) {
  return static_cast<std::size_t>(std::ranges::find(kSymptoms, reason, &Symptom::reason) -
                                  kSymptoms.begin());
}

std::optional<std::string> Set(rd_kafka_conf_t* conf, const std::string& name,
                               const std::string& value) {
  ErrorText error{};
  const rd_kafka_conf_res_t result =
      rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size());
  if (result == RD_KAFKA_CONF_OK) return std::nullopt;
  if (result == RD_KAFKA_CONF_INVALID && IsSecretProperty(name)) return "bad value for " + name;
  return error.data();
}

class TrialTokens : public TokenSource {
 public:
  Token Next() override { return {.text = "trial"}; }
};

}  // namespace

Credentials LoadCredentials(const ConnectionOptions& options) {
  Credentials credentials = {
      .properties = options.properties, .tokens = options.tokens, .prepare = options.prepare};
  for (const auto& [name, path] : options.secret_files)
    credentials.properties[name] = options.read_secret(path);
  for (const std::string& path : options.watched_files)
    credentials.file_digests.push_back(options.digest_file(path));
  return credentials;
}

Client::Client(const Credentials& credentials, const Properties& overrides, CollectorLog log)
    : credentials_(credentials), log_(std::move(log)) {
  for (const auto& [name, value] : credentials.properties) {
    if (IsSecretProperty(name)) secrets_.push_back(value);
  }
  Conf conf(rd_kafka_conf_new());
  for (const Properties* layer : {&kDefaults, &credentials.properties, &overrides, &kFixed}) {
    for (const auto& [name, value] : *layer) {
      if (const auto problem = Set(conf.get(), name, value))
        throw std::runtime_error(WithoutSecrets(*problem, secrets_));
    }
  }
  std::array<char, 32> millis{};
  std::size_t size = millis.size();
  rd_kafka_conf_get(conf.get(), "socket.timeout.ms", millis.data(), &size);
  timeout_ = Duration(std::stoi(millis.data())) + std::chrono::seconds(2);
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), OnLog);
  rd_kafka_conf_set_error_cb(conf.get(), OnError);
  if (credentials.tokens) {
    rd_kafka_conf_set_oauthbearer_token_refresh_cb(conf.get(), OnTokenNeeded);
    rd_kafka_conf_enable_sasl_queue(conf.get(), 1);
  }
  ErrorText error{};
  handle_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), error.data(), error.size()));
  if (!handle_) throw std::runtime_error(WithoutSecrets(error.data(), secrets_));
  std::ignore = conf.release();  // The handle owns it now.
  if (credentials.tokens) {
    const Handle<rd_kafka_error_t, rd_kafka_error_destroy> refused(
        rd_kafka_sasl_background_callbacks_enable(get()));
    if (refused) throw std::runtime_error("a token needs sasl.mechanism=OAUTHBEARER");
  }
}

void Client::Close(rd_kafka_t* handle) {
  rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

std::set<BrokerId> Client::BrokerIds() const {
  std::size_t count = 0;
  BrokerId* learned = rd_kafka_brokers_learned_ids(get(), &count);
  std::set<BrokerId> ids(learned, learned + count);
  rd_kafka_mem_free(get(), learned);
  return ids;
}

std::optional<std::string> Client::ClusterId() const {
  char* text = rd_kafka_clusterid(get(), 0);
  if (text == nullptr) return std::nullopt;
  std::string id = text;
  rd_kafka_mem_free(get(), text);
  return id;
}

Complaint Client::complaint() const {
  const std::scoped_lock lock(mutex_);
  return complaint_;
}

void Client::Forgive() {
  const std::scoped_lock lock(mutex_);
  complaint_ = {};
}

void Client::Hear(std::string_view text) {
  const Symptom& symptom = *std::ranges::find_if(kSymptoms, [&](const Symptom& candidate) {
    // Every message of a SASL listener starts with its scheme, and some guess at SASL.
    const std::size_t body = text.find(": ") == std::string::npos ? 0 : text.find(": ");
    const bool guess = candidate.sign == "SASL" && text.find("might") != std::string::npos;
    return !guess && text.find(candidate.sign, body) != std::string::npos;
  });
  std::string message = Say("{} ({})", symptom.advice, Printable(WithoutSecrets(text, secrets_)));
  const std::scoped_lock lock(mutex_);
  if (RankOf(symptom.reason) <= RankOf(complaint_.reason)) {
    complaint_ = {.reason = std::string(symptom.reason), .message = std::move(message)};
  }
}

void Client::OnLog(const rd_kafka_t* handle, int /*level*/, const char* facility,
                   const char* text) {
  auto& self = *static_cast<Client*>(rd_kafka_opaque(handle));
  if (std::strcmp(facility, "FAIL") == 0) {
    const char* after_thread = std::strstr(text, "]: ");
    self.Hear(after_thread != nullptr ? after_thread + 3 : text);
  }
  if (self.log_)
    self.log_(CollectorLogLevel::kDebug, facility, Printable(WithoutSecrets(text, self.secrets_)));
}

void Client::OnError(rd_kafka_t* /*handle*/, int code, const char* text, void* self) {
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL) {
    static_cast<Client*>(self)->Hear(std::string("Client: ") + text);
  }
}

void Client::OnTokenNeeded(rd_kafka_t* handle, const char* /*config*/, void* self) {
  const Credentials& credentials = static_cast<Client*>(self)->credentials_;
  try {
    GiveToken(handle, credentials.tokens->Next(), credentials.properties);
  } catch (const std::runtime_error& error) {
    rd_kafka_oauthbearer_set_token_failure(handle, error.what());
  }
}

bool IsProperty(const std::string& name) {
  ErrorText error{};
  return rd_kafka_conf_set(Conf(rd_kafka_conf_new()).get(), name.c_str(), "", error.data(),
                           error.size()) != RD_KAFKA_CONF_UNKNOWN;
}

std::optional<std::string> CheckProperty(const std::string& name, const std::string& value) {
  if (kFixed.contains(name) || name == "group.id" || name == "group.instance.id") {
    return "lagwatch only reads Kafka, so it sets " + name + " itself";
  }
  return Set(Conf(rd_kafka_conf_new()).get(), name, value);
}

std::optional<std::string> CheckConnection(const ConnectionOptions& options) {
  try {
    Credentials credentials = LoadCredentials(options);
    credentials.properties.erase("bootstrap.servers");
    // Real tokens, and kinit, would go to the network as soon as there is a handle.
    const auto method = credentials.properties.find("sasl.oauthbearer.method");
    const bool oidc = method != credentials.properties.end() && method->second == "oidc";
    if (credentials.tokens || oidc) credentials.tokens = std::make_shared<TrialTokens>();
    const Client client(credentials, {{"sasl.kerberos.min.time.before.relogin", "0"}}, {});
    if (credentials.tokens) GiveToken(client.get(), TrialTokens().Next(), credentials.properties);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string KafkaLibraryVersion() { return rd_kafka_version_str(); }

bool IsSecretProperty(std::string_view name) {
  constexpr std::array kSigns = {"password", "secret",        "passphrase",        "key.pem",
                                 "jaas",     "bearer.config", "bearer.extensions", "kinit.cmd"};
  return std::ranges::any_of(kSigns,
                             [&](const char* sign) { return name.find(sign) != name.npos; });
}

}  // namespace lagwatch
