// Incidents on disk.
#include <gmock/gmock.h>

#include <fstream>

#include "journal/frame.h"
#include "journal/incident_file.h"
#include "journal/journal.h"

namespace lagwatch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Key;
using testing::SizeIs;
using testing::UnorderedElementsAre;

IncidentFiles FilesOf(int count) {
  IncidentFiles files;
  for (int i = 0; i < count; ++i) {
    const Incident incident = {
        .id = ToString(IncidentId{Time(i * 1s), "0123456789"}), .alerts = {{}}, .causes = {{}}};
    files[incident.id] = std::make_shared<const std::string>(PackIncident(incident));
  }
  return files;
}

class IncidentsOnDisk : public testing::Test {
 protected:
  ~IncidentsOnDisk() override { fs::remove_all(folder); }

  Journal& Start() {
    journal.reset();
    journal.emplace(JournalOptions{
        .folder = folder, .warn = [this](const std::string& text) { warnings.push_back(text); }});
    journal->Restore([](RuleState&, const Snapshot&) {});
    return *journal;
  }

  void Keep(const IncidentFiles& files) {
    journal->KeepIncidents(files);
    journal->Flush();
  }

  const fs::path folder = testing::TempDir() + std::to_string(getpid()) + "-incidents";
  std::vector<std::string> warnings;
  std::optional<Journal> journal;
};

TEST_F(IncidentsOnDisk, AllOutlastARestartAndThoseThatAreDroppedGo) {
  Start();
  Keep(FilesOf(200));
  IncidentFiles found = Start().TakeFoundIncidents();
  ASSERT_THAT(found, SizeIs(200));
  Keep(found);
  found.erase(found.begin(), std::prev(found.end()));
  Keep(found);
  EXPECT_THAT(Start().TakeFoundIncidents(), ElementsAre(Key(found.begin()->first)));
  EXPECT_THAT(warnings, SizeIs(0));
}

TEST_F(IncidentsOnDisk, ADamagedOrNewerFileHidesNoOtherAndIsLeftAlone) {
  Start();
  Keep(FilesOf(1));
  std::ofstream(folder / "incidents/cut.lwi") << FilesOf(1).begin()->second->substr(0, 30);
  std::ofstream(folder / "incidents/newer.lwi") << Header("LAGWINCI", kIncidentVersion + 1);
  EXPECT_THAT(Start().TakeFoundIncidents(), SizeIs(1));
  EXPECT_THAT(warnings, UnorderedElementsAre(HasSubstr("cut.lwi is left out: it is cut short"),
                                             HasSubstr("newer.lwi is left out: it has format 2")));
  Keep({});
  EXPECT_TRUE(fs::exists(folder / "incidents/newer.lwi"));
}

TEST_F(IncidentsOnDisk, AFolderThatCannotBeWrittenIsReportedAndTriedAgain) {
  Start();
  std::ofstream(folder / "incidents") << "in the way";
  Keep(FilesOf(2));
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("Incidents are not being saved")));
  fs::remove(folder / "incidents");
  journal->Append(std::make_shared<Snapshot>(), {});
  EXPECT_THAT(Start().TakeFoundIncidents(), SizeIs(2));
}

TEST_F(IncidentsOnDisk, TheyAreWrittenAgainIfTheStateFolderIsDeleted) {
  Start();
  Keep(FilesOf(2));
  fs::remove_all(folder);
  journal->Append(std::make_shared<Snapshot>(), {});
  EXPECT_THAT(Start().TakeFoundIncidents(), SizeIs(2));
}

TEST(IncidentFile, AnyFlippedOrMissingByteIsRefused) {
  const std::string bytes = *FilesOf(1).begin()->second;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] = static_cast<char>(~flipped[i]);
    EXPECT_THROW(UnpackIncident(flipped), JournalError) << i;
    EXPECT_THROW(UnpackIncident(bytes.substr(0, i)), JournalError) << i;
  }
  EXPECT_THROW(UnpackIncident(PackIncident({.id = FilesOf(1).begin()->first})), JournalError);
}

// From the post-mortem test: a rollout, a stuck record, a restart of lagwatch, and a fix.
TEST(IncidentFile, Version1OpensWhole) {
  std::ifstream in("tests/samples/incident-v1.lwi", std::ios::binary);
  const Incident incident = UnpackIncident({std::istreambuf_iterator(in), {}});
  EXPECT_EQ(incident.id, "20261231T074527Z-5a066c65ff");
  EXPECT_EQ(incident.group, Name("billing"));
  EXPECT_EQ(incident.ending, Ending::kResolved);
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(incident.seen_at - incident.onset), 40s);
  EXPECT_THAT(incident.alerts,
              ElementsAre(Field(&IncidentAlert::kind, AlertKind::kPartitionStuck)));
  EXPECT_EQ(LeadingCauseOf(incident).explanation.cause, "poison_record");
  EXPECT_THAT(incident.partitions, ElementsAre(Field(&IncidentPartition::committed, 440)));
  EXPECT_THAT(incident.members, SizeIs(2));
  EXPECT_THAT(incident.events, SizeIs(7));
  EXPECT_THAT(incident.rollouts, ElementsAre(Field(&Rollout::members, 2)));
  EXPECT_EQ(incident.peak_lag, 430);
  EXPECT_THAT(incident.samples, testing::Contains(Field(&IncidentSample::lag, 430)));
  EXPECT_THAT(incident.gaps, SizeIs(1));
}

}  // namespace
}  // namespace lagwatch
