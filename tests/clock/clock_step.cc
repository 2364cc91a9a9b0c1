// Preloaded by tests, which cannot step the machine's clock. It shifts the wall clock that C++ sees
// by the seconds in the file that $CLOCK_STEP_FILE names. libfaketime would also shift the
// deadlines that librdkafka hands to the kernel, and hang it in a way that no real step does.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>

extern "C" int SteppedClock(clockid_t clock, timespec* time) __asm__("clock_gettime");

int SteppedClock(clockid_t clock, timespec* time) {
  const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const char* path = clock == CLOCK_REALTIME ? std::getenv("CLOCK_STEP_FILE") : nullptr;
  std::time_t step = 0;
  if (path != nullptr && std::ifstream(path) >> step) time->tv_sec += step;
  return status;
}
