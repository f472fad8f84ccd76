/* Dice, groups and pools: explosions, keeps and counts, over any random numbers of dice or sides.
 */
#include "notation/evaluator.h"

static int64_t count_of(int64_t face, const void *data) {
    const struct modifiers *modifiers = data;
    return (int64_t)passes(modifiers->success, face) - (int64_t)passes(modifiers->failure, face);
}

/* Takes over `dist`, which may be NULL. */
static struct dist *scored(struct dist *dist, const struct modifiers *modifiers,
                           struct work *work) {
    if (!dist || !modifiers->success.given)
        return dist;
    return replacing(dist, dice_dist_map(dist, count_of, modifiers, work));
}

static void free_member(struct pool_member *member) {
    dice_dist_free(member->die);
    dice_dist_free(member->again);
    member->die = member->again = NULL;
}

/* Makes one die of a member and the extra rolls that it brings. */
static void compound(struct pool_member *member, struct work *work) {
    struct dist *die = dice_dist_explode(member->again, member->die, work->context->depth, work);
    free_member(member);
    member->die = die;
}

static void remember_explosion(struct memo *memo, const mpz_t ways, const mpz_t total) {
    mpq_t chance;
    mpq_init(chance);
    mpq_set_num(chance, ways);
    mpq_set_den(chance, total);
    mpq_canonicalize(chance);
    if (!memo->explodes)
        mpq_init(memo->explosion_chance);
    memo->explodes = true;
    if (mpq_cmp(chance, memo->explosion_chance) > 0)
        mpq_swap(chance, memo->explosion_chance);
    mpq_clear(chance);
}

static bool make_member(struct pool_member *member, const struct node *dice, int64_t sides,
                        struct evaluator *evaluator) {
    struct dist *die = member->die = dice_make_die(dice, sides, evaluator);
    if (!die || !dice->modifiers.explosion)
        return die != NULL;
    struct test test = dice->modifiers.explodes_on;
    if (!test.given)
        test = (struct test){true, OP_EQUAL, dist_max(die)};
    member->again = dice_faces_where(die, test, true);
    member->die = dice_faces_where(die, test, false);
    if (member->again->length > 0)
        remember_explosion(&evaluator->memos[dice->id], member->again->total, die->total);
    dice_dist_free(die);
    if (dice->modifiers.explosion == EXPLODE_COMPOUND)
        compound(member, &evaluator->work);
    return member->die != NULL;
}

static struct dist *sides_of(const struct node *dice, struct evaluator *evaluator) {
    return dice->faces ? dice_dist_point(0) : dice_evaluate(dice->children[1], evaluator);
}

/* What one starting die adds, with its extra rolls, when every die is kept. */
static struct dist *contribution(const struct node *dice, int64_t sides,
                                 const struct modifiers *scoring, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    struct pool_member member = {0};
    if (!make_member(&member, dice, sides, evaluator))
        return NULL;
    member.die = scored(member.die, scoring, work);
    if (member.die && member.again) {
        member.again = scored(member.again, scoring, work);
        if (member.again)
            compound(&member, work);
        else
            free_member(&member);
    }
    dice_dist_free(member.again);
    return member.die;
}

static struct dist *sum_of_dice(const struct node *dice, const struct modifiers *scoring,
                                struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    struct dist *count = dice_evaluate_count(dice->children[0], evaluator);
    struct dist *sides = count ? sides_of(dice, evaluator) : NULL;
    if (!sides)
        return replacing(count, NULL);
    const double repeats = work->repeats;
    work->repeats *= (double)sides->length;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    struct dist *sum = NULL;
    const bool fixed = mpz_cmp_ui(sides->total, 1) == 0;
    bool ok =
        dice->faces || dist_min(sides) > 0 || bad_input(evaluator, dice->children[1]->at, NO_SIDES);
    /* The largest die first, so that its cost is known at once. */
    for (size_t i = sides->length; ok && i-- > 0;) {
        struct dist *die = contribution(dice, sides->outcomes[i], scoring, evaluator);
        sum = die ? replacing(die, dice_dist_repeat(die, count, work)) : NULL;
        ok = fixed || dice_mixture_add(&mixture, sides->weights[i], sum, work);
    }
    work->repeats = repeats;
    dice_dist_free(count);
    dice_dist_free(sides);
    struct dist *mixed = dice_mixture_finish(&mixture, ok && !fixed, work);
    return fixed ? sum : mixed;
}

/* With nothing dropped, the members are independent. */
static struct dist *sum_of_all(const struct node *node, struct evaluator *evaluator) {
    if (node->kind == NODE_DICE)
        return sum_of_dice(node, &node->modifiers, evaluator);
    struct dist *sum = dice_dist_point(0);
    for (size_t i = 0; sum && i < node->count; i++) {
        const struct node *child = node->children[i];
        struct dist *part =
            node->kind == NODE_POOL
                ? sum_of_dice(child, &node->modifiers, evaluator)
                : scored(dice_evaluate(child, evaluator), &node->modifiers, &evaluator->work);
        sum = replacing(sum, part ? dice_dist_add(sum, part, &evaluator->work) : NULL);
        dice_dist_free(part);
    }
    return sum;
}

/* Frees the members' dice. `ok` is whether they were all made. */
static struct dist *keep_among(struct pool_member *members, size_t count, bool ok,
                               const struct modifiers *modifiers, struct work *work) {
    const struct pool pool = {members,
                              count,
                              work->context->depth,
                              modifiers->keeps,
                              modifiers->keep_count,
                              modifiers->success.given ? count_of : NULL,
                              modifiers};
    struct dist *sum = ok ? dice_pool_sum(&pool, work) : NULL;
    for (size_t i = 0; i < count; i++)
        free_member(&members[i]);
    return sum;
}

static struct dist *keep_subtotals(const struct node *group, struct evaluator *evaluator) {
    struct pool_member *members = dice_alloc(group->count, sizeof *members);
    double held = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < group->count; i++) {
        members[i] = (struct pool_member){dice_evaluate(group->children[i], evaluator), NULL, 1};
        ok = members[i].die != NULL;
        const double bytes = ok ? dist_bytes(members[i].die) : 0;
        evaluator->work.held += bytes;
        held += bytes;
    }
    struct dist *sum = keep_among(members, group->count, ok, &group->modifiers, &evaluator->work);
    evaluator->work.held -= held;
    dice_free(members);
    return sum;
}

/* A number of dice or of sides, and which of its outcomes is being tried. */
struct dial {
    struct dist *dist;
    size_t row;
};

/* Steps down through every setting, so that the largest pool comes first. */
static bool turn(struct dial *dials, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (dials[i].row-- > 0)
            return true;
        dials[i].row = dials[i].dist->length - 1;
    }
    return false;
}

static const struct node *member_of(const struct node *node, size_t index) {
    return node->kind == NODE_POOL ? node->children[index] : node;
}

/* The pool as the dials set it, and the weight of that setting. */
static struct dist *keep_at(mpz_t weight, const struct node *node, const struct dial *dials,
                            size_t count, struct evaluator *evaluator) {
    struct pool_member *members = dice_alloc(count, sizeof *members);
    double held = 0;
    bool ok = true;
    mpz_set_ui(weight, 1);
    for (size_t i = 0; ok && i < count; i++) {
        const struct dial dice = dials[2 * i];
        const struct dial sides = dials[2 * i + 1];
        mpz_mul(weight, weight, dice.dist->weights[dice.row]);
        mpz_mul(weight, weight, sides.dist->weights[sides.row]);
        members[i].count = (uint64_t)dice.dist->outcomes[dice.row];
        ok = make_member(&members[i], member_of(node, i), sides.dist->outcomes[sides.row],
                         evaluator);
        const double bytes = ok ? dist_bytes(members[i].die) : 0;
        evaluator->work.held += bytes;
        held += bytes;
    }
    struct dist *sum = keep_among(members, count, ok, &node->modifiers, &evaluator->work);
    evaluator->work.held -= held;
    dice_free(members);
    return sum;
}

static struct dist *keep_dice(const struct node *node, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const size_t count = node->kind == NODE_POOL ? node->count : 1;
    struct dial *dials = dice_alloc(2 * count, sizeof *dials);
    double settings = 1;
    bool fixed = true;
    bool ok = true;
    for (size_t i = 0; ok && i < 2 * count; i++) {
        const struct node *dice = member_of(node, i / 2);
        struct dist *dist =
            i % 2 ? sides_of(dice, evaluator) : dice_evaluate_count(dice->children[0], evaluator);
        ok = dist != NULL;
        if (ok) {
            dials[i] = (struct dial){dist, dist->length - 1};
            settings *= (double)dist->length;
            fixed &= mpz_cmp_ui(dist->total, 1) == 0;
        }
    }
    const double repeats = work->repeats;
    work->repeats = fmin(repeats * settings, 1e100);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    mpz_t weight;
    mpz_init(weight);
    struct dist *sum = NULL;
    for (bool more = ok; more; more = ok && turn(dials, 2 * count)) {
        sum = keep_at(weight, node, dials, count, evaluator);
        ok = fixed || dice_mixture_add(&mixture, weight, sum, work);
    }
    work->repeats = repeats;
    mpz_clear(weight);
    for (size_t i = 0; i < 2 * count; i++)
        dice_dist_free(dials[i].dist);
    dice_free(dials);
    struct dist *mixed = dice_mixture_finish(&mixture, ok && !fixed, work);
    return fixed ? sum : mixed;
}

struct dist *dice_evaluate_dice(const struct node *node, struct evaluator *evaluator) {
    if (node->modifiers.keep_count == 0)
        return sum_of_all(node, evaluator);
    return node->kind == NODE_GROUP ? keep_subtotals(node, evaluator) : keep_dice(node, evaluator);
}
