/* The method of the decision diagram: makes it, weighs its leaves, and plays each to its end. */
#include "order/diagram.h"
#include "order/order.h"
#include "order/tuning.h"

/* Each new start keeps a part longer, or deals one sooner. */
enum { MOST_STARTS = 100 };

struct player {
    struct interpreter interpreter;
    const struct node *rolls[MOST_SAMPLES];
    size_t roll_count;
    struct mixture outcomes;
};

static enum stop stop_of(enum attempt attempt) {
    return attempt == ATTEMPT_DONE     ? STOP_NONE
           : attempt == ATTEMPT_FAILED ? STOP_FAILED
                                       : STOP_UNSUITED;
}

static struct loop start_loop(size_t count, const struct player *player) {
    return dice_start_loop(count,
                           dice_mixture_usage(&player->outcomes, player->interpreter.evaluator));
}

static enum stop end_turn(enum stop stop, struct loop *loop, struct player *player) {
    struct evaluator *evaluator = player->interpreter.evaluator;
    return stop != STOP_NONE ||
                   dice_end_turn(loop, dice_mixture_usage(&player->outcomes, evaluator),
                                 &evaluator->work)
               ? stop
               : STOP_FAILED;
}

static enum stop settle(struct list leaf, const mpz_t weight, struct player *player);

/* Plays the leaf again for each answer to the interpreter's question. */
static enum stop settle_answers(struct list leaf, const mpz_t weight, struct player *player) {
    struct interpreter *interpreter = &player->interpreter;
    struct evaluator *evaluator = interpreter->evaluator;
    struct pmf *answers = NULL;
    enum stop stop = stop_of(dice_answer(&answers, interpreter));
    if (stop != STOP_NONE)
        return stop;
    struct answer_to *answer = &interpreter->answers[interpreter->answer_count++];
    answer->question = interpreter->question;
    mpz_t each, share;
    mpz_inits(each, share, NULL);
    mpz_divexact(each, weight, answers->dist->total);
    struct loop loop = start_loop(answers->dist->length, player);
    while (stop == STOP_NONE && loop.done < loop.count) {
        const size_t row = dice_turn_of(&loop);
        answer->value = dice_pmf_value(answers, row, evaluator);
        mpz_mul(share, each, answers->dist->weights[row]);
        evaluator->work.spent += addmul_seconds(bits_of(each), bits_of(answers->dist->total));
        stop = end_turn(settle(leaf, share, player), &loop, player);
    }
    interpreter->answer_count--;
    mpz_clears(each, share, NULL);
    dice_pmf_release(answers, evaluator);
    return stop;
}

static enum stop settle(struct list leaf, const mpz_t weight, struct player *player) {
    struct interpreter *interpreter = &player->interpreter;
    struct evaluator *evaluator = interpreter->evaluator;
    enum stop stop = dice_interpreter_load(interpreter, leaf);
    if (stop > STOP_PART)
        stop = dice_interpreter_run(interpreter);
    switch (stop) {
    case STOP_VALUE:
        return stop_of(done_if(
            dice_mixture_add_value(&player->outcomes, weight, interpreter->result, evaluator)));
    case STOP_DISCARD:
        return stop_of(done_if(
            dice_mixture_add(&player->outcomes, weight, dice_pmf_never(evaluator), evaluator)));
    case STOP_ROLL:
        return stop_of(done_if(dice_mixture_add(
            &player->outcomes, weight, dice_evaluate(interpreter->last, evaluator), evaluator)));
    case STOP_ERROR: {
        const struct play_error *error = &interpreter->errors[interpreter->result.id];
        (void)NO_PMF(evaluator, error->at, "%s", error->message);
        return STOP_FAILED;
    }
    case STOP_QUESTION:
        return settle_answers(leaf, weight, player);
    default:
        return stop;
    }
}

static enum stop settle_leaves(struct pmf **pmf, const struct diagram *diagram,
                               struct player *player) {
    struct interpreter *interpreter = &player->interpreter;
    struct work *work = &interpreter->evaluator->work;
    struct layer leaves = {.states.width = LEAF_WORDS};
    enum stop stop = stop_of(done_if(dice_weigh_leaves(&leaves, diagram, interpreter)));
    const double bytes = layer_bytes(&leaves, dice_sample_bits(interpreter->samples[0]));
    work->held += bytes;
    dice_mixture_init(&player->outcomes);
    interpreter->has_counter = true;
    struct loop loop = start_loop(leaves.states.count, player);
    while (stop == STOP_NONE && loop.done < loop.count) {
        const size_t row = dice_turn_of(&loop);
        const int64_t *state = key_at(&leaves.states, row);
        interpreter->counter = state[LEAF_COUNTER];

        stop = settle(dice_store_list(&diagram->leaves, to_size(state[LEAF_NODE])),
                      leaves.weights[row], player);
        stop = end_turn(stop, &loop, player);
    }
    work->held -= bytes;
    free_layer(&leaves);
    *pmf = dice_mixture_finish(&player->outcomes, stop == STOP_NONE, interpreter->evaluator);
    return stop == STOP_NONE && !*pmf ? STOP_FAILED : stop;
}

static enum attempt play(struct pmf **pmf, struct player *player, double end) {
    struct interpreter *interpreter = &player->interpreter;
    struct work *work = &interpreter->evaluator->work;
    interpreter->sites =
        dice_alloc(interpreter->evaluator->model->node_count, sizeof *interpreter->sites);
    interpreter->schedule.places.width = 2;
    enum stop stop = STOP_RESTART;
    for (int starts = 0; stop == STOP_RESTART && starts < MOST_STARTS; starts++) {
        struct diagram diagram;
        stop = dice_diagram_init(&diagram, interpreter, end);
        if (stop == STOP_NONE)
            stop = settle_leaves(pmf, &diagram, player);
        dice_diagram_free(&diagram, work);
    }
    dice_interpreter_free(interpreter);
    return stop == STOP_NONE     ? ATTEMPT_DONE
           : stop == STOP_FAILED ? ATTEMPT_FAILED
                                 : ATTEMPT_UNSUITED;
}

/* Ranks and promises make the diagram smaller, where the roll allows them. */
static enum attempt play_each_way(struct pmf **pmf, const struct player *player) {
    const struct interpreter *fresh = &player->interpreter;
    const double end = fresh->evaluator->work.spent + MOST_DIAGRAM_SECONDS;
    const bool may_rank = fresh->sample_count == 1 && !matches_unnamed(fresh) &&
                          dice_has_distinct_cards(fresh->samples[0]);
    enum attempt result = ATTEMPT_UNSUITED;
    for (int by_rank = may_rank; result == ATTEMPT_UNSUITED && by_rank >= 0; by_rank--) {
        struct player lazy = *player;
        lazy.interpreter.by_rank = by_rank;
        struct player eager = lazy;
        eager.interpreter.is_eager = true;
        result = play(pmf, &lazy, end);
        if (result == ATTEMPT_UNSUITED && lazy.interpreter.has_promised)
            result = play(pmf, &eager, end);
    }
    return result;
}

/* The operand of a NODE_MATCHES beside its first sample. */
static size_t rival_of(const struct node *matches) {
    return dice_is_sample(matches->operands[0]);
}

static enum attempt take_rival(struct pmf **pmf, struct value rival, const void *data,
                               struct evaluator *evaluator) {
    struct player player = *(const struct player *)data;
    const size_t operand = rival_of(player.interpreter.body);
    (void)evaluator;
    player.interpreter.operands[operand] = rival;
    player.interpreter.operands[!operand] = stand_in(0);
    return play_each_way(pmf, &player);
}

static enum attempt take_sample(struct pmf **pmf, const struct sample *sample, void *data,
                                struct evaluator *evaluator) {
    struct player player = *(const struct player *)data;
    const size_t taken = ++player.interpreter.sample_count;
    player.interpreter.samples[taken - 1] = sample;
    if (taken < player.roll_count)
        return dice_mix_samples(pmf, player.rolls[taken], take_sample, &player, evaluator);
    if (!matches_unnamed(&player.interpreter))
        return play_each_way(pmf, &player);
    if (taken == 2)
        return take_rival(pmf, stand_in(1), &player, evaluator);
    const struct node *matches = player.interpreter.body;
    return dice_mix_outcomes(pmf, dice_evaluate(matches->operands[rival_of(matches)], evaluator),
                             take_rival, &player, evaluator);
}

static bool names_sample(const struct node *node, const struct evaluator *evaluator) {
    return node->kind == NODE_LET && dice_is_sample(node->operands[0]) &&
           !stays_open(node->operands[0], evaluator);
}

bool dice_may_play_samples(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind == NODE_MATCHES && !visits_throws(node, evaluator))
        return dice_is_sample(node->operands[0]) || dice_is_sample(node->operands[1]);
    return !node->is_throw && dice_reads_sample(node, evaluator) &&
           (node->kind == NODE_LET ? names_sample(node, evaluator) : !stays_open(node, evaluator));
}

enum attempt dice_play_samples(struct pmf **pmf, const struct node *node,
                               struct evaluator *evaluator) {
    struct player player = {.interpreter = {.body = node, .evaluator = evaluator}};
    struct interpreter *interpreter = &player.interpreter;
    if (node->kind == NODE_MATCHES) {
        for (size_t i = 0; i < 2; i++)
            if (dice_is_sample(node->operands[i]))
                player.rolls[player.roll_count++] = node->operands[i];
    } else if (node->kind != NODE_LET) {
        player.rolls[player.roll_count++] = dice_sample_under(node);
    }
    interpreter->unnamed = player.rolls[0];
    for (; player.roll_count < MOST_SAMPLES && names_sample(interpreter->body, evaluator);
         interpreter->body = interpreter->body->operands[1]) {
        const struct node *roll = interpreter->body->operands[0];
        for (size_t i = 0; i < player.roll_count; i++)
            if (needs_slot(roll, interpreter->slots[i]) || is_open(roll, evaluator))
                return ATTEMPT_UNSUITED;
        interpreter->slots[player.roll_count] = interpreter->body->slot;
        player.rolls[player.roll_count++] = roll;
    }
    return dice_mix_samples(pmf, player.rolls[0], take_sample, &player, evaluator);
}
