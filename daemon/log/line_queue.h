// Writes lines to a file descriptor, in order, from a thread of its own, so that a reader that is
// slow or has stopped holds nobody up. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "daemon/steady_condition.h"

namespace lagwatch {

class LineQueue {
 public:
  // Makes the line that is written in place of that many dropped ones.
  using Notice = std::function<std::string(std::uint64_t dropped)>;

  LineQueue(int descriptor, std::size_t most_bytes, Notice notice);
  // Waits for the reader to take everything.
  ~LineQueue();

  // Drops the line if the queue is full. It has no newline yet.
  void Push(std::string line);

  // Waits until everything is written. False if it is not after `most`.
  bool Flush(std::chrono::milliseconds most);

  // Lines that found the queue full, or could not be written.
  std::uint64_t dropped() const;

 private:
  struct Item {
    std::string line;           // Empty for a gap.
    std::uint64_t dropped = 0;  // The lines that a gap stands for.
  };

  void Run();

  const int descriptor_;
  const std::size_t most_bytes_;
  const Notice notice_;
  mutable std::mutex mutex_;
  SteadyCondition changed_;
  std::deque<Item> items_;
  std::size_t bytes_ = 0;
  std::uint64_t dropped_ = 0;
  bool writing_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace lagwatch
