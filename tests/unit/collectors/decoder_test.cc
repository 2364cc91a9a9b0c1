#include "collectors/tail/decoder.h"

#include <gmock/gmock.h>

#include <format>
#include <random>

#include "collectors/kafka_hash.h"
#include "tests/unit/collectors/samples.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Kind = GroupRecord::Kind;

TEST(Decoder, AnAssignmentInAnotherFormatIsUnreadableAndEmpty) {
  const std::string orders =
      "0000"
      "00000001"
      "00066f7264657273";
  const std::vector<std::string> inputs = {"01",
                                           "020b746573742d746f7069630200000000",
                                           "00007fffffff",
                                           "0000fffffffe",
                                           orders,
                                           orders + "7fffffff",
                                           orders + "fffffffe",
                                           orders + "00000001ffffffff",
                                           "0000000000010002ff000000000100000000"};
  for (const std::string& hex : inputs) {
    Member member;
    DecodeAssignment(FromHex(hex), member);
    EXPECT_TRUE(member.unreadable) << hex;
    EXPECT_TRUE(member.assignment.empty()) << hex;
  }
  Member idle;
  DecodeAssignment("", idle);
  EXPECT_FALSE(idle.unreadable);
  Member sound;
  DecodeAssignment(FromHex(orders + "000000020000000300000001"), sound);
  EXPECT_FALSE(sound.unreadable);
  EXPECT_THAT(sound.assignment.at(0).partitions, testing::ElementsAre(1, 3));
}

TEST(Decoder, AnAssignmentThatIsTooLongForLibrdkafkaIsUnreadable) {
  const auto unreadable = [](const std::string& head, const std::string& item, int count) {
    std::string bytes = FromHex(std::format("{}{:08x}", head, count));
    const std::string each = FromHex(item);
    for (int i = 0; i < count; ++i) bytes += each;
    Member member;
    DecodeAssignment(bytes, member);
    return member.unreadable;
  };
  for (const int count : {100'000, 100'001}) {
    EXPECT_EQ(unreadable("000000000001000161", "00000000", count), count > 100'000) << "partitions";
    EXPECT_EQ(unreadable("0000", "00016100000000", count), count > 100'000) << "topics";
  }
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
    EXPECT_EQ(member.subscription, std::vector{Name("orders")});

    if (version == "3.9.1") continue;  // It has no KIP-848 groups.
    EXPECT_EQ(commits["modern orders"], 42);
    const Member& modern = records[Kind::kMemberUpdated].at(0).members.at(0);
    EXPECT_EQ(std::tie(modern.client_id, modern.poll_timeout), std::tuple("app", 77s));
    EXPECT_EQ(modern.subscription, std::vector{Name("orders")});
    EXPECT_THAT(records[Kind::kMemberAssigned].back().members.at(0).assignment.at(0).partitions,
                testing::ElementsAre(0, 1));
    EXPECT_EQ(records[Kind::kMemberRemoved].at(0).members.at(0).id, modern.id);
    EXPECT_EQ(records[Kind::kEpoch].size(), 2);
  }
}

Member MemberOf(const std::string& key, const std::string& value) {
  TailCounts counts;
  const OffsetsRecord record = DecodeOffsetsRecord(key, value, counts);
  EXPECT_EQ(counts, TailCounts{});
  return std::get<GroupRecord>(record).members.at(0);
}

// The member of a classic group's record, of any version, whose client sent these bytes.
Member ClassicMember(char version, const std::string& subscription,
                     const std::string& type = "consumer") {
  const bool flexible = version >= 4;
  const auto length = [&](std::size_t size, std::size_t width) {
    return std::string(flexible ? 0 : width - 1, '\0') +
           static_cast<char>(size + (flexible ? 1 : 0));
  };
  const auto text = [&](const std::string& bytes) { return length(bytes.size(), 2) + bytes; };
  const auto since = [&](int first, const std::string& bytes) {
    return version >= first ? bytes : "";
  };
  const std::string one = "\0\0\0\1"s;
  return MemberOf("\0\2\0\1g"s, "\0"s + version + text(type) + one + text("range") + text("m") +
                                    since(2, one + one) + length(1, 4) + text("m") +
                                    since(3, text("pod")) + text("app") + text("/host") +
                                    since(1, one) + one + length(subscription.size(), 4) +
                                    subscription + length(0, 4) + since(4, "\0\0"s));
}

TEST(Decoder, ReadsEveryVersionOfAClassicSubscription) {
  const std::string topics = "\0\0\0\3\0\1y\0\1x\0\1y"s;
  const std::string null = "\xFF\xFF\xFF\xFF";
  const std::string owned = "\0\0\0\1\0\1z\0\0\0\1\0\0\0\0"s;
  for (char version = 0; version <= 4; ++version) {
    for (const std::string& bytes :
         {"\0\0"s + topics + "\0\0\0\2hi"s, "\0\1"s + topics + null + owned,
          "\0\2"s + topics + null + owned + null, "\0\3"s + topics + null + owned + null + "\0\1r"s,
          "\0\x09"s + topics + null + "what a later version adds"}) {
      EXPECT_EQ(ClassicMember(version, bytes).subscription, (std::vector{Name("x"), Name("y")}));
    }
  }
  EXPECT_EQ(ClassicMember(3, "\0\0\0\0\0\0"s + null).subscription, std::vector<Name>());
}

TEST(Decoder, BytesThatAreNoSubscriptionLeaveOnlyThatUnknown) {
  const std::string sound = "\0\0\0\0\0\1\0\1x\0\0\0\0"s;
  std::vector<std::string> faulty = {"\xFF\xFF" + sound.substr(2), "{\"topics\": [\"x\"]}",
                                     "\0\0\x7F\xFF\xFF\xFF\0\1x"s, "\0\0\xFF\xFF\xFF\xFF\0\0\0\0"s,
                                     "\0\0\0\0\0\1\xFF\xFF\0\0\0\0"s};
  for (std::size_t size = 0; size < sound.size(); ++size) faulty.push_back(sound.substr(0, size));
  for (const std::string& bytes : faulty) {
    const Member member = ClassicMember(3, bytes);
    EXPECT_EQ(member.subscription, std::nullopt) << testing::PrintToString(bytes);
    EXPECT_EQ(member.client_id, "app");
  }
  EXPECT_EQ(ClassicMember(3, sound).subscription, std::vector{Name("x")});
  EXPECT_EQ(ClassicMember(3, sound, "connect").subscription, std::nullopt);
}

TEST(Decoder, ARegexLeavesAKip848SubscriptionUnknown) {
  const auto with = [](const std::string& regex) {
    return MemberOf("\0\5\0\1g\0\1m"s, "\0\0\0\0\2i\2h\3\2y\2x"s + regex + "\0\0\0\1\0\0"s)
        .subscription;
  };
  EXPECT_EQ(with("\0"s), (std::vector{Name("x"), Name("y")}));
  EXPECT_EQ(with("\1"), (std::vector{Name("x"), Name("y")}));
  EXPECT_EQ(with("\3.*"), std::nullopt);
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
