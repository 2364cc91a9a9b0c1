// The record of an incident: what it holds, and how it outlasts a restart and keeps to its budget.
#include "daemon/incidents/book.h"

#include "daemon/api/api.h"
#include "daemon/api/views.h"
#include "daemon/incidents/post_mortem.h"
#include "journal/incident_file.h"
#include "rules/tuning.h"
#include "tests/unit/sim/matchers.h"

namespace lagwatch {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

class Incidents : public testing::Test {
 protected:
  Incidents() {
    sim.judge = [this](const Snapshot& snapshot) {
      latest = {.snapshot = snapshot, .report = Evaluate(sim.state, snapshot, sim.options)};
      book->Follow(latest, sim.options);
      if (auto changed = book->Settle(budget, snapshot.at)) files = std::move(*changed);
      return latest.report;
    };
  }

  // As after a kill: it has what was last saved.
  void Restart() {
    book = std::make_unique<IncidentBook>();
    book->Adopt(files);
  }

  // Oldest first.
  std::vector<Incident> All() const {
    std::vector<Incident> all;
    for (const Incident& head : book->List([](auto&) { return true; }, 0, 1000).heads) {
      all.push_back(book->Find(head.id, {}).value());
    }
    std::ranges::sort(all, {}, &Incident::id);
    return all;
  }

  Incident Only() const {
    EXPECT_THAT(All(), SizeIs(1)) << testing::PrintToString(sim);
    return All().at(0);
  }

  api::Json Ask(const std::string& route) const {
    return api::Json::parse(ServeApi("/api/v1/" + route, &latest, {.incidents = book.get()})->body);
  }

  double MinutesAt(Time time) const { return Seconds(time - sim.began()) / 60; }

  Simulation sim;
  SimTopic& orders = sim.Topic("orders", {.partitions = 6, .records_per_second = 120});
  std::unique_ptr<IncidentBook> book = std::make_unique<IncidentBook>();
  IncidentBudget budget = {.max_age = 30 * 24h, .max_bytes = 1U << 20U};
  IncidentFiles files;
  Publication latest;
};

TEST_F(Incidents, AStuckRecordIsToldFromItsOnsetToItsEnd) {
  SimGroup& group = sim.Group("billing").DeployAt(55min).PoisonAt(1h, 2).RecoverAt(90min);
  sim.Run(80min);
  const Offset stuck_at = *group.cursors[2].committed;
  EXPECT_EQ(Only().ending, Ending::kOpen);
  sim.Run(1h);

  const Incident incident = Only();
  EXPECT_EQ(incident.id, sim.alerts().at(0).incident);
  EXPECT_EQ(incident.ending, Ending::kResolved);
  EXPECT_NEAR(MinutesAt(incident.onset), 60, 0.5);
  EXPECT_EQ(incident.alerted_at(), sim.alerts().at(0).fired_at);
  EXPECT_EQ(incident.ended_at(), sim.resolved().back().resolved_at);
  EXPECT_NEAR(Seconds(*incident.peak_delay), 30 * 60, 60);
  EXPECT_NEAR(static_cast<double>(*incident.peak_lag), 30 * 60 * 20, 2000);
  EXPECT_EQ(incident.causes.at(0).explanation, sim.alerts().at(0).explanation);
  ASSERT_THAT(incident.partitions, SizeIs(1));
  EXPECT_EQ(incident.partitions[0].committed, stuck_at);
  EXPECT_THAT(incident.causes[0].explanation.evidence, HasSubstr(incident.partitions[0].owner));
  EXPECT_THAT(incident.members, SizeIs(3));
  EXPECT_THAT(incident.rollouts, ElementsAre(Field(&Rollout::members, 3)));
  EXPECT_EQ(incident.rebalances, 0);
  EXPECT_LT(incident.samples.front().at, incident.onset - 5min);
  EXPECT_EQ(incident.samples.back().at, incident.ended_at());
  EXPECT_THAT(incident.gaps, SizeIs(0));
}

TEST_F(Incidents, EachCauseIsKeptInTurn) {
  sim.Group("billing").PoisonAt(1h).StopAt(80min);
  sim.Run(2h);
  std::vector<std::string> causes;
  for (const IncidentCause& cause : Only().causes) causes.push_back(cause.explanation.cause);
  EXPECT_THAT(causes, ElementsAre("poison_record", "no_members"));
}

TEST_F(Incidents, ALoopThatReplacesEveryMemberIsNoRollout) {
  SimGroup& group = sim.Group("billing");
  sim.At(1h, [&] { group.cursors[0].fatal = PodExit::kError; });
  sim.Run(2h);
  EXPECT_GT(Only().rebalances, 5);
  EXPECT_THAT(Only().rollouts, SizeIs(0));
}

TEST_F(Incidents, AWarningThatTurnsCriticalIsOneIncidentAndIsShownOnce) {
  sim.Group("billing").SpeedAt(1h, 20).StopAt(90min);
  sim.Run(2h);
  const Incident incident = Only();
  EXPECT_THAT(incident.alerts, ElementsAre(Field(&IncidentAlert::kind, kLagGrowing),
                                           Field(&IncidentAlert::kind, kGroupStopped)));
  EXPECT_EQ(LeadingAlertOf(incident).kind, kGroupStopped);
  EXPECT_TRUE(AlertOf(sim, kLagGrowing).outranked);
  EXPECT_FALSE(AlertOf(sim, kGroupStopped).outranked);
}

TEST_F(Incidents, LostRecordsAreCountedOnceAcrossARestart) {
  orders.spec.retention = 30min;
  sim.Group("billing").StopAt(1h);
  sim.At(100min, [&] {
    book->SaveOpen();
    files = *book->Settle(budget, sim.now());
    Restart();
  });
  sim.Run(2h);
  const auto lost = static_cast<double>(FiguresOf(sim).lost_records);
  ASSERT_GT(lost, 100'000);
  EXPECT_NEAR(static_cast<double>(Only().records.lost), lost, lost / 100);
}

TEST_F(Incidents, ALongLoopKeepsItsBoundsAndSaysWhatItLeavesOut) {
  SimGroup& group = sim.Group("billing");
  for (int i = 0; i < 400; ++i) sim.At(1h + (i * 20s), [&] { group.Rebalance(); });
  sim.Run(3h);
  const Incident incident = Only();
  EXPECT_NEAR(static_cast<double>(incident.rebalances), 360, 2);
  EXPECT_EQ(std::ssize(incident.events) + incident.omitted_events, incident.rebalances);
  EXPECT_THAT(incident.samples, SizeIs(kMostRecordedSamples));
  EXPECT_LT(PackIncident(incident).size(), 8192);
  EXPECT_THAT(PostMortemOf(incident), HasSubstr("events of members that followed are left out"));
  EXPECT_THAT(AlertOf(sim, kRebalanceLoop).explanation.summary,
              testing::ContainsRegex("(89|9.) times"));
  EXPECT_GT(Ask("groups/billing")["dropped_events"], 200);
}

TEST_F(Incidents, OneGoesOnUnderItsIdAfterAKillAndShowsTheGap) {
  sim.Group("billing").PoisonAt(1h).RecoverAt(2h);
  sim.LagwatchDownAt(90min, 10min).Run(95min);
  const Incident before = Only();
  Restart();
  sim.Run(90min);
  Restart();
  const Incident incident = Only();
  EXPECT_EQ(std::tie(incident.id, incident.onset), std::tie(before.id, before.onset));
  EXPECT_EQ(incident.ending, Ending::kResolved);
  ASSERT_THAT(incident.gaps, SizeIs(1));
  EXPECT_NEAR(MinutesAt(incident.gaps[0].to), 100, 0.5);
}

TEST_F(Incidents, OneThatEndedUnseenIsClosedAndNotJoinedToTheNext) {
  sim.Group("billing").PoisonAt(1h).RecoverAt(85min).PoisonAt(3h);
  sim.LagwatchDownAt(80min, 1h).Run(90min);
  Restart();
  sim.state = {};
  sim.Run(2h);
  EXPECT_THAT(All(), ElementsAre(Field(&Incident::ending, Ending::kUnseen),
                                 Field(&Incident::ending, Ending::kOpen)));
  EXPECT_LE(MinutesAt(All()[0].seen_at), 80);
  EXPECT_THAT(PostMortemOf(All()[0]), HasSubstr("It ended while lagwatch was away."));
}

TEST_F(Incidents, AnotherCopysIdFindsTheSameIncidentAndNoOther) {
  sim.Group("billing").PoisonAt(1h).RecoverAt(80min).PoisonAt(3h).RecoverAt(200min);
  sim.Run(4h);
  ASSERT_THAT(All(), SizeIs(2));
  for (const Incident& incident : All()) {
    IncidentId id = *ParseIncidentId(incident.id);
    id.alerted_at += 17s;
    EXPECT_EQ(Ask("incidents/" + ToString(id))["id"], incident.id);
    id.alerted_at += 1h;
    EXPECT_TRUE(Ask("incidents/" + ToString(id)).contains("error"));
  }
  EXPECT_TRUE(Ask("incidents/..%2F..%2Fetc").contains("error"));
}

TEST_F(Incidents, TheListFiltersByGroupTopicLabelAndTime) {
  sim.Group("billing").PoisonAt(1h).RecoverAt(80min);
  sim.Topic("parcels");
  sim.PolicyOf("parcels").labels = {{"team", "post"}};
  sim.Group("shipping").PoisonAt(2h);
  sim.Run(3h);
  const auto groups = [&](const std::string& query) {
    std::string names;
    const api::Json list = Ask("incidents?" + query);
    for (const api::Json& one : list.at("incidents"))
      names += one["group"].get<std::string>() + " ";
    return names;
  };
  EXPECT_EQ(groups(""), "shipping billing ");
  for (const std::string query :
       {"group=shipping", "topic=parcels", "label=team%3Dpost", "state=open"}) {
    EXPECT_EQ(groups(query), "shipping ") << query;
  }
  EXPECT_EQ(groups("label=team="), "billing ");
  EXPECT_EQ(groups("from=" + FormatTime(sim.began() + 110min)), "shipping ");
  EXPECT_EQ(groups("to=" + FormatTime(sim.began() + 61min)), "billing ");
  EXPECT_EQ(groups("limit=1&offset=1"), "billing ");
  EXPECT_THAT(Ask("incidents?from=yesterday")["error"], HasSubstr("must be a time"));
  EXPECT_THAT(Ask("incidents?label=team")["error"], HasSubstr("name=value"));
}

TEST_F(Incidents, TheBudgetDropsTheOldestAndNeverOneThatIsOpen) {
  sim.Group("early").StopAt(30min);
  SimGroup& group = sim.Group("billing");
  for (const Duration at : {1h, 2h, 3h}) group.PoisonAt(at).RecoverAt(at + 20min);
  budget.max_bytes = std::uint64_t{3} * 4096;
  sim.Run(4h);
  ASSERT_THAT(All(), SizeIs(3));
  EXPECT_EQ(All()[0].group, Name("early"));
  EXPECT_NEAR(MinutesAt(All()[1].onset), 120, 1);
  budget.max_age = 10min;
  sim.Run(1min);
  EXPECT_EQ(Only().group, Name("early"));
  EXPECT_THAT(files, SizeIs(1));
}

TEST_F(Incidents, ANameFromKafkaStaysTextInMarkdown) {
  sim.Group("[x](http://a.b) <img> |\n# *b* _c_ d_e").PoisonAt(1h);
  sim.Run(80min);
  EXPECT_THAT(PostMortemOf(Only()),
              AllOf(HasSubstr(R"(| Group | \[x\](http\://a.b) \<img\> \|\\n\# \*b\* \_c\_ d_e |)"),
                    Not(HasSubstr("\n# *"))));
}

TEST_F(Incidents, AGroupsHistoryHasAGapWhereKafkaWasDown) {
  sim.Group("billing");
  sim.KafkaDownAt(1h, 1min).Run(70min);
  EXPECT_THAT(FiguresOf(sim).gaps,
              AllOf(SizeIs(1), Contains(Field(&Gap::to, testing::Gt(sim.began() + 61min)))));
}

}  // namespace
}  // namespace lagwatch
