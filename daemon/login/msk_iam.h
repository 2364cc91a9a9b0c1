// Tokens for Amazon MSK's IAM access control, which takes them over OAUTHBEARER.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "collectors/options.h"

namespace lagwatch {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session_token;
  std::chrono::sys_seconds expiry = std::chrono::sys_seconds::max();
};

// Whatever is empty is left to AWS's own variables and files.
struct MskIamOptions {
  std::string region;
  std::string profile;
  std::string default_profile;  // In place of AWS_PROFILE, so the variables' keys beat it.
  AwsKeys keys;
  std::string role_arn;  // To assume, with whichever credentials are found.
  std::string role_session_name;
  std::string external_id;
  std::string sts_region;
};

struct MskIam {
  std::shared_ptr<TokenSource> tokens;
  std::string summary;  // The region, the source of credentials and the role. Holds no secret.
};

// Reads AWS's variables and files, and not the network. Throws std::runtime_error if there is no
// region, or no place where credentials could be.
MskIam OpenMskIam(const MskIamOptions& given);

std::string SignMskToken(const AwsKeys& keys, const std::string& region,
                         std::chrono::sys_seconds at);

}  // namespace lagwatch
