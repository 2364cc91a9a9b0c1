// Faults that a real broker cannot be made to show on demand.
#include <gmock/gmock.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "collectors/cluster.h"
#include "collectors/snapshot_builder.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;

class MockCluster : public testing::Test {
 protected:
  MockCluster() {
    auto client = std::make_unique<Client>(
        Credentials{}, Properties{{"test.mock.num.brokers", "2"}, {"group.id", "unused"}}, nullptr);
    mock = rd_kafka_handle_mock_cluster(client->get());
    rd_kafka_mock_topic_create(mock, "orders", 2, 1);
    for (const int partition : {0, 1})
      rd_kafka_mock_partition_set_leader(mock, "orders", partition, partition + 1);
    cluster.options.clock = [this] { return cluster.round; };
    cluster.round = Time(1000h);
    calls.emplace(
        std::move(client), 1s, cluster.options.clock,
        [this](BrokerId, const char*, rd_kafka_resp_err_t error) { errors.push_back(error); },
        interrupted);
    EXPECT_TRUE(ReadMetadata(cluster, *calls, Soon(), interrupted));
    ChooseTopics(cluster);
  }

  static SteadyTime Soon() { return std::chrono::steady_clock::now() + 30s; }

  template <typename Done>
  void WaitUntil(Done done) {
    for (const SteadyTime end = Soon(); !done() && std::chrono::steady_clock::now() < end;)
      calls->Wait(end);
  }

  rd_kafka_mock_cluster_t* mock = nullptr;
  std::atomic<bool> interrupted = false;
  Cluster cluster;
  std::vector<rd_kafka_resp_err_t> errors;
  std::optional<Calls> calls;
};

TEST_F(MockCluster, M14NotCoordinatorIsAnErrorAndNoCrash) {
  constexpr std::int16_t kOffsetFetch = 9;
  rd_kafka_mock_push_request_errors(mock, kOffsetFetch, 1, RD_KAFKA_RESP_ERR_NOT_COORDINATOR);
  KnownGroup& known =
      cluster.groups["billing"] = {.group = {.name = Name("billing"), .coordinator = 1},
                                   .listed_state = GroupState::kEmpty,
                                   .listed_at = cluster.round};
  AskGroupDetails(cluster, *calls);
  WaitUntil([&] { return calls->IsFree(1); });
  EXPECT_THAT(errors, testing::ElementsAre(RD_KAFKA_RESP_ERR_NOT_COORDINATOR));
  AskGroupDetails(cluster, *calls);
  WaitUntil([&] { return calls->IsFree(1); });
  AcceptCommits(cluster);
  EXPECT_EQ(known.group.commits_at, cluster.round);
}

TEST_F(MockCluster, ASilentLeaderGivesNoOffsetAndDelaysNoOther) {
  rd_kafka_mock_broker_set_rtt(mock, 2, 7000);
  AskEnds(cluster, *calls);
  WaitUntil([&] { return calls->IsFree(1); });
  const std::vector<PartitionOffsets>& offsets = cluster.topics.at("orders").offsets;
  EXPECT_TRUE(offsets[0].end);
  EXPECT_FALSE(calls->IsFree(2));
  WaitUntil([&] { return calls->IsFree(2); });
  EXPECT_FALSE(offsets[1].end);
  EXPECT_EQ(errors.size(), 1);

  cluster.metadata_at = cluster.round += 4s;
  EXPECT_FALSE(BuildSnapshot(cluster, 1s).topics.at(0).offsets[0].end);
}

TEST(GroupList, M8OfTwoBrokersThatListAGroupTheCoordinatorWins) {
  for (const std::vector<BrokerId>& order : {std::vector{1, 2}, std::vector{2, 1}}) {
    Cluster cluster = {.round = Time(1000h)};
    cluster.topics[std::string(kOffsetsTopic)].topic.layout = {{.leader = 2}};
    for (const BrokerId broker : order) {
      NoteListedGroup(cluster, broker, "billing", GroupProtocol::kClassic,
                      broker == 2 ? GroupState::kStable : GroupState::kEmpty, cluster.round);
    }
    ASSERT_EQ(cluster.groups.size(), 1);
    EXPECT_EQ(cluster.groups["billing"].group.coordinator, 2);
    EXPECT_EQ(cluster.groups["billing"].listed_state, GroupState::kStable);
  }
}

}  // namespace
}  // namespace lagwatch
