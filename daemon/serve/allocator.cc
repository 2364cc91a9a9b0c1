#include "daemon/serve/allocator.h"

#include <malloc.h>

namespace lagwatch {

void ConfigureAllocator() {
  // librdkafka has a thread for each broker, and glibc would keep a heap for each thread.
  mallopt(M_ARENA_MAX, 2);
  // Left to itself, glibc raises this to the largest buffer yet, and then keeps such buffers' room.
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
}

// glibc keeps what a start or a burst has freed. What is given back costs page faults in the next
// poll, which add up only on a large cluster.
void ReturnFreeMemory(const Snapshot& snapshot, std::int64_t polls) {
  constexpr std::size_t kFewGroups = 100;
  constexpr int kPollsApart = 30;
  const bool starting = snapshot.look_back.state == LookBackState::kReading;
  if (starting || snapshot.groups.size() <= kFewGroups || polls % kPollsApart == 0) malloc_trim(0);
}

}  // namespace lagwatch
