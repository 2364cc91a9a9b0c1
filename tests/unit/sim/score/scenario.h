// One seed's world: a group of a random shape, and what is going to happen to it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tests/unit/sim/simulation.h"

namespace lagwatch::score {

struct Scenario {
  // Draws the window, the protocol and the like. Change the fields below, and then call Begin.
  // `only` makes it a streams or a share group, whatever is drawn.
  Scenario(std::uint64_t seed, std::optional<GroupProtocol> only);

  // Makes the topics and the group.
  void Begin();
  // The input of one member, in records a second.
  double Load() const;
  Duration Windows(double count) const { return Scaled(sim.options.window, count); }
  Duration Windows(double low, double high) { return random.Span(Windows(low), Windows(high)); }
  void Tell(std::string sentence) { words.push_back(std::move(sentence)); }

  Simulation sim;
  Random& random;
  const std::optional<GroupProtocol> only_protocol;
  TopicSpec log;
  GroupSpec shape;  // Its `members` counts those of one topic, until Begin.
  std::string group_name = "billing";
  std::vector<std::string> topic_names = {"orders"};
  bool split = false;      // Each member subscribes to one of the topics.
  double headroom = 1;     // A member's speed over its load.
  double least_speed = 5;  // In records a second, however thin the topic.
  double commit_count_seconds =
      0;  // If set, it commits by count: a partition's input of this long.

  SimTopic* topic = nullptr;  // The first.
  SimGroup* group = nullptr;
  std::vector<std::string> words;  // The set-up, for a person.
};

struct Fault {
  using Undo = std::function<void()>;

  std::string_view name;
  std::vector<std::string_view> causes;    // Those that an on-call user would accept.
  std::function<void(Scenario&)> prepare;  // Gives the group a shape that can have this fault.
  std::function<Undo(Scenario&)> inject;
  bool from_the_start = false;
};

std::span<const Fault> Faults();

// Whether a streams or a share group can have it.
bool CanHave(GroupProtocol protocol, const Fault& fault);

// A fault, crossed with nuisances.
struct Incident : Scenario {
  explicit Incident(std::uint64_t seed, std::optional<GroupProtocol> only = {});

  const Fault* fault = nullptr;
  std::vector<std::string_view> causes;  // Of this fault, and of any that is crossed with it.
  Duration onset{};
  Duration lasting{};
  bool recovers = false;
  bool rule_off = false;
  int disturbances = 0;  // Faults and restart loops that are going on.
};

// A day on which no warning or page may fire.
struct HealthyDay : Scenario {
  explicit HealthyDay(std::uint64_t seed, std::optional<GroupProtocol> only = {});

  std::string_view kind;
  bool churn = false;  // Its verdict is checked too, from `learnt_by` on.
  Duration learnt_by{};
  bool guaranteed = true;  // The guarantees apply: it is not meant to stop.
  std::function<bool(const Alert&)> tolerates;
};

}  // namespace lagwatch::score
