/* The classification of a chain's states: what can be told from where its steps lead, before any
 * chance is computed. */
#ifndef DICE_MARKOV_CLASSIFY_H
#define DICE_MARKOV_CLASSIFY_H

#include "base/components.h"
#include "markov/chain.h"

/* A chain's states, by the components of some of its steps. */
struct partition {
    const struct chain *chain;
    const bool *usable; /* by step; NULL if all are */
    struct components components;
    uint32_t *component_of; /* by state */
};

/* Keeps both pointers. */
void dice_partition_init(struct partition *partition, const struct chain *chain,
                         const bool *usable);
void dice_partition_free(struct partition *partition);

/* Whether a step from a member is usable and stays in the component. */
static inline bool stays_in(const struct partition *partition, size_t component,
                            const struct step *step) {
    return partition->component_of[step->target] == component &&
           (!partition->usable || partition->usable[step - partition->chain->steps]);
}

struct classification {
    const struct chain *chain;
    struct partition partition;
    bool *live;       /* by state: a run can get from it to the end */
    int64_t *nearest; /* by live state: the least reward on the way there */

    bool discards;  /* some runs are discarded */
    bool endless;   /* some never stop */
    bool unbounded; /* the rewards round some cycle of live states add up to more than 0 */
    /* A state in a live component where they can add up to less than 0, or else CHAIN_END. If there
     * is one, `nearest` and `unbounded` mean nothing. */
    size_t negative_cycle;
};

/* For a chain whose states can all be reached, and are closed. Fails if an outcome leaves 64
 * bits. The classification is to be freed either way. */
bool dice_classify(struct classification *classes, const struct chain *chain, struct work *work);
void dice_classification_free(struct classification *classes);

/* Whether a step from a member does not stay in the component, and leads to a live state. */
static inline bool leaves_alive(const struct partition *partition, size_t component,
                                const struct step *step, const struct classification *classes) {
    return classes->live[step->target] && !stays_in(partition, component, step);
}

/* How much a step to a live state raises the least outcome that the run can still reach. */
static inline uint64_t slack_of(const struct step *step, size_t from,
                                const struct classification *classes) {
    return distance(classes->nearest[from], step->reward) +
           (uint64_t)classes->nearest[step->target];
}

/* A b such that the outcome X of the runs that end has E[|X|^p]^(1/p) <= 2^b p for all p >= 1;
 * and the same for the number of their steps. */
uint64_t dice_chain_length_bits(const struct classification *classes);
uint64_t dice_chain_norm_bits(const struct classification *classes);

#endif
