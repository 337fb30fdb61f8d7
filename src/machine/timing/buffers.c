/*
 * This is wormhole routing with virtual channels and credits, flit by flit. A packet takes a free
 * channel of a link and keeps it until its tail has left. Each channel has a buffer at the far end,
 * in which packets wait their turn, and a flit needs a credit for a place in it. The credit
 * returns, with the link's latency, when the flit moves on. In a cycle one flit enters a link and
 * one leaves its buffers. Three things never hold a buffer, which is why no network can lock: a
 * broadcast, a packet that changes level, and one that closes a ring which has only one channel.
 */
#include "machine/timing/calendar.h"
#include "machine/timing/timing.h"

enum { NONE = -1, CLASSES = CHANNELS_HIGH + 1 };

/* An event is a number times EVENT_KINDS, plus its kind. */
enum { FLIT_ARRIVES, CREDIT_RETURNS, LINK_SENDS, EVENT_KINDS = 4 };

typedef struct {
    int32_t first, last;
} List;

/* These are a packet's flits on one link. */
typedef struct {
    Crossing crossing;
    int64_t flits, ready, sent, delivered;
    bool is_instant; /* the link has no limit to its width, and passes the packet as one flit */
    int32_t link, channel;
    int32_t holder;          /* the channel in whose buffer its flits wait, or NONE */
    int32_t onward, sibling; /* the segments that follow it */
    int32_t next, behind;    /* in its link's list, and in its holder's buffer */
} Segment;

typedef struct {
    int64_t credits;
    int32_t link, owner;
    List buffered;
} Channel;

typedef struct {
    const Level *level;
    int32_t number, capacity;
    List sending, waiting[CLASSES];
    int32_t first_channel, channels, last_granted;
    int64_t latency;
    int64_t queued; /* flits */
    int64_t last_sent, last_read;
    int32_t reads; /* from its buffers, in that cycle */
    bool is_due;
} Link;

typedef struct {
    const Burst *burst;
    Usage *usage;
    int32_t *places; /* for each link's number, one more than its place in `links` */
    Link *links;
    Channel *channels;
    Segment *segments;
    int64_t link_room, channel_room, segment_room;
    int32_t link_count, channel_count, segment_count, spare, unfinished;
    int32_t parent; /* of the branches that are being added */
    Status status;  /* of adding them; the first failure ends the burst */
    Calendar calendar;
} Buffers;

static const List empty = {NONE, NONE};

static Status create(const Fabric *fabric, Arena *arena, void **state) {
    Buffers *buffers;
    TRY(ARENA_NEW(arena, buffers, 1));
    buffers->calendar.arena = arena;
    *state = buffers;
    return ARENA_NEW(arena, buffers->places, fabric_links_and_ports(fabric));
}

/* Within a cycle, flits and credits arrive before links send. */
static inline int64_t cycle_of(const Buffers *buffers) {
    return buffers->calendar.now / 2;
}

static inline void schedule(Buffers *buffers, int64_t cycle, int kind, int32_t number) {
    calendar_add(&buffers->calendar, max64(2 * cycle + (kind == LINK_SENDS), buffers->calendar.now),
                 number * EVENT_KINDS + kind);
}

static inline void wake(Buffers *buffers, int32_t place) {
    Link *link = &buffers->links[place];
    if (!link->is_due)
        schedule(buffers, max64(cycle_of(buffers), link->last_sent + 1), LINK_SENDS, place);
    link->is_due = true;
}

static inline void append(Segment *segments, List *list, int32_t number) {
    segments[number].next = NONE;
    *(list->first == NONE ? &list->first : &segments[list->last].next) = number;
    list->last = number;
}

static inline void unlink_after(Segment *segments, List *list, int32_t before, int32_t number) {
    *(before == NONE ? &list->first : &segments[before].next) = segments[number].next;
    if (list->last == number)
        list->last = before;
}

static Status find_link(Buffers *buffers, Stretch stretch, int32_t *place) {
    *place = buffers->places[stretch.link] - 1;
    if (*place != NONE)
        return PNSIM_OK;
    Arena *arena = buffers->calendar.arena;
    const Level *level = &buffers->burst->fabric->levels[stretch.level];
    const int32_t capacity = level_capacity(level, stretch.link);
    const int64_t channels = level->buffer ? (int64_t)level->channels * capacity : 0;
    if (buffers->channel_count + channels > INT32_MAX / EVENT_KINDS)
        return INVALID("one step uses more virtual channels than the limit, 5e8");
    TRY(ARENA_RESERVE(arena, buffers->links, buffers->link_room, buffers->link_count + 1));
    TRY(ARENA_RESERVE(arena, buffers->channels, buffers->channel_room,
                      buffers->channel_count + channels));
    *place = buffers->link_count++;
    buffers->places[stretch.link] = buffers->link_count;
    buffers->links[*place] = (Link){level,
                                    stretch.link,
                                    capacity,
                                    empty,
                                    {empty, empty, empty},
                                    buffers->channel_count,
                                    (int32_t)channels,
                                    .last_granted = -1,
                                    .latency = links_latency(level, stretch.link, 1),
                                    .queued = 0,
                                    .last_sent = -1,
                                    .last_read = -1,
                                    .reads = 0,
                                    .is_due = false};
    for (int64_t channel = 0; channel < channels; channel++)
        buffers->channels[buffers->channel_count++] = (Channel){level->buffer, *place, NONE, empty};
    return PNSIM_OK;
}

static bool is_injection(const Buffers *buffers, const Link *link) {
    const Fabric *fabric = buffers->burst->fabric;
    return link->number >= fabric->links && !fabric_is_ejection(fabric, link->number);
}

static bool needs_channel(const Buffers *buffers, const Link *link, const Segment *segment) {
    return link->channels > 0 && !is_broadcast(buffers->burst, &segment->crossing);
}

/* The segment is at the front of its buffer, and asks for its link. */
static void request(Buffers *buffers, int32_t number) {
    const Segment *segment = &buffers->segments[number];
    Link *link = &buffers->links[segment->link];
    const bool waits = needs_channel(buffers, link, segment) || is_injection(buffers, link);
    const int class = link->level->channels > 1 ? segment->crossing.stretch.channels : CHANNELS_ALL;
    append(buffers->segments, waits ? &link->waiting[class] : &link->sending, number);
    wake(buffers, segment->link);
}

static bool holds_buffer(const Buffers *buffers, const Segment *before, const Stretch *next) {
    const Fabric *fabric = buffers->burst->fabric;
    const Stretch *last = &before->crossing.stretch;
    const int from = last->level == fabric->count ? fabric->port_level : last->level;
    const int to = next->level == fabric->count ? fabric->port_level : next->level;
    const bool closes_ring = last->wraps && last->count == 1;
    return before->channel != NONE && from == to &&
           !(closes_ring && fabric->levels[from].channels == 1);
}

/* Adds a segment for the first link of a crossing, after `parent` or NONE. */
static Status add_segment(Buffers *buffers, const Crossing *crossing, int32_t parent,
                          int32_t *added) {
    int32_t link, number = buffers->spare;
    TRY(find_link(buffers, crossing->stretch, &link));
    if (number == NONE && buffers->segment_count == INT32_MAX / EVENT_KINDS)
        return INVALID("one step has more packets under way than the limit, 5e8");
    if (number == NONE)
        TRY(ARENA_RESERVE(buffers->calendar.arena, buffers->segments, buffers->segment_room,
                          buffers->segment_count + 1));
    buffers->spare = number == NONE ? NONE : buffers->segments[number].next;
    *added = number = number == NONE ? buffers->segment_count++ : number;
    buffers->unfinished++;

    Segment *segment = &buffers->segments[number];
    Segment *before = parent == NONE ? NULL : &buffers->segments[parent];
    const bool is_same_level = before && before->crossing.stretch.level == crossing->stretch.level;
    const int64_t flits = is_same_level ? (before->is_instant ? 0 : before->flits)
                                        : crossing_flits(buffers->burst, crossing);
    const bool is_held = before && holds_buffer(buffers, before, &crossing->stretch);
    /* This and a new link name every field, or else GCC would clear them first, and slowly. */
    *segment = (Segment){*crossing,
                         max64(flits, 1),
                         .ready = 0,
                         .sent = 0,
                         .delivered = 0,
                         .is_instant = flits == 0,
                         .link = link,
                         .channel = NONE,
                         .holder = is_held ? before->channel : NONE,
                         .onward = NONE,
                         .sibling = before ? before->onward : NONE,
                         .next = NONE,
                         .behind = NONE};
    if (before)
        before->onward = number;
    if (is_broadcast(buffers->burst, crossing))
        usage_cross(buffers->usage, crossing, flits);

    List *buffered = is_held ? &buffers->channels[segment->holder].buffered : NULL;
    if (buffered) {
        *(buffered->first == NONE ? &buffered->first : &buffers->segments[buffered->last].behind) =
            number;
        buffered->last = number;
    }
    if (!segment->is_instant && (!buffered || buffered->first == number))
        request(buffers, number);
    return PNSIM_OK;
}

/* So many of its flits have come in all, the last by the end of the cycle before `whole`. */
static inline void supply(Buffers *buffers, int32_t number, int64_t ready, int64_t whole) {
    Segment *segment = &buffers->segments[number];
    Link *link = &buffers->links[segment->link];
    if (ready == segment->ready)
        return;
    if (segment->is_instant) {
        schedule(buffers, whole + link->latency, FLIT_ARRIVES, number);
    } else {
        link->queued += ready - segment->ready;
        wake(buffers, segment->link);
    }
    segment->ready = ready;
}

static void take_branch(void *context, const Crossing *crossing) {
    Buffers *buffers = context;
    if (buffers->status == PNSIM_OK)
        buffers->status = add_segment(buffers, crossing, buffers->parent, &(int32_t){0});
}

static void add_onward(Buffers *buffers, int32_t number) {
    Crossing crossing = buffers->segments[number].crossing;
    buffers->parent = number;
    if (is_broadcast(buffers->burst, &crossing)) {
        broadcast_branch(buffers->burst, &crossing, take_branch, buffers);
        return;
    }
    crossing.stretch.link++;
    if (--crossing.stretch.count > 0 || crossing_advance(buffers->burst, &crossing))
        take_branch(buffers, &crossing);
}

static inline void return_credit(Buffers *buffers, int32_t channel) {
    const Link *link = &buffers->links[buffers->channels[channel].link];
    schedule(buffers, cycle_of(buffers) + max64(link->latency, 1), CREDIT_RETURNS, channel);
}

static void arrive(Buffers *buffers, int32_t number) {
    if (buffers->segments[number].delivered++ == 0)
        add_onward(buffers, number);
    Segment *segment = &buffers->segments[number];
    const int64_t whole = cycle_of(buffers) + !segment->is_instant;
    for (int32_t next = segment->onward; next != NONE; next = buffers->segments[next].sibling) {
        const int64_t flits = buffers->segments[next].flits;
        supply(buffers, next,
               flits == segment->flits
                   ? segment->delivered
                   : (int64_t)((Wide)segment->delivered * flits / segment->flits),
               whole);
    }
    const bool is_held =
        segment->onward != NONE && buffers->segments[segment->onward].holder != NONE;
    if (segment->channel != NONE && !is_held)
        return_credit(buffers, segment->channel);
    if (segment->delivered < segment->flits)
        return;
    usage_arrive(buffers->usage, whole);
    segment->next = buffers->spare;
    buffers->spare = number;
    buffers->unfinished--;
}

/* Channels are tried in turn. A source passes over one whose buffer is full. */
static int32_t free_channel(const Buffers *buffers, Link *link, int class) {
    const int32_t half = link->channels / 2;
    const int32_t first = class == CHANNELS_HIGH ? half : 0;
    const int32_t end = class == CHANNELS_LOW ? half : link->channels;
    int32_t index = link->last_granted;
    for (int32_t tried = first; tried < end; tried++) {
        index = index + 1 >= first && index + 1 < end ? index + 1 : first;
        const Channel *channel = &buffers->channels[link->first_channel + index];
        if (channel->owner == NONE && (channel->credits > 0 || !is_injection(buffers, link)))
            return link->first_channel + (link->last_granted = index);
    }
    return NONE;
}

/* A source sends one packet at a time. */
static void grant_channels(Buffers *buffers, Link *link) {
    for (int class = 0; class < CLASSES; class ++) {
        List *waiting = &link->waiting[class];
        while (waiting->first != NONE &&
               (link->sending.first == NONE || !is_injection(buffers, link))) {
            const int32_t number = waiting->first;
            Segment *segment = &buffers->segments[number];
            if (needs_channel(buffers, link, segment)) {
                if ((segment->channel = free_channel(buffers, link, class)) == NONE)
                    break;
                buffers->channels[segment->channel].owner = number;
            }
            unlink_after(buffers->segments, waiting, NONE, number);
            append(buffers->segments, &link->sending, number);
        }
    }
}

/* Takes a flit from the buffer that holds it, unless that link's buffers have given their share. */
static inline bool read_buffer(Buffers *buffers, const Segment *segment) {
    if (segment->holder == NONE)
        return true;
    Link *upstream = &buffers->links[buffers->channels[segment->holder].link];
    if (upstream->last_read != cycle_of(buffers))
        upstream->reads = 0;
    if (upstream->reads == upstream->capacity)
        return false;
    upstream->last_read = cycle_of(buffers);
    upstream->reads++;
    return_credit(buffers, segment->holder);
    return true;
}

static void let_go(Buffers *buffers, const Segment *segment) {
    if (segment->channel != NONE)
        buffers->channels[segment->channel].owner = NONE;
    if (segment->holder == NONE)
        return;
    buffers->channels[segment->holder].buffered.first = segment->behind;
    if (segment->behind != NONE)
        request(buffers, segment->behind);
}

/* Channels take turns. Without them, the packet that came first goes first. */
static void send(Buffers *buffers, int32_t place) {
    Link *link = &buffers->links[place];
    Segment *segments = buffers->segments;
    const int64_t cycle = cycle_of(buffers);
    grant_channels(buffers, link);
    List served = empty;
    bool is_hindered = false;
    int32_t room = link->capacity;
    for (int32_t before = NONE, number = link->sending.first, next; number != NONE && room > 0;
         number = next) {
        Segment *segment = &segments[number];
        Channel *channel = segment->channel == NONE ? NULL : &buffers->channels[segment->channel];
        const bool can_go = segment->sent < segment->ready && (!channel || channel->credits > 0);
        next = segment->next;
        if (!can_go || !read_buffer(buffers, segment)) {
            is_hindered |= can_go;
            before = number;
            continue;
        }
        room--;
        if (channel)
            channel->credits--;
        schedule(buffers, cycle + link->latency, FLIT_ARRIVES, number);
        const bool is_last = ++segment->sent == segment->flits;
        if (is_last || link->channels > 0)
            unlink_after(segments, &link->sending, before, number);
        else
            before = number;
        if (is_last)
            let_go(buffers, segment);
        else if (link->channels > 0)
            append(segments, &served, number);
    }
    for (int32_t number = served.first, next; number != NONE; number = next) {
        next = segments[number].next;
        append(segments, &link->sending, number);
    }
    link->queued -= link->capacity - room;
    if (link->queued > 0)
        usage_queue(buffers->usage, (int)(link->level - buffers->burst->fabric->levels),
                    link->number, link->queued);
    link->is_due = false;
    if (room < link->capacity || is_hindered) {
        link->last_sent = cycle;
        if (link->queued > 0)
            wake(buffers, place);
    }
}

static void handle(Buffers *buffers, int32_t event) {
    const int32_t number = event / EVENT_KINDS;
    if (event % EVENT_KINDS == FLIT_ARRIVES) {
        arrive(buffers, number);
    } else if (event % EVENT_KINDS == LINK_SENDS) {
        send(buffers, number);
    } else {
        Channel *channel = &buffers->channels[number];
        if (channel->credits++ == 0 && buffers->links[channel->link].queued > 0)
            wake(buffers, channel->link);
    }
}

static FLATTENED Status run(void *state, const Burst *burst, Usage *usage) {
    Buffers *buffers = state;
    Arena *arena = buffers->calendar.arena;
    buffers->burst = burst;
    buffers->usage = usage;
    for (int32_t place = 0; place < buffers->link_count; place++)
        buffers->places[buffers->links[place].number] = 0;
    buffers->link_count = buffers->channel_count = buffers->segment_count = 0;
    buffers->spare = NONE;
    for (int32_t packet = 0, number; packet < burst->count; packet++) {
        const Crossing start = burst_start(burst, packet);
        TRY(add_segment(buffers, &start, NONE, &number));
        supply(buffers, number, buffers->segments[number].flits, 0);
    }
    for (int32_t event; !arena->exhausted && calendar_take(&buffers->calendar, &event);) {
        handle(buffers, event);
        TRY(buffers->status);
    }
    TRY(arena_status(arena));
    return buffers->unfinished == 0 ? PNSIM_OK : FAILED("the simulated network has deadlocked");
}

const Timing buffer_timing = {create, run};
