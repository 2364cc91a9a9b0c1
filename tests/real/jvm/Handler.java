import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a pod does with a record. See tests/real/pods.py for the modes. */
record Handler(Path modeFile) {
  private static final Logger LOG = LoggerFactory.getLogger(Handler.class);

  void handle(String value) {
    try {
      String mode = Files.readString(modeFile);
      if (value.equals("poison") || mode.equals("fail")) {
        LOG.warn("{} fails on a record", modeFile.getFileName());
        throw new IllegalStateException("a bad record");
      }
      long millis = mode.equals("hang") ? Long.MAX_VALUE : Long.parseLong(mode);
      if (millis > 60_000) LOG.warn("{} blocks: {}", modeFile.getFileName(), mode);
      Thread.sleep(millis);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    } catch (InterruptedException error) {
      Thread.currentThread().interrupt();
    }
  }
}
