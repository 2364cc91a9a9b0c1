// Random healthy days and random faults at the default window. `make score-sim` runs it at full
// size, on a fresh seed.
#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>

#include "model/phrase.h"
#include "tests/unit/sim/simulation.h"

namespace lagwatch {
namespace {

std::uint64_t Setting(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

// One group on one topic, of a random shape.
struct World {
  explicit World(std::uint64_t seed) : sim(seed) {
    sim.jitter = 2s;
    sim.missed_polls = 0.02;
    shape = {.members = Int(2, 6), .commit_every = Pick({1s, 5s, 5s, 10s})};
    shape.protocol =
        Pick({GroupProtocol::kClassic, GroupProtocol::kClassic, GroupProtocol::kConsumer});
    shape.cooperative = shape.protocol == GroupProtocol::kClassic && Int(0, 1) == 1;
    log = {.partitions = shape.members * Int(1, 3),
           .records_per_second = std::pow(10, Real(1, 3.5))};
    shape.speed = log.records_per_second / shape.members * Real(3, 8);
  }

  void Begin() {
    topic = &sim.Topic("orders", log);
    group = &sim.Group("billing", shape);
  }
  int Int(int low, int high) {
    return low + static_cast<int>(sim.random() % static_cast<std::uint64_t>(high - low + 1));
  }
  double Real(double low, double high) { return low + ((high - low) * Int(0, 1000) / 1000); }
  Duration Span(Duration low, Duration high) {
    return FromSeconds(Real(Seconds(low), Seconds(high)));
  }
  template <typename T>
  T Pick(std::initializer_list<T> items) {
    return items.begin()[Int(0, static_cast<int>(items.size()) - 1)];
  }

  void Rollout() {
    const Duration pace = Span(15s, Duration(30min) / shape.members);
    const bool new_hosts = Int(0, 1) == 1 && !shape.static_members;
    const bool silently = shape.assignor == "stream";
    for (int pod = 0; pod < shape.members; ++pod) {
      sim.After(pod * pace, [=, this] { silently ? group->Crash(pod) : group->Stop(pod); });
      sim.After((pod * pace) + Span(2s, 14s), [=, this] { group->Start(pod, new_hosts); });
    }
  }

  Simulation sim;
  TopicSpec log;
  GroupSpec shape;
  SimTopic* topic = nullptr;
  SimGroup* group = nullptr;
};

void LiveAHealthyDay(World& w) {
  w.sim.tailed = w.Int(0, 2) > 0;
  w.log.daily_wave = w.Real(0, 0.8);
  w.log.records_per_second = std::pow(10, w.Real(-2, 3.5));
  w.shape.speed = w.log.records_per_second / w.shape.members * w.Real(4, 10);
  w.shape.commit_every = w.Pick<Duration>({1s, 5s, 5s, 30s, 1min, 5min, 1h});
  const double per_partition = w.log.records_per_second / w.log.partitions;
  if (w.Int(0, 5) == 0)
    w.shape.commit_after = 1 + static_cast<std::int64_t>(per_partition * w.Real(1, 300));
  if (w.Int(0, 2) == 0)
    w.shape.fetch_size = 1 + static_cast<std::int64_t>(w.shape.speed * w.Real(1, 120));
  if (w.shape.protocol == GroupProtocol::kClassic) w.shape.static_members = w.Int(0, 4) == 0;
  if (w.shape.cooperative && !w.shape.static_members && w.Int(0, 1) == 0)
    w.shape.assignor = "stream";
  w.Begin();
  if (w.shape.assignor == "stream") w.sim.Every(10min, [&] { w.group->Rebalance(); });
  for (int hour = 1; hour < 23; hour += 2) {
    w.sim.After(std::chrono::hours(hour) + w.Span(0s, 30min), [&] {
      const int event = w.Int(0, 4);
      if (event == 0) {
        w.Rollout();
      } else if (event == 1) {  // A burst, of up to half an hour's traffic.
        const double seconds = w.Real(60, 1800);
        const double usual = w.topic->spec.records_per_second;
        const Duration lasts = w.Span(1s, 3min);
        w.topic->spec.records_per_second += usual * seconds / Seconds(lasts);
        w.sim.After(lasts, [&w, usual] { w.topic->spec.records_per_second = usual; });
      } else if (event == 2) {  // An autoscaler's steps, up and down again.
        for (int step = 0; step < 3; ++step) {
          w.sim.After(step * 1min, [&w, step] { w.group->Start(100 + step); });
          w.sim.After(10min + (step * 5min), [&w, step] { w.group->Stop(100 + step); });
        }
      } else if (event == 3) {  // One slow batch.
        w.group->Hang(0, w.Span(30s, 4min));
      }
    });
  }
  w.sim.Run(24h);
}

struct Fault {
  std::string expected;
  std::function<void(World&)> prepare;
  std::function<void(World&)> inject;
};

void Restart(World& w, Duration every, bool crash) {
  w.sim.Every(every, [&w, crash] {
    crash ? w.group->Crash(0) : w.group->Stop(0);
    w.sim.After(w.Span(3s, 30s), [&w] { w.group->Start(0); });
  });
}

std::vector<Fault> Faults() {
  const auto as_is = [](World&) {};
  const auto any_rhythm = [](World& w) {
    w.shape.commit_every = w.Pick<Duration>({1s, 5s, 30s, 1min, 3min});
  };
  const auto classic = [](World& w) { w.shape.protocol = GroupProtocol::kClassic; };
  const std::string loop = "KafkaConsumerRebalanceLoop:";
  return {
      {"KafkaLagGrowing:slow_consumers", any_rhythm,
       [](World& w) {
         w.group->spec.speed = w.log.records_per_second / w.shape.members * w.Real(0.3, 0.9);
       }},
      {"KafkaHotPartition:skewed_input", any_rhythm,
       [](World& w) {
         const double extra = w.shape.speed * w.Real(1.2, 3);
         w.topic->spec.weights[0] = extra / (w.log.records_per_second / w.log.partitions);
         w.topic->spec.records_per_second += extra - (w.log.records_per_second / w.log.partitions);
       }},
      {"KafkaHotPartition:slow_member", any_rhythm,
       [](World& w) {
         w.group->processes.begin()->second.slowdown =
             w.shape.speed * w.shape.members / w.log.records_per_second / w.Real(0.2, 0.8);
       }},
      {"KafkaPartitionStuck:poison_record", any_rhythm,
       [](World& w) { w.group->cursors[0].poisoned = true; }},
      {"KafkaGroupStopped:no_members", any_rhythm, [](World& w) { w.group->StopAll(); }},
      {loop + "poll_timeout", as_is,
       [](World& w) { w.group->cursors[0].heavy = w.Span(310s, 8min); }},
      {loop + "session_timeout", as_is, [](World& w) { Restart(w, w.Span(90s, 6min), true); }},
      {loop + "member_restarts", as_is, [](World& w) { Restart(w, w.Span(60s, 6min), false); }},
      {loop + "same_members", classic,
       [](World& w) { w.sim.Every(w.Span(5s, 5min), [&w] { w.group->Rebalance(0s); }); }},
      {loop + "duplicate_instance_id",
       [](World& w) {
         w.shape.protocol = GroupProtocol::kClassic;
         w.shape.static_members = true;
       },
       [](World& w) { w.sim.Every(w.Span(10s, 5min), [&w] { w.group->Replace(0); }); }},
      {loop + "coordinator", as_is,
       [](World& w) {
         w.sim.Every(w.Span(2min, 6min), [&w] {
           w.group->coordinator = (w.group->coordinator % 3) + 1;
           w.group->Crash(0);
           w.sim.After(50s, [&w] { w.group->Start(0); });
         });
       }},
      {"KafkaConsumerRebalanceStuck:busy_member",
       [](World& w) {
         w.shape.protocol = GroupProtocol::kClassic;
         w.shape.poll_timeout = 2h;
       },
       [](World& w) {
         w.group->Hang(0, 2h);
         w.sim.After(w.Span(1s, 3min), [&w] { w.group->Start(100); });
       }},
      {"KafkaTransactionHanging:open_transaction", any_rhythm,
       [](World& w) {
         w.topic->partitions[0].held_at = static_cast<Offset>(w.topic->partitions[0].end);
       }},
  };
}

TEST(Score, HealthyDaysRaiseNoAlarm) {
  const std::uint64_t days = Setting("LAGWATCH_SIM_CASES", 39);
  int alarms = 0;
  for (std::uint64_t seed = Setting("LAGWATCH_SIM_SEED", 1), i = 0; i < days; ++i, ++seed) {
    World world(seed);
    LiveAHealthyDay(world);
    for (const Alert& alert : world.sim.alerts()) {
      if (alert.severity == Severity::kInfo) continue;
      ++alarms;
      ADD_FAILURE() << Say("seed {}, commits every {} or {}, fetches {}, tail {}: {} {}",
                           std::to_string(seed), world.shape.commit_every, world.shape.commit_after,
                           world.shape.fetch_size, world.sim.tailed, alert.explanation.summary,
                           alert.explanation.evidence);
      break;
    }
  }
  std::cout << Say("{} healthy group-days: {} with a false alarm\n", days, alarms);
}

TEST(HealthyDay, AnAutoscalerOnANearlyIdleTopicEvictsNobody) {
  World world(1798217186);
  LiveAHealthyDay(world);
  EXPECT_THAT(world.sim.pages(), testing::IsEmpty());
}

TEST(Fault, APartitionHandedToAHungMemberIsNoSignOfLife) {
  World world(1798229140);
  world.Begin();
  world.sim.Run(world.Span(65min, 2h));
  world.group->cursors[0].heavy = 8min;
  EXPECT_THAT(world.sim.Run(50min).pages(),
              testing::ElementsAre("KafkaConsumerRebalanceLoop:poll_timeout"));
}

TEST(Score, FaultsAreNamed) {
  const std::vector<Fault> faults = Faults();
  const std::uint64_t each =
      (Setting("LAGWATCH_SIM_CASES", 130) + faults.size() - 1) / faults.size();
  std::uint64_t seed = Setting("LAGWATCH_SIM_SEED", 1);
  for (const Fault& fault : faults) {
    std::vector<Duration> delays;
    std::string misses;
    for (std::uint64_t i = 0; i < each; ++i, ++seed) {
      World world(seed);
      fault.prepare(world);
      world.Begin();
      const Time began = world.sim.Run(world.Span(65min, 2h)).now();
      fault.inject(world);
      const std::vector<Alert>& alerts = world.sim.Run(50min).alerts();
      // The one second page that is allowed is a step up to critical.
      const bool once =
          alerts.size() == 1 || (alerts.size() == 2 && alerts[0].kind == alerts[1].kind &&
                                 alerts[0].severity < alerts[1].severity);
      if (once && world.sim.pages().at(0) == fault.expected) {
        delays.push_back(*alerts[0].fired_at - began);
      } else {
        misses += Say("\nseed {}, {}: {}", std::to_string(seed), ToString(world.shape.protocol),
                      ListOf(world.sim.pages()));
      }
    }
    std::ranges::sort(delays);
    std::cout << Say("| `{}` | {} of {} | {} |\n", fault.expected, delays.size(), each,
                     delays.empty() ? 0s : delays[delays.size() / 2]);
    EXPECT_GE(100 * delays.size(), 99 * each) << fault.expected << misses;
  }
}

}  // namespace
}  // namespace lagwatch
