/*
 * These report failures and notices. A failing function leaves one message and returns its status.
 */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include "pnsim/status.h"

typedef PnsimStatus Status;

enum { MESSAGE_BYTES = 1024 };

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Returns a failure to the caller. Memory belongs to arenas, so there is nothing to unwind. */
#define TRY(call)                     \
    do {                              \
        const Status tried_ = (call); \
        if (tried_ != PNSIM_OK)       \
            return tried_;            \
    } while (0)

/* These are macros, so that the compiler and the analyser see which status comes back. */
#define INVALID(...) (error_set(__VA_ARGS__), PNSIM_INVALID)
#define FAILED(...) (error_set(__VA_ARGS__), PNSIM_FAILED)

/* An argument may be pnsim_error(), to put a place in front of the current message. */
void error_set(const char *format, ...) PRINTF_LIKE(1);

/* The command shows only rank 0's notices. */
void notice(const char *format, ...) PRINTF_LIKE(1);

typedef struct {
    void (*call)(const char *notice, void *context);
    void *context;
} NoticeHandler;

/* Returns the handler that it replaces. */
NoticeHandler notice_redirect(NoticeHandler handler);

#endif
