// Runs admin calls side by side, in lanes by broker, so that a slow broker delays only its own.
// Not thread-safe: replies are handled inside Wait.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "collectors/client.h"
#include "model/topic.h"

namespace lagwatch {

using SteadyTime = std::chrono::steady_clock::time_point;

// A round of calls about each group can outlast a cycle. It has a lane of its own, or end offsets
// would never get their turn.
enum class Errand : std::uint8_t { kCluster, kGroups };

struct Call {
  rd_kafka_admin_op_t op = RD_KAFKA_ADMIN_OP_ANY;
  // Pinning keeps librdkafka away from its coordinator look-up, which aborts after a timeout and
  // caches only 11 groups. Calls that find their own broker must not be pinned.
  bool pinned = true;
  std::function<void(rd_kafka_t*, rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)> send;
  // `asked_at` is on the snapshots' clock. Returns the error that the reply amounts to, if any.
  std::function<rd_kafka_resp_err_t(rd_kafka_event_t* reply, Time asked_at)> handle;
  std::function<void(rd_kafka_resp_err_t)> refused;  // Optional. Hears of any error.
  const char* collector = "";                        // Whose call it is, for errors.
  Errand errand = Errand::kCluster;
};

class Calls {
 public:
  using OnError = std::function<void(BrokerId, const char* collector, rd_kafka_resp_err_t)>;

  Calls(std::unique_ptr<Client> client, Duration interval, std::function<Time()> clock,
        OnError on_error, const std::atomic<bool>& interrupted);
  // Closes the client on another thread, since a frozen broker or resolver can hold that up.
  ~Calls();
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  Client& client() { return *client_; }

  // Whether the broker has no such call outstanding. Give a busy one no new round.
  bool IsFree(BrokerId broker, Errand errand = Errand::kCluster) const;

  void Add(BrokerId broker, Call call);

  // Handles all replies, until every lane of `errand` is done or has gone quiet, or until
  // `deadline`. Replies that come later are handled in a later Wait.
  void Wait(SteadyTime deadline, Errand errand = Errand::kCluster);

 private:
  struct Sent {
    BrokerId broker = 0;
    Call call;
    Time asked_at;
    std::list<Sent>::iterator self;
  };
  struct Lane {
    std::deque<Call> waiting;
    int in_flight = 0;
    SteadyTime heard_at;
  };
  using Queue = Handle<rd_kafka_queue_t, rd_kafka_queue_destroy>;

  void Feed(BrokerId broker, Lane& lane);
  void Receive(rd_kafka_event_t* reply);

  std::unique_ptr<Client> client_;
  Queue queue_;
  Duration patience_;
  Duration timeout_;
  std::function<Time()> clock_;
  OnError on_error_;
  const std::atomic<bool>& interrupted_;
  std::map<std::pair<BrokerId, Errand>, Lane> lanes_;
  std::list<Sent> sent_;
};

}  // namespace lagwatch
