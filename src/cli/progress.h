/* Shows a progress line and watches for signals while training runs. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "pnsim/pnsim.h"

/* From now on USR1, TERM and INT ask training to stop. A second INT ends the process. */
void progress_catch_signals(void);

/* The same for every INT alone, which also breaks off a wait for input. */
void progress_catch_interrupts(void);

/* Whether a signal has asked since the last call. */
bool progress_take_signal(void);

/* `unit` is what is being counted, such as "presentations". Only one rank may draw. */
PnsimWatcher progress_watcher(const char *unit, bool may_draw);

/* Clears the line, so that other text can be printed. */
void progress_clear(void);

#endif
