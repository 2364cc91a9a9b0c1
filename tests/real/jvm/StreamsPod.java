import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;

/** A Kafka Streams application. The variant "count" adds a repartition topic and a store. */
final class StreamsPod {
  /** Returns what stops it. */
  static Runnable start(Pods.Spec spec) {
    var handler = new Handler(spec.modeFile());
    var builder = new StreamsBuilder();
    KStream<String, String> handled =
        builder.stream(spec.topics(), Consumed.with(Serdes.String(), Serdes.String()))
            .peek((key, value) -> handler.handle(value));
    if (spec.variant().equals("count")) {
      handled
          .groupBy((key, value) -> value, Grouped.with(Serdes.String(), Serdes.String()))
          .count();
    }
    var settings = new Properties();
    settings.put("bootstrap.servers", spec.brokers());
    settings.put("application.id", spec.group());
    settings.put("state.dir", spec.modeFile() + ".state");
    var streams = new KafkaStreams(builder.build(), settings);
    streams.start();
    return streams::close;
  }
}
