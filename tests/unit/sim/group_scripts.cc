// What happens to groups in production, each as one call.
#include "tests/unit/sim/group.h"

namespace lagwatch {
namespace {

constexpr int kFirstExtraPod = 100;
constexpr Duration kShortestStart = 3s;
constexpr Duration kLongestStart = 15s;

}  // namespace

SimGroup& SimGroup::PoisonAt(Duration time, std::size_t cursor) {
  schedule_.At(time, [=, this] { cursors.at(cursor).poisoned = true; });
  return *this;
}

SimGroup& SimGroup::BlockAt(Duration time, Duration each_record) {
  schedule_.At(time, [=, this] {
    for (Cursor& cursor : cursors) cursor.heavy = each_record;
  });
  return *this;
}

SimGroup& SimGroup::StallAt(Duration time, int pod) {
  schedule_.At(time, [=, this] { Stall(pod); });
  return *this;
}

SimGroup& SimGroup::HangAt(Duration time, int pod, Duration lasting) {
  schedule_.At(time, [=, this] { Hang(pod, lasting); });
  return *this;
}

SimGroup& SimGroup::SpeedAt(Duration time, double speed) {
  schedule_.At(time, [=, this] { spec.speed = speed; });
  return *this;
}

// Each round takes most of the period, and fails at the same record.
SimGroup& SimGroup::RewindLoopAt(Duration time, Duration period) {
  schedule_.At(time, [=, this] {
    rewinding_ = true;
    const auto back = static_cast<Offset>(0.8 * spec.speed * Seconds(period) * spec.members /
                                          static_cast<double>(cursors.size()));
    std::vector<Offset> checkpoints;
    for (Cursor& cursor : cursors) {
      cursor.poisoned = true;
      cursor.bad_record = cursor.position;
      checkpoints.push_back(std::max<Offset>(0, cursor.position - back));
    }
    const auto rewind = [=, this] {
      for (std::size_t i = 0; rewinding_ && i < checkpoints.size(); ++i) {
        if (cursors[i].owner != nullptr) Seek(i, checkpoints[i]);
      }
    };
    rewind();
    schedule_.Every(period, rewind);
  });
  return *this;
}

SimGroup& SimGroup::RecoverAt(Duration time) {
  schedule_.At(time, [this] { Recover(); });
  return *this;
}

SimGroup& SimGroup::StopAt(Duration time) {
  schedule_.At(time, [this] { StopAll(); });
  return *this;
}

SimGroup& SimGroup::StopOneAt(Duration time, int pod) {
  schedule_.At(time, [=, this] { Stop(pod); });
  return *this;
}

SimGroup& SimGroup::StartAt(Duration time) {
  schedule_.At(time, [this] { StartAll(); });
  return *this;
}

SimGroup& SimGroup::DeployAt(Duration time, Duration pace, PodExit exit) {
  const bool new_hosts = random_.Chance(0.5);
  for (int pod = 0; pod < spec.members; ++pod) {
    schedule_.At(time + (pod * pace), [=, this] {
      Restart(pod, exit, random_.Span(kShortestStart, kLongestStart), new_hosts);
    });
  }
  return *this;
}

SimGroup& SimGroup::RestartOneEvery(Duration period, PodExit exit, Duration lasting) {
  schedule_.Every(
      period,
      [=, this] { Restart(spec.members - 1, exit, random_.Span(kShortestStart, kLongestStart)); },
      lasting);
  return *this;
}

// Pods are added in the first half of each period, and taken away in the second.
SimGroup& SimGroup::AutoscaleEvery(Duration period, int extra_pods) {
  schedule_.Every(period, [=, this] {
    for (int i = 0; i < extra_pods; ++i) {
      const Duration turn = i * period / (4 * extra_pods);
      schedule_.After(turn, [=, this] {
        // More pods would undo a stop, or bring back the readers of a topic.
        const bool as_deployed = PodOf(0).deployed && PodOf(spec.members - 1).deployed;
        if (as_deployed) Start(kFirstExtraPod + i, true);
      });
      schedule_.After((period / 2) + turn, [=, this] { Stop(kFirstExtraPod + i); });
    }
  });
  return *this;
}

SimGroup& SimGroup::PauseEvery(Duration period, Duration lasting) {
  schedule_.Every(period, [=, this] {
    paused = true;
    schedule_.After(lasting, [this] { paused = false; });
  });
  return *this;
}

SimGroup& SimGroup::RunEvery(Duration period, Duration lasting) {
  schedule_.After(lasting, [this] { StopAll(); });
  schedule_.Every(period, [=, this] {
    for (int pod = 0; pod < spec.members; ++pod) Start(pod, true);
    schedule_.After(lasting, [this] { StopAll(); });
  });
  return *this;
}

}  // namespace lagwatch
