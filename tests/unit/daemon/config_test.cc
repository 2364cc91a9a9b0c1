#include "daemon/config/config.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "daemon/config/kafka_exporter_flags.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Value Flag(const std::string& key, const std::string& text) {
  return {.kind = Value::Kind::kText, .origin = Origin("--" + key), .key = key, .text = text};
}

Config Load(const std::string& text, ConfigSources sources = {},
            const std::string& key = "config") {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-settings";
  std::ofstream(path) << text;
  const std::shared_ptr<void> remove(nullptr, [&](void*) { std::filesystem::remove(path); });
  sources.flags.push_back(Flag(key, path));
  sources.needs_brokers = false;
  return LoadConfig(sources);
}

TEST(Config, AFlagBeatsAVariableWhichBeatsTheFile) {
  const Config config =
      Load("interval: 1s\nwindow: 1m\nmax_series: 5\nkafka: {client.id: a, client.rack: b}",
           {.flags = {Flag("interval", "3s")},
            .variables = {{"LAGWATCH_INTERVAL", "2s"},
                          {"LAGWATCH_WINDOW", "2m"},
                          {"LAGWATCH_KAFKA", "{client.id: c}"}}});
  EXPECT_EQ(std::tie(config.rules.interval, config.rules.window, config.page.max_series),
            std::tuple(3s, 2min, 5U));
  EXPECT_THAT(
      config.collector.connection.properties,
      testing::ElementsAre(testing::Pair("client.id", "c"), testing::Pair("client.rack", "b")));
}

TEST(Config, TheLookBackFollowsTheWindowUnlessItIsSet) {
  EXPECT_EQ(Load("#").collector.look_back, 1h);
  EXPECT_EQ(Load("window: 2m").collector.look_back, 24min);
  EXPECT_EQ(Load("window: 2m\nlook_back: 3h").collector.look_back, 3h);
  EXPECT_EQ(Load("look_back: 0").collector.look_back, 0s);
}

TEST(Config, AnOverrideGivesAnnotationsAndARunbook) {
  const Config config = Load(R"(
annotations: {chat: "#kafka", owner: platform}
overrides:
- group: /(.*)-svc/
  annotations: {owner: team $1, dashboard_url: "https://grafana.example.com/d/x?var-group=$0"}
  runbook_url: https://me:hunter2@wiki.example.com/$1/
)");
  const auto policy = config.rules.policy("a&b-svc", std::nullopt);
  EXPECT_EQ(policy->labels, Labels());
  EXPECT_EQ(policy->annotations,
            Labels({{"chat", "#kafka"},
                    {"owner", "team a&b"},
                    {"dashboard_url", "https://grafana.example.com/d/x?var-group=a%26b-svc"},
                    {"runbook_url", "https://wiki.example.com/a%26b/"}}));
  EXPECT_EQ(RunbookUrlOf({.annotations = policy->annotations}, config.board.links),
            "https://wiki.example.com/a%26b/KafkaLagGrowing");
  EXPECT_EQ(RunbookUrlOf({.annotations = {{"runbook_url", "https://a/page"}}}, {}),
            "https://a/page");
  EXPECT_THAT([] { Load("annotations: {summary: x}"); },
              ThrowsMessage<ConfigError>(HasSubstr("lagwatch sets this annotation itself")));
}

TEST(Config, ItSaysWhereNamingAGroupChangesWhatIsExpectedOfIt) {
  const Config config = Load(R"(overrides:
- {group: billing, labels: {team: a}}
- {group: nightly, labels: {team: a}}
- {group: /night.*/, expect: intermittent}
- {group: /other/, labels: {team: a}}
)");
  EXPECT_THAT(config.notes,
              testing::ElementsAre(AllOf(HasSubstr("settings:2: naming the group billing"),
                                         HasSubstr("`expect: always`"))));
  EXPECT_EQ(config.rules.policy("billing", std::nullopt)->expect, Expect::kAlways);
  EXPECT_EQ(Load("expect: auto\noverrides: [{group: a, labels: {b: c}}]").notes.size(), 0);
}

TEST(Config, AShardsLinksLeadToThatShard) {
  const Config config = Load("shard: 1/2\nexternal_url: https://lag.example.com/{shard}/");
  EXPECT_EQ(config.path_prefix, "/1");
  EXPECT_EQ(config.board.links.page, "https://lag.example.com/1");
  EXPECT_EQ(config.board.links.shard_pages.at(0), "https://lag.example.com/0");
  EXPECT_THAT(Load("shard: 1/2\nexternal_url: https://lag.example.com").notes,
              testing::ElementsAre(HasSubstr("no {shard}")));
}

TEST(Config, ErrorsNameTheFileTheLineAndTheKey) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\nintervall: 5s", "settings:2: intervall: unknown key. Did you mean 'interval'?"},
      {"window: 300", ":1: window: '300' is not a duration"},
      {"window: 10s", ":1: window: the window (10s) must be from three intervals"},
      {"\nlook_back: 13h", ":2: look_back: must be at most 144 windows, which is 12h"},
      {"window: [5m]", "must be one value, not a list"},
      {"window: 5m\nwindow: 6m", ":2: window: the key is given twice"},
      {"group:\n- a\n- /(/", ":3: group[1]: not a valid RE2 regex"},
      {"rules:\n  KafkaLagGrowin: {}",
       ":2: rules.KafkaLagGrowin: unknown key. Did you mean 'KafkaLagGrowing'?"},
      {"rules:\n  KafkaLagGrowing:\n    min_lag: -1",
       ":3: rules.KafkaLagGrowing.min_lag: '-1' is not a whole number"},
      {"overrides:\n- expect: always", ":2: overrides[0]: needs a `group`"},
      {"overrides:\n- {group: /a/, labels: {team: $1}}", "does not capture"},
      {"labels: {severity: high}", "lagwatch sets this label itself"},
      {"kafka: {sesion.timeout.ms: 1}",
       ":1: kafka.sesion.timeout.ms: No such configuration property"},
      {"kafka: {allow.auto.create.topics: true}", "only reads Kafka"},
      {"brokers: ::1:9092", "needs brackets"},
      {"shard: 3/3", "not i/n"},
      {"alertmanager: am:9093", "must start with http://"},
      {"labels:\n\ta: b", "spaces, not tabs"},
      {"window: 5m\n---\nwindow: 6m", "second YAML document"},
      {std::string(2'000'000, '#'), "larger than the limit"},
      {"labels: " + std::string(30, '[') + std::string(30, ']'), "nested"},
      {"labels: " + std::string(100'000, '['), "nested"},
      {"labels: &a [*a]", "nested"},
      {"a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c "
       "[*b,*b,*b,*b,*b,*b,*b,*b,*b]\n"
       "d: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c]\ne: &e [*d,*d,*d,*d,*d,*d,*d,*d,*d]\nf: "
       "[*e,*e,*e,*e,*e,*e,*e,*e,*e]",
       "aliases expand"},
  };
  for (const auto& [text, error] : cases) {
    EXPECT_THAT([&] { Load(text); }, ThrowsMessage<ConfigError>(HasSubstr(error)))
        << text.substr(0, 80);
  }
}

TEST(Config, ReadsFilesAsPeopleSaveThem) {
  const std::string plain =
      "brokers: [a:9092, '[::1]:9093']\nwindow: 90m\npush_info: true\ngroup: [x]\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : plain) utf16 += {c, '\0'};
  for (const std::string& text : {plain, utf16,
                                  std::string("\xEF\xBB\xBF"
                                              "brokers: PLAINTEXT://a:9092, [::1]:9093\r\nwindow: "
                                              "1h30m\r\npush_info: yes\r\ngroup: x\r\n"),
                                  std::string("---\nbrokers:\n- a\n- '[::1]:9093'\nwindow: "
                                              "5400s\npush_info: True\ngroup: x\nlabels:\n")}) {
    const Config config = Load(text);
    EXPECT_EQ(config.collector.connection.properties.at("bootstrap.servers"), "a:9092,[::1]:9093");
    EXPECT_EQ(config.rules.window, 90min);
    EXPECT_TRUE(config.board.send_info);
    EXPECT_THAT(config.collector.groups.literals, testing::ElementsAre("x"));
  }
}

TEST(Config, TheFirstOverrideWinsForEachKey) {
  const Config config = Load(R"(
labels: {team: platform, site: eu}
rules: {KafkaLagGrowing: {min_lag: 1000}}
overrides:
  - {group: shop.export, expect: intermittent}
  - {group: '/([a-z]+)\..*/', expect: ignore, labels: {team: $1}}
  - {topic: payments, rules: {KafkaLagHigh: {max_delay: 2m}}, labels: {team: money}}
  - {group: named, max_idle: 1h}
)");
  const auto policy = config.rules.policy("shop.export", "payments");
  EXPECT_EQ(policy->expect, Expect::kIntermittent);
  EXPECT_EQ(policy->labels, (Labels{{"site", "eu"}, {"team", "shop"}}));
  EXPECT_EQ((*policy)[AlertKind::kLagHigh].max_delay, 2min);
  EXPECT_EQ((*policy)[AlertKind::kLagGrowing].min_lag, 1000);
  EXPECT_EQ(config.rules.policy("mail.send", {})->labels.at("team"), "mail");
  EXPECT_EQ(config.rules.policy("named", {})->expect, Expect::kAlways);
  EXPECT_EQ(config.rules.policy("other", {})->expect, Expect::kAuto);
  EXPECT_EQ(config.rules.policy("app-123e4567-e89b-12d3-a456-426614174000", {})->expect,
            Expect::kIgnore);
}

TEST(Config, KnowsRetryAndDeadLetterTopicsByName) {
  const PolicyLookup policy = Load("").rules.policy;
  const auto roles = [&](const char* topic) {
    EXPECT_EQ(*policy({}, topic), *policy("billing", topic)) << topic;
    return std::pair(policy({}, topic)->retry, policy({}, topic)->dead_letter);
  };
  for (const char* topic : {"orders-retry", "orders-retry-0", "orders-retry-60000", "orders.retry",
                            "orders_retry_5m", "Orders.RETRY", "orders-retry-1000-2"}) {
    EXPECT_EQ(roles(topic), std::pair(true, false)) << topic;
  }
  for (const char* topic : {"emails-dlt", "x.DLT", "x-dlq", "orders-retry-dlt"}) {
    EXPECT_EQ(roles(topic), std::pair(false, true)) << topic;
  }
  for (const char* topic : {"orders", "retry-policies", "orders-retry-policies", "x-retrying"}) {
    EXPECT_EQ(roles(topic), std::pair(false, false)) << topic;
  }
  const PolicyLookup own = Load("retry_topic: [later, /delay-.*/]").rules.policy;
  EXPECT_TRUE(own("billing", "later")->retry && own("billing", "delay-5m")->retry);
  EXPECT_FALSE(own("billing", "orders-retry")->retry);
}

TEST(Config, AnOverrideNamesATopicForItsGroupOrForAll) {
  const Config config = Load(R"(
overrides:
  - {topic: '/.*/', labels: {team: $0}}
  - {group: billing, topic: orders}
  - {group: billing, expect: always}
  - {topic: payments, rules: {KafkaLagHigh: {max_lag: 10}}}
)");
  const PolicyLookup& policy = config.rules.policy;
  EXPECT_TRUE(policy("billing", "orders")->topic_named);
  EXPECT_TRUE(policy("audit", "payments")->topic_named);
  EXPECT_FALSE(policy("audit", "orders")->topic_named);
  EXPECT_FALSE(policy("billing", "emails")->topic_named);
  EXPECT_FALSE(policy("billing", {})->topic_named);
}

TEST(Config, PrintsNoSecret) {
  EXPECT_THAT(
      PrintConfig(Load(
          "sasl_password: s1\nkafka: {ssl.key.password: s2}\nalertmanager: http://u:s3@am\n"
          "alertmanager_client: {bearer_token: s4, headers: {X-Key: s5}}\nsasl_password_file: /f")),
      AllOf(Not(testing::ContainsRegex("s[1-5]")), HasSubstr("sasl_password_file: /f"),
            HasSubstr("window: 5m")));
}

TEST(Config, TranslatesJavaProperties) {
  const Config config = Load(
      "# A comment\r\nsecurity.protocol : SASL_SSL\r\nsasl.mechanism=SCRAM-SHA-512\r\nacks=all\r\n"
      "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\r\n"
      "  username='me' \\\r\n  password=\"p\\\\\"a;s "
      "s=\\u00e9\";\r\nssl.endpoint.identification.algorithm=\r\n",
      {}, "command_config");
  EXPECT_EQ(config.collector.connection.properties,
            (Labels{{"sasl.mechanism", "SCRAM-SHA-512"},
                    {"sasl.password", "p\"a;s s=é"},
                    {"sasl.username", "me"},
                    {"security.protocol", "SASL_SSL"},
                    {"ssl.endpoint.identification.algorithm", "none"}}));
}

Config AsKafkaExporter(std::vector<std::string> arguments) {
  ConfigSources sources = {.variables = {{"SASL_USER_PASSWORD", "from-env"}}};
  TranslateKafkaExporterFlags(arguments, sources);
  EXPECT_THAT(arguments, testing::IsEmpty());
  return LoadConfig(sources);
}

TEST(KafkaExporterFlags, MeanWhatTheyDoThere) {
  const Config config = AsKafkaExporter(
      {"--kafka.server=a:1", "--kafka.server", "b:2", "--topic.filter=ord|pay",
       "--topic.exclude=^old", "--group.exclude=^$", "--no-offset.show-all",
       "--kafka.labels=env=prod,dc=eu", "--sasl.enabled", "--sasl.mechanism=SCRAM-sha512",
       "--sasl.username=me", "--verbosity", "2", "--no-sasl.handshake"});
  EXPECT_TRUE(config.collector.topics.Passes("my-orders"));
  EXPECT_FALSE(config.collector.topics.Passes("old-orders"));
  EXPECT_TRUE(config.collector.groups.Passes("any"));
  EXPECT_TRUE(config.page.assigned_only);
  EXPECT_EQ(config.page.constant_labels, (Labels{{"dc", "eu"}, {"env", "prod"}}));
  EXPECT_EQ(config.collector.connection.properties,
            (Labels{{"bootstrap.servers", "a:1,b:2"},
                    {"sasl.mechanism", "SCRAM-SHA-512"},
                    {"sasl.password", "from-env"},
                    {"sasl.username", "me"},
                    {"security.protocol", "sasl_plaintext"}}));
  EXPECT_THAT([] { AsKafkaExporter({"--use.consumelag.zookeeper"}); },
              ThrowsMessage<ConfigError>(HasSubstr("ZooKeeper")));
}

}  // namespace
}  // namespace lagwatch
