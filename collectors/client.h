// One librdkafka handle with the user's settings, and what it last complained of. Thread-safe.
#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "collectors/options.h"

namespace lagwatch {

template <auto Destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* handle) const {
    Destroy(handle);
  }
};
template <typename T, auto Destroy>
using Handle = std::unique_ptr<T, Destroyer<Destroy>>;

inline std::span<const rd_kafka_topic_partition_t> ItemsOf(
    const rd_kafka_topic_partition_list_t* list) {
  if (list == nullptr) return {};
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

using Properties = std::map<std::string, std::string>;

// The options as they stand on disk just now. A client is good for as long as these are equal.
struct Credentials {
  Properties properties;
  std::shared_ptr<TokenSource> tokens;
  std::shared_ptr<const std::function<void()>> prepare;
  std::vector<std::size_t> file_digests;

  bool operator==(const Credentials&) const = default;
};

// Throws std::runtime_error, which names the file that cannot be read.
Credentials LoadCredentials(const ConnectionOptions& options);

struct Complaint {
  std::string reason = "unreachable";  // As in BlindSpot.
  std::string message;                 // Holds no secret.
};

class Client {
 public:
  // `overrides` beat the user's properties. Throws std::runtime_error, whose text holds no secret.
  Client(const Credentials& credentials, const Properties& overrides, CollectorLog log);

  rd_kafka_t* get() const { return handle_.get(); }

  // For calls. It outlasts socket.timeout.ms, which takes a request off the wire.
  Duration timeout() const { return timeout_; }

  // Serves the handle's callbacks. Call it now and then.
  void Poll() { rd_kafka_poll(get(), 0); }

  // As of the last Metadata reply that it had.
  std::set<BrokerId> BrokerIds() const;
  std::optional<std::string> ClusterId() const;
  // A reply listed no broker. It then drops them all, the bootstrap ones too, and may never connect
  // again. A first reply sets the brokers before the id, so the id is read first.
  bool IsStranded() const { return ClusterId() && BrokerIds().empty(); }

  // The most telling connection error since the last Forgive.
  Complaint complaint() const;
  void Forgive();

 private:
  static void Close(rd_kafka_t* handle);
  static void OnLog(const rd_kafka_t* handle, int level, const char* facility, const char* text);
  static void OnError(rd_kafka_t* handle, int code, const char* text, void* self);
  static void OnTokenNeeded(rd_kafka_t* handle, const char* config, void* self);
  void Hear(std::string_view text);

  const Credentials credentials_;
  std::vector<std::string> secrets_;  // However short: librdkafka may quote them.
  const CollectorLog log_;
  Duration timeout_{};
  mutable std::mutex mutex_;
  Complaint complaint_;
  Handle<rd_kafka_t, Close> handle_;  // Last, since its threads use the rest.
};

}  // namespace lagwatch
