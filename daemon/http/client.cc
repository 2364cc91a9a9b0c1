#include "daemon/http/client.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <set>

#include "daemon/http/retry_after.h"
#include "daemon/http/tls.h"
#include "daemon/log/log.h"
#include "daemon/yaml/value.h"
#include "model/utf8.h"

namespace lagwatch::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace wire = beast::http;
using asio::ip::tcp;
using Request = wire::request<wire::string_body>;

std::string SecretOf(const std::string& value, const std::string& file) {
  std::string secret = WithoutFinalBreak(file.empty() ? value : ReadTextFile(file));
  HideSecret(secret);
  return secret;
}

std::string AuthorizationOf(const Url& url, const ClientOptions& options) {
  const std::string token = SecretOf(options.bearer_token, options.bearer_token_file);
  if (options.username.empty() && !token.empty()) return "Bearer " + token;
  if (options.username.empty() && url.username.empty()) return "";
  const std::string pair =
      options.username.empty()
          ? url.username + ":" + url.password
          : options.username + ":" + SecretOf(options.password, options.password_file);
  const std::string encoded = Base64(pair);
  HideSecret(encoded);
  return "Basic " + encoded;
}

asio::ssl::context ContextOf(const ClientOptions& options) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  context.set_verify_mode(options.insecure_skip_verify ? asio::ssl::verify_none
                                                       : asio::ssl::verify_peer);
  beast::error_code error;
  const auto check = [&](const std::string& path) {
    if (error) throw std::runtime_error("cannot load " + path + ": " + error.message());
  };
  if (options.ca_file.empty()) {
    context.set_default_verify_paths();
  } else {
    error = context.load_verify_file(options.ca_file, error);
    check(options.ca_file);
  }
  if (!options.cert_file.empty()) {
    error = context.use_certificate_chain_file(options.cert_file, error);
    check(options.cert_file);
    error = context.use_private_key_file(options.key_file, asio::ssl::context::pem, error);
    check(options.key_file);
  }
  return context;
}

Request RequestOf(const Call& call, const ClientOptions& options) {
  Request request(call.json.empty() ? wire::verb::get : wire::verb::post,
                  call.url.path.empty() ? "/" : call.url.path, 11);
  request.set(wire::field::host, ToString(HostPort{.host = call.url.host, .port = call.url.port}));
  request.set(wire::field::user_agent, "lagwatch");
  request.keep_alive(false);
  if (!call.json.empty()) request.set(wire::field::content_type, "application/json");
  const std::string authorization = AuthorizationOf(call.url, options);
  if (!authorization.empty()) request.set(wire::field::authorization, authorization);
  for (const auto& [name, value] : options.headers) request.set(name, value);
  request.body() = call.json;
  request.prepare_payload();
  return request;
}

template <typename Stream>
asio::awaitable<Reply> Exchange(Stream& stream, Request& request, std::uint64_t most_bytes) {
  co_await wire::async_write(stream, request, asio::use_awaitable);
  beast::flat_buffer buffer;
  wire::response_parser<wire::string_body> parser;
  parser.body_limit(most_bytes);
  co_await wire::async_read(stream, buffer, parser, asio::use_awaitable);
  Reply reply;
  reply.status = static_cast<int>(parser.get().result_int());
  reply.retry_after =
      ParseRetryAfter(parser.get()[wire::field::retry_after], parser.get()[wire::field::date]);
  reply.date = ParseDate(parser.get()[wire::field::date]);
  reply.body = std::move(parser.get().body());
  co_return reply;
}

asio::awaitable<Reply> Talk(asio::io_context& io, const Call& call, const ClientOptions& options) {
  Request request = RequestOf(call, options);
  const auto endpoints =
      tcp::resolver(io).resolve(call.address.empty() ? call.url.host : call.address,
                                std::to_string(call.url.port), tcp::resolver::numeric_service);
  beast::tcp_stream stream(io);
  stream.expires_after(options.timeout);
  co_await stream.async_connect(endpoints, asio::use_awaitable);
  if (!call.url.tls) co_return co_await Exchange(stream, request, call.most_bytes);

  asio::ssl::context context = ContextOf(options);
  asio::ssl::stream<beast::tcp_stream&> secure(stream, context);
  std::string name = options.server_name.empty() ? call.url.host : options.server_name;
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(secure.native_handle()), name.c_str()) != 1) {
    SSL_set1_host(secure.native_handle(), name.c_str());
    SSL_ctrl(secure.native_handle(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
             name.data());
  }
  co_await secure.async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
  co_return co_await Exchange(secure, request, call.most_bytes);
}

}  // namespace

Reply Fetch(const Call& call, const ClientOptions& options) {
  Reply reply;
  try {
    asio::io_context io(1);
    asio::co_spawn(io, Talk(io, call, options), [&](const std::exception_ptr& error, Reply answer) {
      if (error) std::rethrow_exception(error);
      reply = std::move(answer);
    });
    io.run();
  } catch (const boost::system::system_error& error) {
    reply.error = error.code().message();
  } catch (const std::exception& error) {
    reply.error = error.what();
  }
  return reply;
}

std::vector<std::string> Resolve(const std::string& host) {
  asio::io_context io(1);
  beast::error_code error;
  std::set<std::string> v4;
  std::set<std::string> v6;
  for (const auto& entry :
       tcp::resolver(io).resolve(host, "0", tcp::resolver::numeric_service, error)) {
    (entry.endpoint().address().is_v4() ? v4 : v6).insert(entry.endpoint().address().to_string());
  }
  const std::set<std::string>& chosen = v4.empty() ? v6 : v4;
  return {chosen.begin(), chosen.end()};
}

void CheckClientOptions(const ClientOptions& options) {
  AuthorizationOf({}, options);
  if (!options.ca_file.empty() || !options.cert_file.empty()) ContextOf(options);
}

}  // namespace lagwatch::http
