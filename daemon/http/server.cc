#include "daemon/http/server.h"

#include <netinet/tcp.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <list>
#include <mutex>
#include <thread>

#include "daemon/http/body.h"
#include "daemon/http/body_budget.h"
#include "daemon/http/password_cache.h"
#include "daemon/log/log.h"

namespace lagwatch::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace wire = beast::http;
using asio::awaitable;
using asio::ip::tcp;
using Request = wire::request<wire::empty_body>;

// Without a limit the kernel takes megabytes for each slow reader, and a container pays for them.
constexpr int kMostUnsentBytes = 128 << 10;

struct Peer {
  bool tls = false;
  bool certified = false;
};

bool AcceptsGzip(const Request& request) {
  for (const auto& [name, parameters] : wire::ext_list(request[wire::field::accept_encoding])) {
    if (!beast::iequals(name, "gzip")) continue;
    return std::ranges::none_of(parameters, [](const auto& parameter) {
      return parameter.first == "q" &&
             parameter.second.find_first_not_of("0.") == beast::string_view::npos;
    });
  }
  return false;
}

tcp::acceptor Listen(asio::io_context& io, const HostPort& address) {
  const auto open = [&](const tcp::endpoint& endpoint) {
    tcp::acceptor acceptor(io, endpoint.protocol());
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    if (address.host.empty() && endpoint.protocol() == tcp::v6())
      acceptor.set_option(asio::ip::v6_only(false));
    acceptor.bind(endpoint);
    acceptor.listen();
    return acceptor;
  };
  try {
    if (!address.host.empty()) {
      return open(*tcp::resolver(io).resolve(address.host, std::to_string(address.port)).begin());
    }
    try {
      return open({tcp::v6(), address.port});
    } catch (const boost::system::system_error&) {
      return open({tcp::v4(), address.port});  // A host without IPv6.
    }
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot listen on " + ToString(address) + ": " +
                             error.code().message());
  }
}

}  // namespace

class Server::Impl {
 public:
  Impl(ServerOptions options, WebConfig config, Handler handler)
      : options_(std::move(options)), handler_(std::move(handler)) {
    Reconfigure(std::move(config));
    for (const HostPort& address : options_.listen) {
      tcp::acceptor acceptor = Listen(io_, address);
      addresses_.push_back({.host = address.host, .port = acceptor.local_endpoint().port()});
      asio::co_spawn(io_, Accept(std::move(acceptor)), asio::detached);
    }
    thread_ = std::thread([this] { io_.run(); });
  }

  ~Impl() {
    io_.stop();
    thread_.join();
    // Requests that still wait are abandoned.
    for (asio::thread_pool* pool : {&scrape_thread_, &other_thread_}) pool->stop();
    for (asio::thread_pool* pool : {&scrape_thread_, &other_thread_}) pool->join();
  }

  void Reconfigure(WebConfig config) {
    const std::scoped_lock lock(mutex_);
    config_ = std::make_shared<const WebConfig>(std::move(config));
  }

  const std::vector<HostPort>& addresses() const { return addresses_; }

 private:
  using Place = std::list<beast::tcp_stream*>::iterator;

  std::shared_ptr<const WebConfig> config() const {
    const std::scoped_lock lock(mutex_);
    return config_;
  }

  awaitable<void> Accept(tcp::acceptor acceptor) {
    for (;;) {
      beast::error_code error;
      tcp::socket socket =
          co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (error) {  // Out of file descriptors, most likely.
        asio::steady_timer pause(io_, std::chrono::milliseconds(100));
        co_await pause.async_wait();
        continue;
      }
      if (open_.size() >= options_.max_connections) {
        open_.front()->close();
        open_.splice(open_.end(), open_, open_.begin());
      }
      std::ignore = socket.set_option(tcp::no_delay(true), error);
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsentBytes,
                 sizeof(kMostUnsentBytes));
      asio::co_spawn(io_, Converse(beast::tcp_stream(std::move(socket))), asio::detached);
    }
  }

  // A fault on a connection is an exception, and simply ends it.
  awaitable<void> Converse(beast::tcp_stream stream) {
    const Place place = open_.insert(open_.end(), &stream);
    const std::shared_ptr<void> leave(nullptr, [&](void*) { open_.erase(place); });
    beast::flat_buffer buffer;
    stream.expires_after(options_.request_timeout);
    const bool tls = co_await beast::async_detect_ssl(stream, buffer, asio::use_awaitable);
    if (!tls) {
      co_await Serve(stream, buffer, place, {});
      co_return;
    }
    const std::shared_ptr<const WebConfig> web = config();
    if (!web->tls) co_return;
    SSL_CTX_up_ref(web->tls.get());
    asio::ssl::context context(web->tls.get());
    asio::ssl::stream<beast::tcp_stream&> secure(stream, context);
    buffer.consume(co_await secure.async_handshake(asio::ssl::stream_base::server, buffer.data(),
                                                   asio::use_awaitable));
    Peer peer = {.tls = true,
                 .certified = SSL_get0_peer_certificate(secure.native_handle()) != nullptr};
    co_await Serve(secure, buffer, place, peer);
    co_await secure.async_shutdown(asio::use_awaitable);
  }

  template <typename Stream>
  awaitable<void> Serve(Stream& stream, beast::flat_buffer& buffer, Place place, Peer peer) {
    for (bool keep_alive = true; keep_alive;) {
      wire::request_parser<wire::empty_body> parser;
      parser.header_limit(options_.max_header_bytes);
      beast::error_code error;
      (*place)->expires_after(options_.request_timeout);
      co_await wire::async_read_header(stream, buffer, parser,
                                       asio::redirect_error(asio::use_awaitable, error));
      const Request& request = parser.get();
      const std::string_view target = request.target();
      keep_alive = !error && parser.is_done() && request.keep_alive();
      open_.splice(open_.end(), open_, place);

      const bool scrape = !error && options_.is_scrape(target);
      Response response;
      if (error) {
        if (error.category() != make_error_code(wire::error::bad_method).category() ||
            error == wire::error::end_of_stream) {
          co_return;
        }
        response.status = error == wire::error::header_limit ? 431 : 400;
      } else if (request.method() != wire::verb::get && request.method() != wire::verb::head) {
        response.status = 405;
        response.headers.emplace_back("Allow", "GET, HEAD");
      } else if (options_.probes.contains(target.substr(0, target.find('?')))) {
        response = handler_(target);
      } else if (scrape) {
        response =
            co_await asio::co_spawn(scrape_thread_, Answer(request, peer), asio::use_awaitable);
      } else if (waiting_ < options_.max_waiting) {
        ++waiting_;
        const std::shared_ptr<void> leave(nullptr, [&](void*) { --waiting_; });
        response =
            co_await asio::co_spawn(other_thread_, Answer(request, peer), asio::use_awaitable);
      } else {
        NoteDropped("Refused a request, since too many wait.");
        response = {.status = 503, .headers = {{"Retry-After", "1"}}, .body = "Busy\n"};
      }

      co_await Send(stream, place, request, std::move(response), keep_alive,
                    scrape ? scrape_bodies_ : other_bodies_);
      if (keep_alive && buffer.size() == 0) {
        (*place)->expires_after(options_.idle_timeout);
        buffer.commit(co_await stream.async_read_some(buffer.prepare(1024), asio::use_awaitable));
      }
    }
  }

  // Takes the response, so that an idle connection keeps none alive.
  template <typename Stream>
  awaitable<void> Send(Stream& stream, Place place, const Request& request, Response response,
                       bool keep_alive, BodyBudget& budget) {
    BodyPieces body(response, AcceptsGzip(request));
    BodyBudget::Reader reader(budget, body.stored(), [this, place] {
      NoteDropped("Closed a connection whose client reads too slowly.");
      (*place)->close();
    });
    const bool head = request.method() == wire::verb::head;
    auto message = Frame(response, body, keep_alive);
    std::string_view piece = head ? std::string_view() : body.Next();
    message.body() = {piece.data(), piece.size()};
    (*place)->expires_after(options_.response_timeout);
    co_await wire::async_write(stream, message, asio::use_awaitable);
    while (!head && !(piece = body.Next()).empty()) {
      reader.NoteProgress();
      open_.splice(open_.end(), open_, place);
      co_await asio::async_write(stream, asio::buffer(piece), asio::use_awaitable);
    }
  }

  void NoteDropped(std::string_view message) const {
    LogLimited(LogSeverity::kWarning, message, message);
    options_.on_dropped();
  }

  awaitable<Response> Answer(const Request& request, Peer peer) { co_return Decide(request, peer); }

  Response Decide(const Request& request, Peer peer) {
    const std::shared_ptr<const WebConfig> web = config();
    if (web->tls && !peer.tls) return {.status = 400, .body = "This port speaks HTTPS.\n"};
    if (web->needs_client_certificate && !peer.certified) {
      return {.status = 403, .body = "A client certificate is required.\n"};
    }
    if (!passwords_.Check(web, request[wire::field::authorization])) {
      return {.status = 401,
              .headers = {{"WWW-Authenticate", "Basic realm=\"lagwatch\""}},
              .body = "Unauthorized\n"};
    }
    try {
      Response response = handler_(request.target());
      Compress(response, AcceptsGzip(request));
      return response;
    } catch (const std::exception& error) {
      LogLimited(LogSeverity::kError, "http", "A request failed.", {{"error", error.what()}});
      return {.status = 500, .body = "Internal error\n"};
    }
  }

  // The message has no body yet.
  wire::response<wire::span_body<const char>> Frame(const Response& response,
                                                    const BodyPieces& body, bool keep_alive) const {
    wire::response<wire::span_body<const char>> message;
    message.result(static_cast<unsigned>(response.status));
    message.set(wire::field::content_type, response.content_type);
    message.set(wire::field::vary, "Accept-Encoding");
    message.set("X-Content-Type-Options", "nosniff");
    if (body.gzipped()) message.set(wire::field::content_encoding, "gzip");
    const std::shared_ptr<const WebConfig> web = config();
    for (const Headers* headers : {&response.headers, &web->headers}) {
      for (const auto& [name, value] : *headers) message.set(name, value);
    }
    message.content_length(body.size());
    message.keep_alive(keep_alive);
    return message;
  }

  const ServerOptions options_;
  const Handler handler_;
  std::vector<HostPort> addresses_;
  mutable std::mutex mutex_;
  std::shared_ptr<const WebConfig> config_;
  PasswordCache passwords_;
  // These four are only for the server's thread.
  std::list<beast::tcp_stream*> open_;  // Quiet for longest first.
  BodyBudget scrape_bodies_{options_.max_body_bytes};
  BodyBudget other_bodies_{options_.max_body_bytes};
  std::size_t waiting_ = 0;
  asio::io_context io_{1};
  asio::thread_pool scrape_thread_{1};
  asio::thread_pool other_thread_{1};  // One, so that one large list is in the making at a time.
  std::thread thread_;
};

Server::Server(ServerOptions options, WebConfig config, Handler handler)
    : impl_(std::make_unique<Impl>(std::move(options), std::move(config), std::move(handler))) {}
Server::~Server() = default;

void Server::Reconfigure(WebConfig config) { impl_->Reconfigure(std::move(config)); }
const std::vector<HostPort>& Server::addresses() const { return impl_->addresses(); }

}  // namespace lagwatch::http
