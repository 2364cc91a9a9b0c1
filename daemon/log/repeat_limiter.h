// Lets each kind of event through once a period, and counts the rest. Not thread-safe.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace lagwatch {

class RepeatLimiter {
 public:
  using Clock = std::chrono::steady_clock;

  // Kinds may quote Kafka, so there is no end to them. Those past this many count as one.
  static constexpr std::size_t kMostKinds = 256;

  explicit RepeatLimiter(Clock::duration period) : period_(period) {}

  // Empty if the event is to be left out. Otherwise, how many were since the last one let through.
  std::optional<std::int64_t> Admit(std::string_view kind, Clock::time_point now);

 private:
  struct Seen {
    Clock::time_point quiet_until;
    std::int64_t left_out = 0;
  };

  Clock::duration period_;
  std::map<std::string, Seen, std::less<>> kinds_;
};

}  // namespace lagwatch
