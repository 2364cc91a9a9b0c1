// Takes signals synchronously, on a thread that asks for them.
#pragma once

#include <csignal>

#include "model/time.h"

namespace lagwatch {

class Signals {
 public:
  // Make it before any other thread starts, so that they all inherit the mask.
  Signals() {
    sigemptyset(&set_);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&set_, number);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
    // A peer that hangs up, or a file size limit, is an error to handle and no reason to die.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
  }

  // SIGINT, SIGTERM or SIGHUP, or 0 if none came in time.
  int Await(Duration most) const {
    const auto millis = most.count() < 0 ? 0 : most.count();
    const timespec timeout = {.tv_sec = millis / 1000, .tv_nsec = millis % 1000 * 1'000'000};
    const int number = sigtimedwait(&set_, nullptr, &timeout);
    return number < 0 ? 0 : number;
  }

  // Whether SIGINT or SIGTERM awaits. It stays for Await.
  static bool StopIsPending() {
    sigset_t pending{};
    sigpending(&pending);
    return sigismember(&pending, SIGINT) == 1 || sigismember(&pending, SIGTERM) == 1;
  }

 private:
  sigset_t set_{};
};

}  // namespace lagwatch
