// Asks for a few settings of topics, brokers or groups, and reads the reply.
#pragma once

#include "collectors/call.h"
#include "collectors/unlisted_group.h"

namespace lagwatch {

using Settings = std::map<std::string_view, std::string_view>;

Call::Send DescribeConfigs(rd_kafka_ResourceType_t type, std::vector<std::string> names,
                           std::vector<const char*> keys);
std::span<const rd_kafka_ConfigResource_t*> ResourcesOf(rd_kafka_event_t* reply);
Settings SettingsOf(const rd_kafka_ConfigResource_t* resource);

// A broker's keys are a group's own, after "group.".
GroupSettings GroupSettingsOf(const Settings& settings, const std::string& prefix,
                              GroupProtocol protocol);

}  // namespace lagwatch
