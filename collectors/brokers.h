// The cluster's id and brokers, from Metadata, and which of them are silent or slow.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/calls.h"
#include "collectors/topics.h"

namespace lagwatch {

class Brokers {
 public:
  // `other_cluster` hears when another one answers at the same address.
  Brokers(Context& context, Calls& calls, Topics& topics, std::function<void()> other_cluster)
      : context_(context),
        calls_(calls),
        topics_(topics),
        other_cluster_(std::move(other_cluster)) {}

  // Does nothing once this poll has had its answer, or while one is on its way.
  void Ask();

  // A client can reach no broker by its id until it has had metadata.
  void NoteNewClient() { known_to_client_ = false; }
  bool known_to_client() const { return known_to_client_; }

  const std::vector<Broker>& list() const { return brokers_; }
  std::optional<Time> read_at() const { return read_at_; }
  bool IsFresh() const;
  bool AnySilent() const;

  // Also notes what is wrong with them.
  void Fill(Snapshot& snapshot);

 private:
  void AskAnyBroker(Duration timeout);
  void AskAbout(const Name& topic, BrokerId broker);
  void NoteAddresses(const rd_kafka_TopicDescription_t* description);
  void TakeLearned(Time at);
  bool Take(std::vector<Broker> brokers, Time at);
  void NoteOutage();
  Duration NoteSlowness(const Broker& broker);

  Context& context_;
  Calls& calls_;
  Topics& topics_;
  std::function<void()> other_cluster_;
  std::string cluster_id_;
  std::vector<Broker> brokers_;
  std::map<BrokerId, Broker> addresses_;  // From any reply, however late.
  std::optional<Time> read_at_;
  bool known_to_client_ = false;
  std::optional<rd_kafka_resp_err_t> error_;  // Since the last answer.
  std::map<BrokerId, Time> slow_since_;
};

}  // namespace lagwatch
