// One kafkajs consumer: main.js BROKERS MODE_FILE GROUP TOPICS
// See tests/real/pods.py for the modes.
const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { Kafka } = require("kafkajs");
const RequestQueue = require("kafkajs/src/network/requestQueue");

// kafkajs 2.2.4 checks each empty request queue every millisecond, and twenty pods would spend most
// of a core on it. Skipping that check changes nothing that a broker sees.
const { scheduleCheckPendingRequests } = RequestQueue.prototype;
RequestQueue.prototype.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

const [brokers, modeFile, groupId, topics] = process.argv.slice(2);
const consumer = new Kafka({ brokers: brokers.split(",") }).consumer({ groupId });

async function eachMessage({ topic, partition, message }) {
  const mode = readFileSync(modeFile, "utf8");
  if (message.value.toString() === "poison" || mode === "fail") {
    throw new Error("fails on a record");
  }
  if (mode === "hang") {
    console.log(new Date().toISOString(), "blocks on", topic, partition, message.offset);
    await new Promise(() => {});
  }
  await sleep(Number(mode));
}

async function main() {
  // A service has a server that keeps its process alive, whatever becomes of the consumer.
  setInterval(() => {}, 60_000);
  process.on("SIGTERM", () => consumer.disconnect().finally(() => process.exit()));
  await consumer.connect();
  await consumer.subscribe({ topics: topics.split(",") });
  await consumer.run({ eachMessage });
}

main();
