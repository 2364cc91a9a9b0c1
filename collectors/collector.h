// Turns a Kafka cluster into snapshots. It only reads: it never creates a topic, joins a group or
// commits an offset.
//
// Whatever goes wrong (an outage, a bad password, an unreadable certificate) becomes a BlindSpot
// in the snapshot, and is tried again in the next cycle. Nothing here throws for it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/options.h"
#include "model/snapshot.h"

namespace lagwatch {

// Failed calls since the start. Both strings come from small fixed sets, so they can be labels.
struct CollectorErrorCount {
  std::string collector;  // "metadata", "groups", "commits", "offsets", "topic_config", ...
  std::string reason;     // "timeout", "unreachable", "denied", "authentication", ...
  std::uint64_t count = 0;
};

// One thread calls Collect, Prepare, Reconfigure and error_counts. Any thread may call Interrupt.
class Collector {
 public:
  // Does not wait for the network.
  explicit Collector(CollectorOptions options);
  // Returns within a second, even if brokers are frozen.
  ~Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  // Runs one cycle. However slow the brokers are, it returns within about an interval, or a few
  // seconds if that is longer. `wanted` is the last report's.
  Snapshot Collect(const Wanted& wanted);

  // Call it with each new report's wishes: their look-ups then run in the background until the
  // next cycle, whose snapshot has the answers. Returns at once.
  void Prepare(const Wanted& wanted);

  // Takes effect in the next cycle. What is known about the cluster is kept.
  void Reconfigure(CollectorOptions options);

  // Makes a running Collect, and every later one, return at once. Discard their snapshots.
  void Interrupt();

  std::vector<CollectorErrorCount> error_counts() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Why librdkafka, or lagwatch, refuses this property. The message never holds a secret's value.
std::optional<std::string> CheckProperty(const std::string& name, const std::string& value);

// Why no client can be made from these options: a missing file, a key that does not fit its
// certificate, a mechanism without its password. Does not touch the network.
std::optional<std::string> CheckConnection(const ConnectionOptions& options);

// Whether the property's value must be kept out of every output.
bool IsSecretProperty(std::string_view name);

}  // namespace lagwatch
