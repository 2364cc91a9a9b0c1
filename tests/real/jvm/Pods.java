import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs many applications in one JVM: Pods spring|streams BROKERS COMMANDS.
 *
 * <p>It follows the file COMMANDS, whose lines are "start MODE_FILE GROUP TOPICS VARIANT" and "stop
 * MODE_FILE", with tabs between the words.
 */
public final class Pods {
  private static final Logger LOG = LoggerFactory.getLogger(Pods.class);
  private static final Executor NEW_THREAD = task -> new Thread(task).start();

  record Spec(String brokers, Path modeFile, String group, List<String> topics, String variant) {}

  public static void main(String[] args) throws Exception {
    boolean spring = args[0].equals("spring");
    Map<String, CompletableFuture<Runnable>> stoppers = new HashMap<>();
    try (BufferedReader commands = Files.newBufferedReader(Path.of(args[2]))) {
      while (true) {
        String line = commands.readLine();
        if (line == null) {
          Thread.sleep(200);
          continue;
        }
        LOG.info(line);
        String[] words = line.split("\t");
        if (words[0].equals("stop")) {
          stoppers.remove(words[1]).thenAcceptAsync(Runnable::run, NEW_THREAD);
          continue;
        }
        List<String> topics = List.of(words[3].split(","));
        Spec spec = new Spec(args[1], Path.of(words[1]), words[2], topics, words[4]);
        CompletableFuture<Runnable> started =
            CompletableFuture.supplyAsync(
                () -> spring ? SpringPod.start(spec) : StreamsPod.start(spec), NEW_THREAD);
        started.exceptionally(Pods::exit);
        stoppers.put(words[1], started);
      }
    }
  }

  private static Runnable exit(Throwable error) {
    LOG.error("A pod did not start", error);
    System.exit(1);
    return null;
  }
}
