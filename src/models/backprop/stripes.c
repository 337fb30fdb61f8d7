/*
 * Signs are exchanged in stripes (Seide and others, Interspeech 2014). Every replica sends a node's
 * signs to the node's owner, which adds them to what it last held back, and hands out the signs of
 * that total. No result depends on who the owner is, so a team owns one run of the nodes.
 */
#include <string.h>

#include "models/backprop/gradient.h"

/* The next `most` nodes of every team's stripe travel together, in `words` each. */
typedef struct {
    Adder *adder;
    LayerSums sums;
    int64_t done, most, words;
    int64_t *outgoing, *incoming;
} Band;

static Range nodes_owned(const Band *band, int team) {
    const Range stripe = stripe_of(band->sums.total->held.nodes, band->adder->layout.count, team);
    return range_overlap(stripe, (Range){stripe.first + band->done, band->most});
}

/* Returns the words that this team's replicas have for the owner of these nodes. */
static int64_t choose_for(const Band *band, Range nodes, int64_t *message) {
    const Adder *adder = band->adder;
    const int64_t limit = SUM_LIMIT / adder->config->backprop.replicas;
    int64_t length = 0;
    for (int64_t own = 0; own < adder->layout.replicas.count; own++)
        for (int64_t node = nodes.first; node < range_end(nodes); node++)
            length += adder->rule->choose(adder, sum_row(&band->sums.replicas[own], node, limit),
                                          &message[length]);
    return length;
}

/* Afterwards `incoming` has the messages for this team's nodes, replica by replica. */
static void send_to_owners(const Band *band) {
    const Adder *adder = band->adder;
    const int teams = adder->layout.count, team = adder->layout.index;
    const Range own = nodes_owned(band, team);
    const int64_t each = own.count * band->words, bytes = sizeof(int64_t);
    choose_for(band, own, &band->incoming[adder->layout.replicas.first * each]);
    for (int distance = 1; distance < teams; distance++) {
        const int to = (team + distance) % teams, from = (team + teams - distance) % teams;
        const Range senders =
            split_share(adder->config->backprop.replicas, teams, (Range){from, 1});
        const int64_t length = choose_for(band, nodes_owned(band, to), band->outgoing);
        transport_send_and_receive(adder->reducer.transport, to, band->outgoing, length * bytes,
                                   from, &band->incoming[senders.first * each],
                                   senders.count * each * bytes);
    }
}

static void add_own_stripe(const Band *band, int64_t *message) {
    const Adder *adder = band->adder;
    const Range own = nodes_owned(band, adder->layout.index);
    for (int64_t place = 0; place < own.count; place++) {
        const SumRow total = sum_row(band->sums.stripe, own.first + place, SUM_LIMIT);
        for (int64_t replica = 0; replica < adder->config->backprop.replicas; replica++)
            adder->rule->add(total, &band->incoming[(replica * own.count + place) * band->words],
                             band->words);
        adder->rule->choose(adder, total, &message[place * band->words]);
    }
}

static void add_up_band(const Band *band) {
    Adder *adder = band->adder;
    int64_t *starts = adder->starts, *message = band->outgoing;
    for (int team = 0; team < adder->layout.count; team++)
        starts[team + 1] = starts[team] + nodes_owned(band, team).count * band->words;
    send_to_owners(band);
    add_own_stripe(band, &message[starts[adder->layout.index]]);
    all_gather(&adder->reducer, message, starts);
    for (int team = 0; team < adder->layout.count; team++) {
        const Range nodes = nodes_owned(band, team);
        for (int64_t node = nodes.first; node < range_end(nodes); node++, message += band->words)
            adder->rule->add(sum_row(band->sums.total, node, INT64_MAX), message, band->words);
    }
}

void add_up_in_stripes(Adder *adder, LayerSums sums) {
    const Area held = sums.total->held;
    const int64_t words = sign_words(held.inputs.count), room = adder->message_room / 2;
    Band band = {adder,
                 sums,
                 .most = room / (adder->config->backprop.replicas * words),
                 .words = words,
                 .outgoing = adder->message,
                 .incoming = adder->message + room};
    memset(sums.total->cells, 0, (size_t)matrix_bytes(sums.total));
    for (; band.done < divide_up(held.nodes.count, adder->layout.count); band.done += band.most)
        add_up_band(&band);
}
