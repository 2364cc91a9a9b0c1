// What to collect, from where, and with which credentials.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/rule_options.h"
#include "model/time.h"

namespace lagwatch {

struct Token {
  std::string text;
  std::chrono::sys_seconds expiry = std::chrono::sys_seconds::max();  // If it is known.
};

// OAUTHBEARER tokens that librdkafka does not fetch itself. Each client asks every few seconds, on
// a thread of its own.
class TokenSource {
 public:
  virtual ~TokenSource() = default;
  // May block. Throws std::runtime_error, whose text holds no secret.
  virtual Token Next() = 0;
};

struct ConnectionOptions {
  std::map<std::string, std::string> properties;  // librdkafka's, `bootstrap.servers` among them.
  // Those that a client opens only as it is made, so a change in a digest takes a new client.
  std::vector<std::string> watched_files;
  std::size_t (*digest_file)(const std::string& path) = nullptr;
  // Properties whose value is in a file, such as {"sasl.password", "/run/secrets/kafka"}. Each is
  // read in every cycle, by `read_secret`, which throws std::runtime_error.
  std::map<std::string, std::string> secret_files;
  std::string (*read_secret)(const std::string& path) = nullptr;
  std::shared_ptr<TokenSource> tokens;  // Optional.
  // Optional. Sets up what a login needs of the whole process, whenever the credentials are new.
  // Throws std::runtime_error.
  std::shared_ptr<const std::function<void()>> prepare;

  bool operator==(const ConnectionOptions&) const = default;
};

struct NameFilter {
  // Includes and excludes together. Unset: every name passes.
  std::function<bool(std::string_view)> matches;
  // The names that were included literally, not by a pattern.
  std::vector<std::string> literals;
  bool only_literals = false;  // No other name can pass.

  bool Passes(std::string_view name) const { return !matches || matches(name); }
};

enum class OffsetsTopicMode : std::uint8_t { kAuto, kRequired, kNever };

enum class CollectorLogLevel : std::uint8_t { kDebug, kInfo, kWarning, kError };

// `key` is the same for repeats of one problem, so the receiver can limit their rate. Names in
// `message` are already printable. Called from any thread.
using CollectorLog =
    std::function<void(CollectorLogLevel level, std::string_view key, std::string_view message)>;

struct CollectorOptions {
  ConnectionOptions connection;
  NameFilter groups;
  NameFilter topics;
  Shard shard;
  OffsetsTopicMode offsets_topic = OffsetsTopicMode::kAuto;
  Duration interval = std::chrono::seconds(10);
  Duration window = std::chrono::minutes(5);
  Duration look_back{};                           // How far. Zero: not at all.
  Duration past_step = std::chrono::seconds(10);  // One commit of a partition is kept in each.
  std::int64_t look_back_bytes = std::int64_t{256} << 20U;

  // Only named groups are watched, so only their topics are of interest.
  bool scoped() const { return groups.only_literals; }

  // These two stay as they were first given, whatever a reload says.
  std::function<Time()> clock;  // The snapshots' clock. Required, and called from any thread.
  CollectorLog log;             // Optional. Hears of each blind spot as it comes and goes.
};

}  // namespace lagwatch
