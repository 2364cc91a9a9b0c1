// The tags of a checkpoint: the rule state and all that it holds. See journal/schema.h.
#include "journal/codec.h"
#include "journal/common_schema.h"
#include "journal/packing.h"
#include "journal/validation.h"

namespace lagwatch {
namespace schema {

template <Is<Alert> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::kind),         Field(1, &T::severity),      Field(2, &T::group),
    Field(3, &T::topic),        Field(4, &T::labels),        Field(5, &T::explanation),
    Field(6, &T::phase),        Field(7, &T::pending_since), Field(8, &T::fired_at),
    Field(9, &T::resolved_at),  Field(10, &T::causes),       Field(11, &T::unconfirmed),
    Field(12, &T::released),    Field(13, &T::onset),        Field(14, &T::incident),
    Field(15, &T::annotations), Field(16, &T::outranked),
};

template <Is<AlertMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::alert),      Field(1, &T::bad_for),         Field(2, &T::unclear_for),
    Field(3, &T::firing_for), Field(4, &T::other_cause_for), Field(5, &T::covered),
    Field(6, &T::recalled),   Field(7, &T::adopted_until),   Field(8, &T::found_again),
};

template <Is<PartitionMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::ends),
    Field(1, &T::fresh),
    Field(2, &T::input_rate),
    Field(3, &T::start),
    Field(4, &T::start_period),
    Field(5, &T::start_rate),
    Field(6, &T::start_moved),
    Field(7, &T::held_at),
    Field(8, &T::held_for),
    Field(9, &T::offline_for),
    Field(10, &T::under_min_isr_for),
    Field(11, &T::joining),
    Field(12, &T::last_hold),
    Field(13, &T::transactional),
    Field(14, &T::created_at),
};

template <Is<InputMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::total),
    Field(1, &T::flowing_for),
    Field(2, &T::silent_for),
    Field(3, &T::longest_pause),
};

template <Is<TopicMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),   Field(1, &T::id),         Field(2, &T::incarnation),
    Field(3, &T::layout), Field(4, &T::partitions), Field(5, &T::isr_shrinks),
    Field(6, &T::input),
};

template <Is<CommitMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition),     Field(1, &T::committed),    Field(2, &T::moved),
    Field(3, &T::disturbed),     Field(4, &T::evidence),     Field(5, &T::markers),
    Field(6, &T::settled),       Field(7, &T::offset),       Field(8, &T::end),
    Field(9, &T::lost_up_to),    Field(10, &T::step),        Field(11, &T::floor),
    Field(12, &T::peak),         Field(13, &T::gap),         Field(14, &T::still_for),
    Field(15, &T::waiting_for),  Field(16, &T::stalled_for), Field(17, &T::silence),
    Field(18, &T::silence_age),  Field(19, &T::past_end),    Field(20, &T::highest),
    Field(21, &T::loss_doubted), Field(22, &T::least_lag),   Field(23, &T::former_gap),
    Field(24, &T::read_rate),    Field(25, &T::carried),     Field(26, &T::unseen_wait),
};

template <Is<Rewind> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition), Field(1, &T::from),  Field(2, &T::to),
    Field(3, &T::confirmed), Field(4, &T::count), Field(5, &T::quiet_for),
    Field(6, &T::below_for),
};

template <Is<LossRecord> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::records),
    Field(1, &T::quiet_for),
    Field(2, &T::partitions),
};

template <Is<KnownAge> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::partition),
    Field(1, &T::offset),
    Field(2, &T::asked_at),
    Field(3, &T::written_at),
};

template <Is<LagSample> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),    Field(1, &T::lag),      Field(2, &T::floor),
    Field(3, &T::delay), Field(4, &T::produced), Field(5, &T::consumed),
};

template <Is<ReadersMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::reader),
    Field(1, &T::shared),
    Field(2, &T::taken_up_at),
    Field(3, &T::left_at),
};

template <Is<DelayMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::least),     Field(1, &T::usual),    Field(2, &T::lasted),    Field(3, &T::level),
    Field(4, &T::level_for), Field(5, &T::late_for), Field(6, &T::least_for),
};

template <Is<Baseline> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),
    Field(1, &T::input_rate),
    Field(2, &T::members),
};

template <Is<DeliveryMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::redeliveries),    Field(1, &T::discarded), Field(2, &T::accepted),
    Field(3, &T::exhausted),       Field(4, &T::rejected),  Field(5, &T::lone),
    Field(6, &T::quiet_for),       Field(7, &T::at_limit),  Field(8, &T::limit_partition),
    Field(9, &T::limit_quiet_for),
};

template <Is<GroupTopicMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::incarnation),
    Field(2, &T::commits),
    Field(3, &T::ages),
    Field(4, &T::abandoned),
    Field(5, &T::committed_at),
    Field(6, &T::history),
    Field(7, &T::open_sample),
    Retired(8),
    Field(9, &T::produced),
    Field(10, &T::consumed),
    Field(11, &T::lost_records),
    Field(12, &T::skipped_records),
    Field(13, &T::rewound_records),
    Field(14, &T::loss),
    Field(15, &T::skip),
    Field(16, &T::rewinds),
    Field(17, &T::rhythm_points),
    Field(18, &T::readers),
    Field(19, &T::delay),
    Field(20, &T::baseline),
    Field(21, &T::next_baseline),
    Field(22, &T::gaps),
    Field(23, &T::deliveries),
};

template <Is<Life> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::alive),        Field(1, &T::self_assigned),  Field(2, &T::comebacks),
    Field(3, &T::watched_for),  Field(4, &T::ran_for),        Field(5, &T::back_for),
    Field(6, &T::idle_for),     Field(7, &T::memberless_for), Field(8, &T::active_at),
    Field(9, &T::joined_at),    Field(10, &T::born_at),       Field(11, &T::absence),
    Field(12, &T::catching_up), Field(13, &T::superseded),    Field(14, &T::ran_before),
    Field(15, &T::proof_left),
};

template <Is<MembershipHistory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::state_transitions), Field(1, &T::rebalances), Field(2, &T::rebalancing),
    Field(3, &T::departures),        Field(4, &T::generation), Field(5, &T::timeline),
    Field(6, &T::dropped_events),
};

template <Is<TrackedMember> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::member),      Field(1, &T::joined_at),       Field(2, &T::lineage),
    Field(3, &T::replacement), Field(4, &T::left_statically), Field(5, &T::shadowed),
};

template <Is<Departure> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),           Field(1, &T::member),     Field(2, &T::lineage),
    Field(3, &T::silence),      Field(4, &T::commit_gap), Field(5, &T::replaced),
    Field(6, &T::same_process), Field(7, &T::same_id),    Field(8, &T::overlapped),
    Field(9, &T::fenced),       Field(10, &T::announced), Field(11, &T::consumer_protocol),
    Field(12, &T::stay),        Field(13, &T::fruitless), Field(14, &T::same_host),
    Field(15, &T::group_size),
};

template <Is<MembershipState> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::history),
    Field(1, &T::described_at),
    Field(2, &T::state),
    Field(3, &T::members),
    Field(4, &T::lineages),
    Field(5, &T::departures),
    Field(6, &T::idle_generations),
    Field(7, &T::coordinator_troubles),
    Field(8, &T::rebalanced_at),
    Field(9, &T::rebalancing_for),
    Field(10, &T::disagreeing_for),
    Field(11, &T::changed),
    Field(12, &T::resubscribed),
    Field(13, &T::assigned),
    Field(14, &T::assignor),
    Field(15, &T::coordinator),
    Field(16, &T::coordinator_isr),
    Field(17, &T::resumed_at),
};

template <Is<GroupMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),          Field(1, &T::commits_at),
    Field(2, &T::life),          Field(3, &T::membership),
    Field(4, &T::owners),        Field(5, &T::commits),
    Field(6, &T::topics),        Field(7, &T::alerts),
    Field(8, &T::least_step),    Field(9, &T::least_partition_step),
    Field(10, &T::awaits_steps),
};

template <Is<BrokerMemory> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),
    Field(1, &T::out_of_sync_for),
};

template <Is<RuleState> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::at),          Field(1, &T::metadata_at),      Field(2, &T::cluster_id),
    Field(3, &T::watched_for), Field(4, &T::knows_all_groups), Field(5, &T::incarnations),
    Field(6, &T::topics),      Field(7, &T::groups),           Field(8, &T::brokers),
    Field(9, &T::alerts),      Field(10, &T::to_adopt),        Field(11, &T::resolved),
};

template <Is<RecordedSettings> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::interval),    Field(1, &T::window),      Field(2, &T::cluster_name),
    Field(3, &T::shard_index), Field(4, &T::shard_count), Field(5, &T::cluster_alerts),
};

template <Is<Run> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),
    Field(1, &T::from),
    Field(2, &T::until),
    Field(3, &T::wall_offset),
};

template <Is<Checkpoint> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::settings),
    Field(1, &T::state),
    Field(2, &T::runs),
};

}  // namespace schema

std::string Pack(const Checkpoint& checkpoint) { return schema::Encode(checkpoint); }

Checkpoint UnpackCheckpoint(std::string_view bytes) {
  auto checkpoint = schema::Decode<Checkpoint>(bytes);
  Clamp(checkpoint);
  Validate(checkpoint);
  return checkpoint;
}

}  // namespace lagwatch
