#include "rules/signals/signals.h"

#include "rules/signals/ages.h"
#include "rules/signals/delay.h"
#include "rules/signals/deliveries.h"
#include "rules/signals/life.h"
#include "rules/signals/measure.h"
#include "rules/signals/membership.h"
#include "rules/signals/readers.h"
#include "rules/signals/trend.h"
#include "rules/signals/unseen_waits.h"
#include "rules/signals/waits.h"

namespace lagwatch {

GroupFacts FollowGroup(const Cycle& cycle, const Group& group, GroupMemory& memory,
                       SignalBudget& budget) {
  const GroupView view = ViewOf(cycle, group, memory);
  const Moves moves = FollowCommits(view);
  FollowDeliveries(view);
  FollowLife(view, moves);
  const Rhythms rhythms = RhythmsOf(view);
  FollowMembership(view, rhythms.group);
  FollowReaders(view, moves);
  const std::vector<bool> draining = DrainingOwners(view);
  FollowStalls(view, draining);
  for (const TopicView& topic : view.topics) TakeAges(cycle, topic);

  GroupFacts facts = Measure(view, rhythms, draining);

  for (std::size_t i = 0; i < view.topics.size(); ++i) {
    const TopicFacts& topic = facts.topics[i];
    GroupTopicMemory& own = *view.topics[i].memory;
    if (facts.silent()) {
      AskAges(cycle, topic, own, budget.dormant_queries, kMostDormantQueries);
    } else {
      AskAges(cycle, topic, own, budget.queries, kMostQueries);
    }
    if (!memory.life.alive) continue;
    FollowTrend(facts, topic, budget.most_samples, own);
    FollowDelay(facts, topic, own);
  }
  FollowUnseenWaits(facts, memory);
  return facts;
}

}  // namespace lagwatch
