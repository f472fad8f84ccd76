#include "model/gather.h"

#include "model/edit.h"
#include "model/sink.h"

/* Loops are quicker for two names, or for all three readings unless those make a drop. */
enum { FEWEST_NAMES = 3, MOST_NAMES = 16, MOST_VISITS_OF_BODY = 500 };

enum reading { READS_TOTAL = 1, READS_LOWEST = 2, READS_HIGHEST = 4, READS_ALL = 7 };

struct run {
    const struct node *lets[MOST_NAMES];
    size_t count;
    unsigned readings;
    size_t visits;
};

static bool needs_run(const struct node *node, const struct run *run) {
    for (size_t i = 0; i < run->count; i++)
        if (needs_slot(node, run->lets[i]->slot))
            return true;
    return false;
}

static bool is_name(const struct node *node, const struct run *run) {
    return node->kind == NODE_VARIABLE && needs_run(node, run);
}

/* What a chain reads of the throw if it has each name once, all joined alike; or else 0. */
static unsigned reading_in(const struct node *chain, const struct run *run) {
    if (chain->kind != NODE_CHAIN)
        return 0;
    unsigned names = 0;
    size_t count = 0;
    size_t subtracted = 0;
    for (size_t i = 0; i < chain->count; i++) {
        if (i > 0 && !is_sum(chain) && chain->links[i].op != chain->links[1].op)
            return 0;
        for (size_t k = 0; is_name(chain->operands[i], run) && k < run->count; k++)
            names |= (unsigned)(chain->operands[i]->slot == run->lets[k]->slot) << k;
        count += is_name(chain->operands[i], run);
        subtracted += is_name(chain->operands[i], run) && is_subtracted(chain, i);
    }
    if (count != run->count || names + 1 != 1U << count || subtracted % count != 0)
        return 0;
    const enum operation op = chain->links[1].op;
    return is_sum(chain)  ? READS_TOTAL
           : op == OP_MIN ? READS_LOWEST
           : op == OP_MAX ? READS_HIGHEST
                          : 0;
}

static bool uses_together(const struct node *node, struct run *run) {
    if (!needs_run(node, run))
        return true;
    const unsigned reading = reading_in(node, run);
    run->readings |= reading;
    bool together = node->count > 0 && ++run->visits <= MOST_VISITS_OF_BODY;
    for (size_t i = 0; together && i < node->count; i++)
        together =
            (reading && is_name(node->operands[i], run)) || uses_together(node->operands[i], run);
    return together;
}

static const struct node *read_throw(struct model *model, const struct node *throw,
                                     unsigned reading, const char *at) {
    if (reading != READS_TOTAL)
        throw =
            dice_model_add(model, &(struct node){.kind = NODE_KEEP,
                                                 .at = at,
                                                 OPERANDS(throw, dice_model_number(model, 1, at)),
                                                 .keep = {false, reading == READS_HIGHEST}});
    return dice_model_add(model, &(struct node){.kind = NODE_TOTAL, .at = at, OPERANDS(throw)});
}

/* In a chain, the reading takes the place of the first name. */
static const struct node *with_readings(struct model *model, const struct node *node,
                                        const struct run *run, const struct node *throw) {
    if (!needs_run(node, run))
        return node;
    const unsigned reading = reading_in(node, run);
    if (!reading) {
        for (size_t i = 0; i < node->count; i++)
            node = dice_with_operand(model, node, i,
                                     with_readings(model, node->operands[i], run, throw));
        return node;
    }
    struct links chain = {0};
    size_t names = 0;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *operand = node->operands[i];
        if (!is_name(operand, run))
            dice_append(&chain, node->links[i], with_readings(model, operand, run, throw));
        else if (names++ == 0)
            dice_append(&chain, node->links[i], read_throw(model, throw, reading, operand->at));
    }
    return dice_model_chain(model, chain);
}

static bool may_join(const struct node *let, const struct run *run) {
    const struct node *value = let->kind == NODE_LET ? let->operands[0] : NULL;
    return value && value->random && !value->is_throw && !value->conditional && is_bounded(value) &&
           dice_is_numeric(value) && !needs_run(value, run);
}

static bool is_one_throw(struct run *run) {
    run->readings = 0;
    run->visits = 0;
    const struct node *body = run->lets[run->count - 1]->operands[1];
    return !body->is_throw && !body->chooses && uses_together(body, run) &&
           run->readings > READS_TOTAL;
}

const struct node *dice_gather_lets(struct model *model, const struct node *let) {
    struct run run = {0};
    for (; run.count < MOST_NAMES && may_join(let, &run); let = let->operands[1])
        run.lets[run.count++] = let;
    while (run.count >= FEWEST_NAMES && !is_one_throw(&run))
        run.count--;
    if (run.count < FEWEST_NAMES)
        return NULL;
    const char *at = run.lets[0]->at;
    const struct node *values[MOST_NAMES];
    for (size_t i = 0; i < run.count; i++)
        values[i] = run.lets[i]->operands[0];
    const struct node *group = dice_model_add(
        model,
        &(struct node){.kind = NODE_GROUP, .at = at, .operands = values, .count = run.count});
    const struct node *name = dice_model_variable(model, model->slot_count++, group);
    const struct node *body =
        with_readings(model, run.lets[run.count - 1]->operands[1], &run, name);
    return (run.readings == READS_ALL ? dice_sink_let : dice_model_let)(model, name->slot, group,
                                                                        body);
}
