/* One packet's worth of bits, as a row of a message trace has it. */
#ifndef MACHINE_MESSAGE_H
#define MACHINE_MESSAGE_H

#include <stdint.h>

enum {
    SEQUENCER = -1, /* in place of a PN; it shares the router of PN 0 */
    UNICAST = -1,
};

typedef struct {
    int32_t source, destination; /* PNs, or the sequencer; a broadcast has no destination */
    int scope;                   /* UNICAST, or the level whose group a broadcast fills */
    int64_t bits;
} Message;

#endif
