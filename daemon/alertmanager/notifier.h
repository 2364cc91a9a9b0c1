// Pushes alerts to Alertmanager's API v2.
//
// Every address of every URL has its own thread, so a dead replica delays nobody. Only Drain
// waits for the network. Call the others from one thread at a time.
#pragma once

#include <memory>
#include <vector>

#include "daemon/alertmanager/board.h"
#include "daemon/alertmanager/sender.h"
#include "daemon/metrics/own_metrics.h"
#include "daemon/publication.h"

namespace lagwatch::alertmanager {

class Notifier {
 public:
  explicit Notifier(std::shared_ptr<metrics::OwnMetrics> metrics);
  // It resolves nothing. A request that is under way ends by itself.
  ~Notifier();

  // Keeps the alerts, and whatever is still to be delivered.
  void Configure(const std::vector<Target>& targets, const BoardOptions& options);

  // The cluster's alerts that Alertmanagers have said they have, since the last call. Each is
  // asked once after each Configure.
  std::vector<ActiveAlert> TakeActive();

  // Call it with every publication: a resolved alert is in only one.
  void Publish(const Publication& publication);

  // For shutdown: sends the resolves that are held back too, and waits until every replica has
  // every change. False if one has not by `deadline`. It resolves nothing that fires.
  bool Drain(SteadyTime deadline);

 private:
  std::shared_ptr<metrics::OwnMetrics> metrics_;
  std::shared_ptr<Board> board_ = std::make_shared<Board>();
  std::vector<std::pair<Target, std::stop_source>> running_;
};

}  // namespace lagwatch::alertmanager
