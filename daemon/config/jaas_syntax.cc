#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "daemon/config/jaas.h"
#include "daemon/config/properties.h"
#include "daemon/yaml/document.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Several times as many as any login module has.
constexpr std::size_t kMostOptions = 200;

void SkipBlanks(absl::string_view& rest) {
  // A line from a web page may have no-break spaces.
  static const RE2 kBlanks(R"((?s)(?:\s|\xC2\xA0|(?://|#)[^\n]*|/\*.*?\*/)+)", RE2::Latin1);
  RE2::Consume(&rest, kBlanks);
}

// Reads up to a semicolon, a brace or the end. Like kcat, it does not insist on the module, its
// flag or the semicolon.
void ParseModule(absl::string_view& rest, JaasLogin& login) {
  static const RE2 kOption(
      R"re(([\w.$-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^\s;"']+)))re",
      RE2::Latin1);
  static const RE2 kWord(R"(([\w.$-]+)|,|\\)", RE2::Latin1);
  const Value& where = login.where;
  for (SkipBlanks(rest); !rest.empty() && rest[0] != ';' && rest[0] != '}'; SkipBlanks(rest)) {
    std::string name;
    std::array<std::string, 3> forms;
    if (RE2::Consume(&rest, kOption, &name, &forms[0], &forms[1], &forms[2])) {
      if (forms[2].starts_with("“") || forms[2].starts_with("‘"))
        where.Fail("has typographic quotes, as a word processor puts in. Use straight ones");
      login.options[name] = Unescape(forms[0] + forms[1]) + forms[2];
      if (login.options.size() > kMostOptions) where.Fail("has more than 200 options");
    } else if (RE2::Consume(&rest, kWord, &name) && (name.empty() || login.options.empty())) {
      if (login.module.empty()) login.module = name;
    } else {
      where.Fail(
          "is not of the form `Module required name=\"value\" ...;`. A quote may be left open, or "
          "one inside a value may lack its backslash, or a word may lack its quotes");
    }
  }
}

std::string Expand(const std::string& text, const std::map<std::string, std::string>& properties,
                   const Value& where) {
  static const RE2 kProperty(R"((?s)(.*?)\$\{([\w.-]+)\})", RE2::Latin1);
  std::string out;
  std::string before;
  std::string name;
  absl::string_view rest = text;
  while (RE2::Consume(&rest, kProperty, &before, &name)) {
    if (!properties.contains(name))
      where.Fail(Say("uses the Java property {}, which no -D in KAFKA_OPTS sets", name));
    if (out.append(before).append(properties.at(name)).size() > kMostFileBytes)
      where.Fail(kFileTooLarge);
  }
  return out.append(rest);
}

}  // namespace

JaasLogin ParseJaasLine(const Value& line) {
  absl::string_view rest = line.text;
  // As it stood in a shell script or in YAML.
  if (rest.size() > 1 && (rest[0] == '\'' || rest[0] == '"') && rest.back() == rest[0])
    rest = rest.substr(1, rest.size() - 2);
  JaasLogin login = {.where = line};
  // Java refuses options after a semicolon that came too early. It is clear what they mean.
  for (ParseModule(rest, login); !rest.empty(); ParseModule(rest, login)) rest.remove_prefix(1);
  return login;
}

JaasLogin ParseJaasFile(const std::string& text, const std::string& path,
                        const std::map<std::string, std::string>& properties) {
  static const RE2 kName(R"re("?([\w.$-]{1,200})"?)re", RE2::Latin1);
  static const RE2 kOpen("\\{");
  static const RE2 kEnd("[;}]");
  absl::string_view rest = text;
  Value where = {.origin = Origin(path)};
  int line = 1;
  const char* counted = rest.begin();
  bool inside = false;
  for (SkipBlanks(rest); !rest.empty(); SkipBlanks(rest)) {
    line += static_cast<int>(std::count(std::exchange(counted, rest.begin()), rest.begin(), '\n'));
    where.origin = where.origin.AtLine(line);
    inside = inside && rest[0] != '}';
    if (RE2::Consume(&rest, kEnd)) continue;
    if (!inside) {
      const bool named = RE2::Consume(&rest, kName, &where.path);
      SkipBlanks(rest);
      inside = named && RE2::Consume(&rest, kOpen);
      where.path = inside ? where.path : "";
      if (!inside) where.Fail("is not a section such as `KafkaClient { ... };`");
      continue;
    }
    JaasLogin login = {.where = where};
    ParseModule(rest, login);
    if (where.path != "KafkaClient") continue;
    for (auto& [name, value] : login.options) value = Expand(value, properties, where);
    return login;
  }
  Value{.origin = Origin(path)}.Fail("has no KafkaClient section with a login module in it");
}

}  // namespace lagwatch
