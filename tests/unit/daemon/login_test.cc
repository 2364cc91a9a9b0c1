// What `config check` makes of the ways to log in. tests/e2e/test_logins.py uses them on a broker.
#include <gmock/gmock.h>
#include <openssl/evp.h>

#include <filesystem>
#include <fstream>

#include "daemon/config/config.h"
#include "daemon/config/kafka_exporter_flags.h"
#include "daemon/login/msk_iam.h"

namespace lagwatch {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using Cases = std::vector<std::pair<std::string, std::string>>;

const std::string kSasl = "bootstrap.servers=k:9092\nsecurity.protocol=SASL_SSL\n";
const std::string kPlain = kSasl + "sasl.mechanism=PLAIN\n";
const std::string kBearer = kSasl + "sasl.mechanism=OAUTHBEARER\n";
const std::string kTls = "bootstrap.servers=k:9092\nsecurity.protocol=SSL\n";

class Login : public testing::Test {
 protected:
  Login() {
    std::filesystem::create_directories(folder);
    for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_ACCESS_KEY_ID",
                             "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                             "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"}) {
      unsetenv(name);
    }
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
    setenv("AWS_CONFIG_FILE", "/dev/null", 1);
    setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null", 1);
    sources.variables["KRB5CCNAME"] = "FILE:" + folder + "no-tickets";
  }
  ~Login() override { std::filesystem::remove_all(folder); }

  std::string Write(const std::string& name, const std::string& text) const {
    std::ofstream(folder + name) << text;
    return folder + name;
  }

  Config Load(const std::string& text, const std::string& variable = "COMMAND_CONFIG") const {
    ConfigSources all = sources;
    all.variables["LAGWATCH_" + variable] = Write("file", text);
    return LoadConfig(all);
  }
  Labels PropertiesOf(const std::string& text) const {
    return Load(text).collector.connection.properties;
  }
  Config AsKafkaExporter(std::vector<std::string> arguments) const {
    ConfigSources all = sources;
    TranslateKafkaExporterFlags(arguments, all);
    return LoadConfig(all);
  }
  void ExpectRefusals(const Cases& cases, const std::string& variable = "COMMAND_CONFIG") const {
    for (const auto& [text, error] : cases) {
      EXPECT_THAT([&] { Load(text, variable); },
                  ThrowsMessage<ConfigError>(AllOf(HasSubstr(error), Not(HasSubstr("s3cret")))))
          << text;
    }
  }

  const std::string folder = testing::TempDir() + std::to_string(getpid()) + "-login/";
  ConfigSources sources;
};

TEST_F(Login, WhatIsSureToFailIsRefusedWithItsLineAndCause) {
  const std::string jaas = "sasl.jaas.config=a.PlainLoginModule required ";
  const std::string strimzi =
      kBearer + "sasl.jaas.config=OAuthBearerLoginModule required oauth.client.id=a ";
  const std::string env =
      "config.providers=env\nconfig.providers.env.class=a.EnvVarConfigProvider\n";
  const std::string url = "sasl.oauthbearer.token.endpoint.url=https://login/token\n";
  const std::string junk = Write("junk", "neither");
  ExpectRefusals({
      {kPlain, "file:3: sasl.mechanism: PLAIN needs a user"},
      {kPlain + "sasl.username=me", "PLAIN needs a password"},
      {kSasl, "file:2: security.protocol: SASL needs sasl.mechanism"},
      {kSasl + jaas + "username=me password=s3cret;", "there is a user and no sasl.mechanism"},
      {kSasl + "sasl.mechanism=SCRAM-SHA512", "'SCRAM-SHA512' is not one of"},
      {kPlain + jaas + "username=\"me\" password=\"s3cret;", "file:4: sasl.jaas.config: is not of"},
      {kPlain + jaas + R"(username="me" password="a"s3cret";)", "may lack its backslash"},
      {kPlain + jaas + "username=“me” password=“s3cret”;", "typographic quotes"},
      {kPlain + jaas + "\nusername=\"me\"\npassword=\"s3cret\";", "lack a backslash?"},
      {kPlain + jaas + "username=me password=s3cret tokenauth=true;", "delegation token"},
      {kPlain + "sasl.jaas.config=com.acme.Vault required;", "com.acme.Vault is Java code"},
      {kPlain + jaas + "password=\"${env:P}\";", "config.providers does not list"},
      {kPlain + env + jaas + "password=\"${env:P}\";",
       ":6: sasl.jaas.config: the variable P is not"},
      {kPlain + "config.providers=v\nconfig.providers.v.class=a.Vault\nsasl.password=${v:a:b}",
       "class is 'a.Vault'"},
      {"KafkaClient {\n a.PlainLoginModule required;\n};", "this is a JAAS file"},
      {kBearer, "OAUTHBEARER needs a source of tokens"},
      {kBearer + "sasl.login.callback.handler.class=com.google.GcpLogin",
       "file:4: sasl.login.callback.handler.class: com.google.GcpLogin is Java code"},
      {kBearer + url, "`sasl.oauthbearer.client.id` is mandatory"},
      {kBearer + url + "sasl.oauthbearer.client.id=a", "`sasl.oauthbearer.client.secret` is mand"},
      {kBearer + url + "sasl.oauthbearer.assertion.file=/no", "/no cannot be read"},
      {kBearer + "sasl.oauthbearer.token.endpoint.url=file:///no", "/no cannot be read"},
      {strimzi + "oauth.audience=b;", "oauth.audience cannot be used"},
      {strimzi + "oauth.refresh.token=s3cret;", "oauth.refresh.token cannot be used"},
      {kBearer + url + "sasl.oauthbearer.assertion.file=" + junk, "cannot stand in for the client"},
      {kBearer + url + "https.ca.location=" + junk, "junk is not PEM"},
      {kSasl + "sasl.kerberos.kinit.cmd=echo s3cret | kinit\nsasl.kerberos.keytab=/no",
       "/no cannot be"},
      {kSasl + "sasl.kerberos.keytab=/no", "file:3: sasl.kerberos.keytab: /no is no keytab"},
      {kSasl + "sasl.kerberos.keytab=" + junk, "is no keytab"},
      {kTls + "ssl.ca.location=/no", "file:3: ssl.ca.location: /no cannot be read"},
      {kTls + "ssl.ca.location=" + junk, "file:3: ssl.ca.location: ssl.ca.location failed"},
      {kTls + "ssl.truststore.location=/no", "file:3: ssl.truststore.location: /no cannot be read"},
      {kTls + "ssl.keystore.location=" + junk, "is neither PEM nor a PKCS#12 store"},
      {kTls + "ssl.certificate.location=" + junk, "no key is given for it"},
      {kTls + "ssl.truststore.certificates=none", "file:3: ssl.truststore.certificates: "},
      {kTls + "enable.ssl.certificate.verification=perhaps", "file:3: enable.ssl"},
      {"security.protocol=TLS", "file:1: security.protocol: Invalid value"},
  });
  const std::string token = "token_file: " + Write("token", "s3cret");
  ExpectRefusals(
      {{"brokers: k\n" + token, "file:2: token_file: needs security.protocol"},
       {"brokers: SASL_SSL://k\nkafka: {sasl.oauthbearer.extensions: s3cret}\n" + token,
        "file:2: kafka.sasl.oauthbearer.extensions: "},
       {"brokers: k\nsasl_password_file: /no", "file:2: sasl_password_file: /no cannot be read"},
       {"brokers: k\nkafka: {sasl.jaas.config: s3cret}", "it goes in command_config"},
       {"brokers: k\nkafka: {max.poll.interval.ms: 1}", "file:2: kafka.max.poll.interval.ms: "},
       {"brokers: k\nkafka: {token_file: a}", "No such configuration property"}},
      "CONFIG");
}

TEST_F(Login, APasswordIsTheSameHoweverItsFileWasSaved) {
  const std::string start = kPlain + "sasl.jaas.config=PlainLoginModule required username=me ";
  std::string utf16 = "\xFF\xFE";
  for (const char c : start + "password=\"a \xE9=\\\\\\\\\";") utf16 += {c, '\0'};
  for (const std::string& text :
       {start + R"(password="a é=\\\\";)", start + "password=\"a \xE9=\\\\\\\\\";", utf16,
        start + "\\\r\n\t" + "\u00a0" + R"(/* new */ password = 'a \u00e9\=\\\\' ;)" + "  \r\n",
        kPlain +
            R"(sasl.jaas.config='a.PlainLoginModule required username="me" password="a é=\\\\";')",
        kPlain + "sasl.password=a é\\=\\\nsasl.username=me"}) {
    EXPECT_EQ(PropertiesOf(text).at("sasl.password"), "a é=\\") << text;
  }
  EXPECT_EQ(PropertiesOf(start + R"(password="\ud83d\ude00${a:b}";)").at("sasl.password"),
            "😀${a:b}");
}

TEST_F(Login, EveryPropertyOfLibrdkafkasReachesItAndNoKeyOfOursDoes) {
  EXPECT_EQ(Load("brokers: k\naws_region: a\nkafka: {debug: broker, log_level: 7}", "CONFIG")
                .collector.connection.properties,
            (Labels{{"bootstrap.servers", "k:9092"}, {"debug", "broker"}, {"log_level", "7"}}));
}

TEST_F(Login, KafkasUnsignedTokensAreLibrdkafkasToo) {
  const Labels properties = PropertiesOf(kBearer + R"(sasl.jaas.config=OAuthBearerLoginModule \
required unsecuredLoginStringClaim_sub="me" unsecuredLoginLifetimeSeconds=60;)");
  EXPECT_EQ(properties.at("enable.sasl.oauthbearer.unsecure.jwt"), "true");
  EXPECT_EQ(properties.at("sasl.oauthbearer.config"), "lifeSeconds=60 principal=me");
}

TEST_F(Login, WhatIsLeftOutIsNamed) {
  const Config config = Load(kPlain + R"(sasl.jaas.config=com.acme.Login required \
  username=me password="{{ SECRET }}" realm=x;
ssl.protocol=TLSv1.2
sasl.mechansim=PLAIN
ssl.cipher.suites=TLS_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256
eyJhbGciOi.s3cretPart
)");
  EXPECT_EQ(config.collector.connection.properties.at("ssl.cipher.suites"),
            "ECDHE-RSA-AES128-GCM-SHA256");
  EXPECT_THAT(config.notes, testing::UnorderedElementsAre(
                                HasSubstr("not for librdkafka: sasl.mechansim, ssl.protocol."),
                                HasSubstr("JAAS options are not used: realm."),
                                HasSubstr("sasl.password looks like a placeholder"),
                                HasSubstr("not used: the login module com.acme.Login")));
  EXPECT_THAT(Load("bootstrap.servers=k\nsasl.username=me").notes,
              Contains("Not used, since security.protocol is not set: sasl.username."));
}

TEST_F(Login, WhatALoginDoesNotNeedIsNoReasonToRefuseIt) {
  sources.variables["KAFKA_OPTS"] =
      "-Djava.security.auth.login.config=" + Write("jaas", "KafkaServer { a required; };");
  const std::string oidc = kBearer + R"(sasl.oauthbearer.client.credentials.client.id=a
sasl.oauthbearer.token.endpoint.url=http://login/token?client_secret=s3cret-in-url
)";
  sources.variables["LAGWATCH_KAFKA"] = "{ssl.ca.location: '', ssl.certificate.location: ''}";
  sources.variables["LAGWATCH_KAFKA_FILES"] =
      "sasl.oauthbearer.client.credentials.client.secret: " + Write("secret", "first");
  const Config config = Load(oidc);
  // A copy among the properties would outlast a change of the file.
  EXPECT_FALSE(config.collector.connection.properties.contains("sasl.oauthbearer.client.secret"));
  EXPECT_TRUE(config.collector.connection.secret_files.contains("sasl.oauthbearer.client.secret"));
  EXPECT_THAT(PrintConfig(config), Not(HasSubstr("s3cret")));

  const Config split = Load(oidc + R"(sasl.jaas.config=OAuthBearerLoginModule required; \
  oauth.audience="" oauth.client.credentials.grant.type="client_credentials"; scope="k" # Ours.
extension_pool="a";)");
  EXPECT_EQ(split.collector.connection.properties.at("sasl.oauthbearer.scope"), "k");
  EXPECT_THAT(split.notes, Contains(HasSubstr("extension_pool: not used: stands on its own")));

  sources.variables.erase("LAGWATCH_KAFKA_FILES");
  sources.variables["LAGWATCH_SASL_PASSWORD"] = "ours";
  EXPECT_EQ(PropertiesOf(kPlain + R"(config.providers=v
config.providers.v.class=a.Vault
sasl.jaas.config=PlainLoginModule required username="me" password="${v:a:b}";)")
                .at("sasl.password"),
            "ours");
}

TEST_F(Login, ItPrintsWhatEachFileGaveAndNoSecret) {
  const std::string jaas = Write("my jaas",
                                 "KafkaClient { PlainLoginModule required\n"
                                 "username=me password=tiny; };");
  sources.variables["KAFKA_OPTS"] = "-Djava.security.auth.login.config==" + jaas + " -Xmx1g";
  sources.variables["LAGWATCH_KAFKA"] = "{client.id: ours}";
  const Config config = Load(kPlain + "client.id=theirs");
  EXPECT_THAT(PrintConfig(config), testing::EndsWith("\n# Taken from " + folder + R"(file:
#   bootstrap.servers: k:9092
#   sasl.mechanism: PLAIN
#   security.protocol: SASL_SSL

# Taken from )" + jaas + R"(:
#   sasl.password: <hidden>
#   sasl.username: me
)"));
  EXPECT_THAT(config.notes, Contains(HasSubstr("file:4: client.id gives way to LAGWATCH_KAFKA")));
  EXPECT_THAT(config.files, Contains(jaas));
  EXPECT_EQ(
      PropertiesOf("bootstrap.servers=SASL_SSL://k\nsasl.mechanism=PLAIN").at("sasl.username"),
      "me");
  Write("my jaas", "KafkaServer { PlainLoginModule required; };");
  ExpectRefusals({{kPlain, "jaas: has no KafkaClient section"}});
  Write("my jaas", "// Ours.\nKafkaClient {\n PlainLoginModule required password=\"${p}\"; };");
  ExpectRefusals({{kPlain, "jaas:3: KafkaClient: uses the Java property p"}});
}

TEST_F(Login, ABrokersAddressMeansTheSameWhereverItIsGiven) {
  const Cases cases = {{"k", "k:9092"},
                       {"LISTENER://k:1/", "k:1"},
                       {"a:1, b:2,", "a:1,b:2"},
                       {"a:1 b:2", "a:1,b:2"},
                       {"k.example.:1", "k.example.:1"},
                       {":1", "localhost:1"},
                       {"[::1]", "[::1]:9092"},
                       {"V6://[fe80::1%eth0]:1", "[fe80::1%eth0]:1"},
                       {"kafka+ssl://a:1,kafka+ssl://b:1", "a:1,b:1"}};
  for (const auto& [given, servers] : cases) {
    const std::string first = servers.substr(0, servers.find(','));
    for (const Config& config :
         {Load("brokers: '" + given + "'", "CONFIG"), Load("bootstrap.servers=" + given),
          Load("kafka: {metadata.broker.list: '" + given + "'}", "CONFIG"),
          AsKafkaExporter({"--kafka.server", given})}) {
      Labels expected = {{"bootstrap.servers", servers}};
      if (given.find("ssl:") != std::string::npos) expected["security.protocol"] = "ssl";
      EXPECT_EQ(config.collector.connection.properties, expected) << given;
      EXPECT_EQ(config.rules.cluster_name, first.substr(0, first.rfind(':')));
    }
  }
  ExpectRefusals({{"bootstrap.servers=k:90920", "file:1: bootstrap.servers: not a broker's"},
                  {"bootstrap.servers=\"k:9092\"", "has quotes round it"},
                  {"bootstrap.servers=a:1;b:2", "not a broker's"},
                  {"bootstrap.servers=SSL://[::1]:1,[::2]", "against an IPv6 address"},
                  {"bootstrap.servers=SSL://", "it has no host"},
                  {"bootstrap.servers=me:s3cret@k:9092", "go in sasl_username"}});
}

TEST_F(Login, KafkaExportersAbsentAndEmptyValuesMeanWhatTheyDoThere) {
  const auto refusal = [&](const std::vector<std::string>& flags, const char* words) {
    EXPECT_THAT([&] { AsKafkaExporter(flags); }, ThrowsMessage<ConfigError>(HasSubstr(words)));
  };
  const Config config = AsKafkaExporter(
      {"--tls.enabled", "--tls.ca-file=", "--tls.cert-file=/no", "--tls.key-file=/no",
       "--tls.server-name=", "--sasl.username=me", "--topic.filter=", "--group.exclude=",
       "--web.listen-address=", "--kafka.labels=a=1,bare,b=2=3,a=4"});
  EXPECT_EQ(config.collector.connection.properties,
            (Labels{{"bootstrap.servers", "kafka:9092"}, {"security.protocol", "ssl"}}));
  EXPECT_TRUE(config.collector.topics.Passes("any"));
  EXPECT_FALSE(config.collector.groups.Passes("any"));
  EXPECT_EQ(config.listen.front().port, 80);
  EXPECT_EQ(config.page.constant_labels, (Labels{{"a", "4"}, {"b", "2"}}));
  EXPECT_THAT(config.notes, testing::UnorderedElementsAre(HasSubstr("excludes everything"),
                                                          HasSubstr("means port 80"),
                                                          HasSubstr("no client certificate"),
                                                          HasSubstr("without --sasl.enabled")));
  refusal({"--tls.enabled", "--tls.cert-file", Write("crt", "")}, "--tls.key-file: is not given");
  refusal({"--sasl.enabled"}, "--sasl.mechanism: '' is not one of");
  refusal({"--sasl.enabled", "--sasl.mechanism=plain", "--sasl.username=me", "--sasl.password="},
          "needs a password");
  refusal({"--sasl.enabled", "--sasl.mechanism=oauthbearer", "--sasl.username=me"},
          "--sasl.oauthbearer-token-url: is needed");
  refusal({"--sasl.enabled", "--sasl.mechanism=gssapi", "--sasl.kerberos-auth-type=keytabAuth"},
          "--sasl.keytab-path: is needed");
  // Its default is only for when nothing else names a broker.
  sources.variables["LAGWATCH_COMMAND_CONFIG"] = Write("other", "bootstrap.servers=k:1");
  EXPECT_EQ(AsKafkaExporter({"--log.level=info"}).rules.cluster_name, "k");
}

std::string UrlIn(std::string token) {
  std::ranges::replace(token, '-', '+');
  std::ranges::replace(token, '_', '/');
  token.append((4 - (token.size() % 4)) % 4, '=');
  std::vector<unsigned char> url(token.size());
  EVP_DecodeBlock(url.data(), reinterpret_cast<const unsigned char*>(token.data()),
                  static_cast<int>(token.size()));
  return reinterpret_cast<const char*>(url.data());
}

// The signatures are those of Amazon's signer for Python, 1.0.2.
TEST(MskIam, SignsAsAmazonsSignerDoes) {
  const auto at = std::chrono::sys_days(2026y / 1 / 2) + 3h + 4min + 5s;
  for (const auto& [session, signature] :
       Cases{{"", "4bb41ab73810c6607185d9326ed19f1c7be89acd0d6ceb47c11fe56ed795c4e5"},
             {"a/b+c==", "fd092e4397638126f85b447af816886637ad74e9e2038e97d19d8bc46b05a37a"}}) {
    const std::string token = SignMskToken(
        {.id = "AKIDEXAMPLE", .secret = "dummysecret", .session_token = session}, "eu-west-1", at);
    EXPECT_THAT(token, testing::MatchesRegex("[A-Za-z0-9_-]+"));
    EXPECT_THAT(UrlIn(token), AllOf(testing::StartsWith("https://kafka.eu-west-1.amazonaws.com/?"),
                                    HasSubstr("&X-Amz-Signature=" + signature + "&")));
  }
}

TEST_F(Login, IamTakesItsRegionFromASettingThenABrokersNameThenAVariable) {
  const std::string iam = "\naws_msk_iam: true\n";
  ExpectRefusals({{"brokers: k" + iam, "file:2: aws_msk_iam: MSK IAM: no broker's name gives"},
                  {"brokers: k" + iam + "aws_region: Ireland", "'Ireland' is not a region"},
                  {"brokers: k" + iam + "aws_region: eu-west-1", "there are no credentials"},
                  {"brokers: k" + iam + "aws_region: eu-west-1\naws_profile: a", "a is in neither"},
                  {"brokers: k" + iam + "aws_region: eu-west-1\naws_role_arn: a", "not the ARN"}},
                 "CONFIG");
  setenv("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE", 1);
  setenv("AWS_SECRET_ACCESS_KEY", "dummysecret", 1);
  setenv("AWS_REGION", "sa-east-1", 1);
  for (const auto& [text, region] : Cases{
           {"k", "sa-east-1"},
           {"b-1.kafka.a1.c2.kafka.eu-west-1.amazonaws.com:9098", "eu-west-1"},
           {"SASL_SSL://BOOT-A.C1.KAFKA-SERVERLESS.US-GOV-WEST-1.AMAZONAWS.COM.", "us-gov-west-1"},
           {"proxy,b-2.a.c3.kafka.cn-north-1.amazonaws.com.cn", "cn-north-1"},
           {"b-1.a.c2.kafka.eu-west-1.amazonaws.com\naws_region: us-east-2", "us-east-2"}}) {
    const ConnectionOptions connection =
        Load("brokers: " + text + iam, "CONFIG").collector.connection;
    EXPECT_THAT(UrlIn(connection.tokens->Next().text), HasSubstr("//kafka." + region + ".amazon"));
    EXPECT_EQ(connection.properties.at("security.protocol"), "sasl_ssl");
  }
}

TEST_F(Login, AmazonsJaasOptionsAreTakenUnlessThereIsATokenFile) {
  const std::string text = kSasl + R"(sasl.mechanism=AWS_MSK_IAM
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsDebugCreds=true \
  awsRoleArn="arn:aws:iam::1:role/a" awsRoleSessionName="s" awsRoleAccessKeyId="AKID" \
  awsRoleSecretAccessKey="tiny" awsRoleSessionToken="tiny";)";
  setenv("AWS_REGION", "eu-west-1", 1);
  const Config config = Load(text);
  EXPECT_THAT(config.notes,
              testing::ElementsAre("Logging in to MSK by IAM in eu-west-1, with credentials from "
                                   "the JAAS line, assuming arn:aws:iam::1:role/a as s."));
  EXPECT_THAT(PrintConfig(config), Not(HasSubstr("tiny")));
  sources.variables["LAGWATCH_TOKEN_FILE"] = Write("token", "ours\n");
  EXPECT_EQ(Load(text).collector.connection.tokens->Next().text, "ours");
}

}  // namespace
}  // namespace lagwatch
