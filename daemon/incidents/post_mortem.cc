#include "daemon/incidents/post_mortem.h"

#include <cctype>
#include <format>

#include "daemon/incidents/timeline.h"
#include "model/group_kind.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using Row = std::vector<std::string>;

// An underscore within a word means nothing in Markdown, and names and causes are full of them.
// A URL or an address would become a link by itself, unless its punctuation is escaped.
std::string Escaped(std::string_view bytes) {
  const std::string text = Printable(bytes);
  const auto in_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    const bool special =
        std::string_view("\\`*[]<>|~#&!$@").find(text[i]) != std::string_view::npos;
    const bool emphasis = text[i] == '_' && !(i > 0 && in_word(i - 1) && in_word(i + 1));
    const bool link = rest.starts_with("://") || (i >= 3 && text.compare(i - 3, 4, "www.") == 0);
    if (special || emphasis || link) out += '\\';
    out += text[i];
  }
  return out;
}

std::string When(Time at) {
  return std::format("{:%F %T} UTC", std::chrono::floor<std::chrono::seconds>(at));
}

std::string Table(const std::vector<Row>& rows) {
  std::string out;
  for (const Row& row : rows) {
    for (const std::string& cell : row) out += "| " + Escaped(cell) + " ";
    out += "|\n";
    if (&row != &rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) out += "|---";
    out += "|\n";
  }
  return out + "\n";
}

std::string EndOf(const Incident& incident) {
  const std::string at = When(incident.seen_at);
  if (incident.ending == Ending::kOpen) return "Not yet, as of " + at;
  if (incident.ending == Ending::kResolved) {
    return Say("{}, {} after the onset", at, incident.seen_at - incident.onset);
  }
  return "Not seen. It still held at " + at;
}

std::string Facts(const Incident& incident) {
  const IncidentAlert& alert = LeadingAlertOf(incident);
  std::vector<Row> rows = {{"Incident", incident.id}, {"Cluster", incident.cluster_name}};
  if (incident.group) rows.push_back({"Group", Word(*incident.group)});
  if (incident.protocol != GroupProtocol::kUnknown)
    rows.push_back({"Protocol", Word(ToString(incident.protocol))});
  std::vector<std::string> topics;
  topics.reserve(incident.topics.size());
  for (const Name& topic : incident.topics) topics.push_back(Word(topic));
  if (!topics.empty()) rows.push_back({"Topics", ListOf(topics)});
  rows.push_back({"Alert", Say("{} ({})", ToString(alert.kind), ToString(alert.severity))});
  rows.push_back({"Onset", When(incident.onset)});
  rows.push_back({"First alert", Say("{}, {} after the onset", When(incident.alerted_at()),
                                     incident.alerted_at() - incident.onset)});
  rows.push_back({"End", EndOf(incident)});
  if (incident.peak_delay) rows.push_back({"Peak delay", Word(*incident.peak_delay)});
  if (incident.peak_lag) rows.push_back({"Peak lag", CountOf(*incident.peak_lag, "record")});
  if (incident.group) {
    rows.push_back({"Records lost", Word(incident.records.lost)});
    rows.push_back({"Records skipped", Word(incident.records.skipped)});
    rows.push_back({"Records read again", Word(incident.records.rewound)});
    if (KindOf(incident.protocol).shares)
      rows.push_back({"Records discarded", Word(incident.records.discarded)});
    rows.push_back({"Rebalances",
                    (incident.lacks_first_events ? "at least " : "") + Word(incident.rebalances)});
  }
  return Table(rows);
}

std::string LeftOut(std::int64_t count, std::string_view noun) {
  return count == 0 ? "" : Say("Left out: {}.\n\n", CountOf(count, noun));
}

std::string Causes(const Incident& incident) {
  std::string out = "## Causes\n\n";
  for (const auto& [at, kind, topic, text] : incident.causes) {
    out += Say("### {}, from {}\n\n{}: {} {}\n\nAdvice: {}\n\n", Escaped(text.cause), When(at),
               ToString(kind), Escaped(text.summary), Escaped(text.evidence), Escaped(text.advice));
  }
  return out + LeftOut(incident.omitted_causes, "cause");
}

std::string Partitions(const Incident& incident) {
  if (incident.partitions.empty()) return "";
  const auto show = [](std::optional<Offset> offset) {
    return offset ? std::to_string(*offset) : "none";
  };
  std::vector<Row> rows = {{"Topic", "Partition", "Committed", "End", "Owner", "As of"}};
  for (const IncidentPartition& one : incident.partitions) {
    rows.push_back({Word(one.topic), std::to_string(one.partition), show(one.committed),
                    show(one.end), one.owner.empty() ? "none" : one.owner, When(one.at)});
  }
  return "## Partitions\n\n" + Table(rows) +
         (incident.more_partitions ? "More are left out.\n\n" : "");
}

std::string Members(const Incident& incident) {
  if (incident.members.empty()) return "";
  std::vector<Row> rows = {{"Member", "Partitions"}};
  for (const Member& member : incident.members) {
    std::string owned;
    for (const TopicPartitions& topic : member.assignment) {
      owned += Say("{}{} {}", owned.empty() ? "" : "; ", topic.name,
                   ListOf("partition", topic.partitions));
    }
    rows.push_back({Describe(member), owned.empty() ? "none" : owned});
  }
  return "## Members at the first alert\n\n" + Table(rows) +
         LeftOut(incident.omitted_members, "member");
}

}  // namespace

std::string PostMortemOf(const Incident& incident) {
  std::vector<Row> timeline = {{"Time", "What happened"}};
  for (const Moment& moment : TimelineOf(incident))
    timeline.push_back({When(moment.at), moment.text});
  std::string out = Say("# {}\n\n{}{}{}{}## Timeline\n\n{}{}",
                        Escaped(LeadingCauseOf(incident).explanation.summary), Facts(incident),
                        Causes(incident), Partitions(incident), Members(incident), Table(timeline),
                        LeftOut(incident.omitted_alerts, "alert"));
  out.pop_back();
  return out;
}

}  // namespace lagwatch
