// Logging in through MIT Kerberos, which gets its own tickets from a keytab. librdkafka would run
// kinit through a shell, and the image has neither.
#pragma once

#include <string>

namespace lagwatch {

// Each is as its variable would have it. Empty leaves the library's default.
struct KerberosLogin {
  std::string config;     // KRB5_CONFIG.
  std::string keytab;     // KRB5_CLIENT_KTNAME.
  std::string cache;      // KRB5CCNAME. Not used with a keytab.
  std::string principal;  // With or without its realm.
};

// The keytab's entry for that principal, or else its first. Throws std::runtime_error if the file
// is no keytab, or has no entry.
std::string PrincipalIn(const std::string& keytab, const std::string& principal);

bool HasKerberosTickets(const std::string& cache);

// Makes it the process's login for every connection from now on, and forgets the tickets of the
// one before it. Throws std::runtime_error.
void UseKerberos(const KerberosLogin& login);

}  // namespace lagwatch
