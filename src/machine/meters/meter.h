/* A meter adds up what the events of one stream cost, presentation by presentation. */
#ifndef MACHINE_METERS_METER_H
#define MACHINE_METERS_METER_H

#include "machine/event.h"
#include "machine/plan.h"
#include "machine/pricer.h"

/* This is the work that a step has been given. */
typedef struct {
    Wide all, busiest; /* tasks on all PNs, and on each presentation's busiest */
    Wide most, pn;     /* the most that one PN has had in a presentation, and that PN */
} Tasks;

/* Each kind of meter starts its own struct with this. */
typedef struct Meter Meter;
struct Meter {
    const Fabric *fabric;
    const PlanStep *step;
    bool deals; /* node k lives in cluster k mod C */
    Passage *passage;
    Tasks *tasks;
    int64_t *sent[PARTS]; /* so far by each PN, where it sends any */
    Pricer *pricer;       /* of one that sends; it keeps the totals of the links */

    /* Takes the leading events that are of its stream, and moves `event` past them. */
    Status (*take)(Meter *meter, const Event **event, const Event *end);
    /* Charges for the presentation in hand. */
    Status (*close)(Meter *meter);
};

static inline int32_t meter_pn(const Meter *meter, NodeSet nodes, int32_t node) {
    const Fabric *fabric = meter->fabric;
    return meter->deals ? fabric_cluster_pn(fabric, node % fabric->clusters)
                        : (int32_t)nodes_pn(nodes, fabric->replica_pns, node);
}

/* Each meter of messages starts with this, and packs a presentation's events in its own way. */
typedef struct MessageMeter MessageMeter;
struct MessageMeter {
    Meter meter;
    Pricer pricer;
    LinkTotals totals;
    int address_bits;
    int64_t presentation;
    int64_t count;        /* of the messages in hand */
    const Faults *faults; /* for which it remembers routes */

    /* Takes the events from `event` up to `end`, all of its stream and of one presentation. */
    Status (*add)(MessageMeter *messages, const Event *event, const Event *end);
    /* Puts the messages in hand in a burst. There is at least one. */
    Status (*pack)(MessageMeter *messages, Burst *burst);
    /* Charges for them, and leaves none in hand. */
    Status (*charge)(MessageMeter *messages);
    /* Forgets what it has found for other routes. */
    void (*reroute)(MessageMeter *messages);
};

/* Counts the values of one packet. */
static inline void message_meter_count(MessageMeter *messages, int32_t source,
                                       int64_t packet_bits) {
    Meter *meter = &messages->meter;
    const int bits = meter->step->transfer.bits;
    const int64_t values = packet_bits == bits ? 1 : packet_bits / bits;
    traffic_count(&meter->passage->traffic[PAYLOAD], values, bits);
    meter->sent[PAYLOAD][source] += values;
    if (messages->address_bits > 0) {
        traffic_count(&meter->passage->traffic[ADDRESS], 1, messages->address_bits);
        meter->sent[ADDRESS][source]++;
    }
}

/* Moves the messages in hand to the pricer's burst, and counts them. */
Status message_meter_pack(MessageMeter *messages);

/* Only moves them, to any burst. */
Status message_meter_move(MessageMeter *messages, Burst *burst);

/* These set the functions alone. */
Status pair_meter_create(Arena *arena, MessageMeter **messages);
Status all_reduce_meter_create(const Meter *basis, Arena *arena, MessageMeter **messages);

/* The first meters messages between nodes or to the sequencer, and the second meters work. */
Status message_meter_create(Meter basis, const MachineConfig *machine, Arena *arena, Meter **meter);
Status task_meter_create(Meter basis, Arena *arena, Meter **meter);

/* Puts the packets of one presentation's events in a burst, and charges for nothing. */
Status message_meter_list(Meter *meter, const Event *event, const Event *end, Burst *burst);

#endif
