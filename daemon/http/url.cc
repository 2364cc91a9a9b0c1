#include "daemon/http/url.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "model/address.h"

namespace lagwatch::http {

HostPort ParseHostPort(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']'))
    throw std::invalid_argument("it has no port");
  HostPort address = {.host = std::string(text.substr(0, colon))};
  const std::string_view port = text.substr(colon + 1);
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc() || end != port.end())
    throw std::invalid_argument("its port is not a number up to 65535");
  if (address.host.starts_with('[') && address.host.ends_with(']')) {
    address.host = address.host.substr(1, address.host.size() - 2);
  } else if (address.host.find(':') != std::string::npos) {
    throw std::invalid_argument("an IPv6 address needs brackets, as in [::1]:9092");
  }
  if (!std::ranges::all_of(address.host, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view(".-_:%").find(static_cast<char>(c)) != std::string_view::npos;
      })) {
    throw std::invalid_argument("its host has a character that no host name has");
  }
  return address;
}

std::string ToString(const HostPort& address) { return AddressOf(address.host, address.port); }

Url ParseUrl(std::string_view text) {
  Url url = {.tls = text.starts_with("https://")};
  if (!url.tls && !text.starts_with("http://"))
    throw std::invalid_argument("it must start with http:// or https://");
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c >= 0x7F; })) {
    throw std::invalid_argument("it has a space or a character that must be percent-encoded");
  }
  text.remove_prefix(url.tls ? 8 : 7);
  std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  while (url.path.ends_with('/')) url.path.pop_back();
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    const std::size_t colon = std::min(authority.find(':'), at);
    const auto username = PercentDecode(authority.substr(0, colon));
    const auto password =
        PercentDecode(colon < at ? authority.substr(colon + 1, at - colon - 1) : "");
    if (!username || !password)
      throw std::invalid_argument("its user or password has a bad percent escape");
    url.username = *username;
    url.password = *password;
    authority.remove_prefix(at + 1);
  }
  const bool has_port = authority.find(':') != std::string_view::npos && !authority.ends_with(']');
  const std::string usual_port = url.tls ? ":443" : ":80";
  const HostPort address = ParseHostPort(std::string(authority) + (has_port ? "" : usual_port));
  if (address.host.empty()) throw std::invalid_argument("it has no host");
  url.host = address.host;
  url.port = address.port;
  return url;
}

std::string ToString(const Url& url) {
  std::string address = ToString(HostPort{.host = url.host, .port = url.port});
  if (url.port == (url.tls ? 443 : 80)) address.erase(address.rfind(':'));
  return (url.tls ? "https://" : "http://") + address + url.path;
}

std::string PercentEncode(std::string_view bytes) {
  std::string text;
  for (const unsigned char c : bytes) {
    if (std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~') {
      text += static_cast<char>(c);
    } else {
      text += {'%', "0123456789ABCDEF"[c >> 4U], "0123456789ABCDEF"[c & 15U]};
    }
  }
  return text;
}

std::optional<std::string> PercentDecode(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const char* digits = text.data() + i + 1;
      if (text.size() - i < 3 || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
        return std::nullopt;
      i += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace lagwatch::http
