#include "machine/slices.h"

/* Each slice of a broadcast needs a route to each of its users. */
enum { MOST_SLICED_PNS = 1 << 22 };

Status slices_check(const Config *config) {
    const MachineConfig *machine = &config->machine;
    if (config_replica_pns(config) % machine->split_inputs != 0)
        return CONFIG_INVALID(config, &machine->split_inputs,
                              "must divide the number of PNs%s, which is %lld; see machine.pns",
                              *config_replicas(config) > 1 ? " of a replica" : "",
                              (long long)config_replica_pns(config));
    if (machine->split_inputs > 1 && machine->pns > MOST_SLICED_PNS)
        return CONFIG_INVALID(config, &machine->split_inputs,
                              "must be 1 on a machine of more than %d PNs", MOST_SLICED_PNS);
    return PNSIM_OK;
}

/* The values of a feed, or the nodes of `from`, are the inputs of the nodes of `to`. */
static int32_t receiving_slices(const Transfer *transfer) {
    const int64_t values = transfer->is_sliced ? transfer->count
                           : transfer->pattern == SEND_BROADCASTS || transfer->pattern == SEND_PAIRS
                               ? transfer->from.count
                               : 1;
    return (int32_t)clamp64(values, 1, nodes_slices(transfer->to));
}

/* What goes back to a node comes from the PN that holds the weight from that node. */
static int32_t sending_slices(const Transfer *transfer) {
    const bool goes_back = transfer->pattern == SEND_PAIRS || transfer->pattern == SEND_SUMS;
    return (int32_t)clamp64(goes_back ? transfer->to.count : 1, 1, nodes_slices(transfer->from));
}

int32_t transfer_slice_count(const Transfer *transfer) {
    return receiving_slices(transfer) * sending_slices(transfer);
}

static void keep_slice(NodeSet *nodes, int32_t slice) {
    nodes->slice = (int16_t)slice;
    nodes->is_one_slice = nodes->slices > 1;
}

static void keep_share(NodeSet *nodes, int32_t shares, int32_t number) {
    const Range share = split_share(nodes->count, shares, (Range){number, 1});
    nodes->offset += share.first;
    nodes->count = share.count;
}

Transfer transfer_slice(const Transfer *transfer, int32_t number) {
    const int32_t receiving = receiving_slices(transfer), sending = sending_slices(transfer);
    Transfer slice = *transfer;
    if (transfer->is_sliced || transfer->pattern == SEND_BROADCASTS || receiving > 1) {
        keep_slice(&slice.to, number % receiving);
        keep_share(&slice.from, receiving, number % receiving);
        slice.count = split_share(slice.count, receiving, (Range){number % receiving, 1}).count;
    }
    if (sending > 1) {
        keep_slice(&slice.from, number / receiving);
        keep_share(&slice.to, sending, number / receiving);
    }
    return slice;
}
