#include "collectors/tail/decoder.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "collectors/cluster.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Kind = GroupRecord::Kind;

struct Bytes {
  std::string key;
  std::optional<std::string> value;
};

std::string FromHex(std::string_view hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  return bytes;
}

// What tests/e2e/capture_offsets_topic.py made that broker write.
std::vector<Bytes> Captured(const std::string& version) {
  std::ifstream in("tests/samples/offsets-topic-" + version + ".hex");
  std::vector<Bytes> records;
  for (std::string key, value; in >> key >> value;) {
    records.push_back({.key = FromHex(key),
                       .value = value == "-" ? std::nullopt : std::optional(FromHex(value))});
  }
  return records;
}

TEST(Decoder, ReadsWhatRealBrokersWrote) {
  for (const std::string version : {"3.9.1", "4.2.1"}) {
    SCOPED_TRACE(version);
    TailCounts counts;
    std::map<std::string, Offset> commits;
    std::map<Kind, std::vector<GroupRecord>> records;
    for (const auto& [key, value] : Captured(version)) {
      const OffsetsRecord record = DecodeOffsetsRecord(key, value, counts);
      if (const auto* commit = std::get_if<CommitRecord>(&record);
          commit != nullptr && commit->offset && commit->partition == 1) {
        commits[std::string(*GroupOfKey(key)) + " " + std::string(commit->topic)] = *commit->offset;
      }
      if (const auto* group = std::get_if<GroupRecord>(&record))
        records[group->kind].push_back(*group);
    }
    EXPECT_EQ(counts, TailCounts{});
    EXPECT_EQ(commits["classic orders"], 42);
    EXPECT_EQ(records[Kind::kDeleted].size(), 1);

    const GroupRecord& joined =
        *std::ranges::find(records[Kind::kGeneration], 1, &GroupRecord::generation);
    const Member& member = joined.members.at(0);
    EXPECT_EQ(joined.protocol, "range");
    EXPECT_EQ(std::tie(member.instance_id, member.client_id, member.host),
              std::tuple("pod-0", "app", "127.0.0.1"));
    EXPECT_EQ(std::tie(member.poll_timeout, member.session_timeout), std::tuple(77s, 4s));
    EXPECT_EQ(member.assignment, (std::vector<TopicPartitions>{{Name("orders"), {0, 1}}}));

    if (version == "3.9.1") continue;  // It has no KIP-848 groups.
    EXPECT_EQ(commits["modern orders"], 42);
    const Member& modern = records[Kind::kMemberUpdated].at(0).members.at(0);
    EXPECT_EQ(std::tie(modern.client_id, modern.poll_timeout), std::tuple("app", 77s));
    EXPECT_THAT(records[Kind::kMemberAssigned].back().members.at(0).assignment.at(0).partitions,
                testing::ElementsAre(0, 1));
    EXPECT_EQ(records[Kind::kMemberRemoved].at(0).members.at(0).id, modern.id);
    EXPECT_EQ(records[Kind::kEpoch].size(), 2);
  }
}

TEST(Decoder, SkipsAndCountsWhatItDoesNotKnow) {
  TailCounts counts;
  EXPECT_EQ(DecodeOffsetsRecord("\0\x63\0\1g"s, "x", counts).index(), 0);
  EXPECT_EQ(DecodeOffsetsRecord("\0\3\0\1g"s, "\0\x09"s, counts).index(), 0);
  const OffsetsRecord tagged = DecodeOffsetsRecord("\0\3\0\1g"s, "\0\0\0\0\0\7\1\x09\2ab"s, counts);
  EXPECT_EQ(std::get<GroupRecord>(tagged).generation, 7);
  // It claims two thousand million members.
  EXPECT_EQ(DecodeOffsetsRecord("\0\2\0\1g"s, "\0\0\0\0\0\0\0\1\0\0\0\0\x7F\xFF\xFF\xFF"s, counts)
                .index(),
            0);
  EXPECT_EQ(
      counts,
      (TailCounts{.unknown_types = 1, .unknown_versions = 1, .unknown_tags = 1, .malformed = 1}));
}

TEST(Decoder, NeverTakesACutRecordForAWholeOne) {
  const std::vector<Bytes> records = Captured("4.2.1");
  ASSERT_FALSE(records.empty());
  for (const auto& [key, value] : records) {
    for (std::size_t size = 0; value && size < value->size(); ++size) {
      TailCounts counts;
      const OffsetsRecord record =
          DecodeOffsetsRecord(key, std::string_view(*value).substr(0, size), counts);
      const auto* commit = std::get_if<CommitRecord>(&record);
      const auto* group = std::get_if<GroupRecord>(&record);
      ASSERT_TRUE((commit == nullptr || !commit->offset) && group == nullptr);
    }
  }
}

TEST(KafkaHash, AgreesWithAJvm) {
  EXPECT_EQ(KafkaHash("my-group", 50), 12);
  EXPECT_EQ(KafkaHash("payments", 50), 13);
  EXPECT_EQ(KafkaHash("polygenelubricants", 50), 0);
  EXPECT_EQ(KafkaHash("grüppe-😀", 50), 14);
}

}  // namespace
}  // namespace lagwatch
