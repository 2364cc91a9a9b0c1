// Asks an Alertmanager which alerts of this cluster are active: at the start and after a reload, so
// that they can be adopted, and before a released alert is resolved, in case another process has.
#pragma once

#include <stop_token>
#include <string_view>
#include <vector>

#include "daemon/alertmanager/sender.h"

namespace lagwatch::alertmanager {

// The body of GET /api/v2/alerts. `shift` is added to its times. What is no alert is passed over.
std::vector<FoundAlert> ParseActiveAlerts(std::string_view body, Duration shift);

// Returns once `stop` is requested and the request that is under way has ended.
void AskAlertmanager(const Target& target, const std::shared_ptr<Board>& board,
                     const std::stop_token& stop);

}  // namespace lagwatch::alertmanager
