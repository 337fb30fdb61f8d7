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
    bool deals; /* node k lives on PN k mod P */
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
    const int32_t pns = meter->fabric->replica_pns;
    return meter->deals ? node % pns : (int32_t)nodes_pn(nodes, pns, node);
}

/* The first meters messages between nodes or to the sequencer, and the second meters work. */
Status message_meter_create(Meter basis, const MachineConfig *machine, Arena *arena, Meter **meter);
Status task_meter_create(Meter basis, Arena *arena, Meter **meter);

/* Puts the packets of one presentation's events in a burst, and charges for nothing. */
Status message_meter_list(Meter *meter, const Event *event, const Event *end, Burst *burst);

#endif
