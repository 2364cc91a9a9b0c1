// Preloaded by tests, which cannot step the machine's clock. It shifts the wall clock that C++ sees
// by the seconds in the file that $CLOCK_STEP_FILE names. Shifting libc's clock would also shift
// the deadlines that librdkafka hands to the kernel, and hang it in a way that no real step does.
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <fstream>

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  std::time_t step = 0;
  if (const char* path = std::getenv("CLOCK_STEP_FILE")) std::ifstream(path) >> step;
  return time_point(seconds(time.tv_sec + step) + nanoseconds(time.tv_nsec));
}
