// The part of KnownGroup that is about streams and share groups.
#include "collectors/known_group.h"

namespace lagwatch {
namespace {

// Members are waited for this long, as through a replay. Then progress alone is judged.
constexpr int kPollsUntilHidden = 6;
constexpr int kPollsBetweenProbes = 3;

}  // namespace

void KnownGroup::ListAsOther(std::optional<BrokerId> broker, Time at) {
  if (!unlisted_) {
    if (at < listed_at_) return;
    unlisted_ = std::make_unique<UnlistedGroup>(UnlistedGroup{.found_at = at});
    // Commits outlive a change of protocol. That it had none is only what it was shown with.
    group_ = {.name = group_.name,
              .coordinator = group_.coordinator,
              .commits_at = group_.commits.empty() ? std::nullopt : group_.commits_at,
              .commits = group_.commits};
    trust_.Rebase(at);
  }
  if (broker) group_.coordinator = broker;
  unlisted_->lacking = false;
  listed_state_ = GroupState::kUnknown;
  listed_at_ = std::max(listed_at_, std::optional(at));
  missed_ = 0;
  owned_since_missed_ = relist_ = false;
  answered_at_.reset();
}

bool KnownGroup::TakeTurnToBeProbed(const Context& context, bool named) {
  const bool moved =
      unlisted_ && group_.protocol != GroupProtocol::kShare &&
      group_.commits_at.value_or(unlisted_->found_at) < context.began - (2 * context.poll_period);
  const bool converted = missed_ > 0 && !group_.commits.empty();
  if (!(moved || converted || (named && !IsListed())) || probe_due_ > context.began ||
      !commits_denied_.IsDue(context)) {
    return false;
  }
  probe_due_ = context.Due(kPollsBetweenProbes);
  return true;
}

void KnownGroup::TakeKind(GroupProtocol protocol) {
  const bool shared = KindOf(group_).shares;
  group_.protocol = protocol;
  if (shared == KindOf(group_).shares) return;
  group_.commits = {};
  group_.commits_at.reset();
  fetched_.reset();
  trust_.Rebase(unlisted_->found_at);
}

void KnownGroup::TakeReplay(GroupKeys keys, Offset until, Time now) {
  GroupLog& log = unlisted_->log;
  if (!keys.empty() && !trust_.home()) trust_.Hear(*log.partition(), false, now);
  log.TakeReplay(std::move(keys), until);
}

void KnownGroup::FollowLog(std::optional<Coverage> coverage, bool readable,
                           const GroupSettings& defaults) {
  UnlistedGroup& own = *unlisted_;
  std::optional<std::vector<GroupRecord>> changes = own.log.Follow(coverage);
  const std::optional<GroupProtocol> protocol = own.log.protocol();
  own.lacking = own.lacking || own.log.deleted();
  own.tailed = changes && protocol;
  if (protocol) TakeKind(*protocol);
  if (own.log.current() && protocol) {
    const std::optional<Duration> session =
        own.settings.session_timeout ? own.settings.session_timeout : defaults.session_timeout;
    const auto add_session = [&](std::vector<Member>& members) {
      for (Member& member : members) member.session_timeout = session;
    };
    if (own.log.TakeChanged() || group_.state == GroupState::kUnknown ||
        (!group_.members.empty() && group_.members.front().session_timeout != session)) {
      Description description = own.log.Describe();
      add_session(description.members);
      group_.members.Assign(std::move(description.members));
      group_.state = description.state;
    }
    if (changes) group_.records = std::move(*changes);
    for (GroupRecord& record : group_.records) add_session(record.members);
    group_.described_at = std::max(group_.described_at, std::optional(coverage->as_of));
    own.polls_unlogged = 0;
    own.log_is_awaited = false;
    return;
  }
  // While its progress is not known either, Kafka is in trouble, and nothing can be judged.
  if (group_.commits_at > std::exchange(own.counted_at, group_.commits_at) || !group_.described_at)
    ++own.polls_unlogged;
  // One that has been deleted goes as soon as its progress has.
  if (own.log.deleted()) group_.members = {};
  own.log_is_awaited = readable && (!own.log.current() || own.log.deleted()) &&
                       own.polls_unlogged <= kPollsUntilHidden;
  if (own.log_is_awaited) return;
  group_.members = {};
  group_.state = GroupState::kUnknown;
}

void KnownGroup::TakeProgress(std::vector<TopicCommits> progress,
                              std::vector<Deliveries> deliveries, Time as_of) {
  group_.commits.Assign(std::move(progress));
  group_.commits_at = std::max(group_.commits_at, std::optional(as_of));
  group_.deliveries = std::move(deliveries);
}

void KnownGroup::PublishUnlisted(Group& group) {
  group_.deliveries.clear();
  if (!unlisted_->tailed) {
    group.tailed = false;
    group.records.clear();
    group.commit_records = 0;
  }
  // That it has no commit says nothing while it may be a share group.
  if (group.protocol == GroupProtocol::kUnknown) group.commits_at.reset();
  // With its members hidden, it is judged for as long as its progress is known.
  if (group.state != GroupState::kUnknown) return;
  const bool hidden = !unlisted_->log_is_awaited && KindOf(group).only_logged;
  group.described_at = group_.described_at = hidden ? group.commits_at : std::nullopt;
}

}  // namespace lagwatch
