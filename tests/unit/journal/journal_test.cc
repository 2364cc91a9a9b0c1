#include "journal/journal.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <zlib-ng.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "journal/segment.h"
#include "tests/unit/sim/late_start.h"
#include "tests/unit/sim/simulation.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Half an hour in which groups and topics come, change and get into trouble.
const std::vector<Snapshot>& Recording() {
  static const std::vector<Snapshot> kSnapshots = [] {
    std::vector<Snapshot> snapshots;
    Simulation sim;
    sim.tamper = [&](Snapshot& snapshot) {
      if (snapshots.size() % 50 == 49) snapshot = {.at = snapshot.at, .cluster_id = "sim"};
      snapshots.push_back(snapshot);
    };
    sim.Topic("orders");
    SimGroup& billing = sim.Group("billing");
    sim.Run(3min).Topic("\xFF");
    sim.Group("", {.protocol = GroupProtocol::kConsumer}).cursors[0].poisoned = true;
    billing.cursors[1].heavy = 6min;
    sim.Run(27min);
    return snapshots;
  }();
  return kSnapshots;
}

std::string BytesOf(std::size_t count) {
  std::string bytes = SegmentOpening({});
  for (std::size_t i = 0; i < count; ++i)
    bytes += SegmentRecord(Recording()[i], i == 0 ? Snapshot{} : Recording()[i - 1]);
  return bytes;
}

std::pair<std::vector<Snapshot>, std::optional<std::string>> Read(const std::string& bytes) {
  std::istringstream in(bytes);
  std::vector<Snapshot> read;
  auto damage = ReadSegment(in, "it",
                            {.checkpoint = [](const Checkpoint&) {},
                             .snapshot = [&](const Snapshot& s) { read.push_back(s); }});
  return {read, damage};
}

TEST(Segment, GivesBackEverySnapshot) {
  const auto [read, damage] = Read(BytesOf(Recording().size()));
  EXPECT_EQ(damage, std::nullopt);
  EXPECT_TRUE(read == Recording());
}

TEST(Segment, GivesBackPastsAndAdoptedAlerts) {
  RecordedPast past(Recording());
  LateStart late(Recording(), past, Simulation().options, Recording()[160].at);
  late.active_alerts = {{.labels = {{"alertname", "A"}}, .ends_at = Recording().back().at}};
  std::vector<Snapshot> seen;
  std::string bytes = SegmentOpening({});
  late.observe = [&](const Snapshot& snapshot) {
    bytes += SegmentRecord(snapshot, seen.empty() ? Snapshot{} : seen.back());
    seen.push_back(snapshot);
  };
  late.RunTo(1min);
  ASSERT_EQ(seen.at(1).look_back.groups.size(), 2);
  EXPECT_TRUE(Read(bytes).first == seen);
}

TEST(Segment, CutOrFlippedAnywhereKeepsAllThatComesBefore) {
  const std::string whole = BytesOf(25);
  std::vector<std::size_t> ends;
  for (std::size_t count = 1; count <= 25; ++count) ends.push_back(BytesOf(count).size());
  std::mt19937 random(7);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::size_t at =
        trial < 80 ? static_cast<std::size_t>(trial / 2) : random() % whole.size();
    std::string bytes = whole;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 8)));
    const bool cut = trial % 2 == 0;
    const auto [read, damage] = Read(cut ? whole.substr(0, at) : bytes);
    ASSERT_EQ(std::ssize(read), std::ranges::upper_bound(ends, at) - ends.begin()) << at;
    ASSERT_TRUE(std::equal(read.begin(), read.end(), Recording().begin())) << at;
    ASSERT_TRUE(damage || (cut && (std::ranges::count(ends, at) > 0 || at == BytesOf(0).size())))
        << at;
  }
}

class JournalTest : public testing::Test {
 protected:
  JournalTest() { fs::remove_all(folder); }
  ~JournalTest() override { fs::remove_all(folder); }

  Journal Open(std::uint64_t max_bytes = 1U << 30U) {
    return Journal({.folder = folder,
                    .max_bytes = max_bytes,
                    .warn = [this](const std::string& text) { warnings.push_back(text); }});
  }
  static RuleState Restore(Journal& journal) {
    return journal.Restore(
        [](RuleState& state, const Snapshot& snapshot) { Evaluate(state, snapshot, {}); });
  }
  static void Feed(Journal& journal, RuleState& state, std::span<const Snapshot> snapshots) {
    for (const Snapshot& snapshot : snapshots) {
      journal.Append(std::make_shared<const Snapshot>(snapshot), state);
      Evaluate(state, snapshot, {});
      journal.Flush();
    }
  }
  RuleState Record(std::uint64_t max_bytes = 1U << 30U) {
    Journal journal = Open(max_bytes);
    RuleState state = Restore(journal);
    Feed(journal, state, Recording());
    return state;
  }

  const fs::path folder =
      fs::temp_directory_path() / ("lagwatch-journal-" + std::to_string(getpid()));
  std::vector<std::string> warnings;
};

TEST_F(JournalTest, RestoresTheVeryStateThatItHad) {
  const RuleState state = Record();
  ASSERT_TRUE(std::ranges::any_of(state.groups.at(1).alerts, [](const AlertMemory& memory) {
    return memory.alert.phase == AlertPhase::kFiring;
  }));
  ASSERT_EQ(ListSegments(folder).size(), 2);
  Journal journal = Open();
  EXPECT_TRUE(Restore(journal) == state);
  EXPECT_TRUE(warnings.empty());
}

TEST_F(JournalTest, ALargeClusterGetsShortSegments) {
  RuleState state = {.groups = {{.topics = {{.commits = std::vector<CommitMemory>(100'000)}}}}};
  Journal journal = Open();
  for (int i = 0; i < 45; ++i) {
    journal.Append(std::make_shared<const Snapshot>(), state);
    journal.Flush();
  }
  EXPECT_EQ(ListSegments(folder).size(), 2);
}

TEST_F(JournalTest, FallsBackToTheSegmentBefore) {
  Record();
  fs::resize_file(ListSegments(folder).back(), 30);
  Journal journal = Open();
  EXPECT_EQ(Restore(journal).at, Recording()[119].at);
  EXPECT_THAT(warnings, Contains(HasSubstr("0000000002.lwj is damaged")));
}

TEST_F(JournalTest, KeepsWithinItsSizeAndAge) {
  constexpr std::uint64_t kMost = 20'000;
  const RuleState state = Record(kMost);
  std::uint64_t size = 0;
  for (const fs::path& segment : ListSegments(folder)) {
    size += fs::file_size(segment);
    fs::last_write_time(segment, fs::file_time_type::clock::now() - 200h);
  }
  EXPECT_LE(size, kMost);
  EXPECT_NE(ListSegments(folder).front().stem(), "0000000001");
  Journal journal = Open();
  RuleState restored = Restore(journal);
  EXPECT_TRUE(restored == state);
  Feed(journal, restored, std::span(Recording()).last(1));
  EXPECT_EQ(ListSegments(folder).size(), 2);
}

TEST_F(JournalTest, RefusesASecondProcessAndANewerFormat) {
  {
    const Journal first = Open();
    EXPECT_THAT([&] { Open(); }, ThrowsMessage<JournalError>(HasSubstr("another lagwatch")));
  }
  std::string header("LAGWATCH\x03\0\0\0", 12);
  const std::uint32_t checksum =
      zng_crc32_z(0, reinterpret_cast<const std::uint8_t*>(header.data()), 12);
  header.append(reinterpret_cast<const char*>(&checksum), 4);
  std::ofstream(folder / "0000000001.lwj") << header;
  EXPECT_THAT([&] { Open(); },
              ThrowsMessage<JournalError>(HasSubstr("0000000001.lwj has journal format 3")));
  EXPECT_EQ(fs::file_size(folder / "0000000001.lwj"), 16);
}

TEST_F(JournalTest, SetsAnotherClusterAside) {
  Record();
  Journal journal = Open();
  RuleState state = Restore(journal);
  Feed(journal, state,
       std::vector{Snapshot{.at = Recording().back().at + 10s, .cluster_id = "other"}});
  EXPECT_TRUE(state.groups.empty());
  EXPECT_EQ(ListSegments(folder).size(), 1);
  EXPECT_THAT(warnings, Contains(HasSubstr("another Kafka cluster")));
}

TEST_F(JournalTest, OutlastsAFullDisk) {
  RuleState state;
  {
    Journal journal = Open();
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit tight = {.rlim_cur = 1500, .rlim_max = limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    Feed(journal, state, std::span(Recording()).first(60));
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_FALSE(journal.stats().up);
    EXPECT_GT(journal.stats().dropped_snapshots, 30);
    Feed(journal, state, std::span(Recording()).subspan(60));
    EXPECT_TRUE(journal.stats().up);
  }
  EXPECT_THAT(warnings, Contains(HasSubstr("Monitoring goes on")));
  Journal journal = Open();
  EXPECT_TRUE(Restore(journal) == state);
}

}  // namespace
}  // namespace lagwatch
