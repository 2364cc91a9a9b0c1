// Where AWS's credentials come from.
//
// The first source that is set up is the only one that is asked. A chain that went on after a
// failure would hide the reason, and log in as somebody else, such as the node.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "daemon/login/msk_iam.h"

namespace lagwatch {

struct AwsSource {
  std::string name;
  // Blocks, and throws std::runtime_error, whose text holds no secret.
  std::function<AwsKeys()> fetch;
  // For how long its answer is used at most.
  std::chrono::seconds keep = std::chrono::minutes(15);
};

// By AWS's variables and the profile. Empty if they name none.
std::string ConfiguredAwsRegion(const MskIamOptions& options);

// `options` has both regions. Throws std::runtime_error if no source is set up.
AwsSource FindAwsSource(const MskIamOptions& options);

}  // namespace lagwatch
