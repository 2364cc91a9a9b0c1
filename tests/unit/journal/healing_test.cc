// Whatever happens to the folder or its volume, the journal says so, and then goes on.
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib-ng.h>

#include <fstream>
#include <mutex>

#include "journal/journal.h"
#include "journal/segment.h"
#include "tests/unit/sim/simulation.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Permissions do not bind root.
class Unprivileged {
 public:
  Unprivileged() { EXPECT_TRUE(user_ != 0 || seteuid(65534) == 0); }
  ~Unprivileged() { EXPECT_EQ(seteuid(user_), 0); }

 private:
  uid_t user_ = geteuid();
};

class HealingTest : public testing::Test {
 protected:
  HealingTest() {
    fs::remove_all(root);
    fs::create_directories(root);
    sim.Topic("orders");
    sim.Group("billing");
    sim.judge = [this](const Snapshot& snapshot) {
      journal->Append(std::make_shared<const Snapshot>(snapshot), sim.state);
      journal->Flush();
      return Evaluate(sim.state, snapshot, {});
    };
  }
  ~HealingTest() override {
    journal.reset();
    fs::remove_all(root);
  }

  RuleState Open(bool required = true, Duration patience = 1min) {
    journal.emplace(JournalOptions{.folder = folder,
                                   .required = required,
                                   .patience = patience,
                                   .warn = [this](const std::string& text) {
                                     const std::scoped_lock lock(mutex_);
                                     warnings_ += text + "\n";
                                   }});
    return journal->Restore(
        [](RuleState& state, const Snapshot& now) { Evaluate(state, now, {}); });
  }
  void Poll(int count) { sim.Run(count * 10s); }
  void AddSegments(int count) {
    for (int i = 0; i < count; ++i) {
      journal->Reconfigure({});
      Poll(10);
    }
  }
  void SetFault(const std::string& fault) const { std::ofstream(root / "fault") << fault; }
  std::string warnings() {
    const std::scoped_lock lock(mutex_);
    return warnings_;
  }

  void ExpectDown(const std::string& why) {
    Poll(1);
    EXPECT_FALSE(journal->stats().up);
    EXPECT_GT(journal->stats().errors, 0);
    EXPECT_GT(journal->stats().dropped_snapshots, 0);
    EXPECT_THAT(warnings(), HasSubstr(why));
  }
  // It is up, it has the lock, and a restart loses nothing.
  void ExpectHealed() {
    Poll(8);
    EXPECT_TRUE(journal->stats().up) << warnings();
    EXPECT_THAT([&] { Journal({.folder = folder}); },
                ThrowsMessage<JournalError>(HasSubstr("another lagwatch")));
    EXPECT_TRUE(Open() == sim.state);
  }

  const Unprivileged user;
  const fs::path root =
      fs::temp_directory_path() / ("lagwatch-healing-" + std::to_string(getpid()));
  const fs::path folder = root / "state";
  Simulation sim;
  std::optional<Journal> journal;

 private:
  std::mutex mutex_;
  std::string warnings_;
};

TEST_F(HealingTest, TheFolderIsDeletedRenamedOrReplaced) {
  Open();
  for (const int fault : {0, 1, 2}) {
    Poll(3);
    fault == 0 ? void(fs::remove_all(folder)) : fs::rename(folder, root / std::to_string(fault));
    if (fault == 2) fs::copy(root / "2", folder);
    ExpectDown("was deleted, renamed or replaced");
    EXPECT_EQ(journal->stats().disk_bytes, 0);
    ExpectHealed();
  }
  EXPECT_THAT(warnings(), HasSubstr("is being written again"));
}

TEST_F(HealingTest, TheSegmentIsDeletedOrCut) {
  Open();
  for (const bool cut : {false, true}) {
    Poll(3);
    const fs::path segment = ListSegments(folder).back();
    cut ? fs::resize_file(segment, 10) : void(fs::remove(segment));
    ExpectDown("has deleted or changed " + segment.string());
    ExpectHealed();
  }
}

TEST_F(HealingTest, TheFolderIsReadOnlyForAWhile) {
  Open();
  Poll(3);
  fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
  Poll(20);
  ExpectDown("Permission denied");
  fs::permissions(folder, fs::perms::owner_all);
  ExpectHealed();
}

TEST_F(HealingTest, AFailedSyncIsAFailedWrite) {
  Open();
  Poll(3);
  SetFault("unsynced");
  Poll(20);
  ExpectDown("Input/output error");
  EXPECT_EQ(ListSegments(folder).size(), 1);
  SetFault("");
  ExpectHealed();
}

TEST_F(HealingTest, AFullVolumeCostsTheOldestSegmentsAndNoSnapshot) {
  Open();
  AddSegments(12);
  SetFault("full " + std::to_string(journal->stats().disk_bytes));
  AddSegments(3);
  EXPECT_EQ(journal->stats().dropped_snapshots, 0);
  EXPECT_NE(ListSegments(folder).front().stem(), "0000000001");
  EXPECT_GT(ListSegments(folder).size(), 5);
  EXPECT_THAT(warnings(), HasSubstr("is full"));
  ExpectHealed();
}

TEST_F(HealingTest, AVolumeThatOneSegmentFillsGoesOn) {
  Open();
  Poll(60);
  SetFault("full " + std::to_string(journal->stats().disk_bytes));
  ExpectDown("No space left");
  ExpectHealed();
}

TEST_F(HealingTest, AVolumeWithNoRoomAtAllKeepsTheLastCheckpoint) {
  Open();
  AddSegments(2);
  journal->Reconfigure({});
  Poll(1);
  SetFault("full 0");
  Poll(20);
  ExpectDown("No space left");
  EXPECT_EQ(ListSegments(folder).size(), 1);
  SetFault("");
  ExpectHealed();
}

TEST_F(HealingTest, AVolumeThatHangsIsDownAndHoldsNobodyUp) {
  Open(true, 2s);
  Poll(3);
  SetFault("hang");
  Poll(20);
  ExpectDown("is not answering");
  SetFault("");
  while (!journal->stats().up) usleep(1000);
  ExpectHealed();
}

TEST_F(HealingTest, AVolumeThatHangsAtTheStartIsRefusedOrWaitedOut) {
  SetFault("hang");
  EXPECT_THAT([&] { Open(true, 100ms); }, ThrowsMessage<JournalError>(HasSubstr("not answering")));
  Open(false, 100ms);
  ExpectDown("is not answering");
  SetFault("");
  while (!journal->stats().up) Poll(1);
  EXPECT_FALSE(ListSegments(folder).empty());
}

TEST_F(HealingTest, StrayEntriesAreLeftAlone) {
  fs::create_directories(folder / "0000000001.lwj/inside");
  mkfifo((folder / "0000000002.lwj").c_str(), 0600);
  fs::create_symlink("nowhere", folder / "0000000003.lwj");
  std::ofstream(folder / "0000000004.lwj") << "unreadable";
  fs::permissions(folder / "0000000004.lwj", fs::perms::none);
  mkfifo((folder / "0000000005.lwj").c_str(), 0600);
  Open();
  ExpectHealed();
  EXPECT_EQ(ListSegments(folder).back().stem(), "0000000006");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 6);
}

TEST_F(HealingTest, SegmentsAreRenumberedWhenTheNumbersRunOut) {
  Open();
  AddSegments(2);
  fs::rename(folder / "0000000002.lwj", folder / "9999999999.lwj");
  EXPECT_TRUE(Open() == sim.state);
  AddSegments(2);
  ExpectHealed();
  EXPECT_EQ(ListSegments(folder).back().stem(), "0000000004");
}

TEST_F(HealingTest, AWrongDateNeitherKeepsASegmentNorCostsTheOthers) {
  Open();
  AddSegments(5);
  const auto now = fs::file_time_type::clock::now();
  const std::vector<fs::path> segments = ListSegments(folder);
  fs::last_write_time(segments[0], now + 720h);
  fs::last_write_time(segments[1], now - 200h);
  fs::last_write_time(segments[3], now - 480'000h);
  AddSegments(1);
  EXPECT_EQ(ListSegments(folder).front(), segments[2]);
  EXPECT_EQ(ListSegments(folder).size(), 4);
}

TEST_F(HealingTest, ASidecarWaitsForAFolderThatIsAFileOrCannotBeMade) {
  std::ofstream(folder) << "a file";
  EXPECT_THROW(Open(), JournalError);
  Open(false);
  EXPECT_FALSE(journal->stats().up);
  ExpectDown("Not a directory");
  fs::remove(folder);
  fs::permissions(root, fs::perms::owner_read | fs::perms::owner_exec);
  Poll(10);
  ExpectDown("No such file");
  fs::permissions(root, fs::perms::owner_all);
  ExpectHealed();
}

TEST_F(HealingTest, ASidecarWaitsForTheLockAndSetsAnotherClustersJournalAside) {
  std::optional<Journal> other(std::in_place, JournalOptions{.folder = folder});
  other->Append(std::make_shared<const Snapshot>(Snapshot{.cluster_id = "other"}), {});
  other->Flush();
  Open(false);
  Poll(10);
  ExpectDown("another lagwatch");
  EXPECT_EQ(ListSegments(folder).size(), 1);
  other.reset();
  ExpectHealed();
  EXPECT_THAT(warnings(), HasSubstr("another Kafka cluster"));
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(folder), {}), 3);
}

TEST_F(HealingTest, ASidecarNeverTouchesANewerFormat) {
  fs::create_directories(folder);
  std::string header("LAGWATCH\x03\0\0\0", 12);
  const std::uint32_t checksum =
      zng_crc32_z(0, reinterpret_cast<const std::uint8_t*>(header.data()), 12);
  header.append(reinterpret_cast<const char*>(&checksum), 4);
  std::ofstream(folder / "0000000001.lwj") << header;
  std::ofstream(folder / "0000000002.lwj") << "torn";
  Open(false);
  Poll(20);
  ExpectDown("has journal format 3");
  EXPECT_EQ(ListSegments(folder).size(), 2);
  EXPECT_EQ(fs::file_size(folder / "0000000001.lwj"), 16);
  fs::remove_all(folder);
  ExpectHealed();
}

}  // namespace
}  // namespace lagwatch
