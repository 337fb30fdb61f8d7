/*
 * A route is the way from one PN to another. It crosses the highest level at which they differ, and
 * reaches that level through the port on the side that it leaves by. Groups on the way pass it on
 * without their own links.
 */
#ifndef MACHINE_ROUTE_H
#define MACHINE_ROUTE_H

#include "machine/fabric.h"

/* A packet that goes round the end of a ring keeps to channels of its own, or rings could lock. */
typedef enum { CHANNELS_ALL, CHANNELS_LOW, CHANNELS_HIGH } ChannelClass;

/* A stretch is links with consecutive numbers, which a packet crosses one after another. */
typedef struct {
    int32_t link, count;
    uint8_t level, channels;
    bool wraps; /* its last link closes a ring */
} Stretch;

/* A leg is the part of a route within one group. */
typedef struct {
    int level;
    int32_t group, from, to;
} Leg;

enum {
    MOST_LEGS = 2 * MOST_LEVELS,
    /* A route may go up and down 27 tiers of trees twice, or both ways on every level's axes. */
    MOST_STRETCHES = 4 * 27 + SIDES * MOST_LEGS + 2,
};

typedef struct {
    int leg_count, count;
    Leg legs[MOST_LEGS]; /* none is empty */
    Stretch stretches[MOST_STRETCHES];
} Route;

/* A message passes the ports of its two ends, either of which may be the sequencer. */
void route_message(const Fabric *fabric, int32_t source, int32_t destination, Route *route);

/* A hand-over runs from router to router, and has pins of its own between two chips. */
void route_hand_over(const Fabric *fabric, int32_t source, int32_t destination, Route *route);

int64_t route_latency(const Fabric *fabric, const Route *route);

/*
 * Each link rounds its wire's delay as if the signal had come along its line or tree. A value that
 * is handed on by other ways has a lag: the parts of a cycle that no link has charged yet. This
 * adds a route within a chip to the lag, and takes out the whole cycles.
 */
int32_t route_take_lag(const Fabric *fabric, const Route *route, int64_t *lag);

/* Says whether a relay leaves the lines or the tree of its chip's slow wires, and so may lag. */
bool relay_may_lag(const Fabric *fabric, const Transfer *transfer);

/* Returns the PN, or the empty place, at which a link reaches a station from the given side. */
int64_t port_pn(const Fabric *fabric, int level, int32_t station, int side);

static inline int64_t stretch_latency(const Fabric *fabric, Stretch stretch) {
    return links_latency(&fabric->levels[stretch.level], stretch.link, stretch.count);
}

static inline Stretch port_stretch(const Fabric *fabric, int32_t port) {
    return (Stretch){.link = port, .count = 1, .level = (uint8_t)fabric->count};
}

static inline Stretch hop_stretch(const Fabric *fabric, int index, int32_t group, Hop hop) {
    const Level *level = &fabric->levels[index];
    return (Stretch){.link = level->first_link + group * level->links + hop.link,
                     .count = hop.count,
                     .level = (uint8_t)index,
                     .channels = !hop.on_ring ? CHANNELS_ALL
                                 : hop.wraps  ? CHANNELS_HIGH
                                              : CHANNELS_LOW,
                     .wraps = hop.wraps};
}

/* With any register after its comparator, where so many hand-overs have rippled before it. */
int64_t hand_over_latency(const Fabric *fabric, int32_t source, int32_t destination,
                          int64_t rippled);

#endif
