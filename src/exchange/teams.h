/*
 * Teams are how ranks share the replicas of a network. A team of consecutive ranks holds one copy
 * of the weights, and works for a run of whole replicas. Twins hold the same part in different
 * teams.
 */
#ifndef EXCHANGE_TEAMS_H
#define EXCHANGE_TEAMS_H

#include "exchange/partition.h"

typedef struct {
    int count, index;    /* of the teams, and of this rank's */
    Range replicas;      /* this team's */
    Partition partition; /* of one replica's PNs over this team */
} TeamLayout;

/* Makes as many equal teams as possible, each with at least one replica. */
TeamLayout team_layout(Partition whole, int64_t replicas);

/* It must not move once it is open. */
typedef struct {
    Transport *world;
    Transport *team; /* the world itself, where there is only one */
    Transport twins, split;
} Teams;

/* These two are collective. Teams that are all zero, or that failed to open, may be closed. */
Status teams_open(Transport *world, TeamLayout layout, Teams *teams);
void teams_close(Teams *teams);

/* Moves the counts of what teams and twins have sent into the world's. */
void teams_account(Teams *teams);

#endif
