// Asks coordinators for the members and commits that the tail does not give.
#include <span>

#include "collectors/groups.h"

namespace lagwatch {
namespace {

// Each classic group that is asked for by name costs a list of all groups. Describing all of them
// costs about as much as this many lists.
constexpr std::size_t kMostByName = 8;
// It also makes the broker log a denial for each group that lagwatch may not describe.
constexpr std::size_t kMostByNameIfDenied = 50;

struct CommitsRound {
  std::vector<KnownGroup*> needed;
  std::vector<KnownGroup*> to_sweep;
  Duration late{};
};

bool SaysNoSuchGroup(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_NOT_COORDINATOR ||
         error == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND;
}

}  // namespace

rd_kafka_resp_err_t Groups::TakeCommits(BrokerId broker, const Name& name, rd_kafka_event_t* reply,
                                        Time at) {
  std::size_t count = 0;
  const auto** results = rd_kafka_ListConsumerGroupOffsets_result_groups(
      rd_kafka_event_ListConsumerGroupOffsets_result(reply), &count);
  KnownGroup* known = Find(name.view());
  if (count == 0 || known == nullptr) return RD_KAFKA_RESP_ERR_NO_ERROR;
  if (const rd_kafka_error_t* error = rd_kafka_group_result_error(results[0])) {
    return rd_kafka_error_code(error);
  }
  // Only its coordinator answers without an error.
  known->FoundAt(broker, at);
  std::map<std::string_view, std::vector<Commit>> topics;
  for (const auto& item : ItemsOf(rd_kafka_group_result_partitions(results[0]))) {
    if (item.err == 0 && item.offset >= 0 && item.partition >= 0) {
      topics[item.topic].push_back(
          {.partition = item.partition, .offset = std::min(item.offset, kMostOffset)});
    }
  }
  std::vector<TopicCommits> commits;
  for (auto& [topic, partitions] : topics) {
    if (!context_.options.topics.Passes(topic)) continue;
    std::ranges::sort(partitions, {}, &Commit::partition);
    commits.push_back({.name = context_.names.Intern(topic),
                       .partitions = SharedArray<Commit>(std::move(partitions))});
  }
  known->TakeCommits(std::move(commits), at);
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

Call Groups::FetchCommits(BrokerId broker, const Name& name) {
  const auto send = [name](auto* handle, auto* options, auto* queue) {
    const Handle<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy>
        request(rd_kafka_ListConsumerGroupOffsets_new(name.c_str(), nullptr));
    auto* requests = request.get();
    rd_kafka_ListConsumerGroupOffsets(handle, &requests, 1, options, queue);
  };
  const auto refused = [this, broker, name](rd_kafka_resp_err_t error) {
    KnownGroup* known = Find(name.view());
    if (known == nullptr) return;
    if (ReasonOf(error) == "denied") known->RefuseCommits(context_);
    if (ReasonOf(error) == "coordinator") known->Relist();
    if (SaysNoSuchGroup(error) && known->group().coordinator == broker)
      known->Disown(context_.now());
  };
  return {.fact = Fact::kCommits,
          .op = RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS,
          .send = send,
          .handle = [this, broker, name](auto* reply,
                                         Time at) { return TakeCommits(broker, name, reply, at); },
          .refused = refused,
          .collector = "commits"};
}

void Groups::AskCommits() {
  std::map<BrokerId, CommitsRound> rounds;
  for (const Broker& broker : brokers_.list()) {
    if (!calls_.IsFree(broker.id, Fact::kCommits)) continue;
    rounds[broker.id].late =
        (2 * calls_.LatencyOf(broker.id)) + calls_.LatenessOf(broker.id, Fact::kEnds);
  }
  std::vector<Name> sought;
  std::vector<std::pair<std::optional<BrokerId>, Name>> probes;
  for (auto& [name, known] : groups_) {
    const bool doubtful = !known.IsListed() || known.unlisted() != nullptr;
    if (doubtful && known.TakeTurnToBeProbed(context_, IsNamed(name))) {
      probes.emplace_back(known.IsListed() ? std::nullopt : RightfulCoordinator(known),
                          known.group().name);
    }
    if (!known.MayFetch(context_)) {
      const bool waited = context_.began - known.known_since() > GraceOf(context_.poll_period);
      if (!complete_ && waited && known.TakeTurnToBeSought(context_))
        sought.push_back(known.group().name);
      continue;
    }
    const auto round = rounds.find(*known.group().coordinator);
    if (round == rounds.end()) continue;
    if (known.NeedsCommits(context_, round->second.late)) {
      round->second.needed.push_back(&known);
    } else if (known.sweep_due() <= context_.began || known.outruns_tail()) {
      round->second.to_sweep.push_back(&known);
    }
  }
  for (auto& [broker, round] : rounds) {
    // Oldest first, so that rounds which are cut short leave nobody out for good.
    std::ranges::stable_sort(round.needed, {}, [](auto* one) { return one->group().commits_at; });
    // A sweep only checks the tail, so it takes what time a slow broker can spare.
    std::ranges::sort(round.to_sweep, {}, &KnownGroup::sweep_due);
    const std::size_t most = calls_.Affords(broker, Fact::kCommits, context_.options.interval / 4);
    std::copy_n(round.to_sweep.begin(), std::min(most, round.to_sweep.size()),
                std::back_inserter(round.needed));
    for (KnownGroup* known : round.needed) {
      known->AskedForCommits(context_);
      calls_.Add(broker, FetchCommits(broker, known->group().name));
    }
    for (const Name& name : sought) calls_.Add(broker, FetchCommits(broker, name));
    for (const auto& [coordinator, name] : probes) {
      if (coordinator.value_or(broker) == broker) calls_.Add(broker, FetchCommits(broker, name));
    }
  }
}

void Groups::AcceptCommits() {
  const Time now = context_.now();
  for (auto& [name, known] : groups_) known.AcceptCommits(now);
}

Call Groups::DescribeConsumerGroup(const Name& name) {
  const auto send = [name](auto* handle, auto* options, auto* queue) {
    const char* names = name.c_str();
    rd_kafka_DescribeConsumerGroups(handle, &names, 1, options, queue);
  };
  const auto take = [this, name](rd_kafka_event_t* reply, Time at) {
    std::size_t count = 0;
    const auto** groups = rd_kafka_DescribeConsumerGroups_result_groups(
        rd_kafka_event_DescribeConsumerGroups_result(reply), &count);
    KnownGroup* known = Find(name.view());
    if (count == 0 || known == nullptr) return RD_KAFKA_RESP_ERR_NO_ERROR;
    if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(groups[0])) {
      if (ReasonOf(rd_kafka_error_code(error)) == "denied") known->RefuseMembers(context_);
      if (SaysNoSuchGroup(rd_kafka_error_code(error))) known->Disown(at);
      return rd_kafka_error_code(error);
    }
    known->TakeMembers(DescriptionOf(groups[0], context_.names), at);
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  return {.fact = Fact::kMembers,
          .op = RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS,
          .send = send,
          .handle = take,
          .collector = "members"};
}

void Groups::AskMembers() {
  const bool due = sweep_due_ <= context_.began || (searches_left_ > 0 && complete_);
  const bool sweep = due && calls_.Running(Fact::kMembers).empty();
  std::map<BrokerId, std::vector<Name>> rounds;
  std::vector<Name> classic;
  for (auto& [name, known] : groups_) {
    const Group& group = known.group();
    // A sidecar does not list all kinds, so it asks for each name that may be of another.
    if (sweep && context_.options.scoped() && (!known.IsListed() || known.unlisted() != nullptr))
      classic.push_back(group.name);
    if ((known.CarryMembers() && !sweep) || !known.MayDescribe(context_)) continue;
    if (calls_.IsSilent(*group.coordinator)) continue;
    if (group.protocol != GroupProtocol::kConsumer) {
      classic.push_back(group.name);
    } else if (calls_.IsFree(*group.coordinator, Fact::kMembers)) {
      rounds[*group.coordinator].push_back(group.name);
    }
  }
  for (const auto& [broker, names] : rounds) {
    for (const Name& name : names) calls_.Add(broker, DescribeConsumerGroup(name));
  }
  if (sweep) sweep_due_ = context_.Due(kSweepPeriod);
  AskClassicGroups(std::move(classic), sweep);
}

// DescribeConsumerGroups parses a classic member's assignment, and crashes on some that a client
// can choose. The old call hands over the bytes, and takes two requests for any number of groups.
// It also lists groups of every kind, which a `sweep` is for.
void Groups::AskClassicGroups(std::vector<Name> names, bool sweep) {
  const bool count_others = sweep && !context_.options.scoped();
  const bool search = sweep && complete_ && searches_left_ > 0;
  const bool list_all = count_others && (search || all_denied_.IsDue(context_));
  if (search && names.empty() && !count_others) NoteSearch(false);
  if ((names.empty() && !count_others) || !calls_.Running(Fact::kMembers).empty()) return;
  std::size_t listed = 0;
  for (const auto& [broker, list] : lists_) listed += list.groups;
  // It asks every broker, and returns what it has once its time is up.
  const bool lagging = calls_.IsUneven();
  const Duration timeout = lagging ? (2 * calls_.patience()) + (8 * calls_.LongestLatency()) +
                                         calls_.TimeOf(Fact::kMetadata)
                                   : calls_.client().timeout();
  const bool denied = all_denied_.refused();
  const bool by_name =
      !names.empty() && !list_all &&
      (names.size() == 1 ||
       (!lagging && (denied ? names.size() <= kMostByNameIfDenied
                            : names.size() <= kMostByName && kMostByName * names.size() < listed)));
  if (names.empty() && !list_all) return;
  if (!by_name) names = {Name()};
  calls_.RunBlocking(Fact::kMembers, [this, names = std::move(names), by_name, timeout,
                                      count_others, search,
                                      clock = context_.options.clock](rd_kafka_t* handle) {
    std::vector<std::pair<Time, std::shared_ptr<const rd_kafka_group_list>>> lists;
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (const Name& name : names) {
      const Time at = clock();
      const rd_kafka_group_list* list = nullptr;
      error = rd_kafka_list_groups(handle, by_name ? name.c_str() : nullptr, &list,
                                   static_cast<int>(timeout.count()));
      if (list != nullptr)
        lists.emplace_back(at, nullptr).second.reset(list, rd_kafka_group_list_destroy);
      if (error != RD_KAFKA_RESP_ERR_NO_ERROR) break;
    }
    return [this, lists = std::move(lists), names, error, all = !by_name, count_others, search] {
      if (search) NoteSearch(error != RD_KAFKA_RESP_ERR_NO_ERROR);
      if (error != RD_KAFKA_RESP_ERR_NO_ERROR) context_.problems.Count("members", ReasonOf(error));
      for (std::size_t i = 0; i < lists.size(); ++i) {
        const auto& [at, list] = lists[i];
        KnownGroup* asked = all ? nullptr : Find(names[i].view());
        if (asked != nullptr && list->group_cnt == 0) asked->Disown(at);
        const bool whole = complete_ && error == RD_KAFKA_RESP_ERR_NO_ERROR;
        TakeOtherGroups(*list, names[i].view(), whole, at);
        const bool refused = TakeClassicGroups(*list, at);
        if (!all || error != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
        if (count_others) CountOtherGroups(*list);
        if (refused) all_denied_.Refuse(context_, kSweepPeriod);
        if (!refused) all_denied_ = {};
      }
    };
  });
}

// Returns whether any was denied.
bool Groups::TakeClassicGroups(const rd_kafka_group_list& list, Time at) {
  bool refused = false;
  for (const rd_kafka_group_info& group : std::span(list.groups, list.group_cnt)) {
    const bool denied = group.err == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
    refused = refused || denied;
    KnownGroup* known = Find(group.group);
    if (known == nullptr || known->group().protocol == GroupProtocol::kConsumer ||
        known->unlisted() != nullptr || known->group().coordinator != group.broker.id) {
      continue;
    }
    // It shows every group that is not classic as dead.
    if (group.err == RD_KAFKA_RESP_ERR_NO_ERROR && std::string_view(group.state) != "Dead") {
      Description description = DescriptionOf(group, context_.names);
      // Only while the assignments that were just seen to be safe are unlikely to have changed.
      if (!calls_.Lags(group.broker.id) && known->TakeTurnToAskForInstanceIds(description)) {
        calls_.Add(group.broker.id, DescribeConsumerGroup(known->group().name));
      } else {
        known->TakeMembers(std::move(description), at);
      }
    } else if (denied && !known->denied()) {
      known->RefuseMembers(context_);
    } else if (group.err == RD_KAFKA_RESP_ERR_NO_ERROR || SaysNoSuchGroup(group.err)) {
      known->Disown(at);
    } else {
      known->Relist();
    }
  }
  return refused;
}

}  // namespace lagwatch
