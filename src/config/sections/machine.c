#include "config/config.h"

const Key machine_keys[] = {
    {KEY(machine.preset, KEY_PATH, CHANGES_PRICE), .derived = "none",
     .words = WORDS("thesis", "lwta-fpga", "cnaps", "chiplet", "simba", "rack"),
     .meaning = "A built-in machine, or a file of `machine` keys. It gives values to the keys that "
                "you leave unset."},
    {KEY(machine.task, KEY_CHOICE, CHANGES_PRICE), .fallback = "training",
     .words = WORDS("training", "inference"),
     .meaning = "What is priced. `inference` is one pass of the trained network over the training "
                "rows, on a machine that holds nothing for learning."},
    {KEY(machine.pns, KEY_INTEGER, CHANGES_PRICE), .derived = "one PN per rank", .least = 1,
     .most = MOST_PNS, .words = WORDS("per-node"), .rival = "machine.chips",
     .meaning = "The number of processor nodes (PNs) in the simulated machine. Set it to get the "
                "same results on any number of MPI ranks."},
    {KEY(machine.chips, KEY_INTEGER, CHANGES_PRICE), .derived = "none", .least = 1,
     .most = MOST_PNS, .rival = "machine.pns",
     .meaning = "The number of full chips. Give either this or `pns`."},
    {KEY(machine.sequencers, KEY_INTEGER, CHANGES_PRICE), .need = NEED_ANY_REPLICAS,
     .fallback = "1", .least = 1, .most = MOST_REPLICAS,
     .meaning = "The number of places where rows enter the machine. Replicas share them equally, "
                "and use at most one each."},
    {KEY(machine.placement, KEY_CHOICE, CHANGES_PRICE), .fallback = "spread",
     .words = WORDS("spread", "consecutive", "tiles"),
     .meaning = "How nodes are placed on PNs. `spread` splits each layer over all PNs. "
                "`consecutive` places the layers one after another. `tiles` gives each PN and each "
                "group a nearly square part of a map."},
    {KEY(machine.split_inputs, KEY_INTEGER, CHANGES_PRICE), .fallback = "1", .least = 1,
     .most = 256,
     .meaning = "The number of consecutive PNs that share each node. Each holds a slice of its "
                "inputs, and they add their partial sums on the way."},
    {KEY(machine.grid, KEY_INTEGERS, CHANGES_PRICE), .need = NEED_GRID_SEARCH,
     .derived = "the levels' shapes, side by side", .least = 1, .most = MOST_PNS,
     .meaning = "The rows and columns of PNs in the `grid` winner search."},
    {KEY(machine.clock_mhz, KEY_REAL, CHANGES_PRICE), .fallback = "25", .least = 1e-6, .most = 1e6,
     .meaning = "The clock frequency in MHz."},
    {KEY(machine.memory_bytes, KEY_INTEGER, CHANGES_PRICE), .fallback = "unlimited", .least = 1,
     .most = 1e15, .words = WORDS("unlimited"),
     .meaning = "The bytes of memory per PN. A network that needs more is refused."},
    {KEY(machine.divide_cycles, KEY_INTEGER, CHANGES_PRICE), .fallback = "16", .least = 1,
     .most = 1e6, .meaning = "The number of cycles per division."},
    {KEY(machine.root_cycles, KEY_INTEGER, CHANGES_PRICE), .need = NEED_ROOT_FORM, .fallback = "16",
     .least = 1, .most = 1e6, .meaning = "The number of cycles per square root."},
    {KEY(machine.fused, KEY_BOOLEAN, CHANGES_PRICE), .fallback = "true",
     .meaning = "Whether a lane has a unit for each operation of a pass, and takes one weight per "
                "cycle. Otherwise it does one operation per cycle."},
    {KEY(machine.unrolled, KEY_BOOLEAN, CHANGES_PRICE), .fallback = "false",
     .meaning = "Whether a PN has the logic to do all of a node's work in one cycle."},

    {KEY(machine.lanes, KEY_INTEGER, CHANGES_PRICE), .fallback = "1", .least = 1, .most = 1e6,
     .meaning = "The number of datapaths (lanes) per PN."},
    {KEY(machine.prefetch, KEY_BOOLEAN, CHANGES_PRICE), .fallback = "true",
     .meaning = "Whether the sequencer, which feeds the PNs, sends the next inputs while they work "
                "on the current ones."},
    {KEY(machine.rows_in_flight, KEY_INTEGER, CHANGES_PRICE), .need = NEED_GROUPS_OF_ROWS,
     .derived =
         "twice the layers, or one more than the hand-overs of a map's search; in inference, all",
     .least = 1, .most = 1e6,
     .meaning = "The most rows between two updates that are under way at once. Each takes memory."},
    {KEY(machine.reuse, KEY_INTEGER, CHANGES_PRICE), .need = NEED_GROUPS_OF_ROWS, .fallback = "1",
     .least = 1, .most = 1024,
     .meaning = "The number of rows in flight that share one read of a weight. Each needs a "
                "register for its sum."},
    {KEY(machine.shared_rows, KEY_BOOLEAN, CHANGES_PRICE), .need = NEED_GROUPS_OF_ROWS,
     .fallback = "false",
     .meaning = "Whether the rows that wait for their update are held once per chip, and sent to "
                "its PNs again. Otherwise each PN keeps them."},
    {KEY(machine.cells, KEY_CHOICE, CHANGES_PRICE), .fallback = "auto",
     .words = WORDS("auto", "fast", "low-leakage"),
     .meaning = "The kind of memory cell. `auto` takes the kind with the least leakage that is "
                "fast enough for the clock."},
    {KEY(machine.process_nm, KEY_REAL, CHANGES_PRICE), .fallback = "45", .least = 7, .most = 130,
     .meaning = "The process node in nanometres. The technology figures are for 45 nm, and are "
                "scaled to this."},
    {KEY(machine.timing, KEY_CHOICE, CHANGES_PRICE), .fallback = "packet",
     .words = WORDS("packet", "bound"),
     .meaning = "How messages are timed. `packet` simulates the queues at every link and port. "
                "`bound` computes a quick lower bound."},
    {KEY(machine.packet_hops, KEY_REAL, CHANGES_PRICE), .need = NEED_PACKET_TIMING,
     .fallback = "1e7", .most = 1e9,
     .meaning = "The largest number of packet hops to simulate for traffic that does not depend on "
                "the data. Traffic beyond this limit is timed by the lower bound."},
    {KEY(machine.numbering, KEY_CHOICE, CHANGES_PRICE), .need = NEED_TRACE,
     .derived = "what the trace's comments say", .words = WORDS("snake", "rows"),
     .meaning =
         "How a message trace numbers the stations of a mesh or torus. With `rows`, all rows "
         "run the same way. With `snake`, alternate rows run backward."},
    {KEY(machine.reticle_mm2, KEY_REAL, CHANGES_PRICE), .fallback = "850", .most = 1e9,
     .meaning = "The area of the largest chip that can be made, in square millimetres."},
    {KEY(machine.logic_mw_per_mm2, KEY_REAL, CHANGES_PRICE), .fallback = "20", .most = 1e9,
     .meaning =
         "The leakage power of logic and links, in milliwatts per square millimetre (assumed)."},
    {KEY(machine.wire_ns_per_mm, KEY_REAL, CHANGES_PRICE), .fallback = "0.16", .most = 1e9,
     .meaning = "The delay of a wire with repeaters, in nanoseconds per millimetre (CACTI 7)."},
    {KEY(machine.compare_ns, KEY_REAL, CHANGES_PRICE), .fallback = "0.3", .most = 1e9,
     .meaning = "The nanoseconds that a PN takes to compare a value and pass it on, in a winner "
                "search that ripples through a chip (assumed)."},
    {KEY(machine.bus_load, KEY_REAL, CHANGES_PRICE), .fallback = "0.1", .most = 10,
     .meaning = "The length that each station's load adds to a bus, as a share of the distance "
                "between neighbours (assumed)."},
    {KEY(machine.pj.add, KEY_REAL, CHANGES_PRICE), .fallback = "0.1", .most = 1e9,
     .meaning = "Picojoules per 32-bit integer addition. The energy is proportional to the width "
                "(Horowitz)."},
    {KEY(machine.pj.multiply, KEY_REAL, CHANGES_PRICE), .need = NEED_FIXED_POINT, .fallback = "3.1",
     .most = 1e9,
     .meaning = "Picojoules per 32 by 32-bit multiplication. The energy is proportional to each of "
                "the two widths (Horowitz)."},
    {KEY(machine.pj.float_add, KEY_REAL, CHANGES_PRICE), .need = NEED_FLOAT, .fallback = "0.9",
     .most = 1e9, .meaning = "Picojoules per float addition (Horowitz)."},
    {KEY(machine.pj.float_multiply, KEY_REAL, CHANGES_PRICE), .need = NEED_FLOAT, .fallback = "3.7",
     .most = 1e9, .meaning = "Picojoules per float multiplication (Horowitz)."},
    {KEY(machine.pj.memory, KEY_REAL, CHANGES_PRICE), .fallback = "by-size", .most = 1e9,
     .words = WORDS("by-size"),
     .meaning = "Picojoules to read or write 64 bits of a PN's memory. `by-size` takes them from "
                "the `sram` lists."},
    {KEY(machine.pj.registers, KEY_REAL, CHANGES_PRICE), .need = NEED_MEMORY_BY_SIZE,
     .fallback = "0.6", .most = 1e9,
     .meaning = "Picojoules to read or write 64 bits of a memory that is smaller than every size "
                "in `sram.bytes` (assumed)."},
    {KEY(machine.um2.add, KEY_REAL, CHANGES_PRICE), .fallback = "137", .most = 1e9,
     .meaning =
         "Square micrometres per 32-bit adder. The area is proportional to the width (Dally)."},
    {KEY(machine.um2.multiply, KEY_REAL, CHANGES_PRICE), .need = NEED_FIXED_POINT,
     .fallback = "3495", .most = 1e9,
     .meaning = "Square micrometres per 32 by 32-bit multiplier (Dally)."},
    {KEY(machine.um2.float_add, KEY_REAL, CHANGES_PRICE), .need = NEED_FLOAT, .fallback = "4184",
     .most = 1e9, .meaning = "Square micrometres per float adder (Dally)."},
    {KEY(machine.um2.float_multiply, KEY_REAL, CHANGES_PRICE), .need = NEED_FLOAT,
     .fallback = "7700", .most = 1e9,
     .meaning = "Square micrometres per float multiplier (Dally)."},
    {KEY(machine.um2.control, KEY_REAL, CHANGES_PRICE), .fallback = "1000", .most = 1e9,
     .meaning = "Square micrometres for one PN's control logic and working registers (assumed)."},
    {KEY(machine.um2.register_bit, KEY_REAL, CHANGES_PRICE), .fallback = "4.5", .most = 1e9,
     .meaning = "Square micrometres per bit of a register or buffer (assumed)."},
    {KEY(machine.um2.crosspoint, KEY_REAL, CHANGES_PRICE), .fallback = "2", .most = 1e9,
     .meaning = "Square micrometres per bit of each input of a router or multiplexer (assumed)."},
    {KEY(machine.sram.bytes, KEY_REALS, CHANGES_PRICE),
     .fallback = "[512, 1024, 4096, 8192, 32768, 131072, 1048576, 4194304]", .least = 1e-12,
     .most = 1e15,
     .meaning = "The memory sizes in bytes. Each of the other `sram` lists has one figure per size "
                "(CACTI 7)."},
    {KEY(machine.sram.read_pj, KEY_REALS, CHANGES_PRICE), .need = NEED_MEMORY_BY_SIZE,
     .fallback = "[1.2, 1.43, 2.92, 5.29, 14.9, 33, 67.7, 122]", .least = 1e-12, .most = 1e15,
     .meaning = "Picojoules to read 64 bits, for each memory size."},
    {KEY(machine.sram.write_pj, KEY_REALS, CHANGES_PRICE), .need = NEED_MEMORY_BY_SIZE,
     .fallback = "[1.9, 2.91, 5.35, 6.5, 12.7, 21.2, 55.9, 110]", .least = 1e-12, .most = 1e15,
     .meaning = "Picojoules to write 64 bits, for each memory size."},
    {KEY(machine.sram.leakage_mw, KEY_REALS, CHANGES_PRICE),
     .fallback = "[0.439, 0.826, 3.66, 6.75, 25.4, 92.1, 737, 2940]", .least = 1e-12, .most = 1e15,
     .meaning = "The leakage power of fast cells in milliwatts, for each memory size."},
    {KEY(machine.sram.mm2, KEY_REALS, CHANGES_PRICE),
     .fallback = "[0.00215, 0.0036, 0.0135, 0.0263, 0.0949, 0.387, 3.17, 12.4]", .least = 1e-12,
     .most = 1e15, .meaning = "The area in square millimetres, for each memory size."},
    {KEY(machine.sram.access_ns, KEY_REALS, CHANGES_PRICE),
     .fallback = "[0.187, 0.208, 0.269, 0.287, 0.408, 0.724, 1.87, 3.21]", .least = 1e-12,
     .most = 1e15,
     .meaning = "The access time of fast cells in nanoseconds, for each memory size."},
    {KEY(machine.sram.low_leakage_share, KEY_REAL, CHANGES_PRICE), .need = NEED_SLOW_CELLS,
     .fallback = "0.0001", .most = 1,
     .meaning = "The leakage of low-leakage cells, divided by that of fast cells (CACTI 7)."},
    {KEY(machine.sram.low_leakage_time, KEY_REAL, CHANGES_PRICE), .need = NEED_SLOW_CELLS,
     .fallback = "3", .most = 1e9,
     .meaning = "The access time of low-leakage cells, divided by that of fast cells (CACTI 7 "
                "gives 2 to 4)."},
    {.name = "machine.levels",
     .offset = offsetof(Config, machine.level_names),
     .type = KEY_LEVELS,
     .effect = CHANGES_PRICE,
     .derived = "a `chip` and a `board`, from the keys below",
     .meaning = "The levels of the interconnect, such as chip, package and board, with the "
                "innermost first. Each has a `name`, a `size` and the same keys as `on_chip`."},
    {0},
};
