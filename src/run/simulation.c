#include "run/simulation.h"

Status simulation_open(Transport transport, Simulation **simulation) {
    Arena arena = {0};
    const Status status = transport_agree(&transport, ARENA_NEW(&arena, *simulation, 1));
    if (status != PNSIM_OK) {
        transport_close(&transport);
        arena_free(&arena);
        *simulation = NULL;
        return status;
    }
    **simulation = (Simulation){.transport = transport,
                                .keeps_history = true,
                                .trace.path = "trace",
                                .evaluations.path = "evaluations",
                                .batch_size = 1,
                                .arena = arena};
    return PNSIM_OK;
}

Status simulation_open_on(MPI_Comm comm, Simulation **simulation) {
    Transport transport;
    *simulation = NULL;
    TRY(transport_open(&comm, &transport));
    return simulation_open(transport, simulation);
}

void simulation_close(Simulation *simulation) {
    if (!simulation)
        return;
    if (simulation->model && simulation->design.kind->destroy)
        simulation->design.kind->destroy(simulation->model);
    journal_close(&simulation->journal);
    dataset_close(&simulation->data);
    events_free(&simulation->merger);
    arena_free(&simulation->events.arena);
    arena_free(&simulation->trace.frame.arena);
    arena_free(&simulation->evaluations.frame.arena);
    for (Design *design = &simulation->design; design; design = design->next)
        design_destroy(design);
    transport_close(&simulation->transport);
    arena_free(&simulation->arena);
}

void simulation_listen(Simulation *simulation, Listener *listener) {
    Listener **end = &simulation->listeners;
    while (*end)
        end = &(*end)->next;
    listener->next = NULL;
    *end = listener;
}

bool simulation_is_over(const Simulation *simulation) {
    return simulation->ending != ENDING_NONE ||
           simulation->presentations >= simulation->design.config->presentations;
}

Status simulation_note_change(Simulation *simulation, const char *what) {
    Arena *arena = &simulation->arena;
    const char *entry =
        arena_format(arena, "at %lld, %s", (long long)simulation->presentations, what);
    TRY(arena_status(arena));
    if (!simulation->changes)
        simulation->changes = entry;
    else if (!text_ends_with(simulation->changes, entry))
        simulation->changes = arena_format(arena, "%s; %s", simulation->changes, entry);
    return arena_status(arena);
}

void simulation_collect(Simulation *simulation) {
    if (simulation->design.kind->collect)
        simulation->design.kind->collect(simulation->model);
}

Status simulation_list(Simulation *simulation, TensorList *list) {
    simulation->design.kind->list(simulation->model, list);
    tensor_add(list, (Tensor){.path = "state/ended_early",
                              .element = ELEMENT_INT64,
                              .rows = 1,
                              .memory = &simulation->ending});
    ledger_list_state(simulation->design.ledger, list);
    return arena_status(list->arena);
}

static void list_curve(Design *design, TensorList *list) {
    if (design->stop)
        curve_list(&design->curve, list);
}

Status simulation_list_all(Simulation *simulation, TensorList *list) {
    TRY(simulation_list(simulation, list));
    list_curve(&simulation->design, list);
    int number = 1;
    for (Design *added = simulation->design.next; added; added = added->next, number++) {
        Tensor *before = list->last;
        ledger_list_state(added->ledger, list);
        list_curve(added, list);
        TRY(arena_status(list->arena));
        for (Tensor *tensor = before->next; tensor; tensor = tensor->next)
            tensor->path = arena_format(list->arena, "state/machine%d/%s", number, tensor->path);
    }
    return arena_status(list->arena);
}
