#include <gmock/gmock.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "daemon/clock.h"
#include "daemon/serve/responder.h"
#include "model/text.h"
#include "tests/unit/daemon/page_text.h"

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
  metrics::TextWriter writer(AppendTo(ours), none);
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

TEST(MetricsPage, NamesThatAreNotUtf8StayApart) {
  Publication publication;
  for (const char* name : {"a\xFE", "a\xFF"}) {
    publication.snapshot.groups.push_back({.name = Name(name), .described_at = Time{}});
    publication.report.groups.push_back({.name = Name(name)});
  }
  std::string page;
  metrics::RenderPage(publication, {}, AppendTo(page));
  EXPECT_THAT(
      page, testing::HasSubstr("members{consumergroup=\"a\uFFFDFE\"} "
                               "0\nkafka_consumergroup_members{consumergroup=\"a\uFFFDFF\"} 0\n"));
}

TEST(Responder, HealthFailsOnlyIfThePollLoopIsWedged) {
  Responder responder("test");
  responder.ExpectWithin(1h);
  EXPECT_EQ(responder.Answer("/healthz").status, 200);
  EXPECT_EQ(responder.Answer("/-/ready").status, 503);
  responder.ExpectWithin(-1s);
  EXPECT_EQ(responder.Answer("/-/healthy").status, 503);
}

}  // namespace
}  // namespace lagwatch
