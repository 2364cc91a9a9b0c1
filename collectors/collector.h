// Turns a Kafka cluster into snapshots. It only reads: it never creates a topic, joins a group or
// commits an offset.
//
// Whatever goes wrong (an outage, a bad password, an unreadable certificate) becomes a BlindSpot
// in the snapshot, and is tried again in the next cycle. Nothing here throws for it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/look_back/counts.h"
#include "collectors/options.h"
#include "collectors/tail/decoder.h"
#include "model/snapshot.h"

namespace lagwatch {

// Failed calls since the start. Both strings come from small fixed sets, so they can be labels.
struct CollectorErrorCount {
  std::string collector;  // "metadata", "groups", "commits", "offsets", "topic_config", ...
  std::string reason;     // "timeout", "unreachable", "denied", "authentication", ...
  std::uint64_t count = 0;
};

// One thread calls everything but Interrupt, which any thread may call.
class Collector {
 public:
  // Does not wait for the network.
  explicit Collector(CollectorOptions options);
  ~Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  // Runs one cycle. However slow the brokers are, it returns within about an interval, or a few
  // seconds if that is longer. `wanted` is the last report's.
  Snapshot Collect(const Wanted& wanted);

  // Spends the time between two cycles on a report's look-ups and on the calls that slow brokers
  // have yet to answer. The next snapshot has the answers. Returns when all are in, or at `until`.
  void LookUp(const Wanted& wanted, std::chrono::steady_clock::time_point until);

  // Takes effect in the next cycle. What is known about the cluster is kept.
  void Reconfigure(CollectorOptions options);

  // Makes a running call, and every later one, return soon. Discard their snapshots.
  void Interrupt();

  std::vector<CollectorErrorCount> error_counts() const;
  TailCounts tail_counts() const;
  LookBackCounts look_back_counts() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Why librdkafka, or lagwatch, refuses this property. The message never holds a secret's value.
std::optional<std::string> CheckProperty(const std::string& name, const std::string& value);

bool IsProperty(const std::string& name);  // Of librdkafka's.

// Why no client can be made from these options: a missing file, a key that does not fit its
// certificate, a mechanism without its password. Does not touch the network.
std::optional<std::string> CheckConnection(const ConnectionOptions& options);

std::string KafkaLibraryVersion();

// Whether the property's value must be kept out of every output.
bool IsSecretProperty(std::string_view name);

}  // namespace lagwatch
