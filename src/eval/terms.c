#include "eval/terms.h"

#include "eval/lattice.h"
#include "eval/parts.h"
#include "eval/term_queue.h"

struct collector {
    struct terms *terms;
    enum term_kinds kinds;
    size_t calls;
    struct evaluator *evaluator;
    /* In a recursion, its calls and the dice beside them wait their turn; otherwise NULL. */
    struct term_queue *waiting_calls, *waiting_dice;
};

/* How a part enters the whole: the sum of so many copies of it, times a scale. */
struct weight {
    uint64_t copies;
    mpq_srcptr scale;
};

static enum attempt collect(const struct node *node, struct weight weight,
                            struct collector *collector);

static void start(struct terms *terms) {
    *terms = (struct terms){.each = dice_alloc(0, sizeof *terms->each)};
    mpq_init(terms->offset);
}

void dice_terms_free(struct terms *terms, struct evaluator *evaluator) {
    for (size_t i = 0; i < terms->count; i++) {
        dice_pmf_release(terms->each[i].die, evaluator);
        mpq_clear(terms->each[i].scale);
    }
    dice_free(terms->each);
    mpq_clear(terms->offset);
}

static bool may_be_many(const struct node *amount) {
    return amount->kind != NODE_NUMBER || amount->number >= LONG_SUM_BITS / 64;
}

bool dice_may_be_long(const struct node *node) {
    const struct node *copies = is_reading(node) ? under_filters(node->operands[0]) : node;
    if (copies->kind == NODE_COPIES || copies->kind == NODE_BINOMIAL)
        return may_be_many(copies->operands[0]) || dice_may_be_long(copies->operands[1]);
    if (node->kind == NODE_DIE || node->kind == NODE_FACES)
        return node->count == 1 && may_be_many(node->operands[0]);
    bool may = node->kind == NODE_CALL || (node->kind == NODE_LET && !node->operands[0]->random);
    for (size_t i = 0;
         !may && (node->kind == NODE_CHAIN || node->kind == NODE_NEGATE) && i < node->count; i++)
        may = node->operands[i]->random && dice_may_be_long(node->operands[i]);
    return may;
}

double dice_terms_rows(const struct terms *terms) {
    double rows = 1;
    for (const struct summand *term = terms->each; term < terms->each + terms->count; term++)
        rows +=
            (double)term->count * (double)((term->die ? term->die->dist->length : term->sides) - 1);
    return rows;
}

double dice_terms_bits(const struct terms *terms) {
    double bits = 0;
    for (const struct summand *term = terms->each; term < terms->each + terms->count; term++)
        bits += (double)term->count *
                (term->die ? dist_bits(term->die->dist) : log2((double)term->sides));
    return bits;
}

/* It changes `number`. */
static void add_constant(struct terms *terms, mpq_t number, struct weight weight) {
    dice_multiply_u64(mpq_numref(number), weight.copies);
    mpq_canonicalize(number);
    mpq_mul(number, number, weight.scale);
    mpq_add(terms->offset, terms->offset, number);
}

/* Takes over `die`. */
static void add_summand(struct terms *terms, struct pmf *die, uint64_t sides,
                        struct weight weight) {
    terms->each = dice_reserve(terms->each, terms->count + 1, sizeof *terms->each);
    struct summand *term = &terms->each[terms->count++];
    *term = (struct summand){.die = die, .sides = sides, .count = weight.copies};
    mpq_init(term->scale);
    mpq_set(term->scale, weight.scale);
}

static void add_fair_die(struct terms *terms, int64_t first, int64_t last, struct weight weight) {
    const uint64_t sides = distance(first, last) + 1;
    const bool negated = mpq_sgn(weight.scale) < 0;
    mpq_t number;
    mpq_init(number);
    /* The faces are first - 1 + k for k in 1..sides, and by symmetry also last + 1 - k. */
    set_whole(number, negated ? last : first);
    if (sides > 1)
        (negated ? mpz_add_ui : mpz_sub_ui)(mpq_numref(number), mpq_numref(number), 1);
    add_constant(terms, number, weight);
    mpq_abs(number, weight.scale);
    struct summand *same = NULL;
    for (struct summand *old = terms->each; old < terms->each + terms->count; old++)
        if (!old->die && !old->part && old->sides == sides && mpq_equal(old->scale, number) &&
            old->count <= INT64_MAX - weight.copies)
            same = old;
    if (same)
        same->count += weight.copies;
    else if (sides > 1 && weight.copies > 0)
        add_summand(terms, NULL, sides, (struct weight){weight.copies, number});
    mpq_clear(number);
}

static enum attempt add_numbers(const struct pmf *die, struct weight weight,
                                struct collector *collector) {
    struct evaluator *evaluator = collector->evaluator;
    struct lattice lattice;
    dice_lattice_init(&lattice);
    struct dist *indices = dice_lattice_of(&lattice, die, evaluator)
                               ? dice_lattice_indices(&lattice, die, 1, evaluator)
                               : NULL;
    const bool suited = indices != NULL;
    if (suited)
        add_constant(collector->terms, lattice.offset, weight);
    if (suited && weight.copies > 0 && !dist_is_fixed(indices)) {
        if (indices->length == 1)
            mpq_set_ui(lattice.step, 1, 1);
        mpq_mul(lattice.step, lattice.step, weight.scale);
        add_summand(collector->terms, dice_pmf_of_numbers(indices, evaluator), 0,
                    (struct weight){weight.copies, lattice.step});
    } else {
        dice_dist_free(indices);
    }
    dice_lattice_clear(&lattice);
    return suited ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}

/* Takes over `die`, which may be NULL. */
static enum attempt collect_pmf(struct pmf *die, struct weight weight,
                                struct collector *collector) {
    if (!die)
        return ATTEMPT_FAILED;
    if (!die->boxed && !die->kept && weight.copies > 0 && !dist_is_fixed(die->dist)) {
        add_summand(collector->terms, die, 0, weight);
        return ATTEMPT_DONE;
    }
    const enum attempt result = die->kept ? ATTEMPT_UNSUITED : add_numbers(die, weight, collector);
    dice_pmf_release(die, collector->evaluator);
    return result;
}

static enum attempt stand_in(const struct node *part, struct weight weight,
                             struct collector *collector) {
    if (collector->kinds == FAIR_TERMS || part->recursive)
        return ATTEMPT_UNSUITED;
    add_summand(collector->terms, NULL, 2, weight);
    collector->terms->each[collector->terms->count - 1].part = part;
    return ATTEMPT_DONE;
}

static enum attempt collect_whole(const struct node *node, struct weight weight,
                                  struct collector *collector) {
    return collector->kinds == ANY_TERMS && !node->recursive
               ? collect_pmf(dice_evaluate(node, collector->evaluator), weight, collector)
               : stand_in(node, weight, collector);
}

/* Unsuited unless the fixed node is a number. */
static enum attempt number_of(mpq_t number, const struct node *node, struct evaluator *evaluator) {
    struct value value;
    if (!dice_value_of(&value, node, evaluator))
        return ATTEMPT_FAILED;
    if (!is_number(value))
        return ATTEMPT_UNSUITED;
    dice_get_number(number, &evaluator->store, value);
    return ATTEMPT_DONE;
}

static enum attempt collect_fixed(const struct node *node, struct weight weight,
                                  struct collector *collector) {
    mpq_t number;
    mpq_init(number);
    const enum attempt result = number_of(number, node, collector->evaluator);
    add_constant(collector->terms, number, weight);
    mpq_clear(number);
    return result;
}

/* Finds the ends of listed faces, if they are consecutive numbers of weight 1. */
static enum attempt find_ends(int64_t ends[2], const struct node *die,
                              struct evaluator *evaluator) {
    mpq_t weight;
    mpq_init(weight);
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < die->count; i++) {
        struct value first;
        uint64_t count = 0;
        if (!dice_face_of(&first, &count, weight, die->operands[i], evaluator)) {
            result = ATTEMPT_FAILED;
        } else if (first.kind != VALUE_INTEGER || mpq_cmp_ui(weight, 1, 1) != 0 ||
                   (i > 0 && (first.id == INT64_MIN || first.id - 1 != ends[1]))) {
            result = ATTEMPT_UNSUITED;
        } else {
            ends[0] = i == 0 ? first.id : ends[0];
            ends[1] = offset_by(first.id, count - 1);
        }
    }
    mpq_clear(weight);
    return result;
}

static enum attempt collect_die(const struct node *die, struct weight weight,
                                struct collector *collector) {
    struct evaluator *evaluator = collector->evaluator;
    int64_t ends[2] = {1, 1};
    const enum attempt result = die->kind == NODE_FACES
                                    ? find_ends(ends, die, evaluator)
                                    : done_if(dice_sides_of(&ends[1], die, evaluator));
    if (result == ATTEMPT_FAILED)
        return result;
    if (result == ATTEMPT_UNSUITED || distance(ends[0], ends[1]) >= INT64_MAX)
        return collect_whole(die, weight, collector);
    add_fair_die(collector->terms, ends[0], ends[1], weight);
    return ATTEMPT_DONE;
}

static bool multiply_copies(struct weight *weight, uint64_t count) {
    return !__builtin_mul_overflow(weight->copies, count, &weight->copies) &&
           weight->copies <= INT64_MAX;
}

static enum attempt collect_each(const struct node *each, struct weight weight,
                                 struct collector *collector) {
    struct evaluator *evaluator = collector->evaluator;
    struct value throw;
    if (!dice_value_of(&throw, each->operands[0], evaluator))
        return ATTEMPT_FAILED;
    const struct list values = items_of(&evaluator->store, throw);
    collector->calls += values.length;
    enum attempt result = suited_if(values.length > 0 && collector->calls <= MOST_VISITS);
    for (size_t i = 0; result == ATTEMPT_DONE && i < values.length; i++) {
        struct weight own = weight;
        evaluator->slots[each->slot] = values.items[i].value;
        result = multiply_copies(&own, values.items[i].count)
                     ? collect(each->operands[1], own, collector)
                     : ATTEMPT_UNSUITED;
    }
    return result;
}

/* Many different dice with tables of their own are sooner added up as one table. */
static enum attempt has_only_fair_dice(const struct node *each, const struct collector *collector) {
    struct terms terms;
    start(&terms);
    mpq_t one;
    mpq_init(one);
    mpq_set_ui(one, 1, 1);
    const enum attempt result =
        collect_each(each, (struct weight){1, one},
                     &(struct collector){&terms, FAIR_TERMS, collector->calls,
                                         .evaluator = collector->evaluator});
    mpq_clear(one);
    dice_terms_free(&terms, collector->evaluator);
    return result;
}

static enum attempt collect_reading(const struct node *reading, struct weight weight,
                                    struct collector *collector) {
    struct evaluator *evaluator = collector->evaluator;
    const struct node *throw = reading->operands[0];
    const enum attempt fair =
        reading->kind != NODE_TOTAL || !rolls_for_each(throw) ? ATTEMPT_UNSUITED
        : collector->kinds == FAIR_TERMS                      ? ATTEMPT_DONE
                                         : has_only_fair_dice(throw, collector);
    if (fair != ATTEMPT_UNSUITED)
        return fair == ATTEMPT_DONE ? collect_each(throw, weight, collector) : fair;
    const struct node *copies = dice_copies_behind(throw);
    if (!copies || copies->operands[0]->random)
        return collect_whole(reading, weight, collector);
    uint64_t count = 0;
    if (!number_of_copies(&count, copies, evaluator))
        return ATTEMPT_FAILED;
    if (!multiply_copies(&weight, count))
        return ATTEMPT_UNSUITED;
    if (reading->kind == NODE_TOTAL && copies == throw)
        return collect(copies->operands[1], weight, collector);
    if (reading->recursive)
        return ATTEMPT_UNSUITED;
    return collector->kinds == ANY_TERMS
               ? collect_pmf(dice_contribution(reading, throw, evaluator), weight, collector)
               : stand_in(copies->operands[1], weight, collector);
}

static enum attempt collect_trials(const struct node *binomial, struct weight weight,
                                   struct collector *collector) {
    uint64_t trials = 0;
    if (collector->kinds == FAIR_TERMS)
        return ATTEMPT_UNSUITED;
    struct pmf *trial = dice_trial_of(&trials, binomial, collector->evaluator);
    if (!trial || multiply_copies(&weight, trials))
        return collect_pmf(trial, weight, collector);
    dice_pmf_release(trial, collector->evaluator);
    return ATTEMPT_UNSUITED;
}

static enum attempt collect_signed(const struct node *node, enum operation op, struct weight weight,
                                   struct collector *collector) {
    if (op != OP_SUBTRACT)
        return collect(node, weight, collector);
    mpq_t scale;
    mpq_init(scale);
    mpq_neg(scale, weight.scale);
    const enum attempt result = collect(node, (struct weight){weight.copies, scale}, collector);
    mpq_clear(scale);
    return result;
}

static enum attempt collect_prefix(const struct node *chain, size_t count, struct weight weight,
                                   struct collector *collector);

/* The first `count` operands, of which the last is a fixed factor or divisor of the others; or else
 * the only random one, and a factor. */
static enum attempt collect_product(const struct node *chain, size_t count, struct weight weight,
                                    struct collector *collector) {
    struct evaluator *evaluator = collector->evaluator;
    const struct node *last = chain->operands[count - 1];
    struct value factor;
    bool ok = dice_value_of(&factor, last->random ? chain->operands[0] : last, evaluator);
    for (size_t i = 1; ok && last->random && i + 1 < count; i++) {
        struct value next;
        ok = dice_value_of(&next, chain->operands[i], evaluator) &&
             dice_operate(&factor, factor, chain->links[i].op, next, chain->links[i].at, evaluator);
    }
    if (!ok || !is_number(factor) || !is_true(factor))
        return ok ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    mpq_t scale;
    mpq_init(scale);
    dice_get_number(scale, &evaluator->store, factor);
    dice_apply_exactly(scale, weight.scale, chain->links[count - 1].op, scale);
    weight.scale = scale;
    const enum attempt result = last->random ? collect(last, weight, collector)
                                             : collect_prefix(chain, count - 1, weight, collector);
    mpq_clear(scale);
    return result;
}

static enum attempt collect_prefix(const struct node *chain, size_t count, struct weight weight,
                                   struct collector *collector) {
    size_t head = count;
    while (head > 1 && adds_or_subtracts(chain->links[head - 1].op))
        head--;
    enum attempt result = head == 1 ? collect(chain->operands[0], weight, collector)
                                    : collect_product(chain, head, weight, collector);
    for (size_t i = head; result == ATTEMPT_DONE && i < count; i++)
        result = collect_signed(chain->operands[i], chain->links[i].op, weight, collector);
    return result;
}

/* Whether it only adds, and multiplies or divides by fixed numbers. */
static bool is_linear(const struct node *chain) {
    enum { MOST_FACTORS = 100 }; /* each takes a level of the stack */
    bool random = chain->operands[0]->random;
    for (size_t i = 1, factors = 0; i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        const bool rolls = chain->operands[i]->random;
        const bool scales = op == OP_MULTIPLY ? !(random && rolls) : op == OP_RATIO && !rolls;
        if (!adds_or_subtracts(op) && (!scales || ++factors > MOST_FACTORS))
            return false;
        random |= rolls;
    }
    return true;
}

static enum attempt put_off(struct term_queue *queue, const struct node *node, struct weight weight,
                            struct evaluator *evaluator) {
    if (!queue || !is_whole(weight.scale) || bits_of(mpq_numref(weight.scale)) > 31)
        return ATTEMPT_UNSUITED;
    const struct multiple multiple = {weight.copies, (int32_t)get_i64(mpq_numref(weight.scale))};
    return dice_queue_term(queue, node, multiple, evaluator);
}

static enum attempt collect(const struct node *node, struct weight weight,
                            struct collector *collector) {
    if (node->random && node->kind == NODE_CALL && node->definition->cycle)
        return put_off(collector->waiting_calls, node, weight, collector->evaluator);
    if (node->random && !node->recursive && collector->waiting_dice)
        return put_off(collector->waiting_dice, node, weight, collector->evaluator);
    if (node->kind == NODE_CALL && ++collector->calls > MOST_VISITS)
        return ATTEMPT_UNSUITED;
    const struct node *inner = dice_look_through(node, collector->evaluator);
    if (inner != node)
        return inner ? collect(inner, weight, collector) : ATTEMPT_FAILED;
    if (!node->random)
        return collect_fixed(node, weight, collector);
    switch (node->kind) {
    case NODE_DIE:
    case NODE_FACES:
        return collect_die(node, weight, collector);
    case NODE_TOTAL:
    case NODE_COUNT:
        return collect_reading(node, weight, collector);
    case NODE_BINOMIAL:
        return collect_trials(node, weight, collector);
    case NODE_NEGATE:
        return collect_signed(node->operands[0], OP_SUBTRACT, weight, collector);
    default:
        return node->kind == NODE_CHAIN && is_linear(node)
                   ? collect_prefix(node, node->count, weight, collector)
                   : collect_whole(node, weight, collector);
    }
}

static enum attempt collect_waiting(struct term_queue *queue, struct collector *collector) {
    enum attempt result = ATTEMPT_DONE;
    struct multiple multiple;
    mpq_t scale;
    mpq_init(scale);
    for (const struct node *node = NULL;
         result == ATTEMPT_DONE &&
         (node = dice_next_term(&multiple, queue, collector->evaluator));) {
        set_whole(scale, multiple.scale);
        result = collect(node, (struct weight){multiple.copies, scale}, collector);
    }
    mpq_clear(scale);
    return result;
}

/* A recursion has terms if it only adds, and no dice decide its calls. Within one that has a chain,
 * that would be asked again at each state. */
static bool may_have_terms(const struct node *node, const struct evaluator *evaluator) {
    if (node->conditional || !node->recursive)
        return !node->conditional && !stays_open(node, evaluator);
    return !evaluator->calls && !node->chooses && !node->waits &&
           !(node->explodes && evaluator->depth == DICE_DEPTH_ENDLESS);
}

/* Adds the terms of one more operand of the whole. */
static enum attempt join(struct terms *terms, enum operation op, const struct node *node,
                         enum term_kinds kinds, struct evaluator *evaluator) {
    if (!may_have_terms(node, evaluator))
        return ATTEMPT_UNSUITED;
    struct term_queue calls = {.most_turns = MOST_SUMMED_CALLS};
    struct term_queue dice = {.most_turns = MOST_VISITS};
    struct collector collector = {terms,     kinds,  0,
                                  evaluator, &calls, node->recursive ? &dice : NULL};
    mpq_t one;
    mpq_init(one);
    mpq_set_ui(one, 1, 1);
    enum attempt result = collect_signed(node, op, (struct weight){1, one}, &collector);
    if (result == ATTEMPT_DONE)
        result = collect_waiting(&calls, &collector);
    collector.waiting_dice = NULL;
    collector.kinds = dice.end > MOST_SUMMED_KINDS ? FAIR_TERMS : kinds;
    if (result == ATTEMPT_DONE)
        result = collect_waiting(&dice, &collector);
    mpq_clear(one);
    dice_term_queue_free(&calls);
    dice_term_queue_free(&dice);
    return result;
}

enum attempt dice_terms_of(struct terms *terms, const struct node *node, enum term_kinds kinds,
                           struct evaluator *evaluator) {
    start(terms);
    if (!is_comparing(node))
        return join(terms, OP_ADD, node, kinds, evaluator);
    const enum attempt left = join(terms, OP_ADD, node->operands[0], kinds, evaluator);
    return left == ATTEMPT_DONE ? join(terms, OP_SUBTRACT, node->operands[1], kinds, evaluator)
                                : left;
}

enum attempt dice_leading_terms(struct terms *terms, size_t *done, const struct node *sum,
                                struct evaluator *evaluator) {
    start(terms);
    for (*done = 0; *done < sum->count && adds_or_subtracts(sum->links[max_size(*done, 1)].op);
         ++*done) {
        /* An operand that is unsuited halfway must leave no trace. */
        struct terms alone;
        start(&alone);
        const enum attempt result =
            join(&alone, OP_ADD, sum->operands[*done], FAIR_TERMS, evaluator);
        dice_terms_free(&alone, evaluator);
        if (result == ATTEMPT_UNSUITED)
            break;
        if (result == ATTEMPT_FAILED ||
            join(terms, *done ? sum->links[*done].op : OP_ADD, sum->operands[*done], FAIR_TERMS,
                 evaluator) != ATTEMPT_DONE)
            return ATTEMPT_FAILED;
    }
    return terms->count > 0 ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}
