/* Builds a query for src/pool from nodes. A function that is unsuited leaves the query as it was.
 * One that fails ends the building, and leaves the builder as it was at the error. */
#ifndef DICE_FOLD_BUILDER_H
#define DICE_FOLD_BUILDER_H

#include "eval/lattice.h"
#include "eval/parts.h"
#include "pool/query.h"
#include "pool/tuning.h"

/* What the users of a number can tell apart in it; see struct fold. */
struct cutoffs {
    int64_t floor, ceiling;
};

#define EVERY_VALUE ((struct cutoffs){0, INT64_MAX})
#define TRUTH ((struct cutoffs){0, 1})
#define NO_VALUE ((struct cutoffs){INT64_MAX, 0})

#define NO_SLOT SIZE_MAX

enum slot_role {
    SLOT_KNOWN, /* it holds its value now */
    SLOT_LATER, /* it is filled only once the throws are known */
    SLOT_THROW, /* it stands for `stage` */
    SLOT_SETS   /* it stands for the sets of `stage` */
};

struct slot_use {
    enum slot_role role;
    size_t stage;
    const struct node *value; /* of its let */
    struct cutoffs cutoffs;   /* of its uses so far */
    bool within_choice;
};

struct stage_faces {
    struct item *values; /* ascending; their counts mean nothing */
    struct throw_extent extent;
    bool whole; /* it is a throw as dealt, under other names at most */
};

struct folded_node {
    const struct node *node; /* whose value the fold gives */
    bool on_lattice;         /* the fold gives an index on `lattice` */
    struct lattice lattice;
};

/* A reading whose value is taken as known. */
struct assumption {
    const struct node *node;
    struct value value;
    const struct assumption *earlier;
};

struct builder {
    struct fold_query query;
    struct stage_faces *stages;
    struct folded_node *folded; /* by fold */
    struct slot_use *slots;
    const struct node **aliases; /* the lets that only give a stage another name */
    size_t alias_count;
    const struct assumption *assumed;
    const struct node *pivot; /* a reading that another has to wait for; or NULL */
    bool deals;               /* random nodes may be taken in: they are rolled just once */
    size_t branchings;        /* how many choices lie around the present node */
    bool uneven;
    struct evaluator *evaluator;
};

static inline struct list faces_of(size_t stage, const struct builder *builder) {
    return (struct list){builder->stages[stage].values, builder->query.stages[stage].length};
}

/* ---- builder.c ---- */

struct builder dice_builder_for(struct evaluator *evaluator);
void dice_builder_free(struct builder *builder);

/* Building computes parts of the roll ahead of the throws, and it may be that no throw leads to
 * them. Bad input in such a part makes it unsuited only if the throws can be visited, which then
 * meets the error if it is real. Otherwise it fails with that error. */
typedef enum attempt build_fn(const struct node *node, struct builder *builder, void *data);
enum attempt dice_build(build_fn *build, const struct node *node, struct builder *builder,
                        void *data);

/* Whether every slot that a node needs, but for `own`, holds its value, or the node needs the
 * others only for readings that are assumed. */
bool dice_needs_are_known(const struct node *node, size_t own, const struct builder *builder);

/* Whether a node, or all but the throw of a form or a reading, can be computed now. */
bool dice_is_ready(const struct node *node, const struct builder *builder);
bool dice_form_is_ready(const struct node *node, const struct builder *builder);

/* The value of a form or a reading on a throw of just this value. */
bool dice_read_one(struct value *result, const struct node *node, struct value value,
                   struct evaluator *evaluator);

/* The branch that a NODE_IF takes, if its condition is ready. */
enum attempt dice_branch_taken(const struct node **branch, const struct node *node,
                               struct builder *builder);

/* Drops all but the first stages, with their generators. */
void dice_stages_drop(size_t keep, struct builder *builder);

/* ---- stages.c ---- */

enum attempt dice_stage_of(size_t *stage, const struct node *throw, struct builder *builder);

/* For a throw that is the sets of another; the second takes in that other one. */
bool dice_is_sets(const struct node *throw, const struct builder *builder);
enum attempt dice_stage_under_sets(size_t *stage, const struct node *throw,
                                   struct builder *builder);

/* Gives a let's slot its role. It is unsuited if that is SLOT_LATER. */
enum attempt dice_stage_name(const struct node *let, struct builder *builder);

/* Adds a stage with the faces of the one that it comes from. */
size_t dice_stage_like(struct stage stage, struct builder *builder);

struct item *dice_copy_faces(struct list faces);

/* Each face of any of the stages once, for dice_free(). */
struct item *dice_faces_of_all(size_t *length, const size_t *stages, size_t count,
                               const struct builder *builder);

/* The number of the face that shows a value, or NO_FACE. */
int64_t dice_face_among(struct value value, struct list faces, const struct builder *builder);

/* Takes over `faces` and the stage's numbers. */
size_t dice_stage_add(struct stage stage, struct item *faces, bool whole, struct builder *builder);

/* Each face of `from` becomes its image, if that is among `faces`. */
size_t dice_stage_moved(size_t from, const struct item *images, struct list faces,
                        struct builder *builder);

enum attempt dice_stage_joined(size_t *stage, const size_t *members, size_t count,
                               struct builder *builder);

/* ---- generators.c ---- */

/* Whether the throw is dice or a draw. The second function adds the generators for one that is. */
bool dice_is_dealt(const struct node *throw);
enum attempt dice_stage_dealt(size_t *stage, const struct node *throw, struct builder *builder);

/* Gives every generator's faces their places, once all are known. */
void dice_generators_place(struct builder *builder);

/* ---- maps.c ---- */

/* Whether the throw is copies under only() and each(), and one of those rolls. */
bool dice_rolls_for_dice(const struct node *throw);

/* No face is a throw, so the empty one stands for none. */
static inline bool is_blank(struct value face) {
    return face.kind == VALUE_THROW;
}

/* One die of such a throw. It takes over a die of the copies, which may be NULL. */
struct pmf *dice_mapped_die(struct pmf *die, const struct node *throw, struct evaluator *evaluator);

/* The same for the two parts of a die that explodes, whose totals keep their ratio. The caller
 * releases both in any case. */
bool dice_map_parts(struct pmf **last, struct pmf **again, const struct node *throw,
                    struct evaluator *evaluator);

/* ---- readings.c ---- */

/* Adds the fold that gives the value of a reading or a throw. */
enum attempt dice_fold_node(const struct node *node, struct cutoffs cutoffs,
                            struct builder *builder);

/* Sets `cutoffs` to what a chain needs to know of one of its operands. */
bool dice_cutoffs_in(struct cutoffs *cutoffs, const struct node *chain, size_t operand,
                     struct builder *builder);

struct value dice_fold_value(const struct joint *joint, size_t row, size_t number,
                             const struct builder *builder);

/* ---- means.c ---- */

/* Answers a query that only counts some cards of one draw, which is hypergeometric. */
enum attempt dice_count_cards(struct joint *joint, const struct builder *builder);

/* ---- lumping.c ---- */

/* For a let of dice or cards whose body cannot tell some faces apart: one throw for each way to
 * fill those classes, with the weight of all that fill them so. It is unsuited unless they are
 * fewer than `most`. */
enum attempt dice_lumped_throws(struct pmf **throws, const struct node *let, double most,
                                struct evaluator *evaluator);

#endif
