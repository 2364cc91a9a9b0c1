#include "collectors/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

namespace lagwatch {
namespace {

// librdkafka asks again when four fifths of a token's life are over. Claiming a short life keeps it
// fresh, whatever the real one is.
constexpr std::chrono::seconds kClaimedLife(10);

// "a=1,b=2" as a, 1, b, 2. A backslash protects a comma, as it does for librdkafka's own OIDC.
std::vector<std::string> SplitExtensions(std::string_view text) {
  std::vector<std::string> parts(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool in_name = parts.size() % 2 == 1;
    if (text[i] == (in_name ? '=' : ',')) {
      parts.emplace_back();
    } else if (!in_name || text[i] != ' ') {
      parts.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    }
  }
  if (parts.size() % 2 == 1 && parts.back().empty()) parts.pop_back();
  return parts;
}

}  // namespace

void GiveToken(rd_kafka_t* handle, const Token& token, const Properties& properties) {
  const auto named = properties.find("sasl.oauthbearer.extensions");
  const std::vector<std::string> parts =
      SplitExtensions(named == properties.end() ? "" : named->second);
  std::vector<const char*> extensions(parts.size());
  std::ranges::transform(parts, extensions.begin(), [](auto& part) { return part.c_str(); });
  const auto now = std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());
  const Duration expiry = std::min(token.expiry, now + kClaimedLife).time_since_epoch();
  // librdkafka's own message would quote the token.
  const auto printable = [](unsigned char c) { return std::isgraph(c) != 0; };
  if (token.text.empty() || !std::ranges::all_of(token.text, printable))
    throw std::runtime_error("the token is empty, or has characters that no token has");
  std::array<char, 512> unused{};
  if (rd_kafka_oauthbearer_set_token(handle, token.text.c_str(), expiry.count(), "lagwatch",
                                     extensions.data(), extensions.size(), unused.data(),
                                     unused.size()) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    return;
  }
  throw std::runtime_error(token.expiry <= now
                               ? "the token has expired"
                               : "sasl.oauthbearer.extensions must be name=value,name=value, with "
                                 "only letters in names");
}

}  // namespace lagwatch
