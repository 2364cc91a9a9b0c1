#include "daemon/config/commands.h"

#include <algorithm>
#include <array>

namespace lagwatch {
namespace {

// A help that is empty is the key's own, and so is its default.
struct Use {
  std::string_view name;
  std::string_view help;
};

constexpr auto kCheck = std::to_array<Use>({
    {"brokers", "Bootstrap brokers, as host:port. Required unless --url is given."},
    {"cluster_name"},
    {"interval", "Time between polls. By default, a thirtieth of the shorter window: 500ms."},
    {"window",
     "Judge by this window alone. By default, by the configured one (5m) and by a quarter of the "
     "look (15s)."},
    {"group",
     "Groups to judge: a name, or an anchored /regex/. By default, all. One that is named must be "
     "seen to work."},
    {"exclude_group"},
    {"topic"},
    {"exclude_topic"},
    {"offsets_topic"},
    {"look_back"},
    {"look_back_size"},
    {"shard"},
    {"command_config"},
    {"sasl_username"},
    {"sasl_password_file"},
    {"token_file"},
    {"krb5_config"},
    {"aws_msk_iam"},
    {"aws_region"},
    {"aws_profile"},
    {"aws_role_arn"},
    {"aws_role_session_name"},
    {"aws_external_id"},
    {"aws_sts_region"},
    {"expect"},
    {"max_idle"},
    {"max_commit_gap"},
    {"dead_letter_topic"},
    {"retry_topic"},
});

constexpr auto kReplay = std::to_array<Use>({
    {"cluster_name", "The kafka_cluster label. By default, the recording's."},
    {"window", "How long trouble must last. By default, the recording's."},
    {"group", "List only these groups' alerts: a name, or an anchored /regex/. By default, all."},
    {"exclude_group", "Groups whose alerts are not listed."},
    {"expect"},
    {"max_idle"},
    {"max_commit_gap"},
    {"dead_letter_topic"},
    {"retry_topic"},
    {"history_size"},
});

}  // namespace

std::vector<ConfigKey> FlagsOf(Command command) {
  const std::span<const Use> uses =
      command == Command::kCheck ? std::span<const Use>(kCheck) : std::span<const Use>(kReplay);
  std::vector<ConfigKey> keys;
  for (ConfigKey key : ConfigKeys()) {
    if (!key.has_flag) continue;
    if (command != Command::kServe) {
      const auto use = std::ranges::find(uses, key.name, &Use::name);
      if (use == uses.end()) continue;
      if (!use->help.empty()) key = {.name = key.name, .shape = key.shape, .help = use->help};
    }
    keys.push_back(key);
  }
  return keys;
}

}  // namespace lagwatch
