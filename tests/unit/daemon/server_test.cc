#include "daemon/http/server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <future>
#include <list>
#include <random>

#include "daemon/http/body.h"
#include "daemon/http/body_budget.h"
#include "daemon/http/client.h"
#include "daemon/http/password_cache.h"
#include "daemon/serve/responder.h"

namespace lagwatch::http {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// bcrypt of "U*U", from crypt_blowfish's published test vectors.
constexpr const char* kHash = "$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW";
constexpr const char* kRight = "Basic bWU6VSpV";  // me:U*U
constexpr const char* kWrong = "Basic bWU6VSpW";

// Text that compresses only to about a half.
std::string Noise(std::size_t size) {
  std::minstd_rand random(1);
  std::string text(size, ' ');
  for (char& c : text) c = static_cast<char>('a' + (random() % 16));
  return text;
}

// Sends a request, and reads only when told to.
class SlowClient {
 public:
  SlowClient(const Server& server, const std::string& path) {
    const int small = 32768;
    const timeval patience = {.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVBUF, &small, sizeof(small));
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    const sockaddr_in address = {.sin_family = AF_INET,
                                 .sin_port = htons(server.addresses()[0].port),
                                 .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
    const std::string request =
        "GET " + path + " HTTP/1.1\r\nConnection: close\r\nAuthorization: " + kRight + "\r\n\r\n";
    EXPECT_EQ(write(socket_, request.data(), request.size()), std::ssize(request));
  }
  ~SlowClient() { close(socket_); }

  void AwaitAnswer() const {
    char first = 0;
    EXPECT_EQ(recv(socket_, &first, 1, MSG_PEEK), 1);
  }

  std::string ReadAll() const {
    std::string text;
    std::array<char, 65536> buffer{};
    for (ssize_t size = 0; (size = read(socket_, buffer.data(), buffer.size())) > 0;)
      text.append(buffer.data(), static_cast<std::size_t>(size));
    return text;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

Reply Get(const Server& server, const std::string& path) {
  return Fetch({.url = {.host = "127.0.0.1", .port = server.addresses()[0].port, .path = path}},
               {.username = "me", .password = "U*U", .timeout = std::chrono::minutes(1)});
}

ServerOptions OptionsCounting(std::atomic<int>& dropped) {
  return {.listen = {{.host = "127.0.0.1"}},
          .probes = {"/healthz"},
          .is_scrape = [](std::string_view target) { return target == "/metrics"; },
          .on_dropped = [&] { ++dropped; }};
}

TEST(BodyPieces, InflatesInSmallPiecesWhateverTheSize) {
  for (const std::size_t size : {0, 1, 32768, 65536, 65537, 1'000'000}) {
    const std::string text = Noise(size);
    GzipWriter writer;
    writer.Write(text);
    const Response response = {.gzip = std::make_shared<const std::string>(writer.Finish())};
    BodyPieces body(response, false);
    EXPECT_EQ(body.size(), size);
    std::string whole;
    for (std::string_view piece; !(piece = body.Next()).empty(); whole += piece)
      EXPECT_LE(piece.size(), 32768);
    EXPECT_TRUE(whole == text) << size;
  }
}

TEST(BodyBudget, CountsASharedBodyOnceAndGivesUpTheOneUnreadForLongest) {
  BodyBudget budget(300);
  const std::vector<std::string> bodies(4, std::string(100, 'x'));
  std::vector<int> cut;
  std::list<BodyBudget::Reader> readers;
  const auto read = [&](int body) {
    readers.emplace_back(budget, bodies[body], [&cut, body] { cut.push_back(body); });
  };
  for (const int body : {0, 0, 1, 1, 2}) read(body);
  EXPECT_EQ(budget.bytes(), 300);
  readers.front().NoteProgress();
  read(3);
  EXPECT_THAT(cut, ElementsAre(1, 1));
  EXPECT_EQ(budget.bytes(), 300);
  for (BodyBudget::Reader& reader : readers) reader.NoteProgress();
  readers.clear();
  EXPECT_EQ(budget.bytes(), 0);
}

TEST(Server, SlowReadersOfListsOrOfOldPagesAreCutButNeverForEachOther) {
  const std::string text = Noise(2'000'000);
  for (const auto& [many, other] : {std::pair("/list", "/metrics"), {"/metrics", "/list"}}) {
    std::atomic<int> dropped = 0;
    ServerOptions options = OptionsCounting(dropped);
    options.max_body_bytes = 1;
    const Server server(options, {}, [&](std::string_view) { return Response{.body = text}; });
    const SlowClient bystander(server, other);
    bystander.AwaitAnswer();
    std::list<SlowClient> clients;
    for (int i = 0; i < 5; ++i) clients.emplace_back(server, many).AwaitAnswer();
    EXPECT_EQ(dropped, 3);
    EXPECT_EQ(std::ranges::count_if(
                  clients, [&](const SlowClient& one) { return one.ReadAll().ends_with(text); }),
              2);
    EXPECT_TRUE(bystander.ReadAll().ends_with(text));
  }
}

TEST(Server, ScrapesAndProbesPassWhileListsAreHeldUp) {
  std::atomic<int> dropped = 0;
  ServerOptions options = OptionsCounting(dropped);
  options.max_waiting = 4;
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  const Server server(options, {.users = {{"me", kHash}}}, [&](std::string_view target) {
    if (target == "/list") released.wait();
    return Response{.body = "done"};
  });
  std::list<SlowClient> lists;
  for (int i = 0; i < 4; ++i) lists.emplace_back(server, "/list");
  EXPECT_EQ(Get(server, "/metrics").body, "done");
  EXPECT_EQ(Get(server, "/healthz").body, "done");
  const Reply refused = Get(server, "/list");
  EXPECT_EQ(refused.status, 503);
  EXPECT_EQ(refused.retry_after, std::chrono::seconds(1));
  EXPECT_EQ(dropped, 1);
  release.set_value();
  for (const SlowClient& list : lists) EXPECT_THAT(list.ReadAll(), HasSubstr("200 OK"));
  EXPECT_EQ(Get(server, "/list").status, 200);
}

TEST(Fetch, RefusesAReplyOverItsLimit) {
  std::atomic<int> dropped = 0;
  const Server server(OptionsCounting(dropped), {},
                      [](std::string_view) { return Response{.body = Noise(1000)}; });
  const Url url = {.host = "127.0.0.1", .port = server.addresses()[0].port};
  EXPECT_EQ(Fetch({.url = url, .most_bytes = 1000}, {}).body, Noise(1000));
  const Reply refused = Fetch({.url = url, .most_bytes = 999}, {});
  EXPECT_EQ(refused.status, 0);
  EXPECT_THAT(refused.error, HasSubstr("size"));
}

TEST(Fetch, ReadsRetryAfterAsSecondsOrAsADateByTheServersClock) {
  using namespace std::chrono_literals;
  std::atomic<int> dropped = 0;
  const auto wait_of = [&](const Headers& headers) {
    const Server server(OptionsCounting(dropped), {},
                        [&](std::string_view) { return Response{.headers = headers}; });
    return Get(server, "/").retry_after;
  };
  const char* date = "Sun, 06 Nov 1994 08:49:37 GMT";
  EXPECT_EQ(wait_of({{"Retry-After", "7"}}), 7s);
  EXPECT_EQ(wait_of({{"Retry-After", "Sun, 06 Nov 1994 08:50:07 GMT"}, {"Date", date}}), 30s);
  EXPECT_EQ(wait_of({{"Retry-After", date}}), 0s);
  for (const char* bad : {"", "-1", "1.5", "soon", "99999999999999999999"})
    EXPECT_EQ(wait_of({{"Retry-After", bad}, {"Date", date}}), std::nullopt) << bad;
}

TEST(PasswordCache, RemembersNeitherAFailureNorAcrossConfigs) {
  const auto config = std::make_shared<const WebConfig>(WebConfig{.users = {{"me", kHash}}});
  const auto next = std::make_shared<const WebConfig>(WebConfig{.users = {{"you", kHash}}});
  PasswordCache cache;
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(cache.Check(config, kRight));
    EXPECT_FALSE(cache.Check(config, kWrong));
    EXPECT_FALSE(cache.Check(next, kRight));
  }
}

TEST(Responder, TellsAScrapeWithOrWithoutThePrefix) {
  Responder responder("test");
  responder.SetPaths("/m", "/lag");
  EXPECT_TRUE(responder.IsScrape("/m"));
  EXPECT_TRUE(responder.IsScrape("/lag/m?x=1"));
  EXPECT_FALSE(responder.IsScrape("/lag/api/v1/groups"));
}

}  // namespace
}  // namespace lagwatch::http
