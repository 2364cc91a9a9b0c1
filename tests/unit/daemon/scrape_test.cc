// What a scrape gets, and what is done for a poll that nobody scrapes.
#include <gmock/gmock.h>
#include <zlib-ng.h>

#include <future>
#include <random>

#include "daemon/serve/responder.h"
#include "tests/unit/daemon/page_text.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Instant = ScrapeForecast::Instant;

constexpr Duration kInterval = 10s;

// zlib checks the sum and the size at the end.
std::string Gunzip(const std::string& gzip) {
  std::string text(http::GzipReader(gzip).size(), '\0');
  zng_stream stream = {.next_in = reinterpret_cast<const std::uint8_t*>(gzip.data()),
                       .avail_in = static_cast<std::uint32_t>(gzip.size()),
                       .next_out = reinterpret_cast<std::uint8_t*>(text.data()),
                       .avail_out = static_cast<std::uint32_t>(text.size())};
  zng_inflateInit2(&stream, 15 + 16);
  EXPECT_EQ(zng_inflate(&stream, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0);
  zng_inflateEnd(&stream);
  return text;
}

// Each group has that commit on all 20 partitions of one topic.
Publication Cluster(const std::map<std::string, Offset>& groups) {
  Publication publication;
  const Name topic("orders");
  publication.snapshot.topics = {
      {.name = topic,
       .offsets = SharedArray(std::vector(20, PartitionOffsets{.end = Reading{.offset = 1000}}))}};
  for (const auto& [name, offset] : groups) {
    std::vector<Commit> commits(20, {.offset = offset});
    for (PartitionId id = 0; Commit& commit : commits) commit.partition = id++;
    publication.snapshot.groups.push_back(
        {.name = Name(name), .commits = {{topic, SharedArray(std::move(commits))}}});
    publication.report.groups.push_back({.name = Name(name)});
  }
  return publication;
}

std::map<std::string, Offset> Groups(int count) {
  std::map<std::string, Offset> groups;
  for (int i = 0; i < count; ++i) groups["group-" + std::to_string(i)] = i % 1000;
  return groups;
}

TEST(PageCompressor, GivesTheWholePageWhateverHasChanged) {
  std::seed_seq seed = {7};
  std::mt19937 random(seed);
  std::map<std::string, Offset> groups = Groups(400);
  PageCompressor compressor;
  for (int poll = 0; poll < 20; ++poll) {
    for (int change = 0; change < poll % 4; ++change) {
      const std::string name = "group-" + std::to_string(random() % 500);
      if (random() % 3 == 0) {
        groups.erase(name);
      } else {
        groups[name] = static_cast<Offset>(random() % 1000);
      }
    }
    const Publication publication = Cluster(groups);
    const metrics::PageOptions options = {.constant_labels = {{"site", poll < 10 ? "a" : "b"}}};
    std::string text;
    metrics::RenderPage(publication, options, AppendTo(text));
    ASSERT_TRUE(Gunzip(*compressor.Make(publication, options, "own 1\n")) == text + "own 1\n")
        << "in poll " << poll;
  }
}

TEST(PageCompressor, RedoesOnlyTheBlocksAroundANewGroup) {
  std::map<std::string, Offset> groups = Groups(3000);
  PageCompressor compressor;
  const std::size_t size = Gunzip(*compressor.Make(Cluster(groups), {}, "")).size();
  EXPECT_EQ(compressor.reused_bytes(), 0);
  compressor.Make(Cluster(groups), {}, "");
  EXPECT_EQ(compressor.reused_bytes(), size);
  groups["a-first"] = 1;
  compressor.Make(Cluster(groups), {}, "");
  EXPECT_GT(compressor.reused_bytes(), size * 3 / 4);
}

// Polls for an hour. Counts, from the eleventh minute on, the pages made ahead and the scrapes that
// found none.
struct Outcome {
  int made = 0;
  int waited = 0;
};
Outcome Play(const std::multiset<Duration>& scrapes) {
  ScrapeForecast forecast;
  Outcome outcome;
  for (Duration poll{}; poll < 1h; poll += kInterval) {
    const bool made = forecast.ExpectsScrape(Instant(poll), kInterval);
    const int counts = poll >= 10min ? 1 : 0;
    if (made) outcome.made += counts;
    for (auto at = scrapes.lower_bound(poll); at != scrapes.lower_bound(poll + kInterval); ++at) {
      if (!made) outcome.waited += counts;
      forecast.NoteScrape(Instant(*at), kInterval);
    }
  }
  return outcome;
}

std::multiset<Duration> Every(Duration period, std::initializer_list<Duration> phases) {
  std::multiset<Duration> scrapes;
  for (int i = 0; i * period < 1h; ++i) {
    for (const Duration phase : phases) scrapes.insert((i * period) + phase + (i % 3 * 100ms));
  }
  return scrapes;
}

TEST(ScrapeForecast, MakesOnlyThePagesThatAreRead) {
  EXPECT_THAT(Play({}), testing::FieldsAre(0, 0));
  EXPECT_THAT(Play(Every(30s, {4s})), testing::FieldsAre(100, 0));
  EXPECT_THAT(Play(Every(60s, {4s, 25s})), testing::FieldsAre(100, 0));
  EXPECT_THAT(Play(Every(1s, {0s})), testing::FieldsAre(300, 0));
}

TEST(ScrapeForecast, NoRegularScraperWaits) {
  for (const Duration period : {15s, 25s, 30s, 47s, 120s}) {
    for (Duration phase{}; phase < kInterval; phase += 700ms) {
      EXPECT_EQ(Play(Every(period, {phase, 13s})).waited, 0) << period.count() << phase.count();
    }
  }
}

TEST(ScrapeForecast, AScraperWithNoRhythmWaitsOnce) {
  std::multiset<Duration> scrapes;
  for (Duration at = 20min, gap = 11s; at < 1h; at += gap, gap += 7s) scrapes.insert(at);
  EXPECT_EQ(Play(scrapes).waited, 1);
}

void Publish(Responder& responder, Offset commit) {
  responder.Publish(std::make_shared<Publication>(Cluster({{"billing", commit}})), {}, "");
}

TEST(Responder, AScrapeGetsTheLastPollWhetherOrNotItWasExpected) {
  Responder responder("test");
  for (const Offset commit : {1, 2, 3}) Publish(responder, commit);
  EXPECT_THAT(Gunzip(*responder.Answer("/metrics").gzip), HasSubstr("partition=\"0\"} 997\n"));
  Publish(responder, 4);
  EXPECT_THAT(Gunzip(*responder.Answer("/metrics").gzip), HasSubstr("partition=\"0\"} 996\n"));
}

TEST(Responder, WhileTheRulesRunOnlyWhatNeedsTheirResultWaits) {
  Responder responder("test");
  auto publication = std::make_shared<const Publication>(Cluster({{"gone", 1}}));
  const std::weak_ptr<const Publication> old = publication;
  responder.Publish(std::move(publication), {}, "");
  const auto page = responder.Answer("/metrics").gzip;
  responder.Withdraw();
  EXPECT_TRUE(old.expired());
  EXPECT_EQ(responder.Answer("/metrics").gzip, page);
  EXPECT_EQ(responder.Answer("/-/ready").status, 200);
  auto groups = std::async(std::launch::async, [&] { return responder.Answer("/api/v1/groups"); });
  EXPECT_EQ(groups.wait_for(50ms), std::future_status::timeout);
  Publish(responder, 2);
  EXPECT_THAT(groups.get().body, HasSubstr("billing"));
}

}  // namespace
}  // namespace lagwatch
