#include "daemon/links/links.h"

#include "daemon/http/url.h"
#include "model/text.h"

namespace lagwatch {

std::string IncidentUrlOf(const Alert& alert, const Links& links) {
  if (!alert.group)
    return links.page + (alert.incident.empty() ? "/" : "/#/incident/" + alert.incident);
  return links.page + "/#/group/" + http::PercentEncode(RepairUtf8(alert.group->view())) +
         (alert.incident.empty() ? "" : "?incident=" + alert.incident);
}

std::optional<std::string> RunbookOfTeam(const Alert& alert) {
  const auto found = alert.annotations.find("runbook_url");
  if (found == alert.annotations.end()) return std::nullopt;
  // A team's runbook is often one page for all its alerts.
  const std::string& url = found->second;
  const bool open = url.ends_with('/') || url.ends_with('#') || url.ends_with('=');
  return open ? url + std::string(ToString(alert.kind)) : url;
}

std::string RunbookUrlOf(const Alert& alert, const Links& links) {
  return RunbookOfTeam(alert).value_or(links.runbook + std::string(ToString(alert.kind)));
}

}  // namespace lagwatch
