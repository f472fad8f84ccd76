/* The steps of each state. A step passes through whatever is fixed, and gathers on its way what is
 * added to the outcome and what multiplies it. */
#include "recursion/expansion.h"

#include "eval/parts.h"
#include "eval/ranking.h"
#include "fold/fold.h"
#include "order/order.h"
#include "recursion/calls.h"
#include "truncation/analysis.h"

static enum attempt expand_node(struct expansion *expansion, const struct node *node);

/* ---- Affine maps. ---- */

/* a + b c, for numbers. */
static inline bool add_product(struct value *result, struct value a, struct value b, struct value c,
                               const char *at, struct evaluator *evaluator) {
    if (is_small(a) && is_small(c) && (is_integer(b, 1) || is_integer(b, -1))) {
        *result = integer_value(a.id + b.id * c.id);
        return true;
    }
    return dice_operate(&c, b, OP_MULTIPLY, c, at, evaluator) &&
           dice_operate(result, a, OP_ADD, c, at, evaluator);
}

/* Puts `inner` inside the map. */
static inline bool compose(struct affine *map, struct affine inner, const char *at,
                           struct evaluator *evaluator) {
    return add_product(&map->reward, map->reward, map->factor, inner.reward, at, evaluator) &&
           add_product(&map->factor, integer_value(0), map->factor, inner.factor, at, evaluator);
}

/* A chain or a negation as a map of its one random operand. */
static enum attempt map_of_arithmetic(struct affine *map, const struct node *node, size_t random,
                                      struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    *map = (struct affine){integer_value(0), integer_value(node->kind == NODE_NEGATE ? -1 : 0)};
    for (size_t i = 0; node->kind == NODE_CHAIN && i < node->count; i++) {
        const struct link link = i > 0 ? node->links[i] : (struct link){OP_ADD, node->at};
        const struct value sign = integer_value(link.op == OP_ADD ? 1 : -1);
        if (i == random) {
            *map = link.op == OP_MULTIPLY ? (struct affine){integer_value(0), map->reward}
                                          : (struct affine){map->reward, sign};
            continue;
        }
        struct value value;
        if (!fixed_value(&value, node->operands[i], explorer))
            return ATTEMPT_FAILED;
        if (!is_number(value))
            return mismatched(explorer, MISMATCH_NOT_NUMBERS);
        if (adds_or_subtracts(link.op)
                ? !add_product(&map->reward, map->reward, sign, value, link.at, evaluator)
                : !dice_operate(&map->reward, map->reward, link.op, value, link.at, evaluator) ||
                      (i > random && !dice_operate(&map->factor, map->factor, link.op, value,
                                                   link.at, evaluator)))
            return ATTEMPT_FAILED;
    }
    return ATTEMPT_DONE;
}

static inline enum attempt end_with(struct graph_step *step, struct value value, const char *at,
                                    struct explorer *explorer) {
    step->target = CHAIN_END;
    if (is_identity(step->map)) {
        step->map.reward = value;
        return ATTEMPT_DONE;
    }
    if (!is_number(value))
        return mismatched(explorer, MISMATCH_NOT_NUMBERS);
    const struct affine map = step->map;
    step->map.factor = integer_value(1);
    return done_if(
        add_product(&step->map.reward, map.reward, map.factor, value, at, explorer->evaluator));
}

/* ---- Finding a step's target. ---- */

/* The state in a cell, which is made if it is new. `call` is the node that leads there, or NULL.
 * False if its arguments are refused. */
static inline bool state_in_cell(uint32_t *state, uint32_t cell, const struct value *key,
                                 const struct node *call, struct explorer *explorer) {
    *state = explorer->states.cells[cell];
    if (*state != 0)
        return true;
    *state = explorer->states.cells[cell] = dice_new_state(explorer, cell);
    return !call || dice_note_arguments(call->definition, key, explorer->evaluator);
}

/* The key of the state that a node is, or calls. It has room for one value more. The slots are left
 * alone, since a definition may be calling itself. */
static inline bool read_key(struct value *key, const struct node *node, const struct node *call,
                            struct explorer *explorer) {
    for (size_t i = 0; !call && i < node->need_count; i++)
        key[i] = explorer->evaluator->slots[node->needs[i]];
    for (size_t i = 0, need = 0; call && i < call->count; i++) {
        if (!fixed_value(&key[need], call->operands[i], explorer))
            return false;
        need += need < node->need_count && node->needs[need] == call->definition->first_slot + i;
    }
    return true;
}

static enum attempt expand_at_once(uint32_t *state, const struct node *node,
                                   struct explorer *explorer) {
    *state = dice_new_state(explorer, NO_VERTEX);
    struct expansion expansion = begin_state(explorer, *state, node->need_count);
    return expand_node(&expansion, node);
}

static inline enum attempt find_target(uint32_t *state, const struct node *node,
                                       struct explorer *explorer) {
    const struct site *site = &explorer->sites[node->id];
    const struct node *call = site->role == ROLE_CALL ? node : NULL;
    if (explorer->in_fold && !call && site->role != ROLE_CHOICE && node->need_count > 0)
        return expand_at_once(state, node, explorer);
    node = call ? call->definition->body : node;
    struct value few[FEW_VALUES];
    const size_t length = node->need_count;
    const struct key key = {node,
                            length < FEW_VALUES ? few : dice_resize(NULL, length + 1, sizeof *few),
                            length, explorer->sites[node->id].inner};
    const bool ok =
        read_key(key.values, node, call, explorer) &&
        state_in_cell(state, cell_of_key(&explorer->states, key), key.values, call, explorer);
    if (key.values != few)
        dice_free(key.values);
    return done_if(ok);
}

/* The branch of a NODE_IF or a NODE_GIVEN; NULL for a throw that is discarded. */
static const struct node *branch_of(const struct node *node, bool truth) {
    return node->kind == NODE_IF ? node->operands[truth ? 1 : 2] : truth ? node->operands[0] : NULL;
}

static const struct node *condition_of(const struct node *node) {
    return node->operands[node->kind == NODE_GIVEN];
}

/* Moves on to a node that is fixed or has a state, or to NULL for a throw that is discarded. */
static inline enum attempt pass_fixed(const struct node **reached, struct affine *map,
                                      struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    const struct node *node = *reached;
    while (node && node->random && explorer->sites[node->id].role < ROLE_CALL) {
        const struct site *site = &explorer->sites[node->id];
        struct value value;
        if (site->role == ROLE_FIXED_TEST) {
            const struct node *condition = condition_of(node);
            if (!fixed_value(&value, condition, explorer) ||
                (!is_number(value) &&
                 !dice_check_number(value, "a condition", condition->at, evaluator)))
                return ATTEMPT_FAILED;
            node = branch_of(node, is_true(value));
        } else if (site->role == ROLE_FIXED_LET) {
            if (!fixed_value(&value, node->operands[0], explorer))
                return ATTEMPT_FAILED;
            evaluator->slots[node->slot] = value;
            node = node->operands[1];
        } else {
            struct affine inner;
            const enum attempt result =
                map_of_arithmetic(&inner, node, site->random_operand, explorer);
            if (result != ATTEMPT_DONE)
                return result;
            if (!compose(map, inner, node->at, evaluator))
                return ATTEMPT_FAILED;
            node = node->operands[site->random_operand];
        }
    }
    *reached = node;
    return ATTEMPT_DONE;
}

/* Extends a step that has its map so far. */
static inline enum attempt follow(struct graph_step *step, const struct node *node,
                                  struct explorer *explorer) {
    const enum attempt passed = pass_fixed(&node, &step->map, explorer);
    if (passed != ATTEMPT_DONE)
        return passed;
    if (!node) {
        *step = (struct graph_step){IDENTITY, CHAIN_DISCARD};
        return ATTEMPT_DONE;
    }
    if (node->random)
        return find_target(&step->target, node, explorer);
    struct value value;
    return fixed_value(&value, node, explorer) ? end_with(step, value, node->at, explorer)
                                               : ATTEMPT_FAILED;
}

enum attempt dice_extend_step(struct graph_step *step, const struct node *node,
                              struct explorer *explorer) {
    return follow(step, node, explorer);
}

/* ---- Gathering steps. ---- */

/* Adds the step into a node, or a discard for NULL. */
static enum attempt add_step_into(const struct expansion *expansion, const struct node *node) {
    struct graph_step step = {expansion->map, CHAIN_END};
    const enum attempt result = follow(&step, node, expansion->explorer);
    add_step(expansion->explorer, step);
    expansion->explorer->evaluator->work.spent += FOLLOW_SECONDS;
    return result;
}

static inline struct value shifted(struct value value, struct affine shift) {
    return (struct value){value.kind, shift.reward.id + shift.factor.id * value.id};
}

/* The targets for a table's values after `first`, as long as they exist and are in its block.
 * Returns where it stopped. */
static size_t read_targets(uint32_t *restrict targets, size_t first,
                           const struct outcome_table *table, struct affine shift,
                           const struct key_index *index, size_t block) {
    const struct value start = shifted(table->values[first], shift);
    const uint32_t *pages = index->blocks[block].pages;
    size_t i = first + 1;
    for (; i < table->count; i++) {
        const struct value value = shifted(table->values[i], shift);
        const size_t offset = to_size(value.id & (BLOCK_CELLS - 1));
        targets[i] = index->cells[pages[offset / PAGE_CELLS] + offset % PAGE_CELLS];
        if (targets[i] == 0 || !share_block(value, start))
            break;
    }
    return i;
}

/* For a state, or a call of one, whose inner value is the table's. The rest of its key is found
 * once for all. */
static bool add_steps_along(const struct expansion *expansion, const struct node *node,
                            const struct outcome_table *table, struct affine shift) {
    struct explorer *explorer = expansion->explorer;
    const struct node *call = explorer->sites[node->id].role == ROLE_CALL ? node : NULL;
    node = call ? call->definition->body : node;
    struct value values[FEW_VALUES];
    const struct key key = {node, values, node->need_count, explorer->sites[node->id].inner};
    if (!read_key(values, node, call, explorer))
        return false;
    make_room(explorer, table->count);
    uint32_t *targets = explorer->targets + explorer->step_count;
    for (size_t i = 0, block = 0; i < table->count;) {
        const struct value value = shifted(table->values[i], shift);
        const bool moves = i == 0 || !share_block(value, values[key.inner]);
        values[key.inner] = value;
        block = moves ? dice_find_block(&explorer->states, key) : block;
        if (!state_in_cell(&targets[i], cell_in_block(&explorer->states, block, value.id), values,
                           call, explorer))
            return false;
        i = read_targets(targets, i, table, shift, &explorer->states, block);
    }
    const bool maps = !is_identity(expansion->map);
    if (maps)
        write_maps(explorer, IDENTITY);
    explorer->step_count += table->count;
    if (maps)
        write_maps(explorer, expansion->map);
    return true;
}

/* A step into the body of a let or a choice for each value of the table, after the shift. */
static enum attempt add_steps_over(const struct expansion *expansion, const struct node *binder,
                                   const struct outcome_table *table, struct affine shift) {
    struct explorer *explorer = expansion->explorer;
    if (explorer->sites[binder->id].varies_inner && !explorer->in_fold && table->count > 0)
        return done_if(add_steps_along(expansion, binder->operands[1], table, shift));
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < table->count; i++) {
        explorer->evaluator->slots[slot_filled_by(binder)] = shifted(table->values[i], shift);
        result = add_step_into(expansion, binder->operands[1]);
    }
    return result;
}

static enum attempt add_end(const struct expansion *expansion, struct value value, const char *at) {
    struct graph_step step = {expansion->map, CHAIN_END};
    const enum attempt result = end_with(&step, value, at, expansion->explorer);
    add_step(expansion->explorer, step);
    return result;
}

/* ---- Rolls that the evaluator makes. ---- */

/* A table that many states need is kept. Any other is left in `own`, for dice_free(). That of a
 * call depends only on its arguments. */
static enum attempt find_table(const struct outcome_table **table, struct outcome_table **own,
                               const struct node *node, evaluate_fn *evaluate, bool exact,
                               const struct expansion *expansion) {
    struct explorer *explorer = expansion->explorer;
    struct site *site = &explorer->sites[node->id];
    if (node->need_count == 0 && site->table) {
        *table = site->table;
        return ATTEMPT_DONE;
    }
    const bool open = is_open(node, explorer->evaluator);
    const struct node *call = node->kind == NODE_CALL && !open ? node : NULL;
    const struct node *keyed = call ? call->definition->body : node;
    const size_t length = keyed->need_count;
    const bool shared =
        length < FEW_VALUES &&
        (node->need_count == 0 || (!explorer->in_fold && (call || length < expansion->varying)));
    struct value values[FEW_VALUES];
    const struct key key = {node, values, length, explorer->sites[keyed->id].inner};
    if (shared && !read_key(values, keyed, call, explorer))
        return ATTEMPT_FAILED;
    *table = shared ? *dice_table_slot(explorer, key) : NULL;
    if (*table)
        return ATTEMPT_DONE;
    const enum attempt result = dice_outcome_table(own, node, evaluate, exact, explorer);
    *table = *own;
    if (shared && result == ATTEMPT_DONE) {
        struct outcome_table **slot = dice_table_slot(explorer, key);
        dice_free(*slot);
        site->table = *slot = *own;
        explorer->table_bytes += (double)((*own)->count + 2) * sizeof(struct value);
        *own = NULL;
    }
    return result;
}

static enum attempt expand_leaf(struct expansion *expansion, const struct node *node) {
    struct explorer *explorer = expansion->explorer;
    if (explorer->purpose == FOR_MEANS) {
        struct value mean;
        const enum attempt found = dice_mean_of_leaf(&mean, node, explorer->evaluator);
        if (found != ATTEMPT_UNSUITED)
            return dice_finish_certain(
                expansion, found == ATTEMPT_DONE ? add_end(expansion, mean, node->at) : found);
    }
    struct outcome_table *table = NULL;
    enum attempt result = dice_outcome_table(&table, node, dice_evaluate, true, explorer);
    for (size_t i = 0; result == ATTEMPT_DONE && i < table->count; i++)
        result = add_end(expansion, table->values[i], node->at);
    result = dice_finish_state(expansion, result, STATE_CHANCE, table ? table->weights : NULL);
    dice_free(table);
    return result;
}

static enum attempt expand_test(struct expansion *expansion, const struct node *node) {
    const struct outcome_table *table = NULL;
    struct outcome_table *own = NULL;
    enum attempt result =
        find_table(&table, &own, condition_of(node), dice_evaluate_condition, true, expansion);
    for (size_t i = 0; result == ATTEMPT_DONE && i < table->count; i++)
        result = add_step_into(expansion, branch_of(node, is_true(table->values[i])));
    result = dice_finish_state(expansion, result, STATE_CHANCE, table ? table->weights : NULL);
    dice_free(own);
    return result;
}

/* ---- Lets. ---- */

struct folding {
    struct expansion *expansion;
    enum attempt result;
};

static bool expand_rows(struct pmf *rows, branch_fn *enter, void *binding, void *data) {
    struct folding *folding = data;
    struct explorer *explorer = folding->expansion->explorer;
    struct outcome_table *table = dice_table_of_pmf(explorer, shared(rows));
    const bool in_fold = explorer->in_fold;
    explorer->in_fold = true;
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < table->count; i++) {
        const struct node *body = enter(table->values[i], binding, explorer->evaluator);
        result = body ? add_step_into(folding->expansion, body) : ATTEMPT_FAILED;
    }
    explorer->in_fold = in_fold;
    folding->result = dice_finish_state(folding->expansion, result, STATE_CHANCE, table->weights);
    dice_free(table);
    return result == ATTEMPT_DONE;
}

/* In `hp - 2d6` only the dice need a table, which all states then share. Sets `shift` to the rest,
 * or leaves the table NULL if the value is of no such form. */
static enum attempt find_shifted_table(const struct outcome_table **table,
                                       struct outcome_table **own, struct affine *shift,
                                       const struct node *let, const struct expansion *expansion) {
    struct explorer *explorer = expansion->explorer;
    const struct node *value = let->operands[0];
    const size_t random = explorer->sites[value->id].random_operand;
    if (random == SIZE_MAX || (is_open(value, explorer->evaluator) &&
                               !dice_is_truncated_by_parts(value, explorer->evaluator)))
        return ATTEMPT_DONE;
    struct affine map;
    enum attempt result = map_of_arithmetic(&map, value, random, explorer);
    if (result == ATTEMPT_DONE && is_small(map.reward))
        result = find_table(table, own, value->operands[random], dice_evaluate, false, expansion);
    if (*table && (*table)->small && (result = dice_check_let(let, explorer)) == ATTEMPT_DONE) {
        *shift = map;
        return ATTEMPT_DONE;
    }
    dice_free(*own);
    *table = *own = NULL;
    return done_if(result != ATTEMPT_FAILED);
}

/* One tuple of a shuffle or a sequence stands for all that the let's body cannot tell from it. */
static enum attempt find_representatives(struct outcome_table **own, const struct node *let,
                                         struct explorer *explorer) {
    struct evaluator *evaluator = explorer->evaluator;
    struct pmf *values = NULL;
    const enum attempt result = explorer->sites[let->id].samples
                                    ? dice_representatives(&values, let, evaluator)
                                    : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        *own = dice_table_of_pmf(explorer, values);
    return done_if(result != ATTEMPT_FAILED);
}

/* A recursion that only walks along a shuffle or a sequence needs no states of a chain. */
static enum attempt expand_walk(struct expansion *expansion, const struct node *let) {
    struct evaluator *evaluator = expansion->explorer->evaluator;
    struct pmf *outcomes = NULL;
    enum attempt result =
        !is_open(let->operands[0], evaluator) && dice_may_play_samples(let, evaluator)
            ? dice_play_samples(&outcomes, let, evaluator)
            : ATTEMPT_UNSUITED;
    if (result != ATTEMPT_DONE)
        return result;
    struct outcome_table *table = dice_table_of_pmf(expansion->explorer, outcomes);
    for (size_t i = 0; result == ATTEMPT_DONE && i < table->count; i++)
        result = add_end(expansion, table->values[i], let->at);
    result = dice_finish_state(expansion, result, STATE_CHANCE, table->weights);
    dice_free(table);
    return result;
}

static enum attempt expand_let(struct expansion *expansion, const struct node *let) {
    struct explorer *explorer = expansion->explorer;
    struct evaluator *evaluator = explorer->evaluator;
    const enum attempt walked = expand_walk(expansion, let);
    if (walked != ATTEMPT_UNSUITED)
        return walked;
    struct folding folding = {expansion, ATTEMPT_FAILED};
    if (explorer->sites[let->id].folds && !visits_throws(let->operands[0], evaluator) &&
        dice_fold_let(let, expand_rows, &folding, evaluator) != ATTEMPT_UNSUITED)
        return folding.result;
    if (explorer->sites[let->id].ranks &&
        dice_rank_let(let, expand_rows, &folding, evaluator) != ATTEMPT_UNSUITED)
        return folding.result;
    const struct outcome_table *table = NULL;
    struct outcome_table *own = NULL;
    struct affine shift = IDENTITY;
    enum attempt result = find_representatives(&own, let, explorer);
    table = own;
    if (result == ATTEMPT_DONE && !table)
        result = find_shifted_table(&table, &own, &shift, let, expansion);
    if (result == ATTEMPT_DONE && !table) {
        result = find_table(&table, &own, let->operands[0], dice_evaluate, false, expansion);
        result = result == ATTEMPT_DONE ? dice_check_let(let, explorer) : result;
    }
    if (result == ATTEMPT_DONE)
        result = add_steps_over(expansion, let, table, shift);
    result = dice_finish_state(expansion, result, STATE_CHANCE, table ? table->weights : NULL);
    dice_free(own);
    return result;
}

/* ---- Sums and choices. ---- */

/* The first step takes the fixed terms as its reward. A term that can lead back comes last, so
 * that nothing in a chain has to wait for it. */
static enum attempt expand_sum(struct expansion *expansion, const struct node *sum) {
    struct explorer *explorer = expansion->explorer;
    struct evaluator *evaluator = explorer->evaluator;
    const struct affine map = expansion->map;
    struct value reward = map.reward;
    enum attempt result = ATTEMPT_DONE;
    size_t count = 0;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; result == ATTEMPT_DONE && i < sum->count; i++) {
            const struct node *term = sum->operands[i];
            if (round != term->random + has_trait(term, TRAIT_LOOPS, evaluator))
                continue;
            const bool added = i == 0 || sum->links[i].op == OP_ADD;
            struct graph_step step = {{reward, map.factor}, CHAIN_END};
            if (!compose(&step.map,
                         (struct affine){integer_value(0), integer_value(added ? 1 : -1)}, sum->at,
                         evaluator))
                return dice_finish_state(expansion, ATTEMPT_FAILED, STATE_SUM, NULL);
            result = follow(&step, term, explorer);
            reward = term->random ? integer_value(0) : step.map.reward;
            if (result == ATTEMPT_DONE && !is_number(step.map.reward))
                result = mismatched(explorer, MISMATCH_NOT_NUMBERS);
            if (term->random)
                add_step(explorer, step);
            count += term->random;
        }
    }
    return dice_finish_state(expansion, result, STATE_SUM, dice_equal_weights(explorer, count, 1));
}

static enum attempt expand_choice(struct expansion *expansion, const struct node *node) {
    struct evaluator *evaluator = expansion->explorer->evaluator;
    if (node->conditional)
        return done_if(FAULT(evaluator, node->at,
                             "an alternative has a 'given', so its mean would depend on what is "
                             "discarded; put the condition outside the choice, or use 'if'"));
    const bool listed = node->choice.among == AMONG_LISTED;
    const struct outcome_table *table =
        listed ? NULL : dice_alternatives_of(expansion->explorer, node);
    enum attempt result =
        table ? add_steps_over(expansion, node, table, IDENTITY) : done_if(listed);
    for (size_t i = 0; listed && result == ATTEMPT_DONE && i < node->count; i++)
        result = add_step_into(expansion, node->operands[i]);
    return dice_finish_state(expansion, result, node->choice.least ? STATE_LEAST : STATE_BEST,
                             NULL);
}

/* ---- Exploring. ---- */

static enum attempt expand_node(struct expansion *expansion, const struct node *node) {
    switch (expansion->explorer->sites[node->id].role) {
    case ROLE_LET:
        return expand_let(expansion, node);
    case ROLE_TEST:
        return expand_test(expansion, node);
    case ROLE_SUM:
        return expand_sum(expansion, node);
    case ROLE_CHOICE:
        return expand_choice(expansion, node);
    case ROLE_LOOP:
        return dice_expand_loop(expansion, node);
    default:
        return expand_leaf(expansion, node);
    }
}

/* The state of a call takes in the first roll of its body, unless other states can share that. */
static bool is_taken_in(const struct node *node, const struct node *body,
                        const struct explorer *explorer) {
    const enum role role = node && node->random ? explorer->sites[node->id].role : ROLE_CALL;
    return role != ROLE_CALL &&
           (node == body || (role <= ROLE_SUM && node->need_count >= body->need_count));
}

enum attempt dice_expand(struct explorer *explorer, uint32_t state) {
    if (explorer->graph.states[state].shape != 0)
        return ATTEMPT_DONE;
    const struct node *own = dice_enter_state(explorer, state);
    const struct node *node = own;
    struct expansion expansion = begin_state(explorer, state, own->need_count);
    expansion.is_call = explorer->sites[own->id].is_body;

    const enum attempt passed = pass_fixed(&node, &expansion.map, explorer);
    if (passed != ATTEMPT_DONE)
        return passed;
    return is_taken_in(node, own, explorer)
               ? expand_node(&expansion, node)
               : dice_finish_certain(&expansion, add_step_into(&expansion, node));
}

const struct node *dice_rolled_in(struct explorer *explorer, uint32_t state) {
    const struct node *own = dice_enter_state(explorer, state);
    const struct node *node = own;
    struct affine map = IDENTITY;
    if (pass_fixed(&node, &map, explorer) != ATTEMPT_DONE || !is_taken_in(node, own, explorer))
        return NULL;
    const enum role role = explorer->sites[node->id].role;
    return role == ROLE_LEAF   ? node
           : role == ROLE_LET  ? node->operands[0]
           : role == ROLE_TEST ? condition_of(node)
                               : NULL;
}
