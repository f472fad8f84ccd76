/* Runs a node symbolically. A part that shares no unbounded name with the rest is solved on its
 * own, and is then one variable. */
#include "eval/parts.h"
#include "eval/truncate.h"
#include "phase/symbolic.h"

/* More dice than this make too many states. */
enum { MOST_RANKED = 1000 };

static struct symbolic_throw throw_of(struct run *run, const struct node *node);

/* ---- Slots. ---- */

static struct value value_of_throw(struct run *run, struct symbolic_throw throw) {
    struct item *items = dice_run_alloc(run, throw.length, sizeof *items);
    for (size_t i = 0; i < throw.length; i++) {
        const int64_t count = dice_form_value(run, throw.entries[i].count).id;
        if (count < 0 && run->status == RUNNING)
            run->status = DISCARDED;
        if (count > 0)
            items[i] = (struct item){dice_form_value(run, throw.entries[i].value), (uint64_t)count};
    }
    return dice_throw_of(&run->session->evaluator->store, items,
                         run->status == RUNNING ? throw.length : 0);
}

bool dice_run_fill(struct run *run, const struct node *node) {
    for (size_t i = 0; i < node->need_count; i++) {
        struct binding *binding = &run->bindings[node->needs[i]];
        if (binding->symbolic)
            run->session->evaluator->slots[node->needs[i]] =
                binding->is_throw ? value_of_throw(run, binding->throw)
                                  : dice_form_value(run, binding->form);
        binding->symbolic = false;
    }
    return run->status == RUNNING;
}

static void bind_form(struct run *run, size_t slot, struct form form) {
    run->bindings[slot] = (struct binding){.symbolic = !is_constant(form), .form = form};
    run->session->evaluator->slots[slot] = form.constant;
}

struct binding dice_run_binding(struct run *run, const struct node *node) {
    struct binding binding = {.symbolic = true, .is_throw = node->is_throw};
    if (node->is_throw)
        binding.throw = throw_of(run, node);
    else
        binding.form = form_of(run, node);
    return binding;
}

void dice_run_bind(struct run *run, size_t slot, struct binding binding) {
    if (binding.is_throw)
        run->bindings[slot] = binding;
    else
        bind_form(run, slot, binding.form);
}

static bool is_met(struct run *run, const struct node *condition) {
    return dice_form_compares(run, form_of(run, condition), OP_UNEQUAL, whole_form(0));
}

const struct node *dice_run_pass(struct run *run, const struct node *node) {
    const struct node *const *operands = node->operands;
    if (node->kind == NODE_LET) {
        dice_run_bind(run, node->slot, dice_run_binding(run, operands[0]));
        return operands[1];
    }
    if (node->kind == NODE_IF)
        return operands[is_met(run, operands[0]) ? 1 : 2];
    if (node->kind == NODE_GIVEN) {
        if (!is_met(run, operands[1]) && run->status == RUNNING)
            run->status = DISCARDED;
        return operands[0];
    }
    if (node->kind != NODE_CALL || node->definition->cycle)
        return NULL;
    struct binding *arguments = dice_run_alloc(run, node->count, sizeof *arguments);
    for (size_t i = 0; i < node->count; i++)
        arguments[i] = dice_run_binding(run, operands[i]);
    for (size_t i = 0; i < node->count; i++)
        dice_run_bind(run, node->definition->first_slot + i, arguments[i]);
    return node->definition->body;
}

/* ---- Variables, each made once. ---- */

/* NULL if the run has stopped. */
static const struct solution *solved(struct run *run, const struct node *node) {
    struct solution *solution = NULL;
    return dice_run_fill(run, node) &&
                   dice_run_check(run, dice_solution_of(&solution, node, run->session))
               ? solution
               : NULL;
}

static struct form roll_scalar(struct run *run, const struct variable *variable) {
    if (!goes_on(run, variable))
        return whole_form(0);
    return dice_form_of_channel(run, dice_run_roll(run, variable),
                                dice_number_value(&run->session->evaluator->store, variable->step));
}

/* Takes each row in turn. */
static struct value roll_pmf(struct run *run, const struct pmf *pmf) {
    const struct dist *dist = pmf->dist;
    if (dist->length == 0) {
        run->status = DISCARDED;
        return integer_value(0);
    }
    const size_t row = dice_run_choose(run, dist->length);
    mpq_t chance;
    mpq_init(chance);
    set_fraction(chance, dist->weights[row], dist->total);
    if (pmf->kept)
        mpq_mul(chance, chance, pmf->kept);
    mpq_mul(run->piece.weight, run->piece.weight, chance);
    mpq_clear(chance);
    return dice_pmf_value(pmf, row, run->session->evaluator);
}

static struct form roll(struct run *run, const struct solution *solution) {
    if (!solution)
        return whole_form(0);
    return solution->variable && (!solution->pmf || solution->pmf->dist->length > 1)
               ? roll_scalar(run, solution->variable)
               : constant_form(roll_pmf(run, solution->pmf));
}

/* So many copies of a die as the node's first operand says; NULL if the run has stopped. */
static const struct variable *copies_of(struct run *run, const struct node *node, enum role role,
                                        const struct variable *die) {
    const struct solution *counted =
        suits(run, !node->chooses) ? solved(run, node->operands[0]) : NULL;
    struct solution *copies = dice_solution_for(run->session, node, role);
    if (!counted || copies->variable)
        return copies->variable;
    const struct variable *count = counted->variable;
    if (!suits(run, count && count->classes.live[CHAIN_START] && is_whole(count->step) &&
                        count->range.low >= 0 &&
                        mpq_get_d(count->step) * fmax(1, count->range.low) < MOST_REWARD &&
                        (range_is_point(count->range) || mpq_cmp_ui(die->weight, 1, 1) == 0)))
        return NULL;
    copies->variable = dice_variable_repeated(count, die, run->session->evaluator);
    goes_on(run, copies->variable);
    return copies->variable;
}

static struct form wait_of(struct run *run, const struct node *wait) {
    struct evaluator *evaluator = run->session->evaluator;
    if (!dice_run_fill(run, wait))
        return whole_form(0);
    struct solution *trial = dice_solution_for(run->session, wait, TRIAL);
    uint64_t successes = 0;
    mpq_t p;
    mpq_init(p);
    if (!trial->variable && goes_on(run, dice_wait_of(&successes, p, wait, evaluator)) &&
        successes > 0) {
        struct dist *parts[] = {dice_dist_new(1), dice_dist_new(1)};
        mpz_sub(mpq_denref(p), mpq_denref(p), mpq_numref(p));
        dice_dist_push(parts[0], 1, mpq_numref(p));
        dice_dist_push(parts[1], 1, mpq_denref(p));
        trial->variable = dice_variable_of_die(parts[0], parts[1], false, evaluator);
        goes_on(run, trial->variable);
        dice_dist_free(parts[0]);
        dice_dist_free(parts[1]);
    }
    mpq_clear(p);
    return trial->variable ? roll_scalar(run, copies_of(run, wait, TRIALS, trial->variable))
                           : whole_form(0);
}

/* ---- Making throws. ---- */

static struct symbolic_throw new_throw(struct run *run, size_t length, bool sorted) {
    return (struct symbolic_throw){dice_run_alloc(run, length, sizeof(struct entry)), length,
                                   sorted};
}

static struct symbolic_throw throw_of_value(struct run *run, struct value value) {
    const struct list list = run->status == RUNNING
                                 ? items_of(&run->session->evaluator->store, value)
                                 : (struct list){0};
    struct symbolic_throw throw = new_throw(run, list.length, true);
    for (size_t i = 0; i < list.length; i++)
        throw.entries[i] = (struct entry){constant_form(list.items[i].value),
                                          whole_form((int64_t)list.items[i].count)};
    return throw;
}

/* A die with finitely many faces, and its extra rolls if it has `again`. A channel counts each
 * face. `copies` is NULL for a single die. */
static struct symbolic_throw throw_of_faces(struct run *run, const struct node *copies,
                                            const struct node *die, const struct pmf *last,
                                            const struct pmf *again) {
    struct evaluator *evaluator = run->session->evaluator;
    struct solution *faces = dice_solution_for(run->session, die, FACES);
    if (suits(run, !last->kept && !die->chooses) && !faces->variable)
        faces->variable =
            dice_variable_of_die(last->dist, again ? again->dist : NULL, true, evaluator);
    const struct variable *variable = faces->variable;
    if (goes_on(run, variable) && copies)
        variable = copies_of(run, copies, COPIES_OF_FACES, variable);
    if (run->status != RUNNING || !variable)
        return new_throw(run, 0, true);
    const uint64_t first = dice_run_roll(run, variable);
    struct symbolic_throw throw = new_throw(run, variable->symbols, false);
    const size_t stopping = last->dist->length;
    for (size_t i = 0; i < throw.length; i++) {
        const struct pmf *part = i < stopping ? last : again;
        throw.entries[i] = (struct entry){
            constant_form(dice_pmf_value(part, i < stopping ? i : i - stopping, evaluator)),
            dice_form_of_channel(run, first + i, integer_value(1))};
    }
    return throw;
}

static struct symbolic_throw throw_of_explosion(struct run *run, const struct node *copies,
                                                const struct node *explode) {
    struct evaluator *evaluator = run->session->evaluator;
    struct pmf *last = NULL;
    struct pmf *again = NULL;
    const bool ok =
        dice_run_fill(run, copies ? copies : explode) &&
        suits(run, must_stop(explode, evaluator) && !is_open(explode->operands[0], evaluator)) &&
        goes_on(run, dice_explosion_pmfs(&last, &again, explode, evaluator));
    const struct symbolic_throw throw =
        ok ? throw_of_faces(run, copies, explode, last, again) : new_throw(run, 0, true);
    dice_pmf_release(last, evaluator);
    dice_pmf_release(again, evaluator);
    return throw;
}

/* Independent dice that are plain values. */
struct dice_list {
    const struct variable *each[MOST_RANKED];
    size_t count;
};

/* False unless the throw is made of such dice, in fixed numbers, that have least outcomes. */
static bool list_dice(struct dice_list *dice, struct run *run, const struct node *node) {
    uint64_t copies = 1;
    if (node->kind == NODE_POOL || node->kind == NODE_GROUP) {
        bool listed = true;
        for (size_t i = 0; listed && i < node->count; i++)
            listed = list_dice(dice, run, node->operands[i]);
        return listed;
    }
    if (node->is_throw) {
        if (node->kind != NODE_COPIES || node->operands[0]->random ||
            explodes_apart(node->operands[1]) ||
            !goes_on(run, number_of_copies(&copies, node, run->session->evaluator)))
            return false;
        node = node->operands[1];
    }
    const struct solution *die = solved(run, node);
    if (!die || !die->variable || isinf(die->variable->range.low) ||
        !die->variable->classes.live[CHAIN_START] || copies > MOST_RANKED - dice->count ||
        fraction_bits(die->variable->step) > 20)
        return false;
    while (copies-- > 0)
        dice->each[dice->count++] = die->variable;
    return true;
}

/* The order statistics of such a throw, if one of its dice is unbounded; otherwise false. */
static bool rank(struct symbolic_throw *throw, struct run *run, const struct node *node) {
    struct evaluator *evaluator = run->session->evaluator;
    if (!is_filled(run, node) || node->chooses)
        return false;
    struct solution *ranks = dice_solution_for(run->session, node, RANKS);
    if (!ranks->made) {
        struct dice_list *dice = dice_run_alloc(run, 1, sizeof *dice);
        bool unbounded = false;
        const bool listed = list_dice(dice, run, node);
        for (size_t i = 0; listed && i < dice->count; i++)
            unbounded |= isinf(dice->each[i]->range.high) != 0;
        mpq_t least;
        mpq_init(least);
        ranks->variable =
            unbounded ? dice_variable_ranked(least, dice->each, dice->count, evaluator) : NULL;
        goes_on(run, ranks->variable || !unbounded);
        ranks->least = dice_number_value(&evaluator->store, least);
        ranks->made = true;
        mpq_clear(least);
    }
    if (!ranks->variable)
        return false;
    const size_t count = ranks->variable->symbols;
    const uint64_t first = dice_run_roll(run, ranks->variable);
    const struct value step = dice_number_value(&evaluator->store, ranks->variable->step);
    struct form value = constant_form(ranks->least);
    *throw = new_throw(run, count, true);
    for (size_t i = 0; i < count; i++) {
        value = dice_form_apply(run, value, OP_ADD,
                                dice_form_of_channel(run, first + count - 1 - i, step));
        throw->entries[i] = (struct entry){value, whole_form(1)};
    }
    return true;
}

static struct symbolic_throw throw_of_copies(struct run *run, const struct node *copies) {
    const struct node *one = copies->operands[1];
    if (explodes_apart(one))
        return throw_of_explosion(run, copies, one);
    const struct solution *die = dice_run_fill(run, copies) ? solved(run, one) : NULL;
    if (die && die->pmf)
        return throw_of_faces(run, copies, one, die->pmf, NULL);
    struct symbolic_throw throw;
    if (rank(&throw, run, copies))
        return throw;
    const struct value count = dice_form_value(run, form_of(run, copies->operands[0]));
    const bool few =
        suits(run, count.kind == VALUE_INTEGER && count.id >= 0 && count.id <= MOST_RANKED);
    throw = new_throw(run, few ? to_size(count.id) : 0, false);
    for (size_t i = 0; i < throw.length; i++)
        throw.entries[i] = (struct entry){form_of(run, one), whole_form(1)};
    return throw;
}

/* For NODE_GROUP and NODE_POOL. */
static struct symbolic_throw throw_of_members(struct run *run, const struct node *node) {
    struct symbolic_throw all = {0};
    if (rank(&all, run, node))
        return all;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *member = node->operands[i];
        struct entry one = {member->is_throw ? whole_form(0) : form_of(run, member), whole_form(1)};
        const struct symbolic_throw part =
            member->is_throw ? throw_of(run, member) : (struct symbolic_throw){&one, 1, true};
        const struct symbolic_throw before = all;
        all = new_throw(run, before.length + part.length, false);
        for (size_t j = 0; j < all.length; j++)
            all.entries[j] =
                j < before.length ? before.entries[j] : part.entries[j - before.length];
    }
    return all;
}

/* ---- Reading throws. ---- */

static struct symbolic_throw copied(struct run *run, struct symbolic_throw throw) {
    const struct symbolic_throw copy = new_throw(run, throw.length, throw.sorted);
    for (size_t i = 0; i < throw.length; i++)
        copy.entries[i] = throw.entries[i];
    return copy;
}

/* By insertion, so that faces that are nearly in order take few comparisons. */
static struct symbolic_throw sorted(struct run *run, struct symbolic_throw throw) {
    throw = copied(run, throw);
    for (size_t i = 1; !throw.sorted && run->status == RUNNING && i < throw.length; i++) {
        const struct entry entry = throw.entries[i];
        size_t j = i;
        for (;
             j > 0 && dice_form_compares(run, throw.entries[j - 1].value, OP_GREATER, entry.value);
             j--)
            throw.entries[j] = throw.entries[j - 1];
        throw.entries[j] = entry;
        goes_on(run, dice_step(run->session->evaluator, (double)(i - j) * 2 * ITEM_SECONDS));
    }
    throw.sorted = true;
    return throw;
}

static struct symbolic_throw kept(struct run *run, struct symbolic_throw throw, bool drops,
                                  bool highest, struct form left) {
    throw = sorted(run, throw);
    for (size_t i = 0; run->status == RUNNING && i < throw.length; i++) {
        struct form *count = &throw.entries[highest ? throw.length - 1 - i : i].count;
        const struct form named = dice_form_apply(run, *count, OP_MIN, left);
        left = dice_form_apply(run, left, OP_SUBTRACT, named);
        *count = drops ? dice_form_apply(run, *count, OP_SUBTRACT, named) : named;
    }
    return throw;
}

static bool passes(struct run *run, struct form value, const struct node *test) {
    if (test->count == 0)
        return is_true(dice_form_apply(run, value, OP_MODULO, whole_form(2)).constant) ==
                   (test->test.kind == TEST_ODD) &&
               suits(run, !is_true(dice_form_apply(run, value, OP_MODULO, whole_form(1)).constant));
    const bool between = test->test.kind == TEST_RANGE;
    return dice_form_compares(run, value, between ? OP_AT_LEAST : test->test.comparison,
                              form_of(run, test->operands[0])) &&
           (!between ||
            dice_form_compares(run, value, OP_AT_MOST, form_of(run, test->operands[1])));
}

static bool is_absent(struct entry entry) {
    return is_constant(entry.count) && !is_true(entry.count.constant);
}

/* What a NODE_COUNT adds up, or else the total. */
static struct form total_of(struct run *run, struct symbolic_throw throw,
                            const struct node *count) {
    struct form *parts = dice_run_alloc(run, throw.length, sizeof *parts);
    size_t length = 0;
    for (size_t i = 0; run->status == RUNNING && i < throw.length; i++) {
        const struct entry entry = throw.entries[i];
        if (is_absent(entry))
            continue;
        int64_t score = !count || count->count < 2 || passes(run, entry.value, count->operands[1]);
        score -= count && count->count > 2 && passes(run, entry.value, count->operands[2]);
        parts[length++] =
            dice_form_apply(run, count ? whole_form(score) : entry.value, OP_MULTIPLY, entry.count);
    }
    return dice_form_sum(run, parts, length);
}

static struct form product_of(struct run *run, struct symbolic_throw throw) {
    struct form product = whole_form(1);
    for (size_t i = 0; i < throw.length; i++) {
        const struct entry entry = throw.entries[i];
        const bool is_zero =
            is_constant(entry.value) && same_value(entry.value.constant, integer_value(0));
        const struct form factor = is_zero
                                       ? dice_form_apply(run, entry.count, OP_EQUAL, whole_form(0))
                                       : dice_form_apply(run, entry.value, OP_POWER, entry.count);
        product = dice_form_apply(run, product, OP_MULTIPLY, factor);
    }
    return product;
}

/* For NODE_ONLY and NODE_EACH. */
static struct symbolic_throw mapped(struct run *run, const struct node *node) {
    struct symbolic_throw throw = copied(run, throw_of(run, node->operands[0]));
    throw.sorted &= node->kind == NODE_ONLY;
    for (size_t i = 0; run->status == RUNNING && i < throw.length; i++) {
        struct entry *entry = &throw.entries[i];
        if (is_absent(*entry))
            continue;
        if (node->kind == NODE_ONLY) {
            entry->count =
                passes(run, entry->value, node->operands[1]) ? entry->count : whole_form(0);
        } else if (suits(run, !node->operands[1]->random ||
                                  (is_constant(entry->count) && entry->count.constant.id == 1))) {
            bind_form(run, node->slot, entry->value);
            entry->value = form_of(run, node->operands[1]);
        }
    }
    return throw;
}

static struct symbolic_throw distinct(struct run *run, struct symbolic_throw throw) {
    throw = sorted(run, throw);
    const struct entry *last = NULL;
    for (size_t i = 0; run->status == RUNNING && i < throw.length; i++) {
        struct entry *entry = &throw.entries[i];
        const bool is_new =
            (!last || dice_form_compares(run, last->value, OP_LESS, entry->value)) &&
            dice_form_compares(run, entry->count, OP_GREATER, whole_form(0));
        entry->count = whole_form(is_new);
        last = is_new ? entry : last;
    }
    return throw;
}

/* A form or a reading with no rule of its own, of a throw that is bounded. */
static struct value read_whole(struct run *run, const struct node *node,
                               struct symbolic_throw throw) {
    const struct value input = value_of_throw(run, throw);
    struct value result = integer_value(0);
    if (run->status == RUNNING && (node->count == 1 || dice_run_fill(run, node->operands[1])))
        goes_on(run, dice_read_throw(&result, node, input, run->session->evaluator));
    return result;
}

/* Any bounded node, as the evaluator finds it. */
static struct value evaluate_whole(struct run *run, const struct node *node) {
    struct evaluator *evaluator = run->session->evaluator;
    if (!suits(run, !is_open(node, evaluator)) || !dice_run_fill(run, node))
        return integer_value(0);
    struct solution *whole = dice_solution_for(run->session, node, WHOLE);
    if (!whole->pmf)
        whole->pmf = dice_evaluate(node, evaluator);
    return goes_on(run, whole->pmf) ? roll_pmf(run, whole->pmf) : integer_value(0);
}

static struct form amount_of(struct run *run, const struct node *node, int64_t least) {
    const struct form amount = form_of(run, node);
    suits(run, dice_form_compares(run, amount, OP_AT_LEAST, whole_form(least)) &&
                   !is_true(dice_form_apply(run, amount, OP_MODULO, whole_form(1)).constant));
    return amount;
}

static struct symbolic_throw throw_of(struct run *run, const struct node *node) {
    const struct evaluator *evaluator = run->session->evaluator;
    if (run->status != RUNNING)
        return new_throw(run, 0, true);
    const struct node *inner = dice_run_pass(run, node);
    if (inner)
        return throw_of(run, inner);
    struct symbolic_throw input;
    switch (node->kind) {
    case NODE_VARIABLE:
        return run->bindings[node->slot].symbolic
                   ? run->bindings[node->slot].throw
                   : throw_of_value(run, evaluator->slots[node->slot]);
    case NODE_COPIES:
        return is_open(node, evaluator) || !explodes_apart(node->operands[1])
                   ? throw_of_copies(run, node)
                   : throw_of_value(run, evaluate_whole(run, node));
    case NODE_GROUP:
    case NODE_POOL:
        return throw_of_members(run, node);
    case NODE_KEEP:
        input = throw_of(run, node->operands[0]);
        return kept(run, input, node->keep.drops, node->keep.highest,
                    amount_of(run, node->operands[1], 0));
    case NODE_ONLY:
    case NODE_EACH:
        return mapped(run, node);
    case NODE_DISTINCT:
        return distinct(run, throw_of(run, node->operands[0]));
    case NODE_SETS:
    case NODE_MATCHED:
        return throw_of_value(run, read_whole(run, node, throw_of(run, node->operands[0])));
    default:
        return throw_of_value(run, evaluate_whole(run, node));
    }
}

/* ---- Plain values. ---- */

/* Each extra roll of a die that penetrates counts one less. */
static struct form form_of_explosion(struct run *run, const struct node *explode) {
    const struct symbolic_throw rolls = throw_of_explosion(run, NULL, explode);
    const struct form less = whole_form(explode->explosion.penetrates);
    for (size_t i = 0; i < rolls.length; i++)
        rolls.entries[i].value = dice_form_apply(run, rolls.entries[i].value, OP_SUBTRACT, less);
    return dice_form_apply(run, total_of(run, rolls, NULL), OP_ADD, less);
}

/* A total needs no order, so its dice are simply run one after another. */
static struct form form_of_total(struct run *run, const struct node *throw) {
    if (throw->kind == NODE_POOL || throw->kind == NODE_GROUP) {
        struct form *parts = dice_run_alloc(run, throw->count, sizeof *parts);
        for (size_t i = 0; i < throw->count; i++)
            parts[i] =
                (throw->kind == NODE_POOL ? form_of_total : form_of)(run, throw->operands[i]);
        return dice_form_sum(run, parts, throw->count);
    }
    if (throw->kind != NODE_COPIES || !is_open(throw, run->session->evaluator) ||
        explodes_apart(throw->operands[1]))
        return total_of(run, throw_of(run, throw), NULL);
    const struct solution *die = dice_run_fill(run, throw) ? solved(run, throw->operands[1]) : NULL;
    return die && suits(run, die->variable)
               ? roll_scalar(run, copies_of(run, throw, TOTAL_OF_COPIES, die->variable))
               : whole_form(0);
}

static struct form form_of_nth(struct run *run, const struct node *nth) {
    const struct symbolic_throw throw = throw_of(run, nth->operands[0]);
    const struct form above =
        dice_form_apply(run, amount_of(run, nth->operands[1], 1), OP_SUBTRACT, whole_form(1));
    return total_of(run, kept(run, kept(run, throw, true, true, above), false, true, whole_form(1)),
                    NULL);
}

static struct form form_of_tuple(struct run *run, const struct node *tuple) {
    struct item *parts = dice_run_alloc(run, tuple->count, sizeof *parts);
    for (size_t i = 0; i < tuple->count; i++)
        parts[i] = (struct item){dice_form_value(run, form_of(run, tuple->operands[i])), 1};
    struct value value = integer_value(0);
    if (run->status == RUNNING)
        goes_on(run, dice_tuple_of(&value, parts, tuple->count, run->session->evaluator));
    return constant_form(value);
}

static struct form form_of_parts(struct run *run, const struct node *node) {
    const struct node *const *operands = node->operands;
    struct form form;
    switch (node->kind) {
    case NODE_VARIABLE:
        return run->bindings[node->slot].form;
    case NODE_NEGATE:
        return dice_form_apply(run, form_of(run, operands[0]), OP_MULTIPLY, whole_form(-1));
    case NODE_NOT:
        return whole_form(!is_met(run, operands[0]));
    case NODE_ABS:
        form = form_of(run, operands[0]);
        return dice_form_apply(run, form, OP_MAX,
                               dice_form_apply(run, form, OP_MULTIPLY, whole_form(-1)));
    case NODE_TUPLE:
        return form_of_tuple(run, node);
    case NODE_EXPLODE:
        return form_of_explosion(run, node);
    case NODE_NEGBINOMIAL:
        return wait_of(run, node);
    case NODE_TOTAL:
        return form_of_total(run, operands[0]);
    case NODE_COUNT:
        return total_of(run, throw_of(run, operands[0]), node);
    case NODE_NTH:
        return form_of_nth(run, node);
    case NODE_STRAIGHT:
        return constant_form(read_whole(run, node, distinct(run, throw_of(run, operands[0]))));
    case NODE_PRODUCT:
        return product_of(run, throw_of(run, operands[0]));
    case NODE_SORTED:
        return constant_form(read_whole(run, node, throw_of(run, operands[0])));
    default:
        return suits(run, !is_open(node, run->session->evaluator)) ? roll(run, solved(run, node))
                                                                   : whole_form(0);
    }
}

/* Each operand that is only added is a term, if the chain is. */
static struct form form_of_chain(struct run *run, const struct node *chain, bool is_term) {
    for (size_t i = 1; i < chain->count; i++)
        is_term &= adds_or_subtracts(chain->links[i].op);
    struct form form = dice_run_node(run, chain->operands[0], is_term);
    for (size_t i = 1; i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        form = dice_form_apply(run, form, op,
                               dice_run_node(run, chain->operands[i], is_term && op == OP_ADD));
    }
    return form;
}

struct form dice_run_node(struct run *run, const struct node *node, bool is_term) {
    struct evaluator *evaluator = run->session->evaluator;
    struct value value = integer_value(0);
    if (run->status != RUNNING || !goes_on(run, dice_step(evaluator, RANDOM_NODE_SECONDS)))
        return whole_form(0);
    if (is_filled(run, node) && !node->random)
        return goes_on(run, dice_value_of(&value, node, evaluator)) ? constant_form(value)
                                                                    : whole_form(0);
    const bool may_step = is_term && node->recursive && run->piece.next == 0;
    const bool recurses = node->kind == NODE_CALL && node->definition->cycle;
    if (recurses && may_step)
        return dice_run_step(run, node);
    if (recurses || (is_filled(run, node) && node != run->root && !may_step)) {
        const struct solution *solution = solved(run, node);
        if (!solution || !solution->pieces)
            return roll(run, solution);
    }
    const struct node *inner =
        node->kind == NODE_BEST ? dice_run_choice(run, node) : dice_run_pass(run, node);
    return inner                      ? dice_run_node(run, inner, is_term)
           : node->kind == NODE_CHAIN ? form_of_chain(run, node, is_term)
                                      : form_of_parts(run, node);
}
