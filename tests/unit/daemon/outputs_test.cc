#include <gmock/gmock.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <nlohmann/json.hpp>

#include "daemon/alertmanager/board.h"
#include "daemon/clock.h"
#include "daemon/metrics/page.h"
#include "daemon/serve/showcase.h"
#include "model/text.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

TEST(TextWriter, WritesWhatPrometheusCppDoes) {
  const metrics::MetricSpec& spec = SpecOf(metrics::Metric::kLagSeconds);
  prometheus::MetricFamily family = {.name = std::string(spec.name),
                                     .help = std::string(spec.help),
                                     .type = prometheus::MetricType::Gauge};
  std::string ours;
  const Labels none;
  metrics::TextWriter writer([&](std::string_view text) { ours += text; }, none);
  writer.Family(spec.metric);
  double value = 0.001;
  for (const std::string& name : {std::string("plain"), std::string("a\"b\\c\nd"), std::string(),
                                  std::string("ü\xFF"), std::string(100'000, 'x')}) {
    writer.Select({name, "orders"});
    writer.Sample(value *= 1234.5);
    family.metric.push_back(
        {.label = {{"consumergroup", RepairUtf8(name)}, {"topic", "orders"}}, .gauge = {value}});
  }
  writer.Flush();
  EXPECT_EQ(ours, prometheus::TextSerializer().Serialize({family}));
}

TEST(MetricsPage, M9NamesThatAreNotUtf8StayApart) {
  Publication publication;
  for (const char* name : {"a\xFE", "a\xFF"}) {
    publication.snapshot.groups.push_back({.name = Name(name), .described_at = Time{}});
    publication.report.groups.push_back({.name = Name(name)});
  }
  std::string page;
  metrics::RenderPage(publication, {}, [&](std::string_view text) { page += text; });
  EXPECT_THAT(
      page, testing::HasSubstr("members{consumergroup=\"a\uFFFDFE\"} "
                               "0\nkafka_consumergroup_members{consumergroup=\"a\uFFFDFF\"} 0\n"));
}

TEST(Showcase, HealthFailsOnlyIfThePollLoopIsWedged) {
  Showcase showcase("test");
  showcase.ExpectWithin(1h);
  EXPECT_EQ(showcase.Answer("/healthz").status, 200);
  EXPECT_EQ(showcase.Answer("/-/ready").status, 503);
  showcase.ExpectWithin(-1s);
  EXPECT_EQ(showcase.Answer("/-/healthy").status, 503);
}

TEST(Clock, NeverStartsBeforeTheJournalEnds) {
  const Time future = WallNow() + 1h;
  const Clock clock(future);
  EXPECT_GT(clock(), future);
  EXPECT_LT(clock.WallOffset(), -59min);
}

TEST(Board, AStepOfTheWallClockCannotPutTimesOutOfOrder) {
  for (const Duration step : {Duration(-10h), Duration(10h)}) {
    const Time now = WallNow() - step;
    alertmanager::Board board;
    Report report = {
        .at = now,
        .alerts = {{.labels = {{"a", "b"}}, .phase = AlertPhase::kFiring, .fired_at = now}}};
    board.Post(report, {});
    const auto firing = nlohmann::json::parse(board.Since(0, false).alerts.at(0));
    EXPECT_LE(firing["startsAt"], FormatTime(WallNow()));
    EXPECT_GT(firing["endsAt"], FormatTime(WallNow() + 25min));
    EXPECT_TRUE(board.Since(1, false).alerts.empty());

    report.alerts[0].phase = AlertPhase::kResolved;
    report.alerts[0].resolved_at = now;
    board.Post(report, {});
    board.Post({.at = now + 10s}, {});
    EXPECT_TRUE(board.Since(1, true).alerts.empty()) << "other copies may not have seen it yet";
    board.Post({.at = now + 30s}, {});
    const auto resolved = nlohmann::json::parse(board.Since(1, false).alerts.at(0));
    EXPECT_LE(resolved["startsAt"], resolved["endsAt"]);
    EXPECT_LE(resolved["endsAt"], FormatTime(WallNow()));
  }
}

}  // namespace
}  // namespace lagwatch
