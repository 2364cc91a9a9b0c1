// One sarama consumer: sarama BROKERS MODE_FILE GROUP TOPICS VARIANT
// See tests/real/pods.py for the modes.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/IBM/sarama"
)

// How far the variant "rewind" goes back when a record fails.
const checkpointDistance = 300

type handler struct {
	modeFile string
	rewinds  bool
	// The partitions share one worker, so that a pod's speed does not grow with its assignment.
	worker sync.Mutex
}

func (h *handler) Setup(session sarama.ConsumerGroupSession) error {
	log.Println("generation", session.GenerationID(), "assigned", session.Claims())
	return nil
}

func (h *handler) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h *handler) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for record := range claim.Messages() {
		for session.Context().Err() == nil && !h.handle(record) {
			log.Println("fails on", record.Topic, record.Partition, record.Offset)
			if h.rewinds {
				checkpoint := max(0, record.Offset-checkpointDistance)
				session.ResetOffset(record.Topic, record.Partition, checkpoint, "")
				return errors.New("back to the checkpoint")
			}
			time.Sleep(time.Second)
		}
		if session.Context().Err() != nil {
			break
		}
		session.MarkMessage(record, "")
	}
	return nil
}

func (h *handler) handle(record *sarama.ConsumerMessage) bool {
	h.worker.Lock()
	defer h.worker.Unlock()
	mode := string(must(os.ReadFile(h.modeFile)))
	if string(record.Value) == "poison" || mode == "fail" {
		return false
	}
	if mode == "hang" {
		log.Println("blocks on", record.Topic, record.Partition, record.Offset)
		select {}
	}
	time.Sleep(time.Duration(must(strconv.Atoi(mode))) * time.Millisecond)
	return true
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	brokers, modeFile, name, topics, variant := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	sarama.Logger = log.Default()
	config := sarama.NewConfig()
	if variant == "from-start" {
		config.Consumer.Offsets.Initial = sarama.OffsetOldest
	}
	group := must(sarama.NewConsumerGroup(strings.Split(brokers, ","), name, config))
	defer group.Close()
	running, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	pod := &handler{modeFile: modeFile, rewinds: variant == "rewind"}
	for running.Err() == nil {
		if err := group.Consume(running, strings.Split(topics, ","), pod); err != nil {
			log.Println(err)
			time.Sleep(time.Second)
		}
	}
}
