/* libpnsim reports errors and notices, and never prints or exits. Nothing here is collective. */
#ifndef PNSIM_STATUS_H
#define PNSIM_STATUS_H

#define PNSIM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the exit statuses of the pnsim command. */
typedef enum {
    PNSIM_OK = 0,
    PNSIM_FAILED = 1,      /* a system failure, such as no memory or a full disk */
    PNSIM_INVALID = 2,     /* bad usage, config or data */
    PNSIM_INTERRUPTED = 3, /* stopped on request, with a checkpoint saved */
} PnsimStatus;

/* The place and cause of this thread's latest failure. */
PNSIM_API const char *pnsim_error(void);

/* Sends this thread's notices (what was assumed, dropped or saturated) to `handler`. */
PNSIM_API void pnsim_on_notice(void (*handler)(const char *notice, void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
