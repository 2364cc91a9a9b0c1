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

  KnownGroup& AddGroup(const std::string& name) {
    return cluster.groups[name] = {.group = {.name = Name(name), .coordinator = 1},
                                   .listed_state = GroupState::kEmpty,
                                   .listed_at = cluster.round};
  }

  void FinishRound(BrokerId broker, Errand errand = Errand::kCluster) {
    const SteadyTime end = Soon();
    while (!calls->IsFree(broker, errand) && std::chrono::steady_clock::now() < end)
      calls->Wait(end, errand);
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
  const KnownGroup& known = AddGroup("billing");
  AskGroupDetails(cluster, *calls);
  FinishRound(1, Errand::kGroups);
  EXPECT_THAT(errors, testing::ElementsAre(RD_KAFKA_RESP_ERR_NOT_COORDINATOR));
  AskGroupDetails(cluster, *calls);
  FinishRound(1, Errand::kGroups);
  AcceptCommits(cluster);
  EXPECT_EQ(known.group.commits_at, cluster.round);
}

TEST_F(MockCluster, ASilentLeaderGivesNoOffsetAndDelaysNoOther) {
  rd_kafka_mock_broker_set_rtt(mock, 2, 7000);
  AskEnds(cluster, *calls);
  FinishRound(1);
  const std::vector<PartitionOffsets>& offsets = cluster.topics.at("orders").offsets;
  EXPECT_TRUE(offsets[0].end);
  EXPECT_FALSE(calls->IsFree(2));
  FinishRound(2);
  EXPECT_FALSE(offsets[1].end);
  EXPECT_EQ(errors.size(), 1);

  cluster.metadata_at = cluster.round += 4s;
  EXPECT_FALSE(BuildSnapshot(cluster, 1s).topics.at(0).offsets[0].end);
}

TEST_F(MockCluster, ALongRoundOfGroupsHoldsUpNeitherEndOffsetsNorTailedGroups) {
  rd_kafka_mock_broker_set_rtt(mock, 1, 100);
  for (int number = 0; number < 20'000; ++number) AddGroup(std::to_string(number));
  AskGroupDetails(cluster, *calls);
  AskEnds(cluster, *calls);
  FinishRound(1);
  EXPECT_TRUE(cluster.topics.at("orders").offsets[0].end);
  ASSERT_FALSE(calls->IsFree(1, Errand::kGroups));

  KnownGroup& tailed = AddGroup("tailed");
  tailed.commits_asked_at = cluster.round;
  AskGroupDetails(cluster, *calls);
  EXPECT_EQ(tailed.group.commits_at, cluster.round);
}

TEST_F(MockCluster, ABrokerIsCalledSilentOnlyOnceItHasHadTimeToAnswer) {
  AskGroupLists(cluster, *calls);
  EXPECT_THAT(BuildSnapshot(cluster, 1s).blind_spots, testing::IsEmpty());
  cluster.metadata_at = cluster.round += 4s;
  EXPECT_EQ(BuildSnapshot(cluster, 1s).blind_spots.size(), 2);
  // librdkafka leaves the bootstrap address for the advertised ones, so metadata fails too.
  cluster.listed_at[1] = cluster.round;
  cluster.round += 4s;
  EXPECT_THAT(BuildSnapshot(cluster, 1s).blind_spots,
              testing::ElementsAre(testing::Field(&BlindSpot::subject, "broker 2")));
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
