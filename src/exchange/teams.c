#include "exchange/teams.h"

TeamLayout team_layout(Partition whole, int64_t replicas) {
    int count = (int)min64(whole.ranks, replicas);
    while (whole.ranks % count != 0)
        count--;
    Partition part = whole;
    part.pns = whole.pns / replicas;
    part.ranks = whole.ranks / count;
    part.rank = whole.rank % part.ranks;
    const int index = whole.rank / part.ranks;
    return (TeamLayout){count, index, split_share(replicas, count, (Range){index, 1}), part};
}

Status teams_open(Transport *world, TeamLayout layout, Teams *teams) {
    *teams = (Teams){world, world, transport_alone(), transport_alone()};
    if (layout.count == 1)
        return PNSIM_OK;
    teams->team = &teams->split;
    TRY(transport_split(world, layout.index, &teams->split));
    return transport_split(world, layout.partition.rank, &teams->twins);
}

void teams_close(Teams *teams) {
    transport_close(&teams->twins);
    transport_close(&teams->split);
}

static void move_use(TransportUse *from, TransportUse *to) {
    to->messages += from->messages;
    to->bytes += from->bytes;
    to->collectives += from->collectives;
    to->collective_bytes += from->collective_bytes;
    to->seconds += from->seconds;
    *from = (TransportUse){0};
}

void teams_account(Teams *teams) {
    move_use(&teams->twins.use, &teams->world->use);
    move_use(&teams->split.use, &teams->world->use);
}
