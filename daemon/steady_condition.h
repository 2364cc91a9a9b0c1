// A condition variable whose timeouts ignore the wall clock.
//
// A libstdc++ that was built for an old glibc, as conda's is, turns every deadline into wall-clock
// time. A step back of that clock would lengthen the wait by as much.
#pragma once

#include <pthread.h>

#include <chrono>
#include <mutex>

namespace lagwatch {

class SteadyCondition {
 public:
  SteadyCondition() {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition_, &attributes);
    pthread_condattr_destroy(&attributes);
  }
  ~SteadyCondition() { pthread_cond_destroy(&condition_); }
  SteadyCondition(const SteadyCondition&) = delete;
  SteadyCondition& operator=(const SteadyCondition&) = delete;

  void NotifyAll() { pthread_cond_broadcast(&condition_); }

  // Returns `done()`, as soon as it holds or at `deadline`.
  template <typename Done>
  bool WaitUntil(std::unique_lock<std::mutex>& lock, std::chrono::steady_clock::time_point deadline,
                 Done done) {
    const std::chrono::nanoseconds since_boot = deadline.time_since_epoch();
    const timespec at = {.tv_sec = since_boot / std::chrono::seconds(1),
                         .tv_nsec = (since_boot % std::chrono::seconds(1)).count()};
    while (!done()) {
      if (pthread_cond_timedwait(&condition_, lock.mutex()->native_handle(), &at) != 0)
        return done();
    }
    return true;
  }

 private:
  pthread_cond_t condition_{};
};

}  // namespace lagwatch
