import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** Kafka's own clients: Clients BROKERS FOLDER KIND:GROUP... Each reads the topic of its name. */
public class Clients {
  // As in harness/clients.py.
  static final String POLL_INTERVAL_MS = "15000";
  static final String SESSION_MS = "3000";
  static final String SLEEP = "sleep ";

  static void consume(String brokers, String group, String protocol, int number)
      throws InterruptedException {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", brokers);
    settings.put("group.id", group);
    settings.put("client.id", group + "-" + number);
    settings.put("group.protocol", protocol);
    settings.put("auto.offset.reset", "earliest");
    settings.put("enable.auto.commit", "false");
    settings.put("max.poll.interval.ms", POLL_INTERVAL_MS);
    settings.put("fetch.min.bytes", "100000");
    if (protocol.equals("classic")) {
      settings.put("session.timeout.ms", SESSION_MS);
      settings.put("heartbeat.interval.ms", "500");
    }
    var text = new StringDeserializer();
    var consumer = new KafkaConsumer<>(settings, text, text);
    consumer.subscribe(List.of(group));
    while (true) {
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(500))) {
        if (record.value().startsWith(SLEEP)) {
          Thread.sleep(Long.parseLong(record.value().substring(SLEEP.length())));
        }
      }
      try {
        consumer.commitSync();
      } catch (KafkaException evicted) {
        // The next poll joins again, and gets the same batch.
      }
    }
  }

  /** A second instance comes later, so state is warmed up and the group probes for it. */
  static void stream(String brokers, String group, String folder, int number)
      throws InterruptedException {
    Thread.sleep(25000L * number);
    Properties settings = new Properties();
    settings.put("bootstrap.servers", brokers);
    settings.put("application.id", group);
    settings.put("state.dir", folder + "/streams-" + number);
    settings.put("commit.interval.ms", "1500");
    settings.put("max.poll.interval.ms", POLL_INTERVAL_MS);
    settings.put("session.timeout.ms", SESSION_MS);
    settings.put("heartbeat.interval.ms", "500");
    settings.put("acceptable.recovery.lag", "0");
    settings.put("probing.rebalance.interval.ms", "60000");
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream(group)
        .groupBy((key, value) -> "key-" + System.nanoTime() % 50)
        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
    new KafkaStreams(builder.build(), settings).start();
  }

  public static void main(String[] arguments) {
    for (int i = 2; i < arguments.length; i++) {
      String[] job = arguments[i].split(":");
      for (int number : new int[] {0, 1}) {
        new Thread(() -> {
          try {
            if (job[0].equals("streams")) {
              stream(arguments[0], job[1], arguments[1], number);
            } else {
              consume(arguments[0], job[1], job[0], number);
            }
          } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
          }
        }).start();
      }
    }
  }
}
