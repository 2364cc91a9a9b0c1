// The faults of the crossed run. Each strikes the first topic and its first member.
#include <memory>

#include "model/phrase.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {
namespace {

using Undo = Fault::Undo;

void AnyShape(Scenario&) {}

void Joins(Scenario& s) {
  if (s.shape.protocol == GroupProtocol::kSimple) s.shape.protocol = GroupProtocol::kClassic;
}

void Classic(Scenario& s) { s.shape.protocol = GroupProtocol::kClassic; }

void SeveralMembers(Scenario& s) {
  Joins(s);
  if (s.shape.members > 1) return;
  s.shape.members = 2;
  s.log.partitions *= 2;
}

void SeveralPartitionsEach(Scenario& s) {
  SeveralMembers(s);
  s.log.partitions = std::max(s.log.partitions, 2 * s.shape.members);
}

// Enough input that a member which falls behind still handles a record within a poll interval.
void Busy(Scenario& s) {
  s.log.records_per_second = std::max(s.log.records_per_second, 0.5 * s.shape.members);
  s.least_speed = 0;
  s.shape.batch_size = std::clamp<std::int64_t>(static_cast<std::int64_t>(30 * s.Load()), 1, 500);
}

Undo Recovery(Scenario& s) {
  return [&s] { s.group->Recover(); };
}

Undo Repeat(Scenario& s, Duration period, const Schedule::Action& action) {
  const auto going_on = std::make_shared<bool>(true);
  s.sim.Note(Say("every {}", period));
  s.sim.Every(period, [=] {
    if (*going_on) action();
  });
  return [=] { *going_on = false; };
}

Undo Poison(Scenario& s) {
  const auto partition = static_cast<std::size_t>(s.random.Int(0, s.log.partitions - 1));
  s.group->cursors[partition].poisoned = true;
  return [&s, partition] { s.group->cursors[partition].poisoned = false; };
}

Undo SlowDown(Scenario& s, double share) {
  GroupSpec& spec = s.group->spec;
  spec.speed = s.Load() * share;
  spec.batch_size = std::clamp<std::int64_t>(
      static_cast<std::int64_t>(spec.speed * s.random.Magnitude(2, 200)), 1, 500);
  s.sim.Note(Say("members read {}% of their input", static_cast<int>(100 * share)));
  return [&s] {
    s.group->spec.speed = s.shape.speed;
    s.group->spec.delay = s.shape.delay;
  };
}

Undo FallBehindAndStay(Scenario& s) {
  const Undo undo = SlowDown(s, 0.2);
  const auto going_on = std::make_shared<bool>(true);
  const Duration falling = s.Windows(2, 4);
  s.sim.After(falling, [=, &s] {
    if (!*going_on) return;
    s.sim.Note("the delay stops growing");
    s.group->spec.speed = s.shape.speed;
    s.group->spec.delay = s.shape.delay + Scaled(falling, 0.8);
  });
  return [=] {
    *going_on = false;
    undo();
  };
}

Undo Surge(Scenario& s) {
  const double factor = s.shape.speed / s.Load() * s.random.Real(1.2, 3);
  for (SimTopic* topic : s.group->topics) topic->spec.records_per_second *= factor;
  return [&s, factor] {
    for (SimTopic* topic : s.group->topics) topic->spec.records_per_second /= factor;
  };
}

Undo HotKey(Scenario& s) {
  const double extra = s.shape.speed * s.random.Real(1.2, 3);
  s.topic->spec.weights[0] += extra * s.log.partitions / s.log.records_per_second;
  s.topic->spec.records_per_second += extra;
  return [&s, extra] {
    s.topic->spec.weights[0] = 1;
    s.topic->spec.records_per_second -= extra;
  };
}

Undo StopPods(Scenario& s, const std::function<bool(int)>& chosen) {
  const PodExit exit = s.random.Pick({PodExit::kClean, PodExit::kKill});
  for (const auto& [number, pod] : s.group->pods) {
    if (chosen(number)) s.group->Stop(number, exit);
  }
  return [&s] { s.group->StartAll(); };
}

Undo JoinWithAnotherTopic(Scenario& s) {
  constexpr int kOtherService = 50;
  s.group->Subscribe(kOtherService, {"refunds"});
  s.group->Start(kOtherService);
  return [&s] { s.group->Stop(kOtherService); };
}

Undo AddPartitionsUnnoticed(Scenario& s) {
  s.group->spec.watches_partitions = false;
  s.topic->AddPartitions(s.random.Int(1, 3));
  return [&s] { s.group->Rebalance(); };
}

Undo LoadInBulk(Scenario& s) {
  s.group->spec.batch_size = 500;
  s.group->spec.speed = 500 / s.random.Real(330, 600);
  for (PartitionId i = 0; i < s.log.partitions; ++i) s.topic->Append(i, 1000);
  return [&s] { s.group->spec.speed = s.shape.speed; };
}

std::vector<Fault> Standstills() {
  return {
      {"poison_retried", {"poison_record"}, SeveralPartitionsEach, Poison},
      {"poison_any_shape", {"poison_record", "member_stalled", "hung_handler"}, AnyShape, Poison},
      {"poison_crashes",
       {"poison_record", "member_restarts", "session_timeout"},
       Joins,
       [](Scenario& s) {
         s.group->cursors[0].fatal = s.random.Pick({PodExit::kError, PodExit::kKill});
         return Recovery(s);
       }},
      {"poison_evicts",
       {"poison_record", "poll_timeout"},
       Joins,
       [](Scenario& s) {
         s.group->cursors[0].heavy = s.random.Span(310s, 8min);
         return Recovery(s);
       }},
      {"member_stalled",
       {"member_stalled"},
       SeveralPartitionsEach,
       [](Scenario& s) {
         s.group->Stall(0);
         return Recovery(s);
       }},
      {"member_hung",
       {"poll_timeout", "hung_handler"},
       Joins,
       [](Scenario& s) {
         s.group->Hang(0, kForever);
         return Recovery(s);
       }},
      {"all_hung_polling",
       {"hung_handler"},
       Joins,
       [](Scenario& s) {
         s.group->stalled = true;
         return Recovery(s);
       }},
      {"all_hung_evicted",
       {"poll_timeout", "hung_handler"},
       Joins,
       [](Scenario& s) {
         s.group->BlockAt(s.sim.elapsed(), kForever);
         return Recovery(s);
       }},
      {"handler_blocks",
       {"poll_timeout"},
       Joins,
       [](Scenario& s) {
         s.group->BlockAt(s.sim.elapsed(), s.random.Span(6min, 15min));
         return Recovery(s);
       }},
      {"batch_too_slow", {"poll_timeout"}, Joins, LoadInBulk},
      {"stopped",
       {"no_members"},
       AnyShape,
       [](Scenario& s) { return StopPods(s, [](int) { return true; }); }},
      {"no_owner",
       {"no_owner"},
       SeveralPartitionsEach,
       [](Scenario& s) {
         s.group->cursors[0].unassigned = true;
         s.group->Rebalance();
         return Recovery(s);
       }},
      {"new_partitions", {"no_owner"}, Joins, AddPartitionsUnnoticed},
      {"readers_leave",
       {"no_owner"},
       [](Scenario& s) {
         Joins(s);
         s.topic_names = {"orders", "refunds"};
         s.split = true;
       },
       [](Scenario& s) { return StopPods(s, [](int pod) { return pod % 2 == 1; }); }},
      {"mixed_subscriptions",
       {"mixed_subscriptions", "member_stalled"},
       [](Scenario& s) {
         SeveralPartitionsEach(s);
         Classic(s);
         s.topic_names = {"orders", "refunds"};
         s.split = false;
         s.shape.subscriptions = {{"orders"}};
         s.shape.assigns_leaders_topics = true;
       },
       JoinWithAnotherTopic},
      {"rewind_loop",
       {"rewind_loop"},
       [](Scenario& s) {
         Busy(s);
         s.shape.commit_every = std::min<Duration>(s.shape.commit_every, 5s);
       },
       [](Scenario& s) {
         s.group->RewindLoopAt(s.sim.elapsed(), s.random.Span(1min, 4min));
         return Recovery(s);
       }},
      {"never_committed", {"no_commit"}, SeveralPartitionsEach, Poison, true},
      {"open_transaction",
       {"open_transaction"},
       AnyShape,
       [](Scenario& s) -> Undo {
         s.topic->partitions[0].held_at = s.topic->partitions[0].stable();
         return [&s] { s.topic->partitions[0].held_at.reset(); };
       }},
  };
}

std::vector<Fault> Declines() {
  const auto spread = [](Scenario& s) {
    SeveralMembers(s);
    Busy(s);
  };
  return {
      {"slow_consumers",
       {"slow_consumers"},
       Busy,
       [](Scenario& s) { return SlowDown(s, s.random.Real(0.2, 0.88)); }},
      {"input_surge", {"input_surge"}, Busy, Surge},
      {"fewer_members",
       {"fewer_members"},
       [=](Scenario& s) {
         spread(s);
         s.split = false;
         s.headroom = s.random.Real(1.2, 1.6);
       },
       [](Scenario& s) {
         return StopPods(s, [&s](int pod) { return pod >= s.shape.members / 2; });
       }},
      {"hot_partition", {"skewed_input"}, spread, HotKey},
      {"slow_member",
       {"slow_member"},
       spread,
       [](Scenario& s) -> Undo {
         s.group->pods[0].slowdown = s.headroom / s.random.Real(0.2, 0.8);
         return [&s] { s.group->pods[0].slowdown = 1; };
       }},
      {"behind_then_level", {"not_catching_up", "slow_consumers"}, Busy, FallBehindAndStay},
  };
}

std::vector<Fault> Loops() {
  const auto dynamic = [](Scenario& s) {
    SeveralMembers(s);
    s.shape.static_members = false;
  };
  const auto restarts = [](PodExit exit) {
    return [exit](Scenario& s) {
      return Repeat(s, s.Windows(0.6, 1.2), [&s, exit] { s.group->Restart(0, exit, 15s); });
    };
  };
  return {
      {"restart_loop", {"member_restarts"}, dynamic, restarts(PodExit::kClean)},
      {"kill_loop", {"session_timeout"}, dynamic, restarts(PodExit::kKill)},
      {"rejoin_loop",
       {"same_members"},
       Classic,
       [](Scenario& s) { return Repeat(s, s.Windows(0.1, 1), [&s] { s.group->Rebalance(); }); }},
  };
}

}  // namespace

bool CanHave(GroupProtocol protocol, const Fault& fault) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, fault.name) > 0;
  };
  // The broker assigns, and notices new partitions by itself.
  if (is_one_of({"mixed_subscriptions", "rejoin_loop", "new_partitions"})) return false;
  if (protocol == GroupProtocol::kStreams) return fault.name != "readers_leave";
  // A record or a batch that fails is archived, and nobody can seek.
  return !fault.name.starts_with("poison") &&
         !is_one_of({"handler_blocks", "batch_too_slow", "never_committed", "rewind_loop",
                     "open_transaction"});
}

std::span<const Fault> Faults() {
  static const std::vector<Fault> kFaults = [] {
    std::vector<Fault> all = Standstills();
    std::ranges::move(Declines(), std::back_inserter(all));
    std::ranges::move(Loops(), std::back_inserter(all));
    return all;
  }();
  return kFaults;
}

}  // namespace lagwatch::score
