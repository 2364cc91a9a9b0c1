import java.io.BufferedReader;
import java.io.FileReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * Streams-protocol applications and share consumers: Apps BROKERS FOLDER. It follows the lines of
 * FOLDER/commands, which harness/apps.py writes: VERB GROUP POD KEY=VALUE...
 */
public class Apps {
  static String brokers;
  static String folder;
  static final Map<String, Runnable> stops = new ConcurrentHashMap<>();
  // By group: how its handlers behave just now.
  static final Map<String, Map<String, String>> behaviours = new ConcurrentHashMap<>();

  static Map<String, String> behaviourOf(String group) {
    return behaviours.computeIfAbsent(group, name -> new ConcurrentHashMap<>());
  }

  static void handle(String group, String value) {
    Map<String, String> how = behaviourOf(group);
    while (how.containsKey("hang")) LockSupport.parkNanos(100_000_000);
    if (how.containsKey("millis")) LockSupport.parkNanos(Long.parseLong(how.get("millis")) * 1_000_000);
    if (value.equals("poison")) throw new IllegalStateException("a record that cannot be handled");
  }

  static Properties settingsOf(Map<String, String> options) {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", brokers);
    options.forEach((key, value) -> {
      if (key.contains(".")) settings.put(key, value);
    });
    return settings;
  }

  static Runnable stream(String group, String pod, Map<String, String> options) {
    Properties settings = settingsOf(options);
    settings.put("application.id", group);
    settings.put("group.protocol", "streams");
    settings.put("state.dir", folder + "/state-" + group + "-" + pod);
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> input = builder.<String, String>stream(options.get("topic"))
        .peek((key, value) -> handle(group, value));
    if (options.containsKey("counts")) {
      input.groupBy((key, value) -> "key-" + System.nanoTime() % 50)
          .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
    }
    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    streams.setUncaughtExceptionHandler(error -> {
      LockSupport.parkNanos(Long.parseLong(options.getOrDefault("dying_millis", "0")) * 1_000_000);
      return StreamThreadExceptionResponse.REPLACE_THREAD;
    });
    streams.start();
    return streams::close;
  }

  static AcknowledgeType outcomeOf(String group, String value) {
    try {
      handle(group, value);
    } catch (IllegalStateException failed) {
      return AcknowledgeType.RELEASE;
    }
    return behaviourOf(group).containsKey("reject") ? AcknowledgeType.REJECT : AcknowledgeType.ACCEPT;
  }

  static Runnable share(String group, String pod, Map<String, String> options) {
    Properties settings = settingsOf(options);
    settings.put("group.id", group);
    settings.put("client.id", "pod-" + pod);
    settings.put("share.acknowledgement.mode", "explicit");
    AtomicBoolean running = new AtomicBoolean(true);
    new Thread(() -> {
      var text = new StringDeserializer();
      try (var consumer = new KafkaShareConsumer<>(settings, text, text)) {
        consumer.subscribe(List.of(options.get("topic")));
        while (running.get()) {
          for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500))) {
            consumer.acknowledge(record, outcomeOf(group, record.value()));
          }
          consumer.commitSync();
        }
      }
    }).start();
    return () -> running.set(false);
  }

  static void obey(String[] words) {
    String group = words[1];
    String pod = words[2];
    Map<String, String> options = new HashMap<>();
    for (int i = 3; i < words.length; i++) {
      String[] pair = words[i].split("=", 2);
      options.put(pair[0], pair[1]);
    }
    switch (words[0]) {
      case "streams" -> stops.put(group + " " + pod, stream(group, pod, options));
      case "share" -> stops.put(group + " " + pod, share(group, pod, options));
      case "stop" -> new Thread(stops.remove(group + " " + pod)).start();
      case "behave" -> {
        behaviourOf(group).putAll(options);
        behaviourOf(group).keySet().retainAll(options.keySet());
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
  }

  public static void main(String[] arguments) throws Exception {
    brokers = arguments[0];
    folder = arguments[1];
    try (var commands = new BufferedReader(new FileReader(folder + "/commands"))) {
      while (true) {
        String line = commands.readLine();
        if (line == null) {
          Thread.sleep(50);
        } else {
          obey(line.split(" "));
        }
      }
    }
  }
}
