// Trust stores and key stores. Java goes by a store's content more than by its declared type, and
// so does this.
#include <unistd.h>

#include <filesystem>

#include "daemon/config/connection.h"
#include "daemon/login/certificates.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

// Nothing, if it is PEM, which librdkafka reads by itself.
std::optional<StoreContents> Open(const Value& store, const std::string& password) {
  RequireReadable(store);
  const std::string& path = store.text;
  if (std::filesystem::is_directory(path)) store.Fail(Say("{} is a folder, not a file", path));
  const StoreFormat format = FormatOfStore(path);
  if (format == StoreFormat::kPem) return std::nullopt;
  if (format == StoreFormat::kJks) {
    store.Fail(
        Say("a JKS store cannot be used. Convert it: keytool -importkeystore -srckeystore {} "
            "-destkeystore {}.p12 -deststoretype PKCS12",
            path, path));
  }
  try {
    return OpenPkcs12(path, password);
  } catch (const std::runtime_error& error) {
    store.Fail(Say("{} {}", path, error.what()));
  }
}

}  // namespace

void RequireReadable(const Value& path) {
  if (access(path.text.c_str(), R_OK) != 0)
    path.Fail(Say("{} cannot be read: {}", path.text, std::generic_category().message(errno)));
}

void ReadTrustStore(const std::string& use, LoginValues& values, Config& config) {
  const std::string password = values.TakeText(use + ".truststore.password");
  const std::optional<Value> store = values.Take(use + ".truststore.location");
  if (!store) return;
  config.files.push_back(store->text);
  const std::optional<StoreContents> contents = Open(*store, password);
  if (!contents) return values.PutIfAbsent(use + ".ca.location", *store, store->text);
  if (contents->certificates.empty()) store->Fail(Say("{} holds no certificate", store->text));
  values.PutIfAbsent(use + ".ca.pem", *store, contents->certificates);
}

void ReadKeyStore(LoginValues& values, Config& config) {
  const std::optional<Value> store = values.Take("ssl.keystore.location");
  const std::string password = values.TextOf("ssl.keystore.password");
  if (!store) return;
  if (const std::optional<StoreContents> contents = Open(*store, password); !contents) {
    values.PutIfAbsent("ssl.certificate.location", *store, store->text);
    values.PutIfAbsent("ssl.key.location", *store, store->text);
  } else if (contents->has_key) {
    values.Put(store->key, *store, store->text);
    values.PutIfAbsent("ssl.keystore.password", *store, "");
  } else {
    config.files.push_back(store->text);
    config.notes.push_back(
        Say("{} holds no key, so brokers get no client certificate.", store->text));
  }
}

}  // namespace lagwatch
