#include "daemon/log/line_queue.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <future>
#include <sstream>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

std::string Notice(std::uint64_t dropped) { return "dropped " + std::to_string(dropped); }

std::string ReadAll(int descriptor) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(descriptor, buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), static_cast<std::size_t>(size));
  close(descriptor);
  return text;
}

TEST(LineQueue, AFullPipeBlocksNobodyAndEachGapIsCountedInItsPlace) {
  constexpr std::uint64_t kLines = 50'000;
  for (const int flags : {0, O_NONBLOCK}) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    fcntl(ends[1], F_SETFL, flags);
    fcntl(ends[1], F_SETPIPE_SZ, 4096);
    LineQueue queue(ends[1], 100'000, Notice);
    for (std::uint64_t i = 0; i < kLines; ++i) queue.Push("line " + std::to_string(i));
    EXPECT_GT(queue.dropped(), 0);
    EXPECT_FALSE(queue.Flush(10ms));

    auto text = std::async(std::launch::async, ReadAll, ends[0]);
    EXPECT_TRUE(queue.Flush(1min));
    queue.Push("line " + std::to_string(kLines));
    EXPECT_TRUE(queue.Flush(1min));
    close(ends[1]);
    std::istringstream lines(text.get());
    std::uint64_t next = 0;
    std::uint64_t said = 0;
    std::string word;
    for (std::uint64_t number = 0; lines >> word >> number;) {
      if (word == "dropped") {
        next += number;
        said += number;
      } else {
        ASSERT_EQ(number, next++);
      }
    }
    EXPECT_EQ(next, kLines + 1);
    EXPECT_EQ(said, queue.dropped());
  }
}

TEST(LineQueue, LinesThatCouldNotBeWrittenAreSaidOnceWritingWorks) {
  const int descriptor = open("/dev/full", O_WRONLY);
  LineQueue queue(descriptor, 100, Notice);
  queue.Push("one");
  queue.Push("two");
  ASSERT_TRUE(queue.Flush(1min));
  EXPECT_EQ(queue.dropped(), 2);

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  dup2(ends[1], descriptor);
  const std::string longer_than_the_queue(200, 'x');
  queue.Push(longer_than_the_queue);
  ASSERT_TRUE(queue.Flush(1min));
  close(descriptor);
  close(ends[1]);
  EXPECT_EQ(ReadAll(ends[0]), "dropped 2\n" + longer_than_the_queue + "\n");
}

}  // namespace
}  // namespace lagwatch
