/*
 * Pairs, broadcasts, sums and reports send a value from each node of one party to each of another.
 * The values between two PNs share one packet.
 */
#ifndef MACHINE_PATTERNS_PARTIES_H
#define MACHINE_PATTERNS_PARTIES_H

#include "machine/patterns/pattern.h"

typedef struct {
    const Exchange *exchange;
    GroupFlow values, packets; /* between nodes, and between the PNs that hold them */
    int address_bits;
    bool to_sequencer;
} Parties;

typedef struct {
    int64_t fewest, most; /* values in a packet */
} PacketSizes;

Parties parties_of(const Exchange *exchange);

/* Counts the messages of one of the two flows, on a sound machine. */
int64_t parties_sent(const Parties *parties, const GroupFlow *flow);

/* Counts a sender's values, or its packets. With faults, that takes a look at each. */
int64_t parties_sent_from(const Parties *parties, Part part, int64_t sender, int32_t *pn);

/* The PNs are numbered among the senders and the receivers. It has no bits if none is sent. */
Message parties_message(const Parties *parties, int64_t sender, int64_t receiver);

Status parties_list(const Exchange *exchange, Burst *burst);

PacketSizes parties_packet_sizes(const Parties *parties);

/* Counts the flits of the largest packet on the narrowest link. */
double parties_most_flits(const Parties *parties);

int64_t parties_port_flits(const Parties *parties, Message message);

/* The routes between the first and the last of both parties stand for the longest. */
void parties_bound_by_routes(const Parties *parties, Passage *passage);

/* Prices their packets on a faulty machine, or refuses too many. */
Status price_past_faults(const Parties *parties, Pricer *pricer, Passage *passage);

#endif
