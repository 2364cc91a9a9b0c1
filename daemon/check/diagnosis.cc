#include "daemon/check/diagnosis.h"

#include <array>

#include "model/phrase.h"

namespace lagwatch {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kStatuses = {"ok", "warning", "critical", "unknown"};
constexpr std::size_t kMostQuietGroups = 20;

std::string TextOf(const Json& json) {
  return json.is_string() ? Printable(RestoreBytes(json.get<std::string>())) : "";
}

// A daemon of an earlier release has no such field.
bool IsCertain(const Json& alert) {
  return alert.at("state") != "pending" && !alert.value("unconfirmed", false);
}

Json AllOf(const AskApi& ask, const std::string& list, const char* name_key,
           const NameFilter& groups) {
  Json items = Json::array();
  for (std::size_t offset = 0;; offset += 5000) {
    Json page =
        Json::parse(ask("/api/v1/" + list + "?limit=5000&offset=" + std::to_string(offset)));
    for (Json& item : page.at(list)) {
      const Json& name = item.at(name_key);
      item.erase("sparkline");
      if (name.is_null() || groups.Passes(RestoreBytes(item.at(name_key).get<std::string>())))
        items.push_back(std::move(item));
    }
    if (page.at(list).size() < 5000) return items;
  }
}

std::string Paint(const std::string& text, std::string_view verdict, bool colour) {
  if (!colour) return text;
  const char* code = "36";
  if (verdict == "critical") code = "1;31";
  if (verdict == "warning") code = "1;33";
  if (verdict == "behind") code = "33";
  if (verdict == "healthy" || verdict == "ok") code = "32";
  return Say("\x1b[{}m{}\x1b[0m", code, text);
}

std::string Heading(const std::string& verdict, bool colour) {
  std::string word = verdict;
  for (char& c : word) c = static_cast<char>(std::toupper(c));
  word.resize(9, ' ');
  return Paint(word, verdict, colour);
}

std::string RenderAlert(const Json& alert) {
  return Say("         {}{} ({}): {}\n         {}\n         To do: {}\n",
             IsCertain(alert) ? "" : "Not yet certain: ", TextOf(alert["name"]),
             TextOf(alert["cause"]), TextOf(alert["summary"]), TextOf(alert["evidence"]),
             TextOf(alert["advice"]));
}

std::string RenderGroup(const Json& group, const Json& alerts, bool colour) {
  std::string figures = TextOf(group["state"]);
  if (group["members"].is_number()) figures += ", " + CountOf(group["members"], "member");
  if (group["lag"].is_number()) figures += Say(", lag {}", group["lag"].get<std::int64_t>());
  if (group["lag_seconds"].is_number() && group["lag_seconds"] > 0) {
    figures += Say(", {}{} behind", group["lag_seconds_lower_bound"] == true ? "at least " : "",
                   FromSeconds(group["lag_seconds"]));
  }
  std::string details;
  for (const Json& alert : alerts) {
    if (alert["group"] == group["name"]) details += RenderAlert(alert);
  }
  return Say("{}{} ({}){}\n{}", Heading(group["verdict"], colour), TextOf(group["name"]), figures,
             details.empty() ? ": " + TextOf(group["reason"]) : "", details);
}

}  // namespace

Json CannotDiagnose(const std::string& why) {
  return {{"status", "unknown"},
          {"exit_code", 3},
          {"cluster", nullptr},
          {"watched_seconds", 0},
          {"alerts", Json::array()},
          {"groups", Json::array()},
          {"not_judged", {RepairUtf8(why)}}};
}

Json Diagnose(const AskApi& ask, const NameFilter& groups) {
  const Json status = Json::parse(ask("/api/v1/status"));
  if (status.at("ready") != true) return CannotDiagnose("No look at the cluster has ended yet.");
  Json diagnosis = CannotDiagnose("");
  diagnosis["cluster"] = status.at("cluster_name");
  diagnosis["watched_seconds"] = status.at("watched_seconds");
  diagnosis["groups"] = AllOf(ask, "groups", "name", groups);
  diagnosis["alerts"] = AllOf(ask, "alerts", "group", groups);

  std::vector<std::string> gaps;
  bool doubt = false;
  const auto note = [&](bool holds, bool casts_doubt, const std::string& text) {
    if (holds) gaps.push_back(text);
    doubt = doubt || (holds && casts_doubt);
  };
  for (const Json& spot : status.at("blind_spots"))
    note(true, spot.at("blinding"), spot.at("message"));
  note(status.at("stale"), true, "Its last look at the cluster is stale.");
  const auto count = [&](const char* verdict) {
    return std::ranges::count_if(diagnosis["groups"],
                                 [&](const Json& group) { return group.at("verdict") == verdict; });
  };
  const auto unsure = count("pending") + count("unknown") + count("learning");
  note(unsure > 0, true, Say("{} could not be judged in this time.", CountOf(unsure, "group")));
  note(count("dormant") > 0, false,
       Say("{} showed no life: long dead, or stopped. Name one with --group to have it judged.",
           CountOf(count("dormant"), "group")));
  note(count("dormant") + count("ignored") == std::ssize(diagnosis["groups"]), true,
       "There is no live group to judge.");
  const Duration watched = FromSeconds(status.at("watched_seconds"));
  note(watched < FromSeconds(status.at("window_seconds")), true,
       Say("{} is too short a look to call anything healthy.", watched));
  note(watched < FromSeconds(status.at("window_seconds")) * 6, false,
       Say("A look of {} cannot show slow growth, or a loop with a long period.", watched));

  int code = 0;
  for (const Json& alert : diagnosis["alerts"]) {
    if (alert.at("severity") == "info" || alert.at("scope") == "monitor") continue;
    doubt = doubt || !IsCertain(alert);
    if (alert.at("state") == "firing" && IsCertain(alert))
      code = std::max(code, alert.at("severity") == "critical" ? 2 : 1);
  }
  if (code == 0 && doubt) code = 3;
  diagnosis["not_judged"] = gaps;
  diagnosis["exit_code"] = code;
  diagnosis["status"] = kStatuses.at(static_cast<std::size_t>(code));
  return diagnosis;
}

std::string RenderDiagnosis(const Json& diagnosis, bool all, bool colour) {
  std::string out = Heading(diagnosis["status"], colour);
  out += diagnosis["cluster"].is_null()
             ? "Nothing was seen.\n"
             : Say("{}: {} watched for {}.\n\n", TextOf(diagnosis["cluster"]),
                   CountOf(std::ssize(diagnosis["groups"]), "group"),
                   FromSeconds(diagnosis["watched_seconds"]));
  for (const Json& alert : diagnosis["alerts"]) {
    if (!alert["group"].is_null()) continue;
    out += Heading(alert["state"] == "firing" ? alert["severity"] : alert["state"], colour) +
           "The cluster\n" + RenderAlert(alert);
  }
  std::size_t quiet = 0;
  for (const Json& group : diagnosis["groups"]) {
    const std::string verdict = group["verdict"];
    const bool needs_attention = verdict != "healthy" && verdict != "resting" &&
                                 verdict != "dormant" && verdict != "ignored";
    if (all || needs_attention || ++quiet <= kMostQuietGroups)
      out += RenderGroup(group, diagnosis["alerts"], colour);
  }
  if (quiet > kMostQuietGroups)
    out += Say("... and {} more with nothing to report. --all lists them.\n",
               quiet - kMostQuietGroups);
  if (!diagnosis["not_judged"].empty()) out += "\nNot judged:\n";
  for (const Json& gap : diagnosis["not_judged"]) out += "- " + TextOf(gap) + "\n";
  return out;
}

}  // namespace lagwatch
