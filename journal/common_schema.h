// The tags of the structs that more than one kind of record holds. See journal/schema.h.
#pragma once

#include "journal/schema.h"
#include "model/report.h"

namespace lagwatch::schema {

template <Is<Reading> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::offset),
    Field(1, &T::at),
};

template <Is<PartitionLayout> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::leader),
    Field(1, &T::replicas),
    Field(2, &T::isr),
};

template <Is<TopicPartitions> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::name),
    Field(1, &T::partitions),
};

template <Is<Task> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),
    Field(1, &T::role),
};

template <Is<FailingRecord> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::offset),
    Field(1, &T::deliveries),
    Field(2, &T::archived),
};

template <Is<Member> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::id),           Field(1, &T::instance_id),     Field(2, &T::client_id),
    Field(3, &T::host),         Field(4, &T::assignment),      Field(5, &T::target),
    Field(6, &T::poll_timeout), Field(7, &T::session_timeout), Field(8, &T::subscription),
    Field(9, &T::unreadable),   Field(10, &T::process),        Field(11, &T::tasks),
};

template <Is<Explanation> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::cause),  Field(1, &T::summary),    Field(2, &T::evidence),
    Field(3, &T::advice), Field(4, &T::partitions),
};

template <Is<ActiveAlert> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::labels),
    Field(1, &T::explanation),
    Field(2, &T::starts_at),
    Field(3, &T::ends_at),
};

template <Is<TimelineEvent> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::kind),         Field(1, &T::at),         Field(2, &T::member_id),
    Field(3, &T::client_id),    Field(4, &T::host),       Field(5, &T::reason),
    Field(6, &T::partitions),   Field(7, &T::generation), Field(8, &T::took_at_least),
    Field(9, &T::took_at_most), Field(10, &T::state),     Field(11, &T::instance_id),
};

template <Is<Gap> T>
constexpr auto kSchema<T> = std::tuple{
    Field(0, &T::from),
    Field(1, &T::to),
};

}  // namespace lagwatch::schema
