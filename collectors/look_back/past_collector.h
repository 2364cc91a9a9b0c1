// Looks back, on a thread of its own, for the groups that this process finds when it starts, or
// that a reload gives it. A group that is born later has no past.
//
// Call it from one thread. No call waits for Kafka.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "collectors/client.h"
#include "collectors/context.h"
#include "collectors/look_back/counts.h"
#include "collectors/look_back/pass.h"

namespace lagwatch {

class PastCollector {
 public:
  PastCollector(const Context& context, std::function<LoggedPasts()> logged)
      : context_(context), logged_(std::move(logged)) {}
  ~PastCollector() { stop_.request_stop(); }
  PastCollector(const PastCollector&) = delete;
  PastCollector& operator=(const PastCollector&) = delete;

  // Begins anew, with a new budget, for all groups but those that are `known`, by name.
  void Open(std::vector<Name> known);

  // Drops what is being read, which is of another cluster.
  void Reset();

  // Adds the pasts that have been read to the snapshot, and sets to work on its groups.
  void Fill(const Wanted& wanted, const Credentials& credentials, Snapshot& snapshot);

  const LookBackCounts& counts() const { return counts_; }

 private:
  struct Job;

  void TakeResults(Snapshot& snapshot);
  void Admit(const Credentials& credentials, const Snapshot& snapshot);
  void EndListing();
  void Start(const Credentials& credentials, const Snapshot& snapshot, std::vector<Group> groups);

  const Context& context_;
  const std::function<LoggedPasts()> logged_;
  std::stop_source stop_;
  std::shared_ptr<Job> job_;
  LookBackCounts counts_;
  std::optional<PastBudget> budget_;  // What is left, while no job has it.
  LookBackState outcome_ = LookBackState::kDone;

  bool listing_ = true;            // A group that is new may have been there all along.
  std::optional<Time> listed_at_;  // When every broker had first listed its groups.
  std::vector<Name> served_;       // By name, while `listing_`.
  std::vector<Name> awaited_;      // By name. Their members or commits have yet to be known.
  std::size_t ready_ = 0;          // Of those, in the last poll.
  Time progress_at_;               // When that last changed.
  bool settled_ = false;           // Whoever is still awaited is not waited for.
};

}  // namespace lagwatch
