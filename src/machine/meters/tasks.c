/* Events give work to nodes. A presentation waits for the PN that got the most. */
#include "machine/meters/meter.h"

typedef struct {
    int64_t until; /* one past the presentation in which it last had a task */
    int64_t tasks;
} Worker;

typedef struct {
    Meter meter;
    Worker *workers;
    int64_t presentation, busiest, busiest_pn;
} TaskMeter;

static Status close_presentation(Meter *meter) {
    TaskMeter *own = (TaskMeter *)meter;
    Tasks *tasks = meter->tasks;
    tasks->busiest += own->busiest;
    if (own->busiest > tasks->most) {
        tasks->most = own->busiest;
        tasks->pn = own->busiest_pn;
    }
    own->busiest = 0;
    return PNSIM_OK;
}

static Status take(Meter *meter, const Event **event, const Event *end) {
    TaskMeter *own = (TaskMeter *)meter;
    for (; *event < end && (*event)->stream == meter->step->stream; ++*event) {
        if ((*event)->presentation != own->presentation)
            close_presentation(meter);
        const int64_t until = (own->presentation = (*event)->presentation) + 1;
        const int32_t pn = meter_pn(meter, meter->step->work.nodes, (*event)->from);
        Worker *worker = &own->workers[pn];
        *worker = (Worker){until, worker->until == until ? worker->tasks + 1 : 1};
        if (worker->tasks > own->busiest ||
            (worker->tasks == own->busiest && pn < own->busiest_pn)) {
            own->busiest = worker->tasks;
            own->busiest_pn = pn;
        }
        meter->tasks->all++;
    }
    return PNSIM_OK;
}

Status task_meter_create(Meter basis, Arena *arena, Meter **meter) {
    TaskMeter *own;
    TRY(ARENA_NEW(arena, own, 1));
    basis.take = take;
    basis.close = close_presentation;
    own->meter = basis;
    *meter = &own->meter;
    return ARENA_NEW(arena, own->workers, basis.fabric->pns);
}
