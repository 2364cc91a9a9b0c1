// Keeps glibc from holding memory that lagwatch no longer uses, which counts against the pod.
#pragma once

#include <cstdint>

#include "model/snapshot.h"

namespace lagwatch {

// Call it before any thread starts.
void ConfigureAllocator();

// Call it after each poll. `polls` counts them.
void ReturnFreeMemory(const Snapshot& snapshot, std::int64_t polls);

}  // namespace lagwatch
