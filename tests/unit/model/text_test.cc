#include "model/text.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

TEST(RepairUtf8, LeavesValidTextAlone) {
  EXPECT_EQ(RepairUtf8("grüppe-😀 \"a\"\n\uFFFD"), "grüppe-😀 \"a\"\n\uFFFD");
}

TEST(RepairUtf8, MarksBadBytesOverlongFormsAndSurrogates) {
  EXPECT_EQ(RepairUtf8("a\xFF"), "a\uFFFDFF");
  EXPECT_EQ(RepairUtf8("\xC0\x80"), "\uFFFDC0\uFFFD80");
  EXPECT_EQ(RepairUtf8("\xED\xA0\x80"), "\uFFFDED\uFFFDA0\uFFFD80");
}

TEST(RepairUtf8, NeverMergesTwoNames) {
  const std::array pieces = {"\xFF", "\uFFFD", "F", "E", "\xEF", "\xBF", "\xBD", "é", "x"};
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string name;
    for (auto n = random() % 7; n > 0; --n) name += pieces[random() % pieces.size()];
    ASSERT_EQ(RestoreBytes(RepairUtf8(name)), name);
  }
}

TEST(Printable, EscapesWhatWouldSteerATerminal) {
  EXPECT_EQ(Printable("a\n\x1B[2J\xFFé\u009B"), "a\\n\\u001B[2J\\xFFé\\u009B");
}

TEST(Format, DurationsKeepTwoUnits) {
  EXPECT_EQ(FormatDuration(450ms), "450ms");
  EXPECT_EQ(FormatDuration(303s), "5m03s");
  EXPECT_EQ(FormatDuration(26h), "26h");
  EXPECT_EQ(FormatDuration(76h), "3d04h");
}

TEST(Format, CountsAndTimes) {
  EXPECT_EQ(FormatCount(999), "999");
  EXPECT_EQ(FormatCount(-1088104), "-1,088,104");
  EXPECT_EQ(FormatTime(Time(1700000000123ms)), "2023-11-14T22:13:20.123Z");
}

}  // namespace
}  // namespace lagwatch
