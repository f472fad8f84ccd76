/* Chooses the method for each kind of node, and remembers what will be asked again. */
#include <assert.h>

#include "eval/keys.h"
#include "eval/lists.h"
#include "eval/parts.h"
#include "eval/shared.h"
#include "eval/truncate.h"
#include "eval/underflow.h"

static struct evaluator fresh_evaluator(const struct model *model, const struct toolkit *toolkit) {
    return (struct evaluator){
        .model = model,
        .toolkit = toolkit,
        .truncation = {.tail_bits = INFINITY, .underflow_bits = FIRST_UNDERFLOW_BITS},
        .used = dice_alloc(model->node_count, sizeof(const struct method *)),
        .slots = dice_alloc(model->slot_count, sizeof(struct value)),
        .presets = dice_alloc(model->node_count, sizeof(struct preset))};
}

void dice_evaluator_init(struct evaluator *evaluator, const struct model *model,
                         const struct toolkit *toolkit, dice_context *context) {
    *evaluator = fresh_evaluator(model, toolkit);
    evaluator->explosions = dice_alloc(model->node_count, sizeof(mpq_ptr));
    evaluator->depth = context->depth;
    evaluator->work.context = context;
    dice_evaluator_resume(evaluator);
}

void dice_evaluator_resume(struct evaluator *evaluator) {
    dice_context *context = evaluator->work.context;
    const double held = evaluator->work.held;
    evaluator->final_method = context->method;
    context->method = DICE_METHOD_AUTO;
    dice_work_open(&evaluator->work, INFINITY, context);
    evaluator->work.held = held;
    evaluator->once_seconds = 0;
}

void dice_evaluator_pause(struct evaluator *evaluator) {
    evaluator->work.context->method = evaluator->final_method;
    dice_work_close(&evaluator->work);
}

void dice_forget(struct evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->memo_keys.count; i++)
        dice_pmf_release(evaluator->memos[i].pmf, evaluator);
    dice_store_free(&evaluator->memo_keys);
    evaluator->memo_bytes = 0;
}

static void free_results(struct evaluator *evaluator) {
    evaluator->toolkit->release(evaluator);

    dice_forget(evaluator);
    dice_store_free(&evaluator->store);
    dice_free(evaluator->used);
    dice_free(evaluator->memos);
    dice_free(evaluator->presets);
    dice_free(evaluator->kinds);
    dice_free(evaluator->slots);
}

void dice_evaluator_reset(struct evaluator *evaluator) {
    free_results(evaluator);
    const struct evaluator old = *evaluator;
    *evaluator = fresh_evaluator(old.model, old.toolkit);
    evaluator->explosions = old.explosions;
    evaluator->depth = old.depth;
    evaluator->final_method = old.final_method;
    evaluator->visiting = old.visiting;
    evaluator->work = old.work;
    evaluator->work.held = evaluator->work.error = 0;
    evaluator->work.uneven = evaluator->work.overflowed = false;
}

void dice_evaluator_free(struct evaluator *evaluator) {
    free_results(evaluator);
    for (size_t i = 0; i < evaluator->model->node_count; i++) {
        if (evaluator->explosions[i])
            mpq_clear(evaluator->explosions[i]);
        dice_free(evaluator->explosions[i]);
    }
    dice_free(evaluator->explosions);
    dice_evaluator_pause(evaluator);
}

bool dice_step(struct evaluator *evaluator, double seconds) {
    const double bytes = evaluator->store.bytes + evaluator->memo_keys.bytes;
    if (bytes == evaluator->store_bytes)
        return dice_work_spend(&evaluator->work, seconds);
    evaluator->work.held += bytes - evaluator->store_bytes;
    evaluator->store_bytes = bytes;
    return dice_work_afford(&evaluator->work, 0, 0) && dice_work_spend(&evaluator->work, seconds);
}

struct pmf *dice_continue_chain(struct pmf *pmf, const struct node *chain, size_t done,
                                struct evaluator *evaluator) {
    for (size_t i = done; pmf && i < chain->count; i++)
        pmf = dice_pmf_combine(pmf, chain->links[i],
                               dice_evaluate_rounded(chain->operands[i], evaluator), evaluator);
    return pmf;
}

static bool append_part(struct value *result, struct value tuple, struct value part,
                        const void *data, struct evaluator *evaluator) {
    (void)data;
    const struct list parts = items_of(&evaluator->store, tuple);
    struct item *items = dice_resize(NULL, parts.length + 1, sizeof *items);
    memcpy(items, parts.items, parts.length * sizeof *items);
    items[parts.length] = (struct item){part, 1};
    const bool ok = dice_tuple_of(result, items, parts.length + 1, evaluator);
    dice_free(items);
    return ok;
}

/* The parts are independent, so they tell how many tuples there will be. */
static struct pmf *evaluate_tuple(const struct node *tuple, struct evaluator *evaluator) {
    struct pmf **parts = dice_alloc(tuple->count, sizeof(struct pmf *));
    double rows = 1;
    double bits = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < tuple->count; i++) {
        parts[i] = dice_evaluate_rounded(tuple->operands[i], evaluator);
        ok = parts[i] != NULL;
        rows = ok ? repeats_within(rows, parts[i]->dist->length) : 0;
        bits += ok ? dist_bits(parts[i]->dist) : 0;
    }
    const double bytes =
        LIST_BYTES + TALLY_ENTRY_BYTES + (double)tuple->count * sizeof(struct item);
    struct pmf *pmf =
        ok && dice_work_afford(&evaluator->work, rows * (BRANCH_SECONDS + LIST_SECONDS),
                               rows * bytes + table_bytes(rows, bits))
            ? dice_pmf_certain(tuple_value(&evaluator->store, NULL, 0), evaluator)
            : NULL;
    for (size_t i = 0; i < tuple->count; i++)
        pmf = dice_pmf_pairs(pmf, parts[i], append_part, NULL, evaluator);
    dice_free((void *)parts);
    return pmf;
}

static bool unary(struct value *result, struct value value, const void *node,
                  struct evaluator *evaluator) {
    return dice_operate_on(result, node, value, evaluator);
}

static struct pmf *evaluate_unary(const struct node *node, struct evaluator *evaluator) {
    struct pmf *pmf = dice_evaluate_rounded(node->operands[0], evaluator);
    if (!pmf || node->kind != NODE_NEGATE || pmf->boxed || pmf->kept ||
        dist_min(pmf->dist) == INT64_MIN)
        return dice_pmf_map(pmf, unary, node, evaluator);
    return succeeding(pmf,
                      dice_pmf_of_numbers(dice_dist_negate(pmf->dist, &evaluator->work), evaluator),
                      evaluator);
}

static bool read_throw(struct value *result, struct value throw, const void *node,
                       struct evaluator *evaluator) {
    return dice_read_throw(result, node, throw, evaluator);
}

static struct pmf *read_each_throw(const struct node *node, struct evaluator *evaluator) {
    return dice_pmf_map(dice_evaluate(node->operands[0], evaluator), read_throw, node, evaluator);
}

static struct pmf *evaluate_call(const struct node *call, struct evaluator *evaluator) {
    if (call->definition->cycle)
        return NO_PMF(evaluator, call->at,
                      "the outcome of '%s' has no bound, which this roll needs; give it one, as "
                      "in min(..., 100)",
                      call->definition->name);
    if (!dice_pass_arguments(call, evaluator))
        return NULL;
    /* A definition may be used from many places. */
    const size_t varying = evaluator->varying;
    evaluator->varying = SIZE_MAX;
    struct pmf *pmf = dice_evaluate_rounded(call->definition->body, evaluator);
    evaluator->varying = varying;
    return pmf;
}

/* The rule that defines each kind of node. */
static struct pmf *evaluate_directly(const struct node *node, struct evaluator *evaluator) {
    switch (node->kind) {
    case NODE_TUPLE:
        return evaluate_tuple(node, evaluator);
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
        return evaluate_unary(node, evaluator);
    case NODE_CHAIN:
        return dice_continue_chain(dice_evaluate_rounded(node->operands[0], evaluator), node, 1,
                                   evaluator);
    case NODE_MOMENT:
        return dice_evaluate_moment(node, evaluator);
    case NODE_LET:
        return dice_evaluate_let(node, evaluator);
    case NODE_IF:
        return dice_evaluate_if(node, evaluator);
    case NODE_GIVEN:
        return dice_evaluate_given(node, evaluator);
    case NODE_CALL:
        return evaluate_call(node, evaluator);
    case NODE_BEST:
        return NO_PMF(evaluator, node->at, "a choice cannot be made in this part of a roll");
    case NODE_DIE:
    case NODE_FACES:
    case NODE_REROLL_ONCE:
    case NODE_REROLL:
    case NODE_EXPLODE:
        return dice_evaluate_die(node, evaluator);
    case NODE_BINOMIAL:
    case NODE_HYPERGEOMETRIC:
        return dice_evaluate_named(node, evaluator);
    case NODE_NEGBINOMIAL:
        return dice_evaluate_wait(node, evaluator);
    case NODE_COPIES:
    case NODE_GROUP:
    case NODE_POOL:
    case NODE_DRAW:
    case NODE_WITHOUT:
    case NODE_EACH:
        return dice_enumerate(node, evaluator);
    case NODE_SEQUENCE:
    case NODE_SHUFFLE:
        return dice_every_order(node, evaluator);
    default:
        assert(is_form(node) || is_reading(node) || reads_tuple(node)); /* no other is random */
        return (reads_tuple(node) ? dice_read_each_tuple : read_each_throw)(node, evaluator);
    }
}

static struct pmf *evaluate_by_method(const struct node *node, struct evaluator *evaluator) {
    if (!dice_step(evaluator, RANDOM_NODE_SECONDS))
        return NULL;
    const struct toolkit *toolkit = evaluator->toolkit;
    for (size_t i = 0; i < toolkit->method_count; i++) {
        const struct method *method = &toolkit->methods[i];
        struct pmf *pmf = NULL;
        if (method->applies(node, evaluator) &&
            method->run(&pmf, node, evaluator) != ATTEMPT_UNSUITED) {
            evaluator->used[node->id] = method;
            return pmf;
        }
    }
    evaluator->used[node->id] = NULL;
    return evaluate_directly(node, evaluator);
}

static struct pmf *evaluate_anew(const struct node *node, struct evaluator *evaluator) {
    struct pmf *pmf = evaluator->work.context->shared_parts
                          ? dice_evaluate_shared(node, evaluate_by_method, evaluator)
                          : evaluate_by_method(node, evaluator);
    return node == evaluator->model->root ? pmf : dice_underflow(pmf, evaluator);
}

/* The place in the memo for the node with the present values of its slots, and these bits. */
static struct memo *memo_for(const struct node *node, struct evaluator *evaluator) {
    const size_t known = evaluator->memo_keys.count;
    const size_t index =
        dice_add_node_key(&evaluator->memo_keys, node, evaluator->work.bits, evaluator);
    if (index == known) {
        evaluator->memos = dice_reserve(evaluator->memos, known + 1, sizeof(struct memo));
        evaluator->memos[index] = (struct memo){0};
    }
    return &evaluator->memos[index];
}

bool dice_is_remembered(const struct node *node, struct evaluator *evaluator) {
    return memo_for(node, evaluator)->pmf != NULL;
}

double dice_memo_room(const struct evaluator *evaluator) {
    return fmin(MEMO_SHARE * evaluator->work.context->limits.memory, MEMO_MOST_BYTES);
}

static struct pmf *evaluate_once(const struct node *node, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const struct memo known = *memo_for(node, evaluator);
    if (known.pmf) {
        dice_work_round(work, known.error / 2);
        return dice_step(evaluator, BRANCH_SECONDS) ? shared(known.pmf) : NULL;
    }

    const double earlier_error = dice_start_repeated(work);
    const size_t varying = evaluator->varying;
    const double repeats = work->repeats;
    const double others = work->spent - evaluator->once_seconds;
    evaluator->varying = node->need_count;
    work->repeats = 1;
    struct pmf *pmf = evaluate_anew(node, evaluator);
    const double error = dice_end_repeated(work, earlier_error, 1);
    evaluator->varying = varying;
    work->repeats = repeats;
    if (node->need_count == 0)
        evaluator->once_seconds = work->spent - others;
    if (!pmf)
        return NULL;

    if (evaluator->memo_bytes + evaluator->memo_keys.bytes > dice_memo_room(evaluator))
        dice_forget(evaluator);
    struct memo *memo = memo_for(node, evaluator);
    *memo = (struct memo){succeeding(memo->pmf, shared(pmf), evaluator), error};
    evaluator->memo_bytes += pmf->bytes;
    return pmf;
}

bool dice_moment_of(struct value *value, const struct node *node, struct evaluator *evaluator) {
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    struct pmf *certain = evaluate_once(node, evaluator);
    evaluator->work.bits = bits;
    if (certain)
        *value = dice_pmf_value(certain, 0, evaluator);
    dice_pmf_release(certain, evaluator);
    return certain != NULL;
}

struct pmf *dice_evaluate_rounded(const struct node *node, struct evaluator *evaluator) {
    struct value value;
    if (!node->random)
        return dice_value_of(&value, node, evaluator) ? dice_pmf_certain(value, evaluator) : NULL;
    /* A plan probes the parts before the whole. */
    const bool recurs =
        node->need_count < evaluator->varying || (evaluator->is_planning && node->need_count == 0);
    struct pmf *pmf = recurs ? evaluate_once(node, evaluator) : evaluate_anew(node, evaluator);
    return pmf ? pmf : fault_at(evaluator, node->at);
}

struct pmf *dice_evaluate(const struct node *node, struct evaluator *evaluator) {
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    struct pmf *pmf = dice_evaluate_rounded(node, evaluator);
    evaluator->work.bits = bits;
    return pmf;
}

static struct pmf *as_integers(struct pmf *pmf, const struct node *node, const char *what,
                               struct evaluator *evaluator) {
    for (size_t row = 0; pmf && pmf->boxed && row < pmf->dist->length; row++)
        if (!dice_check_integer(dice_pmf_value(pmf, row, evaluator), what, node->at, evaluator))
            return succeeding(pmf, NULL, evaluator);
    return pmf;
}

struct pmf *dice_evaluate_integers(const struct node *node, const char *what,
                                   struct evaluator *evaluator) {
    return as_integers(dice_evaluate(node, evaluator), node, what, evaluator);
}

struct pmf *dice_evaluate_count(const struct node *node, struct evaluator *evaluator) {
    return dice_as_count(dice_evaluate(node, evaluator), node, evaluator);
}

struct pmf *dice_as_count(struct pmf *pmf, const struct node *node, struct evaluator *evaluator) {
    struct pmf *count = as_integers(pmf, node, "the number of dice", evaluator);
    if (!count || count->dist->length == 0 || dist_min(count->dist) >= 0)
        return count;
    dice_pmf_release(count, evaluator);
    return NO_PMF(evaluator, node->at, NEGATIVE_COUNT);
}
