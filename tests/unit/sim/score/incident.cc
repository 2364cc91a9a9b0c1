// Crosses a fault with nuisances. Seeds in a row go through every pair of a fault and a nuisance,
// and each further nuisance comes by chance.
#include <array>

#include "model/phrase.h"
#include "tests/unit/sim/score/scenario.h"

namespace lagwatch::score {
namespace {

constexpr double kFurtherNuisanceChance = 0.1;
constexpr double kRecoveryChance = 0.4;
constexpr double kDelayConsumerChance = 0.05;

const Fault& FaultOf(std::uint64_t seed, std::optional<GroupProtocol> only) {
  std::vector<const Fault*> possible;
  for (const Fault& fault : Faults()) {
    if (!only || CanHave(*only, fault)) possible.push_back(&fault);
  }
  return *possible[seed % possible.size()];
}

// Injects the fault at `from`, and undoes it at `until`.
void Plan(Incident& s, const Fault& fault, Duration from, Duration until) {
  s.causes.insert(s.causes.end(), fault.causes.begin(), fault.causes.end());
  s.sim.At(from, [&s, &fault, until] {
    s.sim.Note(Say("FAULT {}", fault.name));
    ++s.disturbances;
    s.sim.At(until, [&s, &fault, undo = fault.inject(s)] {
      s.sim.Note(Say("END OF {}", fault.name));
      --s.disturbances;
      undo();
    });
  });
}

// From a little before the fault until it has been going on for a while.
Duration AroundTheFault(Incident& s) {
  const Duration at = s.random.Span(s.onset - s.Windows(1), s.onset + Scaled(s.lasting, 0.7));
  return std::max(at, s.Windows(1));
}

void NoNuisance(Incident&) {}

void RestartingPod(Incident& s) {
  const Duration period = s.random.Pick({s.random.Span(3min, 20min), Duration(12min)});
  const PodExit exit = s.random.Pick({PodExit::kClean, PodExit::kKill});
  const Duration until = s.random.Chance(0.5) ? s.onset + s.lasting : kForever;
  s.group->RestartOneEvery(period, exit, until);
  ++s.disturbances;
  s.sim.At(until, [&s] { --s.disturbances; });
  s.causes.emplace_back(exit == PodExit::kKill ? "session_timeout" : "member_restarts");
  s.Tell(
      Say("The last pod {} every {}.", exit == PodExit::kKill ? "is killed" : "restarts", period));
}

void Deploys(Incident& s) {
  const Duration pace = s.random.Span(20s, 90s);
  Duration at = AroundTheFault(s);
  for (int left = s.random.Int(1, 3); left > 0; --left) {
    s.group->DeployAt(at, pace);
    s.Tell(Say("A rolling deploy begins at {}.", at));
    at += (s.shape.members * pace) + s.random.Span(7min, 30min);
  }
}

// A static member that is scaled away cannot be told from one that keeps crashing.
void Autoscaling(Incident& s) {
  if (s.shape.static_members) return;
  const Duration period = s.random.Span(6min, 30min);
  s.group->AutoscaleEvery(period, s.random.Int(1, 3));
  s.Tell(Say("It scales up and down every {}.", period));
}

void SlowMember(Incident& s) {
  const double share = s.random.Real(0.5, 1.3);
  const Duration at = AroundTheFault(s);
  s.sim.At(at, [&s, share] { s.group->pods[s.shape.members - 1].slowdown = s.headroom / share; });
  s.sim.At(s.onset + s.lasting, [&s] { s.group->pods[s.shape.members - 1].slowdown = 1; });
  s.causes.insert(s.causes.end(), {"slow_member", "slow_consumers"});
  s.Tell(Say("From {} the last pod is {} times slower.", at, s.headroom / share));
}

void SecondFault(Incident& s) {
  const std::string_view name = s.random.Pick<std::string_view>(
      {"poison_any_shape", "member_stalled", "slow_consumers", "input_surge", "stopped"});
  if (name == s.fault->name) return;
  const Duration from = AroundTheFault(s);
  const Duration until = s.random.Chance(0.3) ? kForever : from + s.Windows(2, 8);
  Plan(s, *std::ranges::find(Faults(), name, &Fault::name), from, until);
  s.Tell(Say("A second fault, {}, begins at {}.", name, from));
}

void KafkaOutage(Incident& s) {
  const Duration at = AroundTheFault(s);
  const Duration down = s.random.Span(30s, s.random.Pick<Duration>({3min, 30min}));
  s.sim.KafkaDownAt(at, down, s.random.Chance(0.5));
  s.lasting += down;
  s.Tell(Say("Kafka is down from {} for {}.", at, down));
}

void LagwatchRestart(Incident& s) {
  const Duration at = AroundTheFault(s);
  const Duration down = s.random.Span(15s, s.random.Pick<Duration>({2min, 20min, 2h}));
  s.sim.LagwatchDownAt(at, down);
  s.lasting += down;
  s.Tell(Say("lagwatch is down from {} for {}.", at, down));
}

void RuleOff(Incident& s) {
  using enum AlertKind;
  const AlertKind kind =
      s.random.Pick({kPartitionStuck, kPartitionStuck, kGroupStopped, kRebalanceLoop,
                     kRebalanceStuck, kHotPartition, kLagGrowing, kMemberHung});
  s.sim.policy[kind].enabled = false;
  s.rule_off = true;
  s.Tell(Say("{} is off.", ToString(kind)));
}

// The two that lengthen the incident come before those that end with it.
constexpr std::array kNuisances = {NoNuisance,    KafkaOutage, LagwatchRestart,
                                   RestartingPod, Deploys,     Autoscaling,
                                   SlowMember,    SecondFault, RuleOff};

}  // namespace

Incident::Incident(std::uint64_t seed, std::optional<GroupProtocol> only)
    : Scenario(seed, only), fault(&FaultOf(seed, only)) {
  if (random.Chance(kDelayConsumerChance)) shape.delay = random.Span(5min, 15min);
  fault->prepare(*this);
  Begin();

  const Duration gap = std::max(shape.commit_every, FromSeconds(commit_count_seconds));
  const Duration learning = std::max({Windows(3), 6 * gap, 3 * shape.delay}) + shape.delay;
  onset = fault->from_the_start ? 0s : learning + Windows(0, 3);
  lasting = std::max(Windows(3), (3 * gap) + shape.delay + Windows(1)) + Windows(2, 7);
  if (fault->from_the_start) lasting += learning;
  recovers = random.Chance(kRecoveryChance);
  if (recovers) lasting = Scaled(lasting, random.Real(0.4, 1));

  const std::size_t chosen = seed / Faults().size() % kNuisances.size();
  for (std::size_t i = 0; i < kNuisances.size(); ++i) {
    if (random.Chance(kFurtherNuisanceChance) || i == chosen) kNuisances[i](*this);
  }
  Plan(*this, *fault, onset, recovers ? onset + lasting : kForever);
  Tell(Say("The fault, {}, begins at {} and {}.", fault->name, onset,
           recovers ? Say("ends at {}", onset + lasting) : "never ends"));
}

}  // namespace lagwatch::score
