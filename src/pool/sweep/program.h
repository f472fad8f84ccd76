/* A circuit as instructions, each of which runs at the first step that has all of its operands.
 * What a sweep must remember between two steps is then just the registers that are still needed. */
#ifndef DICE_POOL_SWEEP_PROGRAM_H
#define DICE_POOL_SWEEP_PROGRAM_H

#include "pool/sweep/route.h"

/* A wire with any number of terms takes one instruction for each: `a` is the result so far. */
struct instruction {
    enum wire_kind kind;
    size_t result, a, b;
    int64_t factor; /* of the term b; for a streak, how many consecutive faces follow it */
    int64_t parameter, ceiling;
    const int64_t *table;
};

/* The first registers are the circuit's wires. */
struct lifetime {
    size_t made, used; /* the step that sets it, and the last that reads it */
    bool varies;       /* it is not constant */
    bool quota;
};

struct fold_program {
    const struct fold_circuit *circuit;
    struct route route;
    struct instruction *instructions;
    size_t *starts; /* of each step's instructions, and their end */
    struct lifetime *lifetimes;
    size_t register_count;
    /* One output that is a sum may be left out of the states: each step says what it gains. */
    size_t running_sum; /* its wire, or ZERO_WIRE */
    int64_t sum_unit;   /* which divides all of its factors, and counts the gains */
    size_t *gains;      /* by step: the register */
    bool *deferred;     /* by step; see layer.h */
    /* After this step, no later input matters in a state whose quotas are all 0. */
    size_t settles_from;
    /* The sum over the steps of the product of the registers' ranges. It is far more than the
     * states that there will be, and serves to compare two programs. */
    double state_bound;
    double key_bound;  /* the same without the running sum */
    double cell_bound; /* the first, times the cells of the generators that are not used up */
};

/* Takes over a route that has at least one step. */
void dice_program_of(struct fold_program *program, const struct fold_circuit *circuit,
                     struct route route);
void dice_program_free(struct fold_program *program);

/* ---- Running one step on one state. ---- */

/* A state's key holds the values of the registers that are still needed between two steps. */
struct machine {
    const struct fold_program *program;
    struct keys *bags;
    int64_t *registers;
    size_t step;
    size_t *before, *after; /* those registers, on either side of this step */
    size_t before_count, after_count;
    int64_t *key; /* the latest result */
};

void dice_machine_init(struct machine *machine, const struct fold_program *program,
                       struct keys *bags);
void dice_machine_free(struct machine *machine);

/* For each step in turn. */
void dice_machine_enter(struct machine *machine, size_t step);

/* Takes up the state before this step that has this key. */
void dice_machine_load(struct machine *machine, const int64_t *key);

/* Sets `key` to the state that follows it if the step deals this many. Returns the gain. */
int64_t dice_machine_run(struct machine *machine, uint64_t dealt);

/* Whether the rest of the throw no longer matters to a state after this step. */
bool dice_machine_is_settled(const struct machine *machine, const int64_t *key);

/* Sets the outputs from a state after the last step, and the sum of its gains. */
void dice_machine_outputs(int64_t *outputs, struct machine *machine, const int64_t *key,
                          int64_t gains);

#endif
