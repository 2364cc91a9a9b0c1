#include "daemon/login/kerberos.h"

#include <krb5.h>
#include <profile.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "model/phrase.h"

namespace lagwatch {
namespace {

constexpr const char* kOwnCache = "MEMORY:lagwatch";

using Library = std::shared_ptr<_krb5_context>;

// One that reads no krb5.conf, which a login that is only being checked has yet to name.
Library Open() {
  profile_t empty = nullptr;
  krb5_context library = nullptr;
  if (profile_init(nullptr, &empty) == 0) krb5_init_context_profile(empty, 0, &library);
  profile_release(empty);
  if (library == nullptr) throw std::runtime_error("Kerberos cannot start");
  return {library, krb5_free_context};
}

// The libraries take these in no other way. Other threads may be reading the variables, so they are
// touched only when a setting has changed.
void SetVariable(const char* name, const std::string& value) {
  const char* before = std::getenv(name);
  if (value == (before != nullptr ? before : "")) return;
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
}

}  // namespace

std::string PrincipalIn(const std::string& keytab, const std::string& principal) {
  const Library library = Open();
  krb5_context context = library.get();
  krb5_keytab table = nullptr;
  krb5_kt_cursor cursor = nullptr;
  std::string chosen;
  if (krb5_kt_resolve(context, keytab.c_str(), &table) == 0 &&
      krb5_kt_start_seq_get(context, table, &cursor) == 0) {
    for (krb5_keytab_entry entry{}; krb5_kt_next_entry(context, table, &entry, &cursor) == 0;) {
      char* text = nullptr;
      const std::string name = krb5_unparse_name(context, entry.principal, &text) == 0 ? text : "";
      if (chosen.empty() || name == principal || name.starts_with(principal + "@")) chosen = name;
      krb5_free_unparsed_name(context, text);
      krb5_free_keytab_entry_contents(context, &entry);
    }
    krb5_kt_end_seq_get(context, table, &cursor);
  }
  if (table != nullptr) krb5_kt_close(context, table);
  if (chosen.empty()) throw std::runtime_error(Say("{} is no keytab, or has no key in it", keytab));
  return chosen;
}

bool HasKerberosTickets(const std::string& cache) {
  krb5_context context = nullptr;
  if (krb5_init_context(&context) != 0) return false;
  const Library library(context, krb5_free_context);
  if (!cache.empty()) krb5_cc_set_default_name(context, cache.c_str());
  return krb5_cccol_have_content(context) == 0;
}

void UseKerberos(const KerberosLogin& login) {
  SetVariable("KRB5_CONFIG", login.config);
  SetVariable("KRB5_CLIENT_KTNAME", login.keytab);
  SetVariable("KRB5CCNAME", login.keytab.empty() ? login.cache : kOwnCache);
  if (login.keytab.empty()) return;
  // GSSAPI fills an empty cache with tickets for the principal that the cache names.
  const std::string name = PrincipalIn(login.keytab, login.principal);
  const Library library = Open();
  krb5_principal principal = nullptr;
  krb5_ccache cache = nullptr;
  const bool ready = krb5_parse_name(library.get(), name.c_str(), &principal) == 0 &&
                     krb5_cc_resolve(library.get(), kOwnCache, &cache) == 0 &&
                     krb5_cc_initialize(library.get(), cache, principal) == 0;
  if (cache != nullptr) krb5_cc_close(library.get(), cache);
  krb5_free_principal(library.get(), principal);
  if (!ready) throw std::runtime_error(Say("cannot keep Kerberos tickets for {}", name));
}

}  // namespace lagwatch
