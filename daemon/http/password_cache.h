// Checks passwords, and remembers those that passed, since bcrypt is slow by design. Thread-safe.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <string_view>

#include "daemon/http/web_config.h"

namespace lagwatch::http {

class PasswordCache {
 public:
  // As IsAuthorized. What passed under one config says nothing about another.
  bool Check(const std::shared_ptr<const WebConfig>& config, std::string_view authorization);

 private:
  using Digest = std::array<unsigned char, 32>;

  std::mutex mutex_;
  std::shared_ptr<const WebConfig> config_;
  std::deque<Digest> passed_;
};

}  // namespace lagwatch::http
