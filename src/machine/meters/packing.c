/* A meter packs the messages of one presentation into a burst. */
#include "machine/meters/meter.h"

Status message_meter_move(MessageMeter *messages, Burst *burst) {
    if (messages->count > 0)
        TRY(messages->pack(messages, burst));
    messages->count = 0;
    return PNSIM_OK;
}

Status message_meter_pack(MessageMeter *messages) {
    Burst *burst = &messages->pricer.burst;
    if (!burst->routes)
        TRY(burst_remember_routes(burst));
    burst_clear(burst);
    TRY(message_meter_move(messages, burst));
    for (const Packet *packet = burst->packets; packet < burst->packets + burst->count; packet++)
        message_meter_count(messages, packet->message.source, packet->message.bits);
    return PNSIM_OK;
}
