#include "rules/signals/departures.h"

#include "rules/signals/membership.h"

namespace lagwatch {
namespace {

// The time since the member last moved any commit. A client may commit just as it leaves, and
// its heir just after, so a long wait that has only now ended counts too.
std::optional<Duration> SilenceOf(const GroupView& view, const Member& member,
                                  std::optional<Duration> stay) {
  const Cycle& cycle = view.cycle;
  std::optional<float> silence;
  std::optional<float> inherited;
  float waited = 0;
  for (const TopicPartitions& owned : member.assignment) {
    const GroupTopicMemory* topic = FindNamed(view.memory.topics, owned.name.view());
    if (topic == nullptr) continue;
    for (const CommitMemory& commit : topic->commits) {
      if (!std::ranges::binary_search(owned.partitions, commit.partition)) continue;
      // A wait that ended as the member arrived was not its own.
      const bool own = !stay || FromSeconds(commit.silence_age) + cycle.options.interval < *stay;
      const float ended = own ? commit.silence : 0;
      const float still = std::max(commit.still_for, ended);
      const bool waiting = commit.waiting_for > 0 || ended > 0;
      waited = std::max({waited, 2 * commit.waiting_for, ended});
      if (!waiting && !commit.moved) continue;
      // A move from about the time of a handover is the previous owner's, and no sign of life.
      const auto since =
          OwnedSince(view.memory.membership.history, member, owned.name, commit.partition);
      if (since && FromSeconds(still) + cycle.options.interval >= cycle.now() - *since) {
        const auto held = static_cast<float>(Seconds(cycle.now() - *since));
        inherited = std::max(inherited.value_or(0), std::min(still, held));
      } else {
        silence = std::min(silence.value_or(still), still);
      }
    }
  }
  if (!silence) silence = inherited;
  if (!silence) return std::nullopt;
  // On a quiet topic, most of the time since a commit is the producer's silence.
  return FromSeconds(std::min(*silence, waited));
}

bool HasWaitingRecords(const GroupView& view, const Member& member) {
  return std::ranges::any_of(member.assignment, [&](const TopicPartitions& owned) {
    const GroupTopicMemory* topic = FindNamed(view.memory.topics, owned.name.view());
    return topic != nullptr && std::ranges::any_of(topic->commits, [&](const CommitMemory& commit) {
             return commit.waiting_for > 0 &&
                    std::ranges::binary_search(owned.partitions, commit.partition);
           });
  });
}

bool WasEvicted(const Departure& gone, std::optional<Duration> session, bool silent,
                const Cycle& cycle) {
  const Duration poll = gone.member.poll_timeout.value_or(cycle.Of(kDefaultPollInterval));
  const Duration usual = gone.commit_gap.value_or(cycle.options.interval);
  // The two timeouts differ only in the length of the silence.
  const Duration longest_session = Scaled(session.value_or(Duration{}), kMostSessionShare);
  if (gone.overlapped || poll <= longest_session) return false;
  // A stay as long as the poll interval with no commit needs no rhythm to compare it with.
  const Duration slack = std::max(cycle.Of(kLongestPollGap), poll / 10);
  if (gone.fruitless && gone.stay && abs(*gone.stay - poll) <= slack &&
      *gone.stay > longest_session + slack) {
    return true;
  }
  // With no rhythm to go by, silence may be a sink that commits once an hour.
  if (!silent || !gone.commit_gap || !gone.silence) return false;
  const Duration silence = *gone.silence;
  const bool guessed = !gone.member.poll_timeout && gone.same_process;
  const Duration least =
      std::max(Scaled(poll, guessed ? kLeastGuessedEvictionShare : kLeastEvictionShare),
               std::min(longest_session + usual, poll - (poll / 10)));
  const Duration most = std::max(Scaled(poll, kMostEvictionShare), poll + usual) + slack;
  return silence >= least && (silence <= most || (guessed && gone.fruitless));
}

}  // namespace

void MeasureSilence(const GroupView& view, Departure& gone) {
  gone.silence = SilenceOf(view, gone.member, gone.stay);
  if (!gone.silence || !gone.stay) return;
  // It cannot have been silent for longer than it was there.
  gone.silence = std::min(*gone.silence, *gone.stay);
  gone.fruitless = *gone.silence + view.cycle.Of(kLongestPollGap) >= *gone.stay &&
                   HasWaitingRecords(view, gone.member);
}

Exit ExitOf(const Departure& gone, const Cycle& cycle) {
  const Duration interval = cycle.options.interval;
  std::optional<Duration> session = gone.member.session_timeout;
  if (!session && gone.consumer_protocol) session = cycle.snapshot.group_session_timeout;
  const Duration silence = gone.silence.value_or(Duration{});
  const Duration usual = gone.commit_gap.value_or(interval);
  const bool silent = silence >= std::max(Scaled(usual, kAllowedGaps), usual + interval) &&
                      silence >= Scaled(session.value_or(Duration{}), kLeastSessionShare);
  if (WasEvicted(gone, session, silent, cycle)) return Exit::kEvicted;
  // Only a KIP-848 process that survived has its old id.
  const bool briefly = silence <= gone.member.poll_timeout.value_or(cycle.Of(kDefaultPollInterval));
  if (gone.same_id) return silent && briefly ? Exit::kLost : Exit::kEvicted;
  // A process that takes over from a live one needs only a moment to start reading.
  if (gone.fenced) return silence >= 2 * (usual + interval) ? Exit::kLeft : Exit::kFenced;
  // A member that stood still for much longer than its session did so for another reason.
  const Duration most =
      session ? 2 * (*session + usual + interval) : cycle.Of(kDefaultPollInterval);
  return silent && !gone.announced && silence <= most ? Exit::kLost : Exit::kLeft;
}

bool HasFailed(const Departure& gone, const Cycle& cycle) {
  const Exit exit = ExitOf(gone, cycle);
  return exit == Exit::kEvicted ||
         (gone.stay && *gone.stay <= cycle.Of(exit == Exit::kLeft ? kShortStay : kShortLostStay));
}

std::vector<const Departure*> FailuresAt(const GroupFacts& group, const TopicFacts& topic,
                                         const PartitionFacts& partition) {
  const Cycle& cycle = group.cycle;
  const Time since = cycle.now() - partition.waiting_for() - cycle.Of(kMoment);
  std::vector<const Departure*> failures;
  for (const Departure& gone : group.membership().departures) {
    // Polling may see a short-lived member only while it rebalances, with no assignment.
    const bool had_it = Owns(gone.member, topic.name(), partition.id) ||
                        (gone.member.assignment.empty() && !group.group.tailed);
    if (gone.at >= since && had_it && HasFailed(gone, cycle)) failures.push_back(&gone);
  }
  return failures;
}

}  // namespace lagwatch
