#include "daemon/http/password_cache.h"

#include <openssl/sha.h>

#include <algorithm>
#include <utility>

namespace lagwatch::http {
namespace {

// One password has many spellings as a header.
constexpr std::size_t kMostRemembered = 128;

}  // namespace

bool PasswordCache::Check(const std::shared_ptr<const WebConfig>& config,
                          std::string_view authorization) {
  if (config->users.empty()) return true;
  // Comparing digests tells nothing of a password by the time that it takes.
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(authorization.data()), authorization.size(),
             digest.data()) == nullptr) {
    return IsAuthorized(*config, authorization);
  }
  std::unique_lock lock(mutex_);
  if (config_ == config && std::ranges::count(passed_, digest) > 0) return true;
  lock.unlock();
  if (!IsAuthorized(*config, authorization)) return false;
  lock.lock();
  if (std::exchange(config_, config) != config) passed_.clear();
  passed_.push_back(digest);
  if (passed_.size() > kMostRemembered) passed_.pop_front();
  return true;
}

}  // namespace lagwatch::http
