// Seeded random numbers (SplitMix64) that are the same with every compiler and standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "model/time.h"

namespace lagwatch {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = Next(); }

  std::uint64_t Next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  double Unit() { return static_cast<double>(Next() >> 11U) * 0x1p-53; }
  bool Chance(double share) { return Unit() < share; }
  double Real(double low, double high) { return low + ((high - low) * Unit()); }
  // Every order of magnitude is as likely as another.
  double Magnitude(double low, double high) { return low * std::pow(high / low, Unit()); }
  // Both ends are included.
  int Int(int low, int high) { return low + static_cast<int>(Unit() * (high - low + 1)); }
  Duration Span(Duration low, Duration high) {
    return std::chrono::round<std::chrono::seconds>(low + Scaled(high - low, Unit()));
  }
  template <typename T>
  T Pick(std::initializer_list<T> items) {
    return items.begin()[Int(0, static_cast<int>(items.size()) - 1)];
  }

 private:
  std::uint64_t state_;
};

}  // namespace lagwatch
