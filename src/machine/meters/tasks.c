/* Work that events give to nodes. A presentation waits for the PN that got the most. */
#include "machine/meters/meter.h"

typedef struct {
    int64_t round; /* in which it last had a task */
    int64_t tasks;
} Worker;

typedef struct {
    Meter meter;
    Worker *workers;
    int64_t presentation;
    int64_t round; /* counts presentations across batches, so that no worker needs clearing */
    int64_t busiest;
} TaskMeter;

static void close_presentation(Meter *meter) {
    TaskMeter *tasks = (TaskMeter *)meter;
    meter->reading.busiest_tasks += tasks->busiest;
    tasks->busiest = 0;
    tasks->round++;
}

static const Event *take(Meter *meter, const Event *event, const Event *end) {
    TaskMeter *tasks = (TaskMeter *)meter;
    for (; event < end && event->stream == meter->step->stream; event++) {
        if (event->presentation != tasks->presentation)
            close_presentation(meter);
        tasks->presentation = event->presentation;
        Worker *worker = &tasks->workers[meter_pn(meter, meter->step->work.nodes, event->from)];
        *worker = (Worker){tasks->round, worker->round == tasks->round ? worker->tasks + 1 : 1};
        tasks->busiest = max64(tasks->busiest, worker->tasks);
        meter->reading.tasks++;
    }
    return event;
}

Status task_meter_create(Meter basis, Arena *arena, Meter **meter) {
    TaskMeter *tasks;
    TRY(ARENA_NEW(arena, tasks, 1));
    basis.take = take;
    basis.close = close_presentation;
    tasks->meter = basis;
    *meter = &tasks->meter;
    return ARENA_NEW(arena, tasks->workers, basis.fabric->pns);
}
