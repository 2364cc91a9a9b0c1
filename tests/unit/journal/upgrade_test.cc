// One incident on real Kafka, in each format. tests/e2e/capture_state_folder.py had lagwatch 0.1.0
// write the format 1 files, and the figures here are those that it showed.
#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "journal/segment.h"
#include "model/text.h"
#include "rules/engine.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr const char* kSequel = "tests/samples/state-v1-sequel.lwj";

Report Judge(RuleState& state, const Snapshot& snapshot) {
  return Evaluate(state, snapshot, {.interval = 1s, .window = 30s});
}

struct Segment {
  RuleState state;
  std::vector<Snapshot> snapshots;
};

Segment Load(const fs::path& path) {
  Segment segment;
  EXPECT_EQ(
      ReadSegment(path,
                  {.checkpoint = [&](Checkpoint start) { segment.state = std::move(start.state); },
                   .snapshot = [&](const Snapshot& one) { segment.snapshots.push_back(one); }}),
      std::nullopt);
  return segment;
}

int FormatOf(const fs::path& path) { return std::ifstream(path).seekg(8).get(); }

void ExpectTheIncident(const Report& report) {
  SCOPED_TRACE(FormatTime(report.at));
  std::set<std::string> firing;
  for (const Alert& alert : report.alerts) {
    if (alert.phase == AlertPhase::kPending || alert.severity == Severity::kInfo) continue;
    EXPECT_EQ(alert.phase, AlertPhase::kFiring);
    EXPECT_FALSE(alert.causes.empty());
    firing.insert(std::string(alert.group.value_or(Name()).view()) + " " +
                  std::string(ToString(alert.kind)) + " " + FormatTime(*alert.fired_at));
  }
  EXPECT_THAT(firing, ElementsAre("looping KafkaConsumerRebalanceLoop 2026-12-26T16:46:14.744Z",
                                  "stopped KafkaGroupStopped 2026-12-26T16:44:59.921Z",
                                  "stuck KafkaPartitionStuck 2026-12-26T16:45:30.870Z"));
  ASSERT_EQ(report.groups.size(), 4);
  for (const GroupReport& group : report.groups) {
    const SharedArray<LagSample>& history = group.topics.at(0).history;
    ASSERT_GE(history.size(), 80) << group.name.view();
    EXPECT_EQ(FormatTime(history.front().at), "2026-12-26T16:43:27.774Z");
  }
  const MembershipHistory& looping = FindNamed(report.groups, "looping")->membership;
  EXPECT_GE(looping.rebalances, 10);
  ASSERT_FALSE(looping.timeline.empty());
  EXPECT_LT(FormatTime(looping.timeline.front().at), "2026-12-26T16:46");
}

class Upgrade : public testing::Test {
 protected:
  Upgrade() {
    fs::remove_all(folder);
    fs::copy("tests/samples/state-v1", folder);
  }
  ~Upgrade() override { fs::remove_all(folder); }

  Journal Open() const {
    return Journal({.folder = folder,
                    .settings = {.interval = 1s, .window = 30s},
                    .warn = [](const std::string& text) { ADD_FAILURE() << text; }});
  }

  const fs::path folder =
      fs::temp_directory_path() / ("lagwatch-upgrade-" + std::to_string(getpid()));
};

TEST_F(Upgrade, AFormat1FolderOpensWithItsAlertsAndHistory) {
  ASSERT_EQ(FormatOf(ListSegments(folder).back()), 1);
  Report last;
  Open().Restore([&](RuleState& state, const Snapshot& one) { last = Judge(state, one); });
  ExpectTheIncident(last);
  EXPECT_EQ(FindNamed(last.groups, "healthy")->verdict, Verdict::kHealthy);
}

TEST_F(Upgrade, AFormat1FolderGoesOnInFormat2WithTheSameAlerts) {
  RuleState state;
  {
    Journal journal = Open();
    state = journal.Restore(Judge);
    for (const Snapshot& snapshot : Load(kSequel).snapshots) {
      journal.Append(std::make_shared<const Snapshot>(snapshot), state);
      journal.Flush();
      ExpectTheIncident(Judge(state, snapshot));
      if (HasFailure()) return;
    }
  }
  std::vector<int> formats;
  for (const fs::path& segment : ListSegments(folder)) formats.push_back(FormatOf(segment));
  EXPECT_THAT(formats, ElementsAre(1, 1, 1, 2));
  EXPECT_TRUE(Open().Restore(Judge) == state);
}

TEST(Samples, Version2OpensWithItsAlertsAndHistory) {
  const fs::path path = "tests/samples/journal-v2.lwj";
  ASSERT_EQ(FormatOf(path), 2);
  auto [state, snapshots] = Load(path);
  ASSERT_GE(snapshots.size(), 50);
  EXPECT_TRUE(std::ranges::equal(
      snapshots, std::span<const Snapshot>(Load(kSequel).snapshots).last(snapshots.size())));
  for (const Snapshot& snapshot : snapshots) {
    ExpectTheIncident(Judge(state, snapshot));
    if (HasFailure()) return;
  }
}

TEST(Samples, Version2OpensWithItsPasts) {
  auto [state, snapshots] = Load("tests/samples/journal-v2-look-back.lwj");
  Report report;
  for (const Snapshot& snapshot : snapshots)
    report = Evaluate(state, snapshot, {.interval = 500ms, .window = 15s});
  ASSERT_LT(report.watched_for, 10s);
  std::set<std::string> causes;
  for (const Alert& alert : report.alerts) {
    if (alert.phase == AlertPhase::kFiring) causes.insert(alert.explanation.cause);
  }
  EXPECT_THAT(causes, ElementsAre("busy_member", "no_members", "poison_record", "poll_timeout",
                                  "skewed_input"));
}

}  // namespace
}  // namespace lagwatch
