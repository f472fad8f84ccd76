/* A roll as a typed graph that never changes once it is made. It stands between the notation and
 * the numbers: src/lang makes one and computes nothing, and src/plan reads it.
 *
 * A node gives either a plain value (a number, a text or a tuple) or a throw, and `is_throw` says
 * which; a reading of a throw or of a tuple leads from one to the other. Below, operands in
 * CAPITALS are throws, and an operand marked ! is fixed: it rolls nothing, because whatever is
 * "rolled once" has been bound by a NODE_LET around it. Whether a plain value is a number, a text
 * or a tuple is checked when it is met. */
#ifndef DICE_MODEL_MODEL_H
#define DICE_MODEL_MODEL_H

#include <stdatomic.h>

#include "base/context.h"
#include "base/operation.h"

enum { MAX_MODEL_DEPTH = 2000 };

enum node_kind {
    /* Plain values. */
    NODE_NUMBER,   /* `number` */
    NODE_FRACTION, /* `fraction`: any number that is no `number` */
    NODE_TEXT,     /* `number` indexes the model's texts */
    NODE_TUPLE,    /* parts... */
    NODE_PART,     /* tuple!: part `part.index`, of a tuple that must have `part.length` */
    NODE_NEGATE,   /* x */
    NODE_NOT,      /* x */
    NODE_ABS,      /* x */
    NODE_CHAIN,    /* x, y...: joined from the left by `links`, so a long sum is no deep graph */

    NODE_MOMENT, /* x: its mean if `order` is 1, or its variance. It is fixed, whatever x rolls */

    /* Names and choices, which pass on a throw if `is_throw`. */
    NODE_VARIABLE, /* the value in `slot` */
    NODE_LET,      /* value, body: the value, plain or a throw, goes into `slot` */
    NODE_IF,       /* condition, then, else */
    NODE_GIVEN,    /* x, condition */
    NODE_CALL,     /* arguments!...: a new roll of `definition` */
    NODE_BEST,     /* alternatives..., or THROW!, body: see `choice`. It is plain */

    /* One die, or any plain value treated as one. */
    NODE_DIE,         /* sides!: the faces 1..sides */
    NODE_FACES,       /* faces...: each a NODE_FACE */
    NODE_REROLL_ONCE, /* die, test! */
    NODE_REROLL,      /* die, test! */
    NODE_EXPLODE,     /* die, test!: see `explosion`. A clamp is a chain with OP_MIN or OP_MAX */

    /* Named distributions. chance(p) is binomial(1, p), and geometric(p) is negbinomial(1, p). */
    NODE_BINOMIAL,       /* trials!, p! */
    NODE_HYPERGEOMETRIC, /* all!, marked!, drawn! */
    NODE_NEGBINOMIAL,    /* successes!, p! */

    /* Throws. */
    NODE_COPIES,  /* count, die: 3d6 and 3#X. The count may be random */
    NODE_GROUP,   /* values...: {X, Y} */
    NODE_DECK,    /* faces...: each a NODE_FACE, whose weight is how many there are */
    NODE_POOL,    /* THROWS... */
    NODE_WITHOUT, /* THROW, THROW */
    NODE_DRAW,    /* THROW, k! */

    /* Forms of one throw, from NODE_KEEP to NODE_EACH. */
    NODE_KEEP,     /* THROW, k!: see `keep` */
    NODE_ONLY,     /* THROW, test! */
    NODE_DISTINCT, /* THROW */
    NODE_SETS,     /* THROW */
    NODE_MATCHED,  /* THROW, k! */
    NODE_EACH,     /* THROW, body: each value goes into `slot`. ranks() and suits() are these */

    /* Readings of a throw, which are plain, from NODE_TOTAL to NODE_SORTED. */
    NODE_TOTAL,    /* THROW; never a let, an if or a given, which take the total inside */
    NODE_COUNT,    /* THROW [, test! [, test!]]: all; those that pass; less those that fail */
    NODE_NTH,      /* THROW, k! */
    NODE_STRAIGHT, /* THROW */
    NODE_PRODUCT,  /* THROW */
    NODE_SORTED,   /* THROW */

    /* Tuples in a random order. */
    NODE_SEQUENCE, /* count!, x: that many rolls of x */
    NODE_SHUFFLE,  /* THROW */

    /* Readings of a tuple, from NODE_UNORDERED to NODE_MATCHES. The first two are throws. */
    NODE_UNORDERED, /* tuple: its parts */
    NODE_RUNS,      /* tuple [, test!] */
    NODE_INDEX,     /* tuple, place! */
    NODE_FIRST,     /* tuple, test! */
    NODE_MATCHES,   /* tuple, tuple */

    NODE_STATIONARY, /* start, next: each state goes into `slot` */

    /* Parts of other nodes, with no value of their own. */
    NODE_FACE, /* weight!, value! [, last!]: one face, or a range of numbers */
    NODE_TEST  /* see `test` */
};

/* How an operand of a chain joins those before it. The first operand's link is not used. */
struct link {
    enum operation op;
    const char *at;
};

enum test_kind {
    TEST_COMPARE, /* value!, by `comparison` */
    TEST_RANGE,   /* first!, last! */
    TEST_EVEN,
    TEST_ODD,
    TEST_TOP_FACE /* only for an explosion */
};

struct explosion {
    /* Each extra roll joins the throw as a die of its own. Only as the die of NODE_COPIES. */
    bool apart;
    bool once;       /* one extra roll at most, whatever the depth */
    bool penetrates; /* each extra roll counts one less; never `apart` */
    char *name;      /* the dice as printed, for the note on the depth */
};

/* A NODE_BEST rolls whichever of its alternatives has the best mean. */
struct choice {
    enum {
        AMONG_LISTED, /* its operands */
        AMONG_VALUES, /* the body, with each distinct value of the throw in `slot` */
        AMONG_SUBSETS /* the body, with each distinct part of the throw in `slot` */
    } among;
    bool least;
    size_t slot;
    char **labels; /* what a policy calls each listed alternative; or the name of `slot` */
    char **names;  /* of the slots that the node needs */
    size_t label_count, name_count;
};

struct definition;

struct node {
    enum node_kind kind;
    size_t id;      /* below the model's node_count */
    const char *at; /* where an error in it is shown; see dice_model_point() */
    const struct node **operands;
    size_t count;

    /* What follows from the node and everything that it reaches, calls included. */
    bool is_throw;
    bool random;      /* it rolls, draws, discards or recurses; otherwise it is fixed */
    bool conditional; /* it reaches a NODE_GIVEN */
    bool recursive;   /* it reaches a call of a recursive definition, or a NODE_BEST */
    bool chooses;     /* it reaches a NODE_BEST */
    bool explodes;    /* it reaches a NODE_EXPLODE that is not `once` */
    bool waits;       /* it reaches a NODE_NEGBINOMIAL */
    bool parameter;   /* it is a number from --for, which differs in the next roll of the grid */
    bool numeric;     /* it is a name or a call, and has only numbers, also in a throw */
    size_t *needs;    /* the slots that it reads and does not fill itself, ascending */
    size_t need_count;
    size_t depth; /* of the longest path down, through calls that are not recursive */

    union {
        int64_t number;
        mpq_t fraction;
        size_t slot;
        unsigned order;
        struct link *links; /* one for each operand */
        const struct definition *definition;
        struct explosion explosion;
        struct choice choice;
        struct {
            size_t index, length;
        } part;
        struct {
            bool drops, highest;
        } keep;
        struct {
            enum test_kind kind;
            enum operation comparison;
        } test;
    };
};

static inline bool is_literal_node(const struct node *node) {
    return node->kind == NODE_NUMBER || node->kind == NODE_FRACTION || node->kind == NODE_TEXT;
}

/* Whether the node makes a plain value of one throw. */
static inline bool is_reading(const struct node *node) {
    return node->kind >= NODE_TOTAL && node->kind <= NODE_SORTED;
}

/* Whether the node makes a throw of one other throw, with no chance of its own. */
static inline bool is_form(const struct node *node) {
    return node->kind >= NODE_KEEP && node->kind <= NODE_EACH;
}

static inline bool reads_tuple(const struct node *node) {
    return node->kind >= NODE_UNORDERED && node->kind <= NODE_MATCHES;
}

static inline bool explodes_apart(const struct node *die) {
    return die->kind == NODE_EXPLODE && die->explosion.apart;
}

/* The throw beneath any only() and each(). */
static inline const struct node *under_filters(const struct node *throw) {
    while (throw->kind == NODE_ONLY || throw->kind == NODE_EACH)
        throw = throw->operands[0];
    return throw;
}

static inline bool is_sum(const struct node *node) {
    for (size_t i = 1; node->kind == NODE_CHAIN && i < node->count; i++)
        if (!adds_or_subtracts(node->links[i].op))
            return false;
    return node->kind == NODE_CHAIN;
}

static inline bool is_comparing(const struct node *node) {
    return node->kind == NODE_CHAIN && node->count == 2 && is_comparison(node->links[1].op);
}

/* Whether its form and its names show that every value of the node, or of its throw, is a number.
 */
bool dice_is_numeric(const struct node *node);

/* Whether the node gives a shuffle or a random sequence, whichever way its lets and ifs go. */
bool dice_is_sample(const struct node *node);

/* Whether a let is likely to do without a table of this value, by looking at what is read of it. */
static inline bool is_read_in_place(const struct node *value) {
    return value->is_throw || dice_is_sample(value);
}

/* The slot that the node fills for its last operand, or SIZE_MAX. */
static inline size_t slot_filled_by(const struct node *node) {
    if (node->kind == NODE_BEST)
        return node->choice.among == AMONG_LISTED ? SIZE_MAX : node->choice.slot;
    return node->kind == NODE_LET || node->kind == NODE_EACH || node->kind == NODE_STATIONARY
               ? node->slot
               : SIZE_MAX;
}

static inline bool needs_slot(const struct node *node, size_t slot) {
    for (size_t i = 0; i < node->need_count; i++)
        if (node->needs[i] == slot)
            return true;
    return false;
}

/* A `def`, made once for each way that it is used: which arguments are throws, and whether a
 * throw is wanted of it. An argument that is only ever totalled is passed as its total. One that
 * is not recursive and takes or gives a throw, or reads a tuple that it takes, is written out where
 * it is used instead, so that all that is asked of a throw can be seen from its `let`. */
struct definition {
    size_t id; /* its place among the model's definitions */
    char *name;
    size_t first_slot, parameter_count; /* the arguments go into consecutive slots */
    char **parameter_names;
    const struct node *body; /* it needs no slot but those */
    /* Definitions that can reach each other share a number above 0; 0 if it is not recursive. */
    size_t cycle;
};

/* A text that nodes point into: a roll, or a file. */
struct source;

struct model {
    const struct node *root;  /* plain */
    char *text;               /* canonical, with each parameter's value in place of its name */
    char *label;              /* or NULL */
    char *notes;              /* lines, each ended by a newline; or NULL */
    uint64_t parameters_used; /* a bit for each parameter of its scope */
    bool is_event;            /* the root says whether the roll of that text lies in some range */

    char **texts; /* in the order first written */
    size_t text_count;
    size_t slot_count; /* no two names in a model share a slot */
    struct node **nodes;
    size_t node_count;
    struct definition **definitions;
    size_t definition_count;
    struct source *sources[2]; /* the roll's, and its file's; either may be NULL */
    atomic_size_t owners;
    const struct model *base; /* which owns all that this one was derived from; or NULL */
};

/* Adds an owner, who calls dice_model_free() too. */
const struct model *dice_model_share(const struct model *model);

/* Accepts NULL. */
void dice_model_free(const struct model *model);

/* Gives the context's error its position, and adds the line to its message with a caret. */
void dice_model_point(const struct model *model, const char *at, dice_context *context);

#endif
