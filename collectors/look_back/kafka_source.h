// Reads the past from Kafka, on a client of its own, so that no poll waits behind it. It has one
// small fetch on the wire at a time.
#pragma once

#include <set>
#include <stop_token>

#include "collectors/client.h"
#include "collectors/look_back/source.h"

namespace lagwatch {

class KafkaPastSource : public PastSource {
 public:
  // Throws std::runtime_error, as does any call once `stop` is requested.
  KafkaPastSource(const Credentials& credentials, std::function<Time()> clock,
                  std::stop_token stop);

  Time now() const override { return clock_(); }
  std::vector<std::optional<PastEnd>> EndsAt(std::span<const EndQuestion> questions) override;
  Offset Read(PartitionId partition, Offset from, std::optional<Offset> to,
              const Visitor& visitor) override;

 private:
  using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;

  void CheckStop() const;
  void FindLeaders(std::span<const EndQuestion> questions);
  void Take(const rd_kafka_message_t& message, const Visitor& visitor) const;

  const std::function<Time()> clock_;
  const std::stop_token stop_;
  const Duration to_wall_;
  std::set<BrokerId> silent_;  // They are not asked again.
  std::set<Name> described_;
  Client client_;
  Queue replies_;
};

}  // namespace lagwatch
