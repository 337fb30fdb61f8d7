#include "machine/meters/known_bursts.h"

#include "base/hash.h"

/* These keep a meter's memory under 2 MB. When it is full, it forgets all and starts again. */
enum { MOST_PAIRS = 6, MOST_KNOWN = 1 << 12, MOST_LOADS = 1 << 15, BUCKETS = 1 << 12 };

/* This is a packet on one stretch of its route. */
typedef struct {
    Stretch stretch;
    int32_t wire;
    int32_t sender; /* of the packet, on its first stretch; else NO_SENDER */
    int64_t bits, flits;
} Load;

enum { NO_SENDER = -1 };

/* It holds what a burst adds to sums. Maxima, such as the deepest queue, have it already. */
typedef struct {
    uint64_t pairs[MOST_PAIRS];
    int32_t count, next; /* `next` is one more than the place of the next in its bucket */
    Range loads;
    int64_t cycles, latency, busy, busiest_bits[PARTS];
} KnownBurst;

struct KnownBursts {
    int32_t buckets[BUCKETS];
    KnownBurst *bursts;
    Load *loads;
    int64_t count, room, load_count, load_room;
};

Status known_bursts_create(Arena *arena, KnownBursts **known) {
    return ARENA_NEW(arena, *known, 1);
}

static void add_load(MessageMeter *messages, const Load *load) {
    const Meter *meter = &messages->meter;
    const Stretch *stretch = &load->stretch;
    const int64_t bits[PARTS] = {load->bits, messages->address_bits};
    if (load->sender != NO_SENDER)
        message_meter_count(messages, load->sender, load->bits);
    link_totals_add(&messages->totals, (Range){stretch->link, stretch->count}, bits[PAYLOAD],
                    bits[ADDRESS], load->flits);
    for (int part = 0; stretch->level < meter->fabric->count && part < PARTS && bits[part]; part++)
        traffic_cross(&meter->passage->traffic[part], stretch->level, bits[part], stretch->count,
                      load->wire);
}

static void repeat(const KnownBursts *known, const KnownBurst *burst, MessageMeter *messages) {
    Passage *passage = messages->meter.passage;
    passage->cycles += burst->cycles;
    passage->latency += burst->latency;
    passage->busy += burst->busy;
    for (int part = 0; part < PARTS; part++)
        passage->traffic[part].busiest_bits += burst->busiest_bits[part];
    for (int64_t at = burst->loads.first; at < range_end(burst->loads); at++)
        add_load(messages, &known->loads[at]);
    messages->count = 0;
}

static void list_loads(const Burst *burst, Load *loads) {
    for (int32_t packet = 0; packet < burst->count; packet++) {
        const Message *message = &burst->packets[packet].message;
        Crossing crossing = burst_start(burst, packet);
        int32_t sender = message->source;
        do {
            const Stretch stretch = crossing.stretch;
            *loads++ =
                (Load){stretch, link_wire(&burst->fabric->levels[stretch.level], stretch.link),
                       sender, message->bits, crossing_flits(burst, &crossing)};
            sender = NO_SENDER;
        } while (crossing_advance(burst, &crossing));
    }
}

/* Keeps the burst that the pricer has just run. */
static Status keep(KnownBursts *known, const Pricer *pricer, KnownBurst burst, int32_t *bucket) {
    const int64_t loads = pricer->burst.stretch_count;
    if (loads > MOST_LOADS)
        return PNSIM_OK;
    if (known->count == MOST_KNOWN || known->load_count + loads > MOST_LOADS) {
        memset(known->buckets, 0, sizeof known->buckets);
        known->count = known->load_count = 0;
    }
    TRY(ARENA_RESERVE(pricer->arena, known->bursts, known->room, known->count + 1));
    TRY(ARENA_RESERVE(pricer->arena, known->loads, known->load_room, known->load_count + loads));
    const Usage *usage = &pricer->usage;
    burst.loads = (Range){known->load_count, loads};
    burst.cycles = usage->cycles;
    burst.latency = usage->longest;
    burst.busy = usage->busy;
    memcpy(burst.busiest_bits, usage->busiest_bits, sizeof burst.busiest_bits);
    burst.next = *bucket;
    list_loads(&pricer->burst, known->loads + known->load_count);
    known->load_count += loads;
    known->bursts[known->count++] = burst;
    *bucket = (int32_t)known->count;
    return PNSIM_OK;
}

static Status simulate(MessageMeter *messages) {
    TRY(message_meter_pack(messages));
    return pricer_run(&messages->pricer, messages->meter.passage);
}

static bool has_pairs(const KnownBurst *burst, const uint64_t *pairs, int64_t count) {
    bool is_same = burst->count == count;
    for (int64_t at = 0; is_same && at < count; at++)
        is_same = burst->pairs[at] == pairs[at];
    return is_same;
}

Status known_bursts_charge(KnownBursts *known, MessageMeter *messages, const uint64_t *pairs) {
    const int64_t count = messages->count, bytes = count * (int64_t)sizeof *pairs;
    if (count > MOST_PAIRS)
        return simulate(messages);
    int32_t *bucket = &known->buckets[hash_bytes(0, pairs, bytes) % BUCKETS];
    for (int32_t place = *bucket; place > 0; place = known->bursts[place - 1].next)
        if (has_pairs(&known->bursts[place - 1], pairs, count)) {
            repeat(known, &known->bursts[place - 1], messages);
            return PNSIM_OK;
        }
    KnownBurst burst = {.count = (int32_t)count};
    memcpy(burst.pairs, pairs, bytes);
    TRY(simulate(messages));
    return keep(known, &messages->pricer, burst, bucket);
}
