/*
 * A gate-level simulation that counts how often each net toggles, glitches included. It replays the
 * ports that the Verilog design had in each cycle, and fails if the netlist's outputs differ.
 *
 *     toggles CIRCUIT PORTS
 *
 * synthesize.py writes both files. A cell swallows a pulse that is shorter than its delay.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { HIGH = 1, WHEEL = 256, NEVER = -1 }; /* net 1 is constant; delays are below WHEEL */

typedef struct {
    int *items, count, room;
} List;

/* A net, with the cell that drives it. */
typedef struct {
    uint64_t table;
    int64_t toggles;
    int due;             /* when it will toggle, as a place on the wheel */
    uint8_t inputs;      /* the values on the cell's pins */
    uint8_t delay;       /* in steps */
    bool value, follows; /* logic follows its inputs at once, and a flip-flop only at an edge */
    List readers;        /* each as 8 * net + pin */
} Net;

typedef struct {
    int net, enable;
    List flip_flops;
} Clock;

typedef struct {
    Net *nets;
    Clock *clocks;
    int net_count, clock_count;
    List inputs, outputs, wheel[WHEEL];
    int now, waiting;
    bool counts;
} Circuit;

static void require(bool holds, const char *message) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void *resize(void *items, int count, size_t size) {
    items = realloc(items, (size_t)count * size);
    require(items, "the circuit does not fit in memory");
    return items;
}

static inline void append(List *list, int item) {
    if (list->count == list->room)
        list->items = resize(list->items, list->room = 2 * list->room + 4, sizeof item);
    list->items[list->count++] = item;
}

/* ---- Simulating ---- */

static inline void drive(Circuit *circuit, int number, bool value) {
    Net *net = &circuit->nets[number];
    if (value == net->value) {
        net->due = NEVER;
    } else if (net->due == NEVER) {
        net->due = (circuit->now + net->delay) % WHEEL;
        append(&circuit->wheel[net->due], number);
        circuit->waiting++;
    }
}

static inline void evaluate(Circuit *circuit, int number) {
    const Net *net = &circuit->nets[number];
    drive(circuit, number, net->table >> net->inputs & 1);
}

static void toggle(Circuit *circuit, Net *net) {
    net->value = !net->value;
    net->due = NEVER;
    net->toggles += circuit->counts;
    for (int at = 0; at < net->readers.count; at++) {
        const int number = net->readers.items[at] >> 3, pin = net->readers.items[at] & 7;
        circuit->nets[number].inputs ^= (uint8_t)(1 << pin);
        if (circuit->nets[number].follows)
            evaluate(circuit, number);
    }
}

static void settle(Circuit *circuit) {
    for (; circuit->waiting > 0; circuit->now = (circuit->now + 1) % WHEEL) {
        List *due = &circuit->wheel[circuit->now];
        for (int at = 0; at < due->count; at++)
            if (circuit->nets[due->items[at]].due == circuit->now)
                toggle(circuit, &circuit->nets[due->items[at]]);
        circuit->waiting -= due->count;
        due->count = 0;
    }
}

static void rising_edge(Circuit *circuit) {
    for (const Clock *clock = circuit->clocks; clock < circuit->clocks + circuit->clock_count;
         clock++) {
        if (!circuit->nets[clock->enable].value)
            continue;
        circuit->nets[clock->net].toggles += circuit->counts ? 2 : 0;
        for (int at = 0; at < clock->flip_flops.count; at++)
            evaluate(circuit, clock->flip_flops.items[at]);
    }
}

/* A line has a digit that says whether the cycle counts, then the inputs, then the outputs. */
static void replay(Circuit *circuit, FILE *ports) {
    for (int first; (first = getc(ports)) != EOF; (void)getc(ports)) {
        circuit->counts = first == '1';
        for (int at = 0; at < circuit->inputs.count; at++)
            drive(circuit, circuit->inputs.items[at], getc(ports) == '1');
        settle(circuit);
        for (int at = 0; at < circuit->outputs.count; at++)
            require(getc(ports) != (circuit->nets[circuit->outputs.items[at]].value ? '0' : '1'),
                    "the netlist's outputs differ from those of the Verilog");
        rising_edge(circuit);
    }
}

/* ---- Reading ---- */

static uint64_t read_wide(FILE *file) {
    char word[24];
    require(fscanf(file, "%23s", word) == 1, "the circuit's file is too short");
    return strtoull(word, NULL, 10);
}

static int read_number(FILE *file) {
    return (int)read_wide(file);
}

static int read_cell(Circuit *circuit, FILE *file) {
    const int number = read_number(file);
    circuit->nets[number].delay = (uint8_t)read_number(file);
    circuit->nets[number].table = read_wide(file);
    for (int pin = 0, pins = read_number(file); pin < pins; pin++)
        append(&circuit->nets[read_number(file)].readers, 8 * number + pin);
    return number;
}

static void read_circuit(Circuit *circuit, FILE *file) {
    circuit->net_count = read_number(file);
    circuit->clock_count = read_number(file);
    const int inputs = read_number(file), outputs = read_number(file);
    const uint8_t input_delay = (uint8_t)read_number(file);
    circuit->nets = resize(NULL, circuit->net_count, sizeof(Net));
    circuit->clocks = resize(NULL, circuit->clock_count, sizeof(Clock));
    for (int number = 0; number < circuit->net_count; number++)
        circuit->nets[number] = (Net){.due = NEVER, .delay = input_delay};
    for (int at = 0; at < inputs + outputs; at++)
        append(at < inputs ? &circuit->inputs : &circuit->outputs, read_number(file));
    for (int left = read_number(file); left > 0; left--) {
        const int number = read_cell(circuit, file);
        circuit->nets[number].follows = true;
        evaluate(circuit, number);
    }
    for (Clock *clock = circuit->clocks; clock < circuit->clocks + circuit->clock_count; clock++) {
        *clock = (Clock){.net = read_number(file)};
        clock->enable = read_number(file);
        for (int left = read_number(file); left > 0; left--)
            append(&clock->flip_flops, read_cell(circuit, file));
    }
    drive(circuit, HIGH, true);
}

int main(int count, char **arguments) {
    static Circuit circuit;
    require(count == 3, "usage: toggles CIRCUIT PORTS");
    FILE *description = fopen(arguments[1], "r"), *ports = fopen(arguments[2], "r");
    require(description && ports, "cannot open the circuit or its ports");
    read_circuit(&circuit, description);
    replay(&circuit, ports);
    fclose(description);
    fclose(ports);
    for (int number = 0; number < circuit.net_count; number++)
        printf("%" PRId64 "\n", circuit.nets[number].toggles);
    return EXIT_SUCCESS;
}
