#include "tests/unit/sim/score/condition.h"

#include "tests/unit/sim/score/readings.h"
#include "tests/unit/sim/truth.h"

namespace lagwatch::score {

using namespace readings;

TrueCondition::TrueCondition(const Simulation& sim, const SimGroup& group, Duration usual_delay)
    : sim_(sim),
      group_(group),
      usual_delay_(usual_delay),
      commit_gap_(group.spec.commit_every),
      updated_at_(sim.now()),
      topics_(group.topics.size()),
      histories_(group.topics.size()) {
  UpdateCommitGap();
}

Duration TrueCondition::excess_delay() const {
  Duration delay{};
  for (const Topic& topic : topics_) {
    if (topic.committed) delay = std::max(delay, topic.delay - usual_delay_);
  }
  return delay;
}

void TrueCondition::UpdateClock() {
  polls_seen_ = sim_.watching && sim_.kafka() == KafkaState::kUp ? polls_seen_ + 1 : 0;
  tick_ = polls_seen_ > kPollsToResume ? sim_.now() - updated_at_ : 0s;
  seen_ += tick_;
  updated_at_ = sim_.now();
}

// The longest gap that the group's settings have led to: a member commits only between batches.
void TrueCondition::UpdateCommitGap() {
  const GroupSpec& spec = group_.spec;
  const SimTopic& log = *group_.topics[0];
  if (spec.commit_after > 0 && log.spec.records_per_second > 0) {
    const auto records = static_cast<double>(spec.commit_after * std::ssize(log.partitions));
    commit_gap_ =
        std::max(commit_gap_,
                 FromSeconds(records / (log.spec.records_per_second * (1 - log.spec.daily_wave))));
  }
  for (const SimGroup::Process& process : group_.processes) {
    if (process.left_in_batch == 0 || spec.speed <= 0) continue;
    const double each = group_.pods.at(process.pod).slowdown / spec.speed;
    const Duration batch = FromSeconds(each * static_cast<double>(spec.batch_size));
    // A batch that outlasts the poll interval ends in no commit, so it is no rhythm.
    if (batch >= spec.poll_timeout) continue;
    const Duration between = spec.commit_after > 0
                                 ? FromSeconds(each * static_cast<double>(spec.commit_after))
                                 : spec.commit_every;
    commit_gap_ = std::max(commit_gap_, between + batch);
  }
}

void TrueCondition::UpdatePartitions() {
  partitions_.resize(group_.cursors.size());
  SimGroup::TopicSet moved_topics = 0;
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const SimGroup::Cursor& cursor = group_.cursors[i];
    Progress& progress = partitions_[i];
    // Progress is a commit above the highest so far, or movement after a single reset.
    if (cursor.committed < progress.committed && tick_ > 0s) ++progress.rewinds;
    if (cursor.committed > progress.highest) progress.rewinds = 0;
    progress.moved = cursor.committed != progress.committed && progress.rewinds <= 1;
    const bool had_commit = std::exchange(progress.committed, cursor.committed).has_value();
    progress.highest = std::max(progress.highest, cursor.committed);
    if (progress.moved) moved_topics |= SimGroup::TopicSet{1} << cursor.topic;

    // Nothing says that a group with no member to be seen means to read what it has never
    // committed.
    const GroupProtocol protocol = group_.spec.protocol;
    const bool unseen =
        protocol == GroupProtocol::kSimple || (KindOf(protocol).only_logged && !sim_.tailed);
    if (!cursor.committed && unseen) continue;
    // A group that commits by count owes no commit until that many wait.
    const bool transactional = group_.topics[cursor.topic]->spec.transactional;
    const std::int64_t least =
        std::max(transactional ? kMinTransactionalLag : 1, group_.spec.commit_after);
    const PartitionTruth truth = TruthOf(group_, cursor, sim_.now());
    const bool waits = truth.waiting >= least;
    const bool waited = std::exchange(progress.waited, waits);
    // Gaps are what the group shows. On a thin topic a delay consumer's are as long as its delay,
    // and a member that is killed before its commit starts its timer again.
    if (progress.moved && had_commit &&
        progress.stalled_for <= usual_delay_ + (2 * group_.spec.commit_every)) {
      commit_gap_ = std::max(commit_gap_, progress.stalled_for);
    }
    progress.stalled_for = waits && waited && !progress.moved ? progress.stalled_for + tick_ : 0s;

    Topic& topic = topics_[cursor.topic];
    topic.waiting += truth.waiting;
    topic.unread += truth.unread;
    topic.delay = std::max(topic.delay, truth.delay);
    topic.committed = topic.committed || cursor.committed;
  }
  if (std::exchange(generation_, group_.generation()) != group_.generation() ||
      IsRebalancing(group_.state())) {
    rebalanced_ = seen_;
  }
  if (seen_ - rebalanced_ < kSlackPolls * sim_.options.interval) moved_topics = 0;
  for (std::size_t i = 0; i < histories_.size() && tick_ > 0s; ++i) {
    History& history = histories_[i];
    if ((moved_topics >> i & 1U) != 0 && history.moves++ == 0) history.first_move = seen_;
    if (history.moves >= kMovesForRhythm &&
        seen_ - history.first_move >= (kMovesForRhythm - 1) * commit_gap_) {
      topics_[i].rhythm_known_for += tick_;
    }
  }
}

// An owner that commits in a backlog, with less waiting in all than at its last commit, makes
// progress on all of its partitions.
void TrueCondition::CreditDrainingOwners() {
  const Duration backlog_age = usual_delay_ + Scaled(sim_.options.window, kMinDelayWindows);
  if (usual_delay_ + excess_delay() <= backlog_age) return backlog_at_commit_.clear();
  for (const SimGroup::Process& process : group_.processes) {
    const auto moved = [this](std::size_t i) { return partitions_[i].moved; };
    if (std::ranges::none_of(process.owned, moved)) continue;
    std::int64_t total = 0;
    bool in_backlog = false;
    for (const std::size_t i : process.owned) {
      const PartitionTruth truth = TruthOf(group_, group_.cursors[i], sim_.now());
      total += truth.waiting;
      in_backlog = in_backlog || (moved(i) && truth.delay > backlog_age);
    }
    if (total >= std::exchange(backlog_at_commit_[process.pod], total) || !in_backlog) continue;
    for (const std::size_t i : process.owned) partitions_[i].stalled_for = 0s;
  }
}

void TrueCondition::UpdateReaders() {
  const SimGroup::TopicSet deployed = group_.DeployedTopics();
  const std::int64_t pods =
      std::ranges::count_if(group_.pods, [](const auto& pod) { return pod.second.deployed; });
  const bool same_topics = std::exchange(deployed_topics_, deployed) == deployed;
  const bool resized = std::exchange(deployed_pods_, pods) != pods && same_topics;
  if (std::exchange(joins_, group_.joins()) != group_.joins() || resized) members_changed_ = seen_;
  for (std::size_t i = 0; i < histories_.size(); ++i) {
    History& history = histories_[i];
    if ((deployed >> i & 1U) != 0) {
      history.readers_left.reset();
      history.rolled_off = false;
    } else if (deployed != 0) {
      history.readers_left = history.readers_left.value_or(seen_);
      history.rolled_off =
          history.rolled_off || std::chrono::abs(members_changed_ - *history.readers_left) <=
                                    kRolloutWindows * sim_.options.window;
    }
    topics_[i].judged = topics_[i].committed && !history.rolled_off;
  }
}

void TrueCondition::UpdateRise(Topic& topic, Rise& rise) const {
  const Duration change = topic.delay - std::exchange(rise.last_delay, topic.delay);
  if (tick_ == 0s && change >= 0s) return;
  rise.gained += change;
  rise.lasted += tick_;
  topic.rising_for += tick_;
  const bool window_ends = rise.lasted >= sim_.options.window;
  // A delay moves in steps, so within a window it is held only to what it has gained already.
  const bool first_window = topic.rising_for == rise.lasted;
  const Duration least = window_ends || first_window ? Scaled(rise.lasted, kRisingShare)
                                                     : -Scaled(sim_.options.window, kRisingShare);
  const bool rising = rise.gained >= least && topic.delay > usual_delay_ &&
                      (!window_ends || topic.unread > rise.unread);
  if (!rising) topic.rising_for = 0s;
  topic.most_unread = rising ? std::max(topic.most_unread, topic.unread) : 0;
  if (!rising || window_ends) rise = {.last_delay = topic.delay, .unread = topic.unread};
}

void TrueCondition::Update() {
  UpdateClock();
  UpdateCommitGap();
  for (Topic& topic : topics_) {
    topic.waiting = topic.unread = 0;
    topic.delay = topic.stalled_for = 0s;
  }
  UpdatePartitions();
  CreditDrainingOwners();
  UpdateReaders();
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    Topic& topic = topics_[group_.cursors[i].topic];
    if (partitions_[i].stalled_for <= topic.stalled_for) continue;
    topic.stalled_for = partitions_[i].stalled_for;
    topic.stalled = group_.cursors[i].partition;
  }
  for (std::size_t i = 0; i < topics_.size(); ++i) {
    Topic& topic = topics_[i];
    UpdateRise(topic, histories_[i].rise);
    const bool sizeable = topic.unread >= kMinLag;
    const bool late = topic.delay > usual_delay_ + std::max(kLateWindows * sim_.options.window,
                                                            Scaled(usual_delay_, kLateShare));
    topic.sizeable_for = sizeable ? topic.sizeable_for + tick_ : 0s;
    topic.late_for = sizeable && late ? topic.late_for + tick_ : 0s;
  }
}

}  // namespace lagwatch::score
