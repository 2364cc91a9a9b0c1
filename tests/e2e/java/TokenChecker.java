import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.*;

/**
 * A broker's check of MSK IAM tokens: the SigV4 signature, the region and the expiry. It also takes
 * the one opaque token that its JAAS options name.
 *
 * <p>In the option `folder`, a file named for each key's id has its secret, principal, expiry and
 * session token, a line each. Tokens that pass go to `accepted`, and extensions to `extensions`.
 */
public class TokenChecker implements AuthenticateCallbackHandler {
  record Accepted(String value, String principalName, long lifetimeMs) implements OAuthBearerToken {
    public Set<String> scope() { return Set.of(); }
    public Long startTimeMs() { return null; }
  }

  private Map<String, ?> options;

  public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> jaas) {
    options = jaas.get(0).getOptions();
  }

  public void handle(Callback[] callbacks) throws IOException {
    for (Callback callback : callbacks) {
      if (callback instanceof OAuthBearerExtensionsValidatorCallback extensions) {
        var given = new TreeMap<>(extensions.inputExtensions().map());
        given.keySet().forEach(extensions::valid);
        record("extensions", given.toString());
      } else if (callback instanceof OAuthBearerValidatorCallback check) {
        try {
          check.token(verify(check.tokenValue()));
        } catch (IOException | GeneralSecurityException | RuntimeException refusal) {
          check.error("invalid_token", null, null);
        }
      }
    }
  }

  private Path file(String name) { return Path.of((String) options.get("folder"), name); }

  private void record(String name, String line) throws IOException {
    Files.writeString(file(name), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private Accepted verify(String token) throws IOException, GeneralSecurityException {
    if (token.equals(options.get("opaque"))) return new Accepted(token, "admin", System.currentTimeMillis() + 60_000);
    URI url = URI.create(new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8));
    var raw = new TreeMap<String, String>();
    for (String pair : url.getRawQuery().split("&")) raw.put(pair.split("=")[0], pair.split("=")[1]);
    String signature = raw.remove("X-Amz-Signature"), date = raw.get("X-Amz-Date");
    raw.remove("User-Agent");
    String id = decode(raw.get("X-Amz-Credential")).split("/")[0], region = (String) options.get("region");
    List<String> known = Files.readAllLines(file(id));
    String scope = date.substring(0, 8) + "/" + region + "/kafka-cluster/aws4_request";
    var query = new StringJoiner("&");
    raw.forEach((name, value) -> query.add(name + "=" + value));
    String host = "kafka." + region + ".amazonaws.com";
    String request = String.join("\n", "GET", "/", query.toString(), "host:" + host, "", "host", sha256(""));
    byte[] key = ("AWS4" + known.get(0)).getBytes(StandardCharsets.UTF_8);
    for (String part : scope.split("/")) key = hmac(key, part);
    byte[] expected = hmac(key, String.join("\n", "AWS4-HMAC-SHA256", date, scope, sha256(request)));
    long signed = LocalDateTime.parse(date, DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'")).toEpochSecond(ZoneOffset.UTC);
    long end = 1000 * Math.min(signed + Long.parseLong(raw.get("X-Amz-Expires")), Long.parseLong(known.get(2)));
    if (!HexFormat.of().formatHex(expected).equals(signature) || !host.equals(url.getHost())
        || !decode(raw.get("Action")).equals("kafka-cluster:Connect") || end <= System.currentTimeMillis()
        || !decode(raw.getOrDefault("X-Amz-Security-Token", "")).equals(known.get(3))) {
      throw new SignatureException();
    }
    record("accepted", token);
    return new Accepted(token, known.get(1), end);
  }

  private static String decode(String text) { return java.net.URLDecoder.decode(text, StandardCharsets.UTF_8); }

  private static String sha256(String text) throws GeneralSecurityException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(StandardCharsets.UTF_8));
  }

  public void close() {}
}
