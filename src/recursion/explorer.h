/* A model as a graph of states: what the files that build one share.
 *
 * A state is a node with the values of the names that it needs. There is one for each call, and
 * one wherever a body rolls or chooses. All that is fixed in between is part of a step. */
#ifndef DICE_RECURSION_EXPLORER_H
#define DICE_RECURSION_EXPLORER_H

#include "eval/evaluator.h"
#include "markov/unfold.h"
#include "recursion/index.h"

/* What a graph is for, which says how far it takes arithmetic apart. */
enum purpose {
    FOR_MEANS,   /* sums, and multiples by fixed numbers */
    FOR_SUMS,    /* sums with one term at most that can lead back to them */
    FOR_RESULTS, /* none, so outcomes may be any values */
    PURPOSE_COUNT
};

/* What a step does on meeting a random node. */
enum role {
    /* It passes through. */
    ROLE_FIXED_LET,
    ROLE_FIXED_TEST, /* an if or a given */
    ROLE_AFFINE,     /* arithmetic with one random operand */

    /* It ends in a state. */
    ROLE_CALL,
    ROLE_LET,
    ROLE_TEST,
    ROLE_SUM,
    ROLE_CHOICE,
    ROLE_LOOP, /* a wait, an explosion, or copies of one */
    ROLE_LEAF  /* anything else, which the evaluator takes whole */
};

enum { FEW_VALUES = 8, FORM_TERMS = 4, CACHED_NEEDS = 3, CACHE_BITS = 12 };

/* A fixed node that is a constant plus multiples of a few names, or compares that with 0. */
struct linear_form {
    bool valid;
    unsigned truths; /* of a comparison: a bit each for below, at and above 0; 0 for none */
    unsigned count;
    int64_t constant;
    struct {
        size_t slot;
        int64_t multiple;
    } terms[FORM_TERMS];
};

/* The outcomes of a roll, or the alternatives of a choice. */
struct outcome_table {
    const struct weights *weights; /* it has one more than `count` if some throws are discarded */
    size_t count;
    bool small; /* every value is a whole number that no sum of a few can overflow */
    struct value values[];
};

/* What a fixed node gave for these values of its needs. */
struct cached_value {
    const struct node *node;
    struct value needs[CACHED_NEEDS], value;
};

/* What is worked out once for each node, and what it last looked up. */
struct site {
    enum role role;
    struct linear_form form;
    size_t random_operand; /* of arithmetic that has just one; or SIZE_MAX */
    size_t inner;          /* which of its needs changes fastest among its states */
    bool is_body;
    bool varies_inner; /* a let or a choice whose targets differ only in their inner value */
    bool folds;        /* a let whose throw need be known only by its readings */
    bool ranks;        /* a let whose name, and the next few, are only compared with each other */
    bool samples;      /* a let that reads a shuffle or a sequence */

    bool is_costly; /* a fixed node whose values are worth a place in the cache */
    const struct outcome_table *table; /* if it needs no names */
};

/* A depth-first search for the states that one of them reaches. */
struct exploration {
    uint32_t start, id;
    struct frame {
        uint32_t state, depth, next_step;
    } * path;
    size_t count, room;
    double census_time; /* in seconds of work */
    size_t earlier_states;
    double state_bytes; /* that solving will take for each new state, by the census; or 0 */
};

/* Why a graph did not suit. */
enum mismatch {
    MISMATCH_NO_STEPS,    /* it would be only what the evaluator takes whole */
    MISMATCH_NOT_NUMBERS, /* a term of a sum is no number */
    MISMATCH_TRUNCATED    /* a step would depend on where an unbounded roll is truncated */
};

struct explorer {
    struct evaluator *evaluator;
    enum purpose purpose;
    struct site *sites; /* by node id */
    struct graph graph;
    struct means means;
    struct means chances[FEW_OUTCOMES]; /* each for one of these outcomes */
    struct value outcomes[FEW_OUTCOMES];
    size_t chance_count;
    enum mismatch mismatch;

    struct key_index states;
    struct state_entry {
        uint32_t cell; /* NO_VERTEX if it has no key */
        uint32_t seen; /* by the exploration with this id, or 0 */
    } * entries;
    size_t entry_room;

    struct cached_value *cache; /* by a hash of the node and its needs; NULL until it is used */
    struct key_index table_numbers;
    struct outcome_table **tables; /* by those numbers, less 1 */
    size_t table_count;
    const struct weights *certain; /* of a single step; or NULL */
    double table_bytes, counted_bytes;
    double next_check; /* in seconds of work */

    /* The steps of the states that are being expanded, the innermost last. */
    uint32_t *targets;
    struct affine *maps;
    size_t step_count, step_room;
    size_t mapped; /* the steps from here on have the identity, which is not written */
    /* A throw is known only by its readings, which last no longer than the step. A state that may
     * need them has no key, and is expanded at once. */
    bool in_fold;

    bool *finished; /* by id: all that an exploration saw has its steps */
    uint32_t exploration_count;
    uint32_t sole_start;           /* of the only exploration so far, or CHAIN_END */
    struct exploration *suspended; /* while a call that they need is solved */
    size_t suspended_count;
};

/* ---- sites.c ---- */

/* For dice_free(). */
struct site *dice_sites_of(enum purpose purpose, const struct evaluator *evaluator);

/* Values below this in size are small. */
#define SMALL_INTEGER (INT64_C(1) << 40)

static inline bool is_small(struct value value) {
    return value.kind == VALUE_INTEGER && value.id < SMALL_INTEGER && value.id > -SMALL_INTEGER;
}

/* Both as dice_value_of(). */
bool dice_cached_value(struct value *value, const struct node *node, struct explorer *explorer);
static inline bool fixed_value(struct value *value, const struct node *node,
                               struct explorer *explorer) {
    const struct value *slots = explorer->evaluator->slots;
    if (explorer->in_fold)
        return dice_value_of(value, node, explorer->evaluator);
    if (node->kind == NODE_VARIABLE) {
        *value = slots[node->slot];
        return true;
    }
    const struct linear_form *form = &explorer->sites[node->id].form;
    bool small = form->valid;
    int64_t sum = form->constant;
    for (unsigned i = 0; small && i < form->count; i++) {
        small = is_small(slots[form->terms[i].slot]);
        sum += small ? form->terms[i].multiple * slots[form->terms[i].slot].id : 0;
    }
    if (!small)
        return dice_cached_value(value, node, explorer);
    *value = integer_value(form->truths ? form->truths >> (1 + (sum > 0) - (sum < 0)) & 1 : sum);
    return true;
}

/* ---- states.c ---- */

struct explorer *dice_explorer_new(enum purpose purpose, struct evaluator *evaluator);

/* Accepts NULL. */
void dice_explorer_free(struct explorer *explorer);

/* The means that are the chances of an outcome. They may take the place of another's. */
struct means *dice_chances_of(struct value outcome, struct explorer *explorer);

/* Brings the budget's count of memory up to date, and checks the budget. */
bool dice_count_graph(struct explorer *explorer);

/* A state with no key, or with the one of this cell. */
uint32_t dice_new_state(struct explorer *explorer, uint32_t cell);

/* The node of a state; NULL if it has no key. The second function fills the slots that it needs. */
const struct node *dice_node_of_state(const struct explorer *explorer, uint32_t state);
const struct node *dice_enter_state(const struct explorer *explorer, uint32_t state);

/* One of the values in a state's key. */
struct value dice_key_value(const struct explorer *explorer, uint32_t state, size_t need);

/* Whether the state is an end, or a node that the evaluator takes whole. */
static inline bool is_taken_whole(const struct explorer *explorer, uint32_t state) {
    const struct node *node = dice_node_of_state(explorer, state);
    return !node || explorer->sites[node->id].role == ROLE_LEAF;
}

/* Where the table with this key is kept. It holds NULL at first. */
struct outcome_table **dice_table_slot(struct explorer *explorer, struct key key);

/* Takes over the pmf. For dice_free(). */
struct outcome_table *dice_table_of_pmf(struct explorer *explorer, struct pmf *pmf);

/* For a NODE_BEST over a throw, with its slots filled: what its slot takes, in order. The
 * explorer keeps the table. NULL on failure. */
const struct outcome_table *dice_alternatives_of(struct explorer *explorer,
                                                 const struct node *choice);

/* ---- explore.c ---- */

/* Takes a step, which has its map so far, on through a node whose slots are filled. It may change
 * those that the node fills. Its target may have no steps yet. */
enum attempt dice_extend_step(struct graph_step *step, const struct node *node,
                              struct explorer *explorer);

static inline enum attempt dice_step_for(struct graph_step *step, const struct node *node,
                                         struct explorer *explorer) {
    step->map = IDENTITY;
    return dice_extend_step(step, node, explorer);
}

/* Gives a state its steps, unless it has them. It may change any slot. */
enum attempt dice_expand(struct explorer *explorer, uint32_t state);

/* The part of a state's node that the evaluator was given, with the slots filled; NULL if there is
 * none, or on failure. */
const struct node *dice_rolled_in(struct explorer *explorer, uint32_t state);

/* ---- search.c ---- */

/* Gives steps to all the states that this one reaches. It may change any slot. After a failure
 * for a pending call, the next search from the same state goes on where this one stopped. */
enum attempt dice_explore(struct explorer *explorer, uint32_t start);

/* ---- census.c ---- */

/* Fails if the states that it will reach are clearly too many. It expands some of them. */
enum attempt dice_check_size(struct explorer *explorer, struct exploration *exploration);

#endif
