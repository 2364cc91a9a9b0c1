#include "collectors/list_offsets.h"

namespace lagwatch {

Call ListOffsets(Fact fact, std::vector<OffsetQuestion> questions,
                 std::function<void(const OffsetAnswer&, Time asked_at)> take) {
  const auto isolation = fact == Fact::kStableOffsets ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                                      : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED;
  auto send = [questions = std::move(questions), isolation](auto* handle, auto* options,
                                                            auto* queue) {
    const Handle<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy> list(
        rd_kafka_topic_partition_list_new(static_cast<int>(questions.size())));
    for (const OffsetQuestion& question : questions) {
      rd_kafka_topic_partition_list_add(list.get(), question.topic.c_str(), question.partition)
          ->offset = question.spec;
    }
    rd_kafka_error_destroy(rd_kafka_AdminOptions_set_isolation_level(options, isolation));
    rd_kafka_ListOffsets(handle, list.get(), options, queue);
  };
  auto handle = [take = std::move(take)](rd_kafka_event_t* reply, Time asked_at) {
    rd_kafka_resp_err_t worst = RD_KAFKA_RESP_ERR_NO_ERROR;
    std::size_t count = 0;
    const auto** infos =
        rd_kafka_ListOffsets_result_infos(rd_kafka_event_ListOffsets_result(reply), &count);
    for (const auto* info : std::span(infos, count)) {
      const rd_kafka_topic_partition_t& item =
          *rd_kafka_ListOffsetsResultInfo_topic_partition(info);
      if (item.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        worst = item.err;
      } else if (item.offset < -1) {
        // librdkafka reports a leader that did not answer as a success, with offset -1001.
        worst = RD_KAFKA_RESP_ERR__TIMED_OUT;
      } else {
        take({.topic = item.topic,
              .partition = item.partition,
              .offset = item.offset,
              .timestamp = rd_kafka_ListOffsetsResultInfo_timestamp(info)},
             asked_at);
      }
    }
    return worst;
  };
  return {.fact = fact,
          .op = RD_KAFKA_ADMIN_OP_LISTOFFSETS,
          .pinned = false,
          .send = std::move(send),
          .handle = std::move(handle),
          .collector = fact == Fact::kAges ? "ages" : "offsets"};
}

}  // namespace lagwatch
