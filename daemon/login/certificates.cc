#include "daemon/login/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <re2/re2.h>

#include <fstream>
#include <memory>
#include <sstream>
#include <vector>

#include "daemon/http/tls.h"
#include "model/phrase.h"

namespace lagwatch {
namespace {

using http::Bio;
using http::Certificate;

std::string TextIn(const Bio& memory) {
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

[[noreturn]] void Refuse(const char* problem) {
  ERR_clear_error();
  throw std::runtime_error(problem);
}

}  // namespace

std::string RewrapPem(std::string_view text) {
  // A block with headers, which have colons and dashes, does not match. It still has its lines.
  static const RE2 kBlock(R"(-----BEGIN ([A-Z0-9 ]+)-----([\w+/=\s\\]+)-----END [A-Z0-9 ]+-----)");
  static const RE2 kBreak(R"(\s|\\[nr]?)");
  constexpr std::size_t kColumns = 64;
  std::string pem;
  std::string label;
  std::string body;
  for (absl::string_view rest = text; RE2::FindAndConsume(&rest, kBlock, &label, &body);) {
    RE2::GlobalReplace(&body, kBreak, "");
    pem += Say("-----BEGIN {}-----\n", label);
    for (std::size_t at = 0; at < body.size(); at += kColumns)
      pem += body.substr(at, kColumns) + "\n";
    pem += Say("-----END {}-----\n", label);
  }
  return pem.empty() ? std::string(text) : pem;
}

std::string DescribePem(const std::string& pem) {
  const Bio in(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  std::vector<std::string> subjects;
  while (const Certificate one{PEM_read_bio_X509(in.get(), nullptr, http::NoPassword, nullptr),
                               X509_free}) {
    const Bio name(BIO_new(BIO_s_mem()), BIO_free);
    X509_NAME_print_ex(name.get(), X509_get_subject_name(one.get()), 0, XN_FLAG_RFC2253);
    subjects.push_back(TextIn(name));
  }
  ERR_clear_error();
  return subjects.empty() ? "no certificate" : "PEM for " + ListOf(subjects);
}

StoreFormat FormatOfStore(const std::string& path) {
  std::ostringstream read;
  read << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string bytes = std::move(read).str();
  if (bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE"))
    return StoreFormat::kJks;
  return bytes.find("-----BEGIN") != std::string::npos ? StoreFormat::kPem : StoreFormat::kOther;
}

StoreContents OpenPkcs12(const std::string& path, const std::string& password) {
  // For the ciphers of Java 8 and OpenSSL 1.1. It stays, since librdkafka opens key stores too, and
  // adds no cipher suite to those that TLS offers.
  static const OSSL_PROVIDER* const kLegacy =
      OSSL_PROVIDER_try_load(nullptr, "legacy", /*retain_fallbacks=*/1);
  const Bio file(BIO_new_file(path.c_str(), "rb"), BIO_free);
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> store(
      file ? d2i_PKCS12_bio(file.get(), nullptr) : nullptr, PKCS12_free);
  if (!store) Refuse("is neither PEM nor a PKCS#12 store");
  EVP_PKEY* key = nullptr;
  STACK_OF(X509)* all = nullptr;
  if (PKCS12_parse(store.get(), password.c_str(), &key, nullptr, &all) != 1) {
    if (PKCS12_verify_mac(store.get(), password.c_str(), -1) == 1) {
      if (kLegacy == nullptr) Refuse("may need OpenSSL's legacy provider, which is missing");
      Refuse(
          "has the right password, but its contents do not decrypt. Its key may have a password of "
          "its own, which only Java can use: give both the same");
    }
    Refuse(password.empty() ? "needs its password" : "has another password than the one given");
  }
  const Bio pem(BIO_new(BIO_s_mem()), BIO_free);
  for (int i = 0; i < sk_X509_num(all); ++i) PEM_write_bio_X509(pem.get(), sk_X509_value(all, i));
  StoreContents contents = {.certificates = TextIn(pem), .has_key = key != nullptr};
  OSSL_STACK_OF_X509_free(all);
  EVP_PKEY_free(key);
  return contents;
}

}  // namespace lagwatch
