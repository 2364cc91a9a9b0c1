// The simulation's clock, what is due on it, and a log of what has happened.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/time.h"

namespace lagwatch {

using namespace std::chrono_literals;

inline constexpr Duration kForever = 100'000h;

class Schedule {
 public:
  using Action = std::function<void()>;
  struct Event {
    Duration at;
    std::string text;
  };

  explicit Schedule(Time began) : began_(began), now_(began) {}

  Time began() const { return began_; }
  Time now() const { return now_; }
  Duration elapsed() const { return now_ - began_; }
  const std::vector<Event>& events() const { return events_; }

  // `At` counts from the start of the simulation, and the other two from now.
  void At(Duration time, Action action) { due_.emplace(began_ + time, std::move(action)); }
  void After(Duration delay, Action action) { At(elapsed() + delay, std::move(action)); }
  void Every(Duration period, Action action, Duration lasting = kForever) {
    if (lasting < period) return;
    After(period, [this, period, lasting, action = std::move(action)] {
      action();
      Every(period, action, lasting - period);
    });
  }

  void Note(std::string text) { events_.push_back({.at = elapsed(), .text = std::move(text)}); }

 protected:
  void Advance(Duration step) {
    now_ += step;
    while (!due_.empty() && due_.begin()->first <= now_) due_.extract(due_.begin()).mapped()();
  }

 private:
  Time began_;
  Time now_;
  std::multimap<Time, Action> due_;
  std::vector<Event> events_;
};

}  // namespace lagwatch
