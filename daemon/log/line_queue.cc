#include "daemon/log/line_queue.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string_view>

namespace lagwatch {
namespace {

bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written > 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (written < 0 && errno == EAGAIN) {  // The parent made its pipe non-blocking.
      pollfd writable = {.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (written == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

LineQueue::LineQueue(int descriptor, std::size_t most_bytes, Notice notice)
    : descriptor_(descriptor), most_bytes_(most_bytes), notice_(std::move(notice)) {
  // The thread may start before the daemon blocks its signals, and must never be the one to get
  // them: SIGTERM would then kill the process outright.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  thread_ = std::thread([this] { Run(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

LineQueue::~LineQueue() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  lock.unlock();
  changed_.NotifyAll();
  thread_.join();
}

void LineQueue::Push(std::string line) {
  line += '\n';
  line.shrink_to_fit();
  const std::scoped_lock lock(mutex_);
  // A gap lasts until half is free, or a slow reader would get a notice for every line.
  const bool in_gap = !items_.empty() && items_.back().dropped > 0;
  if (bytes_ == 0 || bytes_ + line.size() <= (in_gap ? most_bytes_ / 2 : most_bytes_)) {
    bytes_ += line.size();
    items_.push_back({.line = std::move(line)});
  } else {
    if (!in_gap) items_.emplace_back();
    ++items_.back().dropped;
    ++dropped_;
  }
  changed_.NotifyAll();
}

bool LineQueue::Flush(std::chrono::milliseconds most) {
  std::unique_lock lock(mutex_);
  return changed_.WaitUntil(lock, std::chrono::steady_clock::now() + most,
                            [&] { return items_.empty() && !writing_; });
}

std::uint64_t LineQueue::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

void LineQueue::Run() {
  std::uint64_t unreported = 0;
  std::unique_lock lock(mutex_);
  while (!items_.empty() || !closing_) {
    if (items_.empty()) {
      changed_.NotifyAll();
      changed_.WaitUntil(lock, std::chrono::steady_clock::now() + std::chrono::hours(1),
                         [&] { return !items_.empty() || closing_; });
      continue;
    }
    const Item item = std::move(items_.front());
    items_.pop_front();
    bytes_ -= item.line.size();
    writing_ = true;
    lock.unlock();
    unreported += item.dropped;
    if (unreported > 0 && WriteAll(descriptor_, notice_(unreported) + '\n')) unreported = 0;
    const bool written = WriteAll(descriptor_, item.line);
    lock.lock();
    writing_ = false;
    if (!written) {
      ++unreported;
      ++dropped_;
    }
  }
}

}  // namespace lagwatch
