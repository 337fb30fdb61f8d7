/* Traffic from all nodes of one set to all of another, over both levels, in closed form. */
#ifndef MACHINE_FLOW_H
#define MACHINE_FLOW_H

#include "machine/fabric.h"

/* Room to count the senders and receivers at each station of a level. */
typedef struct {
    int32_t *from, *to, *spare;
} FlowRoom;

Status flow_room_create(const Layout *level, Arena *arena, FlowRoom *room);

/* Adds the messages on the links of one level; on chip, those of every chip. */
void flow_carry(const Fabric *fabric, int index, FlowMode mode, NodeSet from, NodeSet to,
                FlowRoom room, Load *load);

#endif
