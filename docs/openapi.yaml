openapi: 3.1.0
info:
  title: lagwatch
  version: '1'
  description: A view of the last poll. Unknown is null, and times are RFC 3339. In names, a byte that
    is not UTF-8 is U+FFFD and its two hex digits.
paths:
  /api/v1/status:
    get:
      summary: The cluster, and how well lagwatch sees it
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Status'}}}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/alerts:
    get:
      summary: Pending and firing alerts, worst first
      parameters:
      - name: group
        in: query
        description: An exact name.
        schema: {type: string}
      - name: topic
        in: query
        description: An exact name.
        schema: {type: string}
      - name: label
        in: query
        description: Labels that must all hold, as team=payments,tier=1. An empty value asks for none.
        schema: {type: string}
      - name: state
        in: query
        description: pending, firing, or both with a comma.
        schema: {type: string}
      - name: severity
        in: query
        description: Severities, with commas.
        schema: {type: string}
      - name: limit
        in: query
        description: Items on the page.
        schema: {type: integer, default: 1000, maximum: 10000}
      - name: offset
        in: query
        description: Items to pass over.
        schema: {type: integer, default: 0}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [at, total, alerts]
                properties:
                  at: {type: string}
                  total: {type: integer}
                  alerts: {type: array, items: {$ref: '#/components/schemas/Alert'}}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/groups:
    get:
      summary: Groups, worst first
      parameters:
      - name: search
        in: query
        description: A part of a group's or topic's name.
        schema: {type: string}
      - name: topic
        in: query
        description: An exact name.
        schema: {type: string}
      - name: label
        in: query
        description: Labels that must all hold, as team=payments,tier=1. An empty value asks for none.
        schema: {type: string}
      - name: verdict
        in: query
        description: Verdicts, with commas.
        schema: {type: string}
      - name: sort
        in: query
        description: By what.
        schema: {enum: [verdict, name, lag, waiting, lag_seconds, members, rebalances]}
      - name: order
        in: query
        description: Which way.
        schema: {enum: [asc, desc]}
      - name: limit
        in: query
        description: Items on the page.
        schema: {type: integer, default: 100, maximum: 10000}
      - name: offset
        in: query
        description: Items to pass over.
        schema: {type: integer, default: 0}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [at, total, sparkline_step_seconds, groups]
                properties:
                  at: {type: string}
                  total: {type: integer}
                  sparkline_step_seconds: {type: number}
                  groups: {type: array, items: {$ref: '#/components/schemas/GroupSummary'}}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/groups/{id}:
    get:
      summary: One group
      parameters:
      - name: id
        in: path
        description: Percent-encoded.
        schema: {type: string}
        required: true
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Group'}}}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/group:
    get:
      summary: The same, for names that a proxy would rewrite in a path
      parameters:
      - name: id
        in: query
        description: The group's name.
        schema: {type: string}
        required: true
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Group'}}}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/incidents:
    get:
      summary: Open incidents, then past ones, newest first
      parameters:
      - name: group
        in: query
        description: An exact name.
        schema: {type: string}
      - name: topic
        in: query
        description: An exact name.
        schema: {type: string}
      - name: label
        in: query
        description: Labels that must all hold, as team=payments,tier=1. An empty value asks for none.
        schema: {type: string}
      - name: state
        in: query
        description: States, with commas.
        schema: {type: string}
      - name: severity
        in: query
        description: Severities, with commas.
        schema: {type: string}
      - name: from
        in: query
        description: Only those that had not ended by this time.
        schema: {type: string}
      - name: to
        in: query
        description: Only those that had begun by this time.
        schema: {type: string}
      - name: limit
        in: query
        description: Items on the page.
        schema: {type: integer, default: 100, maximum: 10000}
      - name: offset
        in: query
        description: Items to pass over.
        schema: {type: integer, default: 0}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [total, incidents]
                properties:
                  total: {type: integer}
                  incidents:
                    type: array
                    items: {$ref: '#/components/schemas/IncidentHead', unevaluatedProperties: false}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/incidents/{id}:
    get:
      summary: One incident
      parameters:
      - name: id
        in: path
        description: Its id, or the id that another copy of lagwatch gave it.
        schema: {type: string}
        required: true
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {$ref: '#/components/schemas/Incident'}}}
        default: {$ref: '#/components/responses/Error'}
components:
  responses:
    Error:
      description: 400 for a bad parameter, 404 for no such group or incident, 503 before the first poll.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
  schemas:
    Alert:
      type: object
      additionalProperties: false
      required: [name, severity, scope, state, group, topic, partitions, cause, causes, summary, evidence,
        advice, labels, pending_since, fired_at, resolved_at, unconfirmed, outranked, incident, annotations,
        onset]
      properties:
        name: {type: string}
        severity: {enum: [info, warning, critical]}
        scope: {enum: [group, cluster, monitor]}
        state: {enum: [pending, firing, resolved]}
        unconfirmed:
          type: boolean
          description: >-
            It fired before lagwatch was away for about six windows or more, and has not been seen to
            hold since. Until then it is neither pushed nor in `lagwatch_alert`.
        group: {type: [string, 'null']}
        topic: {type: [string, 'null']}
        partitions: {type: array, items: {type: integer}}
        cause:
          type: string
          description: Its likely cause now. In `replay --json`, the one that it fired with.
        causes:
          type: array
          items: {type: string}
          description: >-
            The causes that it has been given since it fired, in order. Empty while it is pending.
            In `replay --json`, as they stood when the alert or the recording ended.
        summary: {type: string}
        evidence: {type: string}
        advice: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        annotations: {type: object, additionalProperties: {type: string}, description: Your own.}
        outranked:
          type: boolean
          description: A graver alert that is firing says the same, so it need not be shown.
        incident: {type: [string, 'null'], description: The id of its incident. Null while it is pending.}
        onset: {type: [string, 'null'], description: The earliest sign of the trouble.}
        pending_since: {type: string}
        fired_at: {type: [string, 'null']}
        resolved_at: {type: [string, 'null']}
    Identity:
      type: [object, 'null']
      additionalProperties: false
      required: [id, name, client_id, host, instance_id]
      properties:
        id: {type: string}
        name: {type: string, description: What alerts call it.}
        instance_id: {type: [string, 'null']}
        client_id: {type: string}
        host: {type: string}
    Assignment:
      type: [array, 'null']
      items:
        type: object
        additionalProperties: false
        required: [topic, partitions]
        properties:
          topic: {type: string}
          partitions: {type: array, items: {type: integer}}
    Partition:
      type: object
      additionalProperties: false
      required: [partition, problem, owner, leader, start_offset, stable_offset, end_offset, committed_offset,
        committed_at, lag, lag_seconds, lag_seconds_lower_bound, show_record_command]
      properties:
        partition: {type: integer}
        problem:
          enum: [null, no_leader, open_transaction, stuck, hot, no_commit, records_lost, no_owner,
            commit_past_end, commit_before_start, redelivered]
          description: >-
            `no_commit`: the group has never committed here. `no_owner`: the group is running, and
            no member owns the partition. `commit_past_end` and `commit_before_start`: the commit is
            outside the log, so a consumer that starts from it falls back on `auto.offset.reset`.
            `redelivered`: a share group's record keeps coming back.
        owner: {$ref: '#/components/schemas/Identity'}
        leader: {type: [integer, 'null']}
        start_offset: {type: [integer, 'null']}
        stable_offset: {type: [integer, 'null']}
        end_offset: {type: [integer, 'null']}
        committed_offset: {type: [integer, 'null'], description: Null if there is no commit.}
        committed_at: {type: [string, 'null']}
        backlog:
          type: [integer, 'null']
          description: >-
            The unread records that the log holds, where `lag` cannot say: the commit is missing or
            outside the log.
        lag: {type: [integer, 'null'], description: In records.}
        lag_seconds:
          type: [number, 'null']
          description: The age of the oldest unread record.
        lag_seconds_lower_bound: {type: boolean, description: The true age is at least that.}
        show_record_command: {type: [string, 'null']}
        returning_record:
          type: [object, 'null']
          description: A share group's record that has been delivered twice or more, and will be again.
          additionalProperties: false
          required: [offset, deliveries]
          properties: {offset: {type: integer}, deliveries: {type: integer}}
    Waiting:
      type: [integer, 'null']
      description: The lag, and the records of partitions whose first commit is overdue.
    Sample:
      type: object
      additionalProperties: false
      required: [at, lag, floor, floor_seconds, input_rate, consume_rate]
      properties:
        at: {type: string}
        lag: {type: integer}
        floor:
          type: integer
          description: The lag that waiting for a commit does not explain.
        floor_seconds: {type: number}
        input_rate: {type: [number, 'null']}
        consume_rate: {type: [number, 'null']}
    Topic:
      type: object
      additionalProperties: false
      required: [name, abandoned, lag, lag_seconds, lag_seconds_lower_bound, input_rate, consume_rate,
        catch_up_seconds, members_needed, commit_gap_seconds, commit_age_seconds, progress_age_seconds, caught_up, stands,
        stuck_seconds, retention_headroom_seconds,
        lost_records, skipped_records, rewound_records, history, gaps, partitions, delay_seconds,
        scalable_delay_seconds, waiting]
      properties:
        name: {type: string}
        abandoned: {type: boolean, description: The live group no longer reads it.}
        lag: {type: [integer, 'null'], description: In records.}
        waiting: {$ref: '#/components/schemas/Waiting'}
        lag_seconds:
          type: [number, 'null']
          description: The age of the oldest unread record.
        lag_seconds_lower_bound: {type: boolean, description: The true age is at least that.}
        delay_seconds:
          type: [number, 'null']
          description: How late the group is, beyond what its commit rhythm explains.
        scalable_delay_seconds:
          type: [number, 'null']
          description: The part of that which more members would cure.
        input_rate: {type: [number, 'null'], description: Records a second.}
        consume_rate: {type: [number, 'null']}
        catch_up_seconds: {type: [number, 'null']}
        members_needed: {type: [integer, 'null']}
        commit_gap_seconds: {type: [number, 'null']}
        commit_age_seconds: {type: [number, 'null']}
        progress_age_seconds:
          type: [number, 'null']
          description: Since a commit last moved on. Null if none is known to have.
        caught_up: {type: boolean, description: Nothing is known to wait on any partition.}
        stands: {type: boolean, description: Records have waited on a partition for well over the rhythm.}
        stuck_seconds: {type: [number, 'null']}
        retention_headroom_seconds: {type: [number, 'null']}
        lost_records: {type: integer}
        skipped_records: {type: integer}
        rewound_records: {type: integer}
        redeliveries: {type: [integer, 'null'], description: Only a share group has this and the next.}
        discarded_records: {type: [integer, 'null']}
        history: {type: array, items: {$ref: '#/components/schemas/Sample'}}
        gaps: {$ref: '#/components/schemas/Gaps'}
        partitions: {type: array, items: {$ref: '#/components/schemas/Partition'}}
    Gaps:
      type: array
      description: Stretches in which lagwatch had no reading. The longest 16.
      items:
        type: object
        additionalProperties: false
        required: [from, to]
        properties: {from: {type: string}, to: {type: string}}
    Event:
      type: object
      additionalProperties: false
      required: [at, kind, member, reason, assignment, generation, took_at_least_seconds, took_at_most_seconds,
        state]
      properties:
        at: {type: string}
        kind: {enum: [joined, left, generation, state, assigned]}
        member: {$ref: '#/components/schemas/Identity'}
        reason: {type: [string, 'null']}
        assignment: {$ref: '#/components/schemas/Assignment'}
        generation: {type: [integer, 'null']}
        took_at_least_seconds: {type: [number, 'null']}
        took_at_most_seconds: {type: [number, 'null']}
        state: {type: [string, 'null']}
    Group:
      type: object
      additionalProperties: false
      required: [name, verdict, reason, expect, state, protocol, lag, lag_seconds, lag_seconds_lower_bound,
        rebalances, at, coordinator, assignor, generation, rebalancing_seconds, departures, idle_members,
        offsets_expire_at, commits_known, commits_read_at, tailed, alerts, topics, members, timeline,
        dropped_events, labels, waiting]
      properties:
        name: {type: string}
        verdict:
          enum: [critical, warning, pending, unknown, learning, behind, healthy, resting, dormant, ignored]
          description: Worst first. A group that is `behind` is late or held up, and has no alert.
        reason: {type: string}
        expect: {enum: [auto, always, intermittent, ignore]}
        labels: {type: object, additionalProperties: {type: string}, description: From your config.}
        state: {type: string}
        protocol: {enum: [unknown, classic, consumer, simple, streams, share]}
        lag: {type: [integer, 'null'], description: In records.}
        waiting: {$ref: '#/components/schemas/Waiting'}
        lag_seconds:
          type: [number, 'null']
          description: The age of the oldest unread record.
        lag_seconds_lower_bound: {type: boolean, description: The true age is at least that.}
        rebalances: {type: integer}
        at: {type: string}
        coordinator: {type: [integer, 'null']}
        assignor: {type: [string, 'null']}
        generation: {type: [integer, 'null']}
        rebalancing_seconds: {type: number}
        departures: {type: integer}
        idle_members: {type: [integer, 'null']}
        offsets_expire_at: {type: [string, 'null']}
        commits_known: {type: boolean}
        commits_read_at:
          type: [string, 'null']
          description: Well before `at` while its coordinator is slow.
        tailed: {type: boolean}
        alerts: {type: array, items: {$ref: '#/components/schemas/Alert'}}
        topics: {type: array, items: {$ref: '#/components/schemas/Topic'}}
        members:
          type: [array, 'null']
          items:
            type: object
            additionalProperties: false
            required: [id, name, client_id, host, instance_id, assignment, assignment_unreadable,
              target_assignment]
            properties:
              id: {type: string}
              name: {type: string}
              client_id: {type: string}
              host: {type: string}
              instance_id: {type: [string, 'null']}
              assignment: {$ref: '#/components/schemas/Assignment'}
              assignment_unreadable:
                type: boolean
                description: It is not in the consumer protocol's format, so `assignment` is empty.
              target_assignment: {$ref: '#/components/schemas/Assignment'}
              process_id: {type: [string, 'null'], description: A streams group's member is a thread of it.}
              tasks:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [id, role]
                  properties: {id: {type: string}, role: {enum: [active, standby, warm_up]}}
        timeline:
          type: array
          items: {$ref: '#/components/schemas/Event'}
          description: The last 100 events, oldest first.
        dropped_events: {type: integer, description: Those before them.}
    GroupSummary:
      type: object
      additionalProperties: false
      required: [name, verdict, reason, expect, state, protocol, lag, lag_seconds, lag_seconds_lower_bound,
        rebalances, members, alerts, topics, sparkline, labels, waiting]
      properties:
        name: {type: string}
        verdict:
          enum: [critical, warning, pending, unknown, learning, behind, healthy, resting, dormant, ignored]
          description: Worst first. A group that is `behind` is late or held up, and has no alert.
        reason: {type: string}
        expect: {enum: [auto, always, intermittent, ignore]}
        labels: {type: object, additionalProperties: {type: string}, description: From your config.}
        state: {type: string}
        protocol: {enum: [unknown, classic, consumer, simple, streams, share]}
        lag: {type: [integer, 'null'], description: In records.}
        waiting: {$ref: '#/components/schemas/Waiting'}
        lag_seconds:
          type: [number, 'null']
          description: The age of the oldest unread record.
        lag_seconds_lower_bound: {type: boolean, description: The true age is at least that.}
        rebalances: {type: integer}
        members: {type: [integer, 'null']}
        alerts: {type: array, items: {type: string}}
        topics: {type: array, items: {type: string}}
        sparkline: {type: array, items: {type: [integer, 'null']}}
    IncidentHead:
      type: object
      description: Its name, severity, labels, cause and summary are those of its gravest alert.
      required: [id, state, cluster_name, group, topics, name, severity, labels, cause, summary, onset,
        alerted_at, seen_at, ended_at, peak_delay_seconds, peak_lag, lost_records, skipped_records,
        rewound_records, rebalances, rebalances_lower_bound]
      properties:
        id: {type: string}
        state:
          enum: [open, resolved, unseen, released]
          description: >-
            `unseen`: it ended while lagwatch was away, some time after `seen_at`. `released`: this
            process stopped watching its group.
        cluster_name: {type: string}
        group: {type: [string, 'null']}
        topics: {type: array, items: {type: string}}
        name: {type: string}
        severity: {enum: [info, warning, critical]}
        labels: {type: object, additionalProperties: {type: string}}
        cause: {type: string}
        summary: {type: string}
        onset: {type: string, description: The earliest sign of the trouble.}
        alerted_at: {type: string}
        seen_at: {type: string, description: When it was last seen to hold or was seen to end.}
        ended_at: {type: [string, 'null']}
        peak_delay_seconds: {type: [number, 'null']}
        peak_lag: {type: [integer, 'null']}
        lost_records: {type: integer}
        skipped_records: {type: integer}
        rewound_records: {type: integer}
        discarded_records: {type: integer}
        protocol: {enum: [unknown, classic, consumer, simple, streams, share], description: The group's.}
        rebalances: {type: integer}
        rebalances_lower_bound: {type: boolean}
    Incident:
      $ref: '#/components/schemas/IncidentHead'
      unevaluatedProperties: false
      required: [alerts, causes, partitions, more_partitions, members, omitted, rollouts, timeline, samples,
        gaps, markdown]
      properties:
        alerts:
          type: array
          items:
            additionalProperties: false
            required: [name, severity, topic, labels, fired_at, resolved_at]
            properties:
              name: {type: string}
              severity: {enum: [info, warning, critical]}
              topic: {type: [string, 'null']}
              labels: {type: object, additionalProperties: {type: string}}
              fired_at: {type: string}
              resolved_at: {type: [string, 'null']}
        causes:
          type: array
          description: Each with the text that its alert had when the cause was first given.
          items:
            additionalProperties: false
            required: [at, name, topic, cause, summary, evidence, advice]
            properties:
              at: {type: string}
              name: {type: string}
              topic: {type: [string, 'null']}
              cause: {type: string}
              summary: {type: string}
              evidence: {type: string}
              advice: {type: string}
        partitions:
          type: array
          description: Each as it was when an alert first named it, or it first stood still.
          items:
            additionalProperties: false
            required: [topic, partition, at, committed_offset, end_offset, owner]
            properties:
              topic: {type: string}
              partition: {type: integer}
              at: {type: string}
              committed_offset: {type: [integer, 'null']}
              end_offset: {type: [integer, 'null']}
              owner: {type: [string, 'null']}
        more_partitions: {type: boolean}
        members:
          type: array
          description: When the first alert fired.
          items:
            additionalProperties: false
            required: [id, name, client_id, host, instance_id, assignment]
            properties:
              id: {type: string}
              name: {type: string}
              client_id: {type: string}
              host: {type: string}
              instance_id: {type: [string, 'null']}
              assignment: {$ref: '#/components/schemas/Assignment'}
        omitted:
          type: object
          description: How many alerts, causes, members and events the record has left out.
          additionalProperties: {type: integer}
        rollouts:
          type: array
          items:
            additionalProperties: false
            required: [from, to, members]
            properties: {from: {type: string}, to: {type: string}, members: {type: integer}}
        timeline:
          type: array
          items:
            additionalProperties: false
            required: [at, kind, text]
            properties:
              at: {type: string}
              kind: {enum: [onset, fired, cause, resolved, joined, left, rebalance, rollout, gap, omitted, end]}
              text: {type: string}
        samples:
          type: array
          items:
            additionalProperties: false
            required: [at, lag, delay_seconds]
            properties: {at: {type: string}, lag: {type: integer}, delay_seconds: {type: number}}
        gaps: {$ref: '#/components/schemas/Gaps'}
        markdown: {type: string, description: To start a post-mortem from.}
    Status:
      type: object
      additionalProperties: false
      required: [ready, version, now, config_error]
      properties:
        ready:
          type: boolean
          description: Until it is true, only the required fields are there.
        version: {type: string}
        now: {type: string}
        config_error: {type: [string, 'null']}
        at: {type: string}
        age_seconds: {type: number}
        stale: {type: boolean}
        interval_seconds: {type: number}
        window_seconds: {type: number}
        watched_seconds: {type: number}
        shard:
          type: object
          additionalProperties: false
          required: [index, count, urls]
          properties:
            index: {type: integer}
            count: {type: integer}
            urls:
              type: array
              items: {type: string}
              description: Each shard's page. Empty unless `external_url` tells them apart.
        reachable: {type: boolean, description: Some broker has answered of late.}
        cluster_name: {type: string}
        cluster_id: {type: [string, 'null']}
        brokers:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, host, port]
            properties:
              id: {type: integer}
              host: {type: string}
              port: {type: integer}
        replicas:
          type: [object, 'null']
          additionalProperties: false
          required: [partitions, offline, under_min_isr, under_replicated, problems]
          properties:
            partitions: {type: integer}
            offline: {type: integer}
            under_min_isr: {type: integer}
            under_replicated: {type: integer}
            problems:
              type: array
              items:
                type: object
                additionalProperties: false
                required: [topic, partition, problem, leader, replicas, isr, min_insync_replicas]
                properties:
                  topic: {type: string}
                  partition: {type: integer}
                  problem: {type: string}
                  leader: {type: [integer, 'null']}
                  replicas: {type: array, items: {type: integer}}
                  isr: {type: array, items: {type: integer}}
                  min_insync_replicas: {type: [integer, 'null']}
              description: The worst 200.
        verdicts: {type: object, additionalProperties: {type: integer}}
        groups_complete: {type: boolean}
        offsets_topic: {enum: ['off', starting, up, behind, denied, failing]}
        look_back: {enum: ['off', reading, done, partial, unread]}
        blind_spots:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason, feature, subject, message, blinding]
            properties:
              reason: {type: string}
              feature: {type: string}
              subject: {type: string}
              message: {type: string}
              blinding: {type: boolean}
        unwatched_groups: {type: object, additionalProperties: {type: integer}}
        unwatched:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason, missing, count, groups]
            properties:
              reason: {enum: [share_or_streams, connect, other, denied]}
              missing: {type: string, description: The right or the feature that it would take.}
              count: {type: integer}
              groups: {type: array, items: {type: string}, description: The first thousand names.}
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: {type: string}
        shard: {type: integer, description: The shard that watches a group of that name.}
