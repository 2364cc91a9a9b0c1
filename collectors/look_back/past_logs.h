// The past end offsets of topics, asked for once however many groups read them.
#pragma once

#include <map>
#include <set>

#include "collectors/look_back/pass.h"

namespace lagwatch {

class PastLogs {
 public:
  PastLogs(PastSource& source, PastBudget& budget, Time now, Duration window)
      : source_(source), budget_(budget), now_(now), window_(window) {}

  // Notes that the topic's ends are wanted from then on. False if the budget does not allow it.
  // Most of the budget is kept for troubled groups, which may come last.
  bool Ask(const Topic& topic, Time from, bool troubled);

  // Notes one more time for a partition of a topic that Ask has allowed.
  void AskAlso(const EndQuestion& question) { extra_.push_back(question); }

  // Asks Kafka for all that has been noted, and returns these topics' ends.
  std::vector<LogPast> Get(const std::set<const Topic*>& topics);

 private:
  struct Known {
    Time from = Time::max();
    bool due = false;
    std::vector<PastEnd> ends;
  };

  void Fetch(std::span<const EndQuestion> questions);

  PastSource& source_;
  PastBudget& budget_;
  const Time now_;
  const Duration window_;
  std::map<const Topic*, Known> known_;
  std::vector<EndQuestion> extra_;
  std::int64_t reserved_ = 0;
};

}  // namespace lagwatch
