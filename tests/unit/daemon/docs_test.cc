// Holds the manual, the Prometheus rules and the dashboard to the catalogues. With UPDATE_DOCS=1,
// it rewrites the reference tables.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <fstream>

#include "daemon/config/config.h"
#include "daemon/metrics/catalogue.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using testing::HasSubstr;

// The table that starts with `header` in the file must have these rows.
void ExpectTable(const std::string& path, const std::string& header, const std::string& rows) {
  std::string text = ReadTextFile(path);
  const std::size_t at = text.find(header);
  ASSERT_NE(at, std::string::npos) << path;
  const std::size_t begin = at + header.size();
  const std::size_t size = std::min(text.find("\n\n", begin - 1), text.size() - 1) + 1 - begin;
  if (std::getenv("UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << text.replace(begin, size, rows);
    return;
  }
  EXPECT_EQ(text.substr(begin, size), rows);
}

std::string Codes(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text += Say("{}`{}`", text.empty() ? "" : ", ", word);
  return text;
}

TEST(Docs, ListEveryKey) {
  std::string rows;
  for (const ConfigKey& key : ConfigKeys()) {
    std::string fallback = key.fallback.empty() ? "" : Say("`{}`", key.fallback);
    RE2::GlobalReplace(&fallback, "\\|", "\\\\|");
    RE2 code("__consumer_offsets|kafka_\\*");
    std::string help(key.help);
    RE2::GlobalReplace(&help, code, "`\\0`");
    rows +=
        Say("| `{}`{} | {} | {} |\n", key.name, key.has_flag ? "" : " (no flag)", fallback, help);
  }
  ExpectTable("docs/configuration.md", "| Key | Default | Meaning |\n|---|---|---|\n", rows);
}

TEST(Docs, ListEveryMetric) {
  std::string rows;
  for (const metrics::MetricSpec& spec : metrics::MetricCatalogue()) {
    rows += Say("| `{}` | {} | {} | {} |\n", spec.name, ToString(spec.type), Codes(spec.labels),
                spec.help);
  }
  ExpectTable("docs/metrics.md", "| Name | Type | Labels | Meaning |\n|---|---|---|---|\n", rows);
}

TEST(Docs, CoverEveryAlert) {
  const std::string runbook = ReadTextFile("docs/runbook.md");
  const std::string rules = ReadTextFile("deploy/prometheus/alerts.rules.yml");
  std::string rows;
  for (const AlertSpec& spec : AlertCatalogue()) {
    EXPECT_THAT(runbook, HasSubstr(Say("\n## {}\n", spec.name)));
    EXPECT_THAT(rules, HasSubstr(Say("- alert: {}\n", spec.name)));
    rows += Say("| [`{}`](runbook.md#{}) | {} | {} | {} |\n", spec.name, Lowercase(spec.name),
                ToString(spec.severity), spec.meaning, Codes(spec.settings));
  }
  ExpectTable("docs/alerts.md",
              "| Alert | Severity | Meaning | Its own settings |\n|---|---|---|---|\n", rows);
}

TEST(Docs, EveryRuleHasARunbookSection) {
  const std::string runbook = ReadTextFile("docs/runbook.md");
  const std::string rules = ReadTextFile("deploy/prometheus/health.rules.yml") +
                            ReadTextFile("deploy/prometheus/objective.rules.yml");
  absl::string_view rest = rules;
  int count = 0;
  for (std::string name; RE2::FindAndConsume(&rest, R"(- alert: (\w+))", &name); ++count) {
    EXPECT_THAT(runbook, HasSubstr(Say("\n## {}\n", name)));
  }
  EXPECT_EQ(count, 6);
}

TEST(Docs, RulesAndDashboardUseOnlyMetricsThatExist) {
  for (const char* path :
       {"deploy/prometheus/alerts.rules.yml", "deploy/prometheus/health.rules.yml",
        "deploy/prometheus/objective.rules.yml", "deploy/grafana/lagwatch.json",
        "deploy/keda.yaml"}) {
    const std::string text = ReadTextFile(path);
    absl::string_view rest = text;
    for (std::string name; RE2::FindAndConsume(
             &rest, R"(\b((?:kafka|lagwatch|process)_\w+?)(?:_bucket|_count)?\{)", &name);) {
      RE2::Replace(&name, "_seconds_sum$", "_seconds");
      EXPECT_EQ(std::ranges::count(metrics::MetricCatalogue(), name, &metrics::MetricSpec::name), 1)
          << name << " in " << path;
    }
  }
}

}  // namespace
}  // namespace lagwatch
