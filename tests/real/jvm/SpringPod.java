import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.CommonContainerStoppingErrorHandler;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.FixedBackOff;

/** A Spring Kafka application. Its variant says what it does about a record that fails. */
@EnableKafka
@Configuration(proxyBeanMethods = false)
public class SpringPod {
  /** Returns what stops it. */
  static Runnable start(Pods.Spec spec) {
    var context = new AnnotationConfigApplicationContext();
    context.getBeanFactory().registerSingleton("group", spec.group());
    context.getBeanFactory().registerSingleton("topics", spec.topics().toArray(String[]::new));
    context.registerBean(Pods.Spec.class, () -> spec);
    context.registerBean(Handler.class, () -> new Handler(spec.modeFile()));
    context.register(SpringPod.class);
    if (spec.variant().equals("retry-topic")) {
      context.register(ThreadPoolTaskScheduler.class, RetryingListener.class);
    } else {
      context.register(Listener.class);
    }
    context.refresh();
    return context::close;
  }

  @Bean
  KafkaTemplate<String, String> kafkaTemplate(Pods.Spec spec) {
    var text = new StringSerializer();
    return new KafkaTemplate<>(
        new DefaultKafkaProducerFactory<>(Map.of("bootstrap.servers", spec.brokers()), text, text));
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
      Pods.Spec spec, KafkaTemplate<String, String> template) {
    var text = new StringDeserializer();
    var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
    factory.setConsumerFactory(
        new DefaultKafkaConsumerFactory<>(Map.of("bootstrap.servers", spec.brokers()), text, text));
    switch (spec.variant()) {
      case "retry-forever" ->
          factory.setCommonErrorHandler(
              new DefaultErrorHandler(new FixedBackOff(1000, FixedBackOff.UNLIMITED_ATTEMPTS)));
      case "dead-letter" ->
          factory.setCommonErrorHandler(
              new DefaultErrorHandler(
                  new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 0)));
      case "stop" -> factory.setCommonErrorHandler(new CommonContainerStoppingErrorHandler());
      default -> {}
    }
    return factory;
  }

  record Listener(Handler handler) {
    @KafkaListener(topics = "#{@topics}", groupId = "#{@group}")
    public void listen(String value) {
      handler.handle(value);
    }
  }

  /** A record that says "flaky" fails once, and succeeds from the retry topic 15 minutes later. */
  record RetryingListener(Handler handler) {
    @RetryableTopic(
        attempts = "2",
        backOff = @BackOff(delay = 900_000),
        autoCreateTopics = "false",
        dltStrategy = DltStrategy.NO_DLT)
    @KafkaListener(topics = "#{@topics}", groupId = "#{@group}")
    public void listen(ConsumerRecord<String, String> record) {
      if (record.value().equals("flaky") && !record.topic().contains("-retry")) {
        throw new IllegalStateException("a flaky record fails");
      }
      handler.handle(record.value());
    }
  }
}
