/* The method. The body of a let is evaluated once for each outcome of its folds, whose nodes are
 * preset, rather than once for each throw. */
#include "fold/fold.h"

#include "fold/builder.h"

/* A sweep that gathers the whole throw would only visit every throw more slowly. */
static bool gathers_all(const struct builder *builder) {
    const struct fold_query *query = &builder->query;
    for (size_t i = 0; query->generator_count == 1 && i < query->fold_count; i++)
        if (query->folds[i].kind == FOLD_FACES && builder->stages[query->folds[i].stage].whole)
            return true;
    return false;
}

static enum attempt answer(struct joint *joint, struct builder *builder) {
    if (gathers_all(builder))
        return ATTEMPT_UNSUITED;
    const enum attempt counted = dice_count_cards(joint, builder);
    if (counted != ATTEMPT_UNSUITED)
        return counted;
    dice_generators_place(builder);
    return dice_query_answer(joint, &builder->query, &builder->evaluator->work);
}

/* Takes over the weights of the rows. */
static struct pmf *pmf_of_rows(struct dist *weights, const struct builder *builder) {
    if (builder->uneven) {
        builder->evaluator->work.uneven = true;
        dice_dist_reduce(weights);
    }
    return dice_pmf_of_numbers(weights, builder->evaluator);
}

/* ---- One reading or form of throws that have no name. ---- */

struct lone_fold {
    const struct node *node;
    struct joint joint;
    struct builder builder;
};

/* `node` is the fold's own, or a comparison of it. */
static enum attempt build_alone(const struct node *node, struct builder *builder, void *data) {
    (void)data;
    struct cutoffs cutoffs = EVERY_VALUE;
    if (node->kind != NODE_CHAIN)
        return dice_fold_node(node, cutoffs, builder);
    return dice_cutoffs_in(&cutoffs, node, 0, builder)
               ? dice_fold_node(node->operands[0], cutoffs, builder)
               : ATTEMPT_FAILED;
}

static bool read_row(struct value *result, struct value row, const void *data,
                     struct evaluator *evaluator) {
    const struct lone_fold *fold = data;
    *result = dice_fold_value(&fold->joint, to_size(row.id), 0, &fold->builder);
    return fold->builder.folded->node == fold->node
               ? dice_step(evaluator, 0)
               : dice_read_throw(result, fold->node, *result, evaluator);
}

static enum attempt fold_alone(struct pmf **pmf, const struct node *node,
                               struct evaluator *evaluator) {
    const bool compares = node->kind == NODE_CHAIN;
    struct lone_fold fold = {compares ? node->operands[0] : node,
                             .builder = dice_builder_for(evaluator)};
    enum attempt result = dice_build(build_alone, node, &fold.builder, NULL);
    if (result == ATTEMPT_DONE)
        result = answer(&fold.joint, &fold.builder);
    if (result == ATTEMPT_DONE) {
        struct pmf *rows = pmf_of_rows(fold.joint.weights, &fold.builder);
        fold.joint.weights = NULL;
        rows = dice_pmf_map(rows, read_row, &fold, evaluator);
        result = made(pmf, compares ? dice_continue_chain(rows, node, 1, evaluator) : rows);
    }
    dice_joint_free(&fold.joint);
    dice_builder_free(&fold.builder);
    return result;
}

/* The NODE_COPIES in count(distinct(NdS)) or count(sets(NdS)); or NULL. These need no table of the
 * die's faces, so there may be any number of them. */
static const struct node *copies_counted_once(const struct node *node) {
    if (node->kind != NODE_COUNT || node->count > 1 ||
        (node->operands[0]->kind != NODE_DISTINCT && node->operands[0]->kind != NODE_SETS))
        return NULL;
    const struct node *copies = node->operands[0]->operands[0];
    return copies->kind == NODE_COPIES && !copies->operands[0]->random &&
                   copies->operands[1]->kind == NODE_DIE
               ? copies
               : NULL;
}

static struct pmf *count_faces_shown(const struct node *copies, struct evaluator *evaluator) {
    uint64_t count = 0;
    int64_t sides = 0;
    if (!number_of_copies(&count, copies, evaluator) ||
        !dice_sides_of(&sides, copies->operands[1], evaluator))
        return NULL;
    return dice_pmf_of_numbers(dice_faces_shown(count, (uint64_t)sides, &evaluator->work),
                               evaluator);
}

/* ---- Finding the folds in the body of a let. ---- */

static enum attempt find_folds(const struct node *node, struct cutoffs cutoffs,
                               struct builder *builder);

/* Whether the node's slots are filled in every case, whatever else is assumed. */
static bool is_always_in_scope(const struct node *node, const struct builder *builder) {
    for (size_t i = 0; i < node->need_count; i++)
        if (builder->slots[node->needs[i]].within_choice)
            return false;
    return true;
}

/* The first reading that a fixed operand waits for, and that waits for no other; or NULL. */
static const struct node *pivot_in(const struct node *node, const struct builder *builder) {
    if (node->random || node->kind == NODE_MOMENT || dice_is_ready(node, builder))
        return NULL;
    if (node->kind == NODE_VARIABLE) {
        const struct slot_use *use = &builder->slots[node->slot];
        return use->role == SLOT_LATER && use->value ? pivot_in(use->value, builder) : NULL;
    }
    for (size_t i = 0; slot_filled_by(node) == SIZE_MAX && i < node->count; i++) {
        const struct node *pivot = pivot_in(node->operands[i], builder);
        if (pivot)
            return pivot;
    }
    return is_reading(node) && is_always_in_scope(node, builder) ? node : NULL;
}

/* A let in the body either gives a stage another name, or its value is as any other part. */
static enum attempt find_in_let(const struct node *let, struct cutoffs cutoffs,
                                struct builder *builder) {
    enum attempt result = dice_stage_name(let, builder);
    if (result == ATTEMPT_FAILED)
        return result;
    if (result == ATTEMPT_DONE && builder->slots[let->slot].role != SLOT_KNOWN) {
        builder->aliases =
            dice_reserve(builder->aliases, builder->alias_count + 1, sizeof(const struct node *));
        builder->aliases[builder->alias_count++] = let;
    }
    result = find_folds(let->operands[1], cutoffs, builder);
    const struct slot_use *use = &builder->slots[let->slot];
    return result == ATTEMPT_DONE && use->role == SLOT_LATER
               ? find_folds(let->operands[0], use->cutoffs, builder)
               : result;
}

static enum attempt find_in_operands(const struct node *node, struct cutoffs own,
                                     struct builder *builder) {
    if (slot_filled_by(node) != SIZE_MAX)
        builder->slots[slot_filled_by(node)] = (struct slot_use){SLOT_LATER, .within_choice = true};
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < node->count; i++) {
        struct cutoffs cutoffs = node->kind == NODE_NOT ? TRUTH : EVERY_VALUE;
        if (node->kind == NODE_IF || node->kind == NODE_GIVEN)
            cutoffs = (i == 0) == (node->kind == NODE_IF) ? TRUTH : own;
        if (node->kind == NODE_CHAIN && !dice_cutoffs_in(&cutoffs, node, i, builder))
            return ATTEMPT_FAILED;
        const bool chosen =
            (node->kind == NODE_GIVEN && i == 0) ||
            ((node->kind == NODE_IF || node->kind == NODE_EACH || node->kind == NODE_SEQUENCE) &&
             i > 0);
        builder->branchings += chosen;
        result = find_folds(node->operands[i], cutoffs, builder);
        builder->branchings -= chosen && result != ATTEMPT_FAILED;
    }
    return result;
}

/* A NODE_BEST is solved apart from the fold, by the whole values of its names. */
static enum attempt find_in_choice(const struct node *choice, struct builder *builder) {
    for (size_t i = 0; i < choice->need_count; i++) {
        struct slot_use *use = &builder->slots[choice->needs[i]];
        if (use->role != SLOT_KNOWN && use->role != SLOT_LATER)
            return ATTEMPT_UNSUITED;
        use->cutoffs = EVERY_VALUE;
    }
    return ATTEMPT_DONE;
}

/* Unsuited if some use of the throws cannot be served. */
static enum attempt find_folds(const struct node *node, struct cutoffs cutoffs,
                               struct builder *builder) {
    if (dice_needs_are_known(node, NO_SLOT, builder))
        return ATTEMPT_DONE;
    const struct node *taken = NULL;
    enum attempt result = dice_branch_taken(&taken, node, builder);
    if (result != ATTEMPT_UNSUITED)
        return result == ATTEMPT_DONE ? find_folds(taken, cutoffs, builder) : result;
    result = node->random ? result : dice_fold_node(node, cutoffs, builder);
    if (result != ATTEMPT_UNSUITED)
        return result;
    for (size_t i = 1; !builder->pivot && (is_form(node) || is_reading(node)) && i < node->count;
         i++)
        builder->pivot = pivot_in(node->operands[i], builder);
    if (node->kind == NODE_LET)
        return find_in_let(node, cutoffs, builder);
    if (node->kind == NODE_BEST)
        return find_in_choice(node, builder);
    if (node->kind != NODE_VARIABLE)
        return find_in_operands(node, cutoffs, builder);
    struct slot_use *use = &builder->slots[node->slot];
    use->cutoffs.floor = min_i64(use->cutoffs.floor, cutoffs.floor);
    use->cutoffs.ceiling = max_i64(use->cutoffs.ceiling, cutoffs.ceiling);
    return suited_if(use->role == SLOT_LATER);
}

static bool binds_random_throw(const struct node *node) {
    return node->kind == NODE_LET && node->operands[0]->is_throw && node->operands[0]->random;
}

/* Whether some throw within `node` is made of both slots' throws. */
static bool mixes(const struct node *node, size_t slot, size_t other) {
    if (!needs_slot(node, slot) || !needs_slot(node, other))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (mixes(node->operands[i], slot, other))
            return true;
    return node->kind == NODE_POOL || node->kind == NODE_WITHOUT;
}

/* The last let of `let a = .., b = .., ..` that has to be swept together with the first. */
static const struct node *last_together(const struct node *first) {
    const struct node *last = first;
    size_t count = 0;
    for (const struct node *let = first->operands[1];
         binds_random_throw(let) && ++count < MOST_GENERATORS; let = let->operands[1]) {
        const struct node *const end = last->operands[1];
        for (const struct node *earlier = first; earlier != end; earlier = earlier->operands[1])
            if (needs_slot(let->operands[0], earlier->slot) ||
                mixes(let->operands[1], earlier->slot, let->slot))
                last = let;
    }
    return last;
}

/* What tells a value from all others. */
static struct cutoffs cutoffs_around(struct value value) {
    return value.kind == VALUE_INTEGER && value.id >= 0 && value.id < INT64_MAX
               ? (struct cutoffs){value.id, value.id + 1}
               : EVERY_VALUE;
}

/* Sets `data` to what follows the lets that it takes in. The assumed readings get the last folds,
 * the latest first. */
static enum attempt build_let(const struct node *let, struct builder *builder, void *data) {
    const struct node **body = data;
    const struct node *end = last_together(let)->operands[1];
    enum attempt result = ATTEMPT_DONE;
    for (*body = let; *body != end && (result = dice_stage_name(*body, builder)) == ATTEMPT_DONE;)
        *body = (*body)->operands[1];
    if (result == ATTEMPT_FAILED)
        return result;
    if (*body == let || dice_query_throws(&builder->query) <= FEW_THROWS)
        return ATTEMPT_UNSUITED;
    builder->deals = false;
    result = find_folds(*body, EVERY_VALUE, builder);
    for (const struct assumption *one = builder->assumed; one && result == ATTEMPT_DONE;
         one = one->earlier)
        result = dice_fold_node(one->node, cutoffs_around(one->value), builder);
    return result;
}

/* ---- Cases. ---- */

/* A reading such as count(r, highest(r)) has a fold only once another is known: the pivot. Each
 * value of the pivot is a case with a query of its own, and keeps the rows in which the pivot has
 * that value. Most lets have no pivot, and one case. */
struct fold_case {
    struct builder builder;
    struct joint joint;
    size_t first_row; /* among those of all the cases */
};

struct folded_let {
    const struct node *let, *body;
    struct fold_case *cases;
    size_t case_count;
    struct dist *weights; /* of all the rows */
    struct pmf *lumped;   /* or else these stand for all the throws; see dice_lumped_throws() */
    double bytes;
    const struct fold_case *entered;
    struct item *key;
    struct evaluator *evaluator;
};

static size_t count_assumed(const struct builder *builder) {
    size_t count = 0;
    for (const struct assumption *one = builder->assumed; one; one = one->earlier)
        count++;
    return count;
}

static bool agrees(const struct joint *joint, size_t row, const struct builder *builder) {
    size_t number = builder->query.fold_count - count_assumed(builder);
    for (const struct assumption *one = builder->assumed; one; one = one->earlier)
        if (!same_value(dice_fold_value(joint, row, number++, builder), one->value))
            return false;
    return true;
}

/* Takes over the case, and the rows of it that agree with what is assumed. */
static void keep_case(struct folded_let *folded, struct fold_case own) {
    struct dist *all = folded->weights;
    struct joint *joint = &own.joint;
    const size_t bytes = joint->width * sizeof *joint->rows;
    own.first_row = all->length;
    all->outcomes =
        dice_reserve(all->outcomes, all->length + joint->weights->length, sizeof(int64_t));
    all->weights = dice_reserve(all->weights, all->length + joint->weights->length, sizeof(mpz_t));
    for (size_t row = 0; row < joint->weights->length; row++) {
        if (!agrees(joint, row, &own.builder))
            continue;
        memmove(joint->rows + (all->length - own.first_row) * joint->width,
                joint->rows + row * joint->width, bytes);
        dice_dist_push(all, (int64_t)all->length, joint->weights->weights[row]);
    }
    joint->weights = replacing(joint->weights, NULL);
    joint->rows = dice_resize(joint->rows, all->length - own.first_row, bytes);
    own.builder.assumed = NULL;
    const double held =
        (double)(all->length - own.first_row) * (double)bytes + keys_bytes(&joint->bags);
    folded->bytes += held;
    folded->evaluator->work.held += held;
    folded->cases = dice_reserve(folded->cases, folded->case_count + 1, sizeof own);
    folded->cases[folded->case_count++] = own;
}

/* About how many different throws the folds gather. */
static double gathered_throws(const struct builder *builder) {
    const struct fold_query *query = &builder->query;
    double gathered = 0;
    for (const struct fold *fold = query->folds; fold < query->folds + query->fold_count; fold++) {
        const double most = (double)builder->stages[fold->stage].extent.most;
        if (fold->kind == FOLD_FACES)
            gathered += multisets_closely((double)query->stages[fold->stage].length, most);
        if (fold->kind == FOLD_SETS && fold->keep.count > 2)
            gathered += exp2(2 * sqrt(most));
    }
    return fmin(gathered, dice_query_throws(query));
}

static bool find_pivot(size_t *number, const struct builder *builder) {
    for (*number = 0; *number < builder->query.fold_count; ++*number)
        if (builder->folded[*number].node == builder->pivot)
            return true;
    return false;
}

/* The values that the pivot can have, given what is assumed. It spoils the builder. */
static enum attempt values_of_pivot(struct tally *values, size_t number, struct builder *builder) {
    struct fold_query *query = &builder->query;
    const size_t count = query->fold_count;
    const size_t first = count - count_assumed(builder) - 1;
    const struct fold fold = query->folds[number];
    const struct folded_node folded = builder->folded[number];
    query->folds[number] = query->folds[first];
    builder->folded[number] = builder->folded[first];
    query->folds[first] = fold;
    builder->folded[first] = folded;
    query->folds[first].floor = EVERY_VALUE.floor;
    query->folds[first].ceiling = EVERY_VALUE.ceiling;
    struct builder last_folds = *builder;
    last_folds.query.folds += first;
    last_folds.query.fold_count -= first;
    last_folds.folded += first;
    struct joint joint = {0};
    const enum attempt result = answer(&joint, &last_folds);
    for (size_t row = 0; result == ATTEMPT_DONE && row < joint.weights->length; row++)
        if (agrees(&joint, row, &last_folds))
            dice_tally_at(values, dice_box(&builder->evaluator->store,
                                           dice_fold_value(&joint, row, 0, &last_folds)));
    dice_joint_free(&joint);
    return result;
}

static enum attempt add_cases(struct folded_let *folded, const struct assumption *assumed);

static enum attempt add_case_for_each(struct folded_let *folded, size_t number,
                                      struct builder *builder) {
    struct evaluator *evaluator = folded->evaluator;
    struct preset *preset = &evaluator->presets[builder->pivot->id];
    const double repeats = evaluator->work.repeats;
    struct tally values = {0};
    enum attempt result = values_of_pivot(&values, number, builder);
    if ((double)(values.length + folded->case_count) * CASE_THROWS >
        dice_query_throws(&builder->query))
        result = result == ATTEMPT_DONE ? ATTEMPT_UNSUITED : result;
    evaluator->work.repeats = repeats_within(repeats, values.length);
    for (size_t i = 0; result == ATTEMPT_DONE && i < values.length; i++) {
        *preset = (struct preset){true, dice_unbox(&evaluator->store, values.entries[i].outcome)};
        result = add_cases(folded,
                           &(struct assumption){builder->pivot, preset->value, builder->assumed});
    }
    preset->known = false;
    evaluator->work.repeats = repeats;
    dice_tally_free(&values);
    return result;
}

static enum attempt add_cases(struct folded_let *folded, const struct assumption *assumed) {
    struct fold_case own = {.builder = dice_builder_for(folded->evaluator)};
    own.builder.assumed = assumed;
    size_t number = 0;
    enum attempt result = dice_build(build_let, folded->let, &own.builder, (void *)&folded->body);
    const double gathered = result == ATTEMPT_DONE ? gathered_throws(&own.builder) : INFINITY;
    const bool gathers_many = gathered > FEW_GATHERED;
    enum attempt lumped = ATTEMPT_UNSUITED;
    if (result != ATTEMPT_FAILED && gathers_many && !assumed &&
        (result != ATTEMPT_DONE || !find_pivot(&number, &own.builder)))
        lumped = dice_lumped_throws(&folded->lumped, folded->let, gathered, folded->evaluator);
    if (lumped != ATTEMPT_UNSUITED) {
        result = lumped;
    } else if (result == ATTEMPT_DONE && gathers_many && find_pivot(&number, &own.builder)) {
        result = add_case_for_each(folded, number, &own.builder);
    } else if (result == ATTEMPT_DONE &&
               (result = answer(&own.joint, &own.builder)) == ATTEMPT_DONE) {
        keep_case(folded, own);
        return result;
    }
    dice_joint_free(&own.joint);
    dice_builder_free(&own.builder);
    return result;
}

/* ---- The body, once for each row. ---- */

static void set_presets(const struct folded_let *folded, bool known, struct value key) {
    const struct builder *builder = &folded->entered->builder;
    struct preset *presets = folded->evaluator->presets;
    for (size_t i = 0; i < builder->query.fold_count; i++)
        presets[builder->folded[i].node->id] = (struct preset){known, folded->key[i].value};
    for (size_t i = 0; i < builder->alias_count; i++)
        presets[builder->aliases[i]->operands[0]->id] = (struct preset){known, key};
}

static const struct fold_case *case_of(const struct folded_let *folded, size_t row) {
    size_t low = 0;
    for (size_t high = folded->case_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(folded->cases[middle].first_row <= row ? &low : &high) = middle;
    }
    return &folded->cases[low];
}

/* Nothing reads the throws' slots but the memo, so they get a value that tells the rows apart. */
static const struct node *enter_row(struct value row, void *data, struct evaluator *evaluator) {
    struct folded_let *folded = data;
    const struct fold_case *own = case_of(folded, to_size(row.id));
    const size_t count = own->builder.query.fold_count;
    if (folded->entered != own) {
        if (folded->entered)
            set_presets(folded, false, row);
        folded->entered = own;
        folded->key = dice_reserve(folded->key, count, sizeof *folded->key);
    }
    for (size_t i = 0; i < count; i++)
        folded->key[i] = (struct item){
            dice_fold_value(&own->joint, to_size(row.id) - own->first_row, i, &own->builder),
            own->builder.folded[i].node->id + 1};
    const struct value key =
        folded->body->random ? tuple_value(&evaluator->store, folded->key, count) : row;
    set_presets(folded, true, key);
    for (const struct node *let = folded->let; let != folded->body; let = let->operands[1])
        evaluator->slots[let->slot] = key;
    return folded->body;
}

static const struct node *enter_throw(struct value throw, void *data, struct evaluator *evaluator) {
    const struct folded_let *folded = data;
    evaluator->slots[folded->let->slot] = throw;
    return folded->let->operands[1];
}

enum attempt dice_fold_let(const struct node *let, rows_fn *visit, void *data,
                           struct evaluator *evaluator) {
    struct folded_let folded = {let, .weights = dice_dist_new(0), .evaluator = evaluator};
    enum attempt result = add_cases(&folded, NULL);
    if (folded.lumped) {
        result = done_if(visit(folded.lumped, enter_throw, &folded, data));
        dice_pmf_release(folded.lumped, evaluator);
    } else if (result == ATTEMPT_DONE) {
        struct pmf *rows = pmf_of_rows(folded.weights, &folded.cases->builder);
        folded.weights = NULL;
        result = done_if(visit(rows, enter_row, &folded, data));
        dice_pmf_release(rows, evaluator);
    }
    if (folded.entered)
        set_presets(&folded, false, integer_value(0));
    for (size_t i = 0; i < folded.case_count; i++) {
        dice_joint_free(&folded.cases[i].joint);
        dice_builder_free(&folded.cases[i].builder);
    }
    evaluator->work.held -= folded.bytes;
    dice_dist_free(folded.weights);
    dice_free(folded.cases);
    dice_free(folded.key);
    return result;
}

/* ---- The method. ---- */

/* Rows seldom give the same tuple, so they are taken in order, and their weights are moved. */
static struct pmf *tuples_of_rows(struct dist *rows, void *folded, struct evaluator *evaluator) {
    const double length = (double)rows->length;
    struct tally tuples = {0};
    bool ok = dice_work_charge(&evaluator->work, length * (BRANCH_SECONDS + tally_seconds(length)),
                               length * (TALLY_ENTRY_BYTES + LIST_BYTES));
    for (size_t i = 0; ok && i < rows->length; i++) {
        struct value tuple;
        ok = dice_value_of(&tuple, enter_row(integer_value((int64_t)i), folded, evaluator),
                           evaluator);
        mpz_ptr weight = ok ? dice_tally_at(&tuples, dice_box(&evaluator->store, tuple)) : NULL;
        if (ok && mpz_sgn(weight) == 0)
            mpz_swap(weight, rows->weights[i]);
        else if (ok)
            mpz_add(weight, weight, rows->weights[i]);
    }
    struct dist *dist = ok ? dice_tally_finish(&tuples) : NULL;
    dice_tally_free(&tuples);
    return dice_pmf_of_boxes(dist, evaluator);
}

/* Whether the body is a tuple of the folds themselves, which is quick for every row. */
static bool only_lists_folds(const struct folded_let *folded) {
    const struct builder *builder = &folded->cases->builder;
    size_t count = 0;
    for (size_t i = 0; i < builder->query.fold_count && count < folded->body->count; i++)
        count += builder->folded[i].node == folded->body->operands[count];
    return folded->body->kind == NODE_TUPLE && count == folded->body->count;
}

static bool branch_on_rows(struct pmf *rows, branch_fn *enter, void *binding, void *data) {
    const struct branching *branching = data;
    if (enter != enter_row || !only_lists_folds(binding))
        return dice_branch_on_rows(rows, enter, binding, data);
    *branching->pmf = tuples_of_rows(rows->dist, binding, branching->evaluator);
    return *branching->pmf != NULL;
}

/* Whether a reading is one that no sum over dice gives more quickly. */
static bool reads_sets_or_runs(const struct node *node) {
    if (!is_reading(node) || node->kind == NODE_SORTED)
        return false;
    for (; node->kind != NODE_STRAIGHT && node->kind != NODE_SETS && node->kind != NODE_MATCHED &&
           node->kind != NODE_DISTINCT && node->kind != NODE_DRAW;
         node = node->operands[0])
        if (!is_form(node) && !is_reading(node))
            return false;
    return true;
}

bool dice_may_fold(const struct node *node, const struct evaluator *evaluator) {
    if (visits_throws(node, evaluator))
        return false;
    if (node->kind == NODE_CHAIN)
        return node->count == 2 && !node->operands[1]->random &&
               reads_sets_or_runs(node->operands[0]) && !copies_counted_once(node->operands[0]);
    return binds_random_throw(node) || node->kind == NODE_WITHOUT || is_form(node) ||
           is_reading(node);
}

enum attempt dice_fold(struct pmf **pmf, const struct node *node, struct evaluator *evaluator) {
    if (node->kind == NODE_LET)
        return dice_fold_let(node, branch_on_rows, &(struct branching){pmf, evaluator}, evaluator);
    const struct node *copies = copies_counted_once(node);
    return copies ? made(pmf, count_faces_shown(copies, evaluator))
                  : fold_alone(pmf, node, evaluator);
}
