#include <map>

#include "model/phrase.h"
#include "rules/detectors/detectors.h"
#include "rules/lag_history.h"
#include "rules/rebalance/rebalance.h"

namespace lagwatch {
namespace {

// One way to read the last few windows, and how far it has got towards an alert.
struct Suspicion {
  std::string_view cause = "unknown";
  std::vector<Time> times;
  std::int64_t needed = 1;
  const Departure* culprit = nullptr;

  double strength() const {
    return static_cast<double>(times.size()) / static_cast<double>(needed);
  }
};

bool IsNearTrouble(const GroupProgress& group, Time at, double windows) {
  return std::ranges::any_of(group.memory.membership.coordinator_troubles, [&](Time trouble) {
    return abs(at - trouble) <= group.cycle.Windows(windows);
  });
}

// Evictions count across members: one heavy batch that goes round evicts each only once.
Suspicion SuspectEvictions(const GroupProgress& group, std::int64_t needed) {
  Suspicion suspicion = {.cause = "poll_timeout", .needed = needed};
  for (const Departure& gone : group.memory.membership.departures) {
    if (CauseOf(gone, group.cycle) != "poll_timeout") continue;
    // With no rhythm to go by, silence may be a sink that commits once an hour.
    if (!gone.same_id && !gone.commit_gap) continue;
    // Members that go together are one event.
    if (suspicion.times.empty() ||
        gone.at - suspicion.times.back() > group.cycle.options.interval) {
      suspicion.times.push_back(gone.at);
    }
    suspicion.culprit = &gone;
  }
  return suspicion;
}

Suspicion SuspectLineage(const GroupProgress& group, std::int64_t needed) {
  std::map<std::int64_t, std::vector<const Departure*>> lineages;
  for (const Departure& gone : group.memory.membership.departures) {
    lineages[gone.lineage].push_back(&gone);
  }
  Suspicion strongest;
  for (const auto& [lineage, chain] : lineages) {
    if (chain.size() < 2) continue;
    std::map<std::string_view, std::size_t> votes;
    Suspicion suspicion = {.culprit = chain.back()};
    for (const Departure* gone : chain) {
      suspicion.times.push_back(gone->at);
      const std::string_view cause = CauseOf(*gone, group.cycle);
      // While a coordinator does not answer, nobody sees its members fall silent.
      const bool unseen = cause == "member_restarts" && IsNearTrouble(group, gone->at, 0.15);
      ++votes[unseen ? "session_timeout" : cause];
    }
    const auto winner = std::ranges::max_element(votes, {}, [](const auto& v) { return v.second; });
    suspicion.cause = winner->first;
    const bool clean = suspicion.cause == "member_restarts";
    if (clean && group.expect == Expect::kIntermittent) continue;
    // A deploy, its rollback and the fix replace everybody three times.
    suspicion.needed = needed + (suspicion.cause == "poll_timeout" ? 0 : 1);
    if (suspicion.strength() > strongest.strength()) strongest = std::move(suspicion);
  }
  return strongest;
}

Suspicion SuspectSameMembers(const GroupProgress& group, std::int64_t needed) {
  const MembershipState& state = group.memory.membership;
  Suspicion suspicion = {.cause = "same_members", .needed = needed + 2};
  for (std::size_t i = 0; i < state.idle_generations.size(); ++i) {
    // Kafka Streams probes for warmed-up replicas, but at most once a minute.
    const bool probing = state.assignor == "stream" &&
                         (i == 0 || state.idle_generations[i] - state.idle_generations[i - 1] >
                                        group.cycle.Windows(1.0 / 6));
    if (!probing) suspicion.times.push_back(state.idle_generations[i]);
  }
  if (suspicion.times.size() < 3) suspicion.times.clear();
  return suspicion;
}

bool FollowsCoordinatorTrouble(const GroupProgress& group, const Suspicion& suspicion) {
  const std::vector<Time>& troubles = group.memory.membership.coordinator_troubles;
  const auto explained = std::ranges::count_if(
      suspicion.times, [&](Time at) { return IsNearTrouble(group, at, 0.5); });
  return troubles.size() >= 2 && explained * 3 >= std::ssize(suspicion.times) * 2;
}

std::pair<std::string, std::string> Explain(const GroupProgress& group,
                                            const Suspicion& suspicion) {
  const std::string_view cause = suspicion.cause;
  const auto count = std::ssize(suspicion.times);
  if (cause == "coordinator") {
    const auto broker = group.memory.membership.coordinator;
    return {Say("Likely its coordinator{}: the rebalances came as it moved, fell silent or lost "
                "replicas.",
                broker ? " (now broker " + std::to_string(*broker) + ")" : ""),
            "Look at that broker and at __consumer_offsets, not at the consumers."};
  }
  if (cause == "same_members") {
    return {
        Say("{} were among the same members, and changed nothing.", CountOf(count, "rebalance")),
        "Look for code that calls subscribe() or enforceRebalance() again and again, and for "
        "members whose subscriptions differ."};
  }
  const Departure& gone = *suspicion.culprit;
  const std::string who = Describe(gone.member);
  const auto limit = [](const std::optional<Duration>& timeout) {
    return timeout ? Say(" ({})", *timeout) : "";
  };
  const std::string silence =
      gone.silence > Duration{} ? Say(" after committing nothing for {}", *gone.silence) : "";
  if (cause == "poll_timeout") {
    return {Say("Likely max.poll.interval.ms{}: {} left{}, in the last of {}.",
                limit(gone.member.poll_timeout), who, silence, CountOf(count, "eviction")),
            "Lower max.poll.records or speed up the handler. More consumers will not help."};
  }
  if (cause == "session_timeout") {
    return {Say("Likely crashes or lost heartbeats: {} ran into session.timeout.ms{} {} times, "
                "last{}.",
                who, limit(gone.member.session_timeout), count,
                silence.empty() ? " just now" : silence),
            "Check it for OOM kills, long GC pauses and network loss."};
  }
  if (cause == "duplicate_instance_id") {
    return {Say("Likely two processes share the group.instance.id of {}: it was taken over {} "
                "times with no pause in its commits.",
                who, count),
            "Give each process its own id. If it has one, it is restarting: check its log."};
  }
  return {Say("Likely restarts: {} left cleanly and was replaced, {} times in a row.", who, count),
          "Check why it keeps exiting: its log, its liveness probe and its restart count."};
}

// The partition that has waited longest, if it has waited for too long.
std::string SayStandstill(const GroupProgress& group) {
  std::string text;
  float longest = 0;
  const Duration gap = group.commit_gap.value_or(group.cycle.options.window);
  for (const TopicProgress& topic : group.topics) {
    if (topic.memory->abandoned) continue;
    for (const PartitionProgress& partition : topic.partitions) {
      const CommitMemory& commit = *partition.commit;
      if (partition.backlog <= kMarkerLag || commit.waiting_for <= longest ||
          FromSeconds(commit.waiting_for) < std::max(3 * gap, group.cycle.options.window)) {
        continue;
      }
      longest = commit.waiting_for;
      text = Say(" {} partition {} has not moved from offset {} for {}.", topic.name(),
                 std::to_string(partition.id), commit.offset, FromSeconds(longest));
    }
  }
  return text;
}

}  // namespace

std::string_view CauseOf(const Departure& gone, const Cycle& cycle) {
  const Duration interval = cycle.options.interval;
  const std::optional<Duration>& poll = gone.member.poll_timeout;
  std::optional<Duration> session = gone.member.session_timeout;
  if (!session && gone.consumer_protocol) session = cycle.snapshot.group_session_timeout;
  const Duration silence = gone.silence.value_or(Duration{});
  const Duration usual = gone.commit_gap.value_or(interval);
  const bool silent =
      silence >= std::max(Scaled(usual, 1.5), usual + interval) &&
      (!session || silence >= Scaled(std::min(*session, poll.value_or(*session)), 0.6));

  // The two timeouts differ only in the length of the silence. Unless the offsets topic gives
  // them, assume Kafka's defaults, which are a window and a seventh of one.
  Duration long_silence = cycle.Windows(0.45);
  if (poll) long_silence = Scaled(*poll, 0.7);
  if (session && poll.value_or(Duration::max()) > *session) {
    long_silence = std::max(long_silence, std::min(Scaled(*session, 1.3) + usual,
                                                   Scaled(poll.value_or(cycle.Windows(99)), 0.9)));
  }
  if (silent && silence >= long_silence && (poll || gone.same_process) && !gone.overlapped) {
    return "poll_timeout";
  }
  if (gone.same_id) return silent ? "session_timeout" : "poll_timeout";
  // A process that takes over from a live one needs only a moment to start reading.
  if (gone.fenced)
    return silence >= 2 * (usual + interval) ? "member_restarts" : "duplicate_instance_id";
  if (gone.announced) return "member_restarts";
  return silent ? "session_timeout" : "member_restarts";
}

Finding DetectRebalanceLoop(const GroupProgress& group) {
  const Cycle& cycle = group.cycle;
  const MembershipState& state = group.memory.membership;
  if (state.departures.empty() && state.idle_generations.empty()) return Finding::Clear();
  const RuleSettings& settings = (*group.policy)[AlertKind::kRebalanceLoop];
  const std::int64_t needed = std::max<std::int64_t>(settings.min_count.value_or(3), 1);

  std::optional<Suspicion> best;
  for (Suspicion& suspicion :
       std::array{SuspectEvictions(group, needed), SuspectLineage(group, needed),
                  SuspectSameMembers(group, needed)}) {
    if (suspicion.times.empty()) continue;
    // It is over once the next event is well overdue.
    const Duration period = (suspicion.times.back() - suspicion.times.front()) /
                            std::max<std::int64_t>(std::ssize(suspicion.times) - 1, 1);
    const Duration quiet = std::max({cycle.Windows(1.5), 2 * period, HorizonOf(cycle, state) / 3});
    if (cycle.now() - suspicion.times.back() > quiet) continue;
    if (!best || (best->strength() < 1 && suspicion.strength() > best->strength()))
      best = suspicion;
  }
  if (!best) return Finding::Clear();
  // A sick coordinator loses heartbeats. It does not make members leave, or stop polling.
  if (best->cause == "session_timeout" && FollowsCoordinatorTrouble(group, *best))
    best->cause = "coordinator";

  const std::string standstill = SayStandstill(group);
  const bool suffering =
      !standstill.empty() || std::ranges::any_of(group.topics, [&](const auto& topic) {
        return !topic.memory->abandoned && TrendOf(group, topic, {}).trend == Trend::kRising;
      });
  auto [evidence, advice] = Explain(group, *best);
  if (!group.group.tailed)
    evidence += " The evidence is thinner than usual: it comes from polling alone.";
  const Time since = best->times.front();
  const auto rebalances = std::max<std::int64_t>(
      std::ranges::count_if(state.rebalanced_at, [&](Time at) { return at >= since; }),
      std::ssize(best->times));
  return {.condition = best->strength() >= 1 ? Condition::kBad : Condition::kSuspect,
          .wait = cycle.WaitOf(settings, 0),
          .severity = suffering ? Severity::kCritical : Severity::kWarning,
          .explanation = {.cause = std::string(best->cause),
                          .summary = Say("{} keeps rebalancing: {} in {}.", group.name(),
                                         CountOf(rebalances, "time"), cycle.now() - since),
                          .evidence = evidence + standstill,
                          .advice = advice}};
}

}  // namespace lagwatch
