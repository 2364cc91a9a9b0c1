#include "daemon/login/aws_sts.h"

#include <aws/common/date_time.h>
#include <curl/curl.h>
#include <re2/re2.h>

#include "daemon/http/tls.h"
#include "daemon/http/url.h"
#include "daemon/log/log.h"
#include "daemon/login/aws_runtime.h"
#include "daemon/yaml/value.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

constexpr long kTimeoutSeconds = 10;
constexpr std::size_t kMostReplyBytes = 65536;

std::size_t Append(char* bytes, std::size_t /*one*/, std::size_t count, std::string* reply) {
  return reply->append(bytes, count).size() <= kMostReplyBytes ? count : 0;
}

// None of the elements that are read has children, or a name that comes twice.
std::string ElementOf(const std::string& xml, const std::string& name) {
  std::string text;
  RE2::PartialMatch(xml, RE2("<" + name + ">([^<]*)<"), &text);
  return std::string(Trim(text));
}

std::string EndpointOf(const std::string& region) {
  const std::string usual =
      Say("https://sts.{}.amazonaws.com{}/", region, region.starts_with("cn-") ? ".cn" : "");
  return AwsVariable("AWS_ENDPOINT_URL_STS", AwsVariable("AWS_ENDPOINT_URL", usual));
}

// With no `caller`, the request is not signed.
AwsKeys Ask(const AwsRole& role, const std::string& action, const AwsKeys* caller) {
  const std::string form =
      Say("Version=2011-06-15&RoleArn={}&RoleSessionName={}&Action={}",
          http::PercentEncode(role.arn), http::PercentEncode(role.session_name), action);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  std::string reply;
  set(CURLOPT_URL, EndpointOf(role.sts_region).c_str());
  set(CURLOPT_DEFAULT_PROTOCOL, "https");
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_CAINFO, AwsAuthorities().c_str());
  set(CURLOPT_POSTFIELDS, form.c_str());
  set(CURLOPT_TIMEOUT, kTimeoutSeconds);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_WRITEFUNCTION, Append);
  set(CURLOPT_WRITEDATA, &reply);
  if (caller != nullptr) {
    set(CURLOPT_AWS_SIGV4, Say("aws:amz:{}:sts", role.sts_region).c_str());
    set(CURLOPT_USERNAME, caller->id.c_str());
    set(CURLOPT_PASSWORD, caller->secret.c_str());
    // libcurl leaves out a header that has no value.
    const std::string token = "X-Amz-Security-Token:" + caller->session_token;
    headers.reset(curl_slist_append(nullptr, token.c_str()));
    set(CURLOPT_HTTPHEADER, headers.get());
  }
  if (const CURLcode error = curl_easy_perform(curl.get()); error != CURLE_OK)
    throw std::runtime_error(Say("STS cannot be reached: {}", curl_easy_strerror(error)));

  AwsKeys keys = {.id = ElementOf(reply, "AccessKeyId"),
                  .secret = ElementOf(reply, "SecretAccessKey"),
                  .session_token = ElementOf(reply, "SessionToken")};
  const std::string expiry = ElementOf(reply, "Expiration");
  const aws_byte_cursor cursor = CursorOf(expiry);
  aws_date_time date{};
  if (keys.secret.empty() ||
      aws_date_time_init_from_str_cursor(&date, &cursor, AWS_DATE_FORMAT_ISO_8601) != 0) {
    long status = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
    throw std::runtime_error(
        Redact(Say("STS refused the role {} with status {}: {} {}", role.arn, status,
                   ElementOf(reply, "Code"), ElementOf(reply, "Message"))));
  }
  keys.expiry = std::chrono::sys_seconds(std::chrono::seconds(date.timestamp));
  return keys;
}

}  // namespace

AwsKeys AssumeRole(const AwsRole& role, const AwsKeys& caller) {
  const std::string id = http::PercentEncode(role.external_id);
  return Ask(role, "AssumeRole" + (id.empty() ? "" : "&ExternalId=" + id), &caller);
}

AwsKeys AssumeRoleWithWebIdentity(const AwsRole& role, const std::string& token_file) {
  const std::string token(Trim(ReadTextFile(token_file)));
  HideSecret(token);
  return Ask(role, "AssumeRoleWithWebIdentity&WebIdentityToken=" + http::PercentEncode(token),
             nullptr);
}

std::string AwsAuthorities() { return AwsVariable("AWS_CA_BUNDLE", http::SystemAuthorities()); }

}  // namespace lagwatch
