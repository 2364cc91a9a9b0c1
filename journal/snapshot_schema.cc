// The tags of a snapshot and of all that it holds. See journal/schema.h.
#include "journal/codec.h"
#include "journal/common_schema.h"
#include "journal/packing.h"
#include "journal/validation.h"

namespace lagwatch {
namespace schema {

template <Is<PartitionOffsets> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::start),
    Field(1, &T::end),
    Field(2, &T::stable),
};

template <Is<TopicConfig> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::min_insync_replicas),
    Field(1, &T::retention),
    Field(2, &T::retention_bytes),
    Field(3, &T::deletes),
};

template <Is<Topic> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),   Field(1, &T::id),      Field(2, &T::watched), Field(3, &T::exported),
    Field(4, &T::layout), Field(5, &T::offsets), Field(6, &T::config),
};

template <Is<Commit> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition),
    Field(1, &T::offset),
    Field(2, &T::committed_at),
};

template <Is<TopicCommits> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::partitions),
};

template <Is<GroupRecord> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::kind),     Field(1, &T::at),      Field(2, &T::generation),
    Field(3, &T::protocol), Field(4, &T::members),
};

template <Is<Deliveries> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::topic),    Field(1, &T::partition),   Field(2, &T::past),
    Field(3, &T::accepted), Field(4, &T::redelivered), Field(5, &T::exhausted),
    Field(6, &T::rejected), Field(7, &T::lone),        Field(8, &T::failing),
};

template <Is<Group> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::protocol),
    Field(2, &T::coordinator),
    Field(3, &T::offsets_partition),
    Field(4, &T::described_at),
    Field(5, &T::state),
    Field(6, &T::assignor),
    Field(7, &T::members),
    Field(8, &T::commits_at),
    Field(9, &T::commits),
    Field(10, &T::tailed),
    Field(11, &T::records),
    Field(12, &T::commit_records),
    Field(13, &T::deliveries),
};

template <Is<Broker> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),
    Field(1, &T::host),
    Field(2, &T::port),
};

template <Is<BlindSpot> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::reason),  Field(1, &T::feature),  Field(2, &T::subject),
    Field(3, &T::message), Field(4, &T::blinding),
};

template <Is<UnwatchedGroups> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::reason),
    Field(1, &T::count),
    Field(2, &T::names),
    Field(3, &T::missing),
};

template <Is<RecordAge> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::topic),    Field(1, &T::partition),  Field(2, &T::offset),
    Field(3, &T::asked_at), Field(4, &T::written_at),
};

template <Is<PartitionPast> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition),
    Field(1, &T::commits),
    Field(2, &T::committed_at),
};

template <Is<TopicPast> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::partitions),
};

template <Is<GroupPast> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),       Field(1, &T::from),         Field(2, &T::until),
    Field(3, &T::whole_from), Field(4, &T::steady_since), Field(5, &T::records),
    Field(6, &T::topics),
};

template <Is<PastEnd> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition),
    Field(1, &T::at),
    Field(2, &T::offset),
    Field(3, &T::next_at),
};

template <Is<LogPast> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::ends),
};

template <Is<LookBack> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::state),
    Field(1, &T::groups),
    Field(2, &T::logs),
};

template <Is<Snapshot> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),
    Field(1, &T::cluster_id),
    Field(2, &T::metadata_at),
    Field(3, &T::brokers),
    Field(4, &T::topics),
    Field(5, &T::groups_complete),
    Field(6, &T::groups),
    Field(7, &T::unwatched),
    Field(8, &T::offsets_retention),
    Field(9, &T::group_session_timeout),
    Field(10, &T::tail),
    Field(11, &T::ages),
    Field(12, &T::blind_spots),
    Field(13, &T::read_every),
    Field(14, &T::gone_groups),
    Field(15, &T::released_groups),
    Field(16, &T::look_back),
    Field(17, &T::active_alerts),
};

template <Is<SnapshotDelta> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::head),           Field(1, &T::gone_topics), Field(2, &T::gone_groups),
    Field(3, &T::marks),          Field(4, &T::times),       Field(5, &T::offsets),
    Field(6, &T::same_unwatched),
};

}  // namespace schema

std::string Pack(const SnapshotDelta& delta) { return schema::Encode(delta); }

SnapshotDelta UnpackDelta(std::string_view bytes) {
  auto delta = schema::Decode<SnapshotDelta>(bytes);
  Validate(delta);
  return delta;
}

}  // namespace lagwatch
