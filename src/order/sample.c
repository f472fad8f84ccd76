#include "order/sample.h"

#include "eval/lists.h"
#include "eval/parts.h"

double dice_sample_bits(const struct sample *sample) {
    return 1 + (sample->length > 0 ? (double)sample->length * log2_of(sample->total) : 0);
}

void dice_multiply_by_rest(mpz_t ways, const struct sample *sample, uint64_t dealt) {
    const uint64_t rest = sample->length - dealt;
    mpz_t factor;
    mpz_init(factor);
    if (sample->replaces) {
        dice_power(factor, sample->total, rest);
    } else {
        mpz_fac_ui(factor, to_ulong(rest));
        mpz_mul(ways, ways, factor);
        dice_binomial(factor, get_u64(sample->total) - dealt, rest);
    }
    mpz_mul(ways, ways, factor);
    mpz_clear(factor);
}

size_t dice_sample_find(const struct sample *sample, struct value value,
                        const struct store *store) {
    for (size_t low = 0, high = sample->values.length; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = dice_value_order(store, value, sample->values.items[middle].value);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return SIZE_MAX;
}

enum attempt dice_withdraw_error(struct evaluator *evaluator) {
    if (evaluator->work.context->status != DICE_BAD_INPUT)
        return ATTEMPT_FAILED;
    dice_set_error(evaluator->work.context, DICE_OK, "%s", "");
    evaluator->fault = NULL;
    evaluator->work.overflowed = false;
    return ATTEMPT_UNSUITED;
}

enum attempt dice_mix_outcomes(struct pmf **pmf, struct pmf *selector, case_fn *read,
                               const void *data, struct evaluator *evaluator) {
    if (!selector)
        return ATTEMPT_FAILED;
    const size_t rows = selector->dist->length;
    const double repeats = evaluator->work.repeats;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    enum attempt result = ATTEMPT_DONE;
    for (size_t i = 0; result == ATTEMPT_DONE && i < rows; i++) {
        /* The middle branch goes first, and stands for them all. */
        const size_t row = (rows / 2 + i) % rows;
        evaluator->work.repeats = i == 0 ? repeats_within(repeats, rows) : 1;
        struct pmf *branch = NULL;
        result = read(&branch, dice_pmf_value(selector, row, evaluator), data, evaluator);
        if (result == ATTEMPT_DONE)
            result = done_if(
                dice_mixture_add(&mixture, selector->dist->weights[row], branch, evaluator));
    }
    evaluator->work.repeats = repeats;
    *pmf = dice_pmf_keeping(dice_mixture_finish(&mixture, result == ATTEMPT_DONE, evaluator),
                            selector->kept, evaluator);
    dice_pmf_release(selector, evaluator);
    return result == ATTEMPT_DONE ? done_if(*pmf) : result;
}

struct mixing {
    sample_fn *read;
    void *data;
    struct evaluator *evaluator;
};

/* The reader may use a definition that the sample came from, so the slots are put back. */
static enum attempt read_sample(struct pmf **pmf, struct sample sample, const struct dist *die,
                                const struct mixing *mixing) {
    struct evaluator *evaluator = mixing->evaluator;
    const size_t count = sample.values.length;
    const size_t slot_count = evaluator->model->slot_count;
    if (!dice_work_charge(&evaluator->work,
                          table_seconds((double)count, 64) + (double)slot_count * PART_SECONDS,
                          table_bytes((double)count, die ? bits_of(die->total) : 64)))
        return ATTEMPT_FAILED;
    sample.weights = dice_integers_new(count);
    mpz_init(sample.total);
    for (size_t i = 0; i < count; i++) {
        if (die)
            mpz_set(sample.weights[i], die->weights[sample.values.items[i].count]);
        else
            set_u64(sample.weights[i], sample.values.items[i].count);
        mpz_add(sample.total, sample.total, sample.weights[i]);
    }
    struct value *slots = dice_alloc(slot_count, sizeof *slots);
    memcpy(slots, evaluator->slots, slot_count * sizeof *slots);
    const struct cost cost = dice_number_cost(dice_sample_bits(&sample));
    const enum attempt result = dice_work_afford(&evaluator->work, cost.seconds, cost.memory)
                                    ? mixing->read(pmf, &sample, mixing->data, evaluator)
                                    : ATTEMPT_FAILED;
    memcpy(evaluator->slots, slots, slot_count * sizeof *slots);
    dice_free(slots);
    mpz_clear(sample.total);
    dice_integers_free(sample.weights, count);
    return result;
}

static enum attempt read_sequence(struct pmf **pmf, const struct node *sequence,
                                  const struct mixing *mixing) {
    struct evaluator *evaluator = mixing->evaluator;
    struct sample sample = {.replaces = true};
    struct pmf *die = dice_length_of(&sample.length, sequence, evaluator)
                          ? dice_evaluate(sequence->operands[1], evaluator)
                          : NULL;
    if (!die || (die->dist->length == 0 && sample.length > 0))
        return made(pmf, die);
    struct item *faces = dice_pmf_sorted(die, evaluator);
    sample.values = (struct list){faces, die->dist->length};
    enum attempt result = read_sample(pmf, sample, die->dist, mixing);
    if (result == ATTEMPT_DONE)
        result = made(pmf, dice_pmf_keeping_all(*pmf, die, sample.length, evaluator));
    dice_free(faces);
    dice_pmf_release(die, evaluator);
    return result;
}

/* The NODE_DRAW whose cards a throw has, or has a fixed function of, as in ranks(); or NULL. */
static const struct node *draw_under(const struct node *throw) {
    while (throw->kind == NODE_EACH && !throw->operands[1]->random)
        throw = throw->operands[0];
    return throw->kind == NODE_DRAW ? throw : NULL;
}

/* To shuffle a hand is to deal it in order from its deck. */
static const struct node *deck_of(const struct node *shuffle) {
    const struct node *draw = draw_under(shuffle->operands[0]);
    return (draw ? draw : shuffle)->operands[0];
}

static bool map_deck(struct value *deck, const struct node *hand, struct evaluator *evaluator) {
    return hand->kind == NODE_DRAW || (map_deck(deck, hand->operands[0], evaluator) &&
                                       dice_read_throw(deck, hand, *deck, evaluator));
}

static enum attempt read_shuffle(struct pmf **pmf, const struct node *shuffle, struct value deck,
                                 const struct mixing *mixing) {
    struct evaluator *evaluator = mixing->evaluator;
    const struct node *draw = draw_under(shuffle->operands[0]);
    if (draw && !map_deck(&deck, shuffle->operands[0], evaluator))
        return dice_withdraw_error(evaluator);
    struct sample sample = {.values = items_of(&evaluator->store, deck)};
    uint64_t size = 0;
    for (size_t i = 0; i < sample.values.length; i++)
        size += sample.values.items[i].count;
    sample.length = size;
    if (draw &&
        !dice_amount_of(&sample.length, draw->operands[1], "the number of cards", evaluator))
        return ATTEMPT_FAILED;
    return sample.length > size ? ATTEMPT_UNSUITED : read_sample(pmf, sample, NULL, mixing);
}

static enum attempt mix(struct pmf **pmf, const struct node *node, const struct mixing *mixing);

struct sample_branches {
    const struct node *node;
    const struct mixing *mixing;
};

/* For one outcome of what a let, an if or a shuffle rolls first. */
static enum attempt mix_branch(struct pmf **pmf, struct value value, const void *data,
                               struct evaluator *evaluator) {
    const struct sample_branches *branching = data;
    const struct node *node = branching->node;
    if (node->kind == NODE_SHUFFLE)
        return read_shuffle(pmf, node, value, branching->mixing);
    if (node->kind == NODE_IF)
        return mix(pmf, node->operands[is_true(value) ? 1 : 2], branching->mixing);
    evaluator->slots[node->slot] = value;
    return mix(pmf, node->operands[1], branching->mixing);
}

static enum attempt mix(struct pmf **pmf, const struct node *node, const struct mixing *mixing) {
    struct evaluator *evaluator = mixing->evaluator;
    if (node->kind == NODE_CALL)
        return dice_pass_arguments(node, evaluator) ? mix(pmf, node->definition->body, mixing)
                                                    : ATTEMPT_FAILED;
    if (node->kind == NODE_SEQUENCE)
        return read_sequence(pmf, node, mixing);
    struct pmf *selector =
        node->kind == NODE_IF
            ? dice_evaluate_condition(node->operands[0], evaluator)
            : dice_evaluate(node->kind == NODE_LET ? node->operands[0] : deck_of(node), evaluator);
    return dice_mix_outcomes(pmf, selector, mix_branch, &(struct sample_branches){node, mixing},
                             evaluator);
}

enum attempt dice_mix_samples(struct pmf **pmf, const struct node *node, sample_fn *read,
                              void *data, struct evaluator *evaluator) {
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    const enum attempt result = mix(pmf, node, &(struct mixing){read, data, evaluator});
    evaluator->work.bits = bits;
    return result;
}
