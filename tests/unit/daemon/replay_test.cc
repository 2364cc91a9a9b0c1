#include "daemon/replay/replay.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "journal/segment.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;
using testing::HasSubstr;

Json Replay(const std::string& path, const std::map<std::string, std::string>& flags = {}) {
  ConfigSources sources;
  for (const auto& [key, text] : flags) {
    sources.flags.push_back({.kind = Value::Kind::kText, .key = key, .text = text});
  }
  std::ostringstream out;
  RunReplay({.path = path, .json = true}, sources, out, out);
  return Json::parse(out.str())["alerts"];
}

// An hour of a group that has never been seen alive, with records waiting.
void RecordDormantGroup(const std::string& path) {
  std::ofstream out(path, std::ios::binary);
  out << SegmentOpening({});
  for (Snapshot before; before.at < Time(1h);) {
    const Time at = before.at + 10s;
    const Reading end = {.offset = 1000 + (at.time_since_epoch() / 1s), .at = at};
    const Snapshot now = {
        .at = at,
        .metadata_at = at,
        .topics = {{.name = Name("orders"),
                    .layout = {{.leader = 1, .replicas = {1}, .isr = {1}}},
                    .offsets = {{.end = end}}}},
        .groups_complete = true,
        .groups = {{.name = Name("retired"),
                    .protocol = GroupProtocol::kClassic,
                    .described_at = at,
                    .state = GroupState::kEmpty,
                    .commits_at = at,
                    .commits = {{.name = Name("orders"), .partitions = {{.offset = 10}}}}}}};
    out << SegmentRecord(now, before);
    before = now;
  }
}

TEST(Replay, SelectingAGroupDoesNotExpectItToRun) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-dormant.lwj";
  RecordDormantGroup(path);
  EXPECT_EQ(Replay(path), Json::array());
  EXPECT_EQ(Replay(path, {{"group", "retired"}}), Json::array());
  EXPECT_EQ(Replay(path, {{"group", "retired"}, {"expect", "always"}})[0]["name"],
            "KafkaGroupStopped");
  std::filesystem::remove(path);
}

TEST(Replay, SelectingAGroupGivesItsAlertsAsTheyWere) {
  const std::string path = "tests/samples/journal-v1.lwj";
  std::map<std::string, Json> by_group;
  for (const Json& alert : Replay(path)) {
    if (alert["group"].is_string()) by_group[alert["group"]].push_back(alert);
    EXPECT_FALSE(alert["causes"].empty());
  }
  ASSERT_GT(by_group.size(), 1);
  for (const auto& [group, alerts] : by_group) EXPECT_EQ(Replay(path, {{"group", group}}), alerts);
}

std::string Printed(ReplayOptions options) {
  if (options.path.empty()) options.path = "tests/samples/journal-v1.lwj";
  std::ostringstream out;
  std::ostringstream err;
  RunReplay(options, {}, out, err);
  return out.str();
}

TEST(Replay, ItSaysWhatItCovered) {
  const Json all = Json::parse(Printed({.json = true}));
  EXPECT_EQ(all["snapshots"], 111);
  EXPECT_THAT(Printed({}), HasSubstr(Say("Replayed {} to {}", all["from"].get<std::string>(),
                                         all["to"].get<std::string>())));
  const Json last = Json::parse(Printed({.from = "10s", .json = true}));
  EXPECT_GT(last["from"], all["from"]);
  EXPECT_EQ(last["to"], all["to"]);
}

TEST(Replay, AComparisonShowsAlertsThatMoveOrChangeLabels) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-other.yaml";
  std::ofstream(path) << "rules: {KafkaHotPartition: {for: 17s}}\n"
                         "overrides: [{group: /slow.*/, labels: {team: shop}}]";
  const Json result = Json::parse(Printed({.compare = path, .json = true}));
  EXPECT_EQ(result["added"].size() + result["removed"].size(), 0);
  EXPECT_EQ(result["changed"].size(), 2);
  EXPECT_THAT(Printed({.compare = path}),
              testing::AllOf(testing::ContainsRegex("Changed: fires .* later"),
                             HasSubstr("Changed: team is \"shop\", and was absent."),
                             HasSubstr("of which it changes 2")));
  std::filesystem::remove(path);
}

TEST(Replay, AnExportToStandardOutputReplaysToTheSameReport) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-piped.lwj";
  std::ofstream(path, std::ios::binary) << Printed({.export_path = "-"});
  const std::string report = Printed({.report = true});
  EXPECT_THAT(report,
              testing::AllOf(HasSubstr("| Group | hot-key |"), HasSubstr("### skewed_input")));
  EXPECT_EQ(Printed({.path = path, .report = true}), report);
  EXPECT_FALSE(std::filesystem::exists("-"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace lagwatch
