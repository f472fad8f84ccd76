/* Compiles a model for the explorer: what each node is to a step, and its fixed sums as linear
 * forms. */
#include "eval/parts.h"
#include "model/ranks.h"
#include "order/order.h"
#include "recursion/calls.h"
#include "recursion/explorer.h"

/* ---- Traits. ---- */

static bool mark_loops(unsigned char *traits, bool *seen, const struct node *node, size_t cycle) {
    if (node->recursive && !seen[node->id]) {
        seen[node->id] = true;
        bool loops = node->kind == NODE_CALL && node->definition->cycle == cycle;
        for (size_t i = 0; i < node->count; i++)
            loops |= mark_loops(traits, seen, node->operands[i], cycle);
        traits[node->id] = loops ? TRAIT_LOOPS : 0;
    }
    return traits[node->id] & TRAIT_LOOPS;
}

static bool may_add(const struct node *node, const unsigned char *traits,
                    const struct evaluator *evaluator) {
    if (!node->recursive)
        return is_open(node, evaluator);
    if (node->kind == NODE_CALL)
        return traits[node->definition->body->id] & TRAIT_ADDS;
    bool adds = node->kind == NODE_EXPLODE && evaluator->depth == DICE_DEPTH_ENDLESS;
    for (size_t i = 0; i < node->count; i++)
        adds |= (traits[node->operands[i]->id] & TRAIT_ADDS) ||
                (node->kind == NODE_CHAIN && i > 0 && adds_or_subtracts(node->links[i].op) &&
                 (traits[node->id] & TRAIT_LOOPS));
    return adds;
}

unsigned char *dice_traits_of(const struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    unsigned char *traits = dice_alloc(model->node_count, sizeof *traits);
    bool *seen = dice_alloc(model->node_count, sizeof *seen);
    for (size_t i = 0; i < model->definition_count; i++)
        if (model->definitions[i]->cycle)
            mark_loops(traits, seen, model->definitions[i]->body, model->definitions[i]->cycle);
    dice_free(seen);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < model->node_count; i++) {
            if ((traits[i] & TRAIT_ADDS) || !may_add(model->nodes[i], traits, evaluator))
                continue;
            traits[i] |= TRAIT_ADDS;
            changed = true;
        }
    }
    return traits;
}

/* ---- Linear forms. ---- */

/* So that a form of small values stays far within 64 bits. */
enum { LARGEST_MULTIPLE = 1 << 16 };

/* Adds a multiple of a node to the form. False if the result is no form. */
static bool add_to_form(struct linear_form *form, const struct linear_form *term,
                        int64_t multiple) {
    if (!term->valid || term->truths || form->count + term->count > FORM_TERMS ||
        magnitude(multiple) > LARGEST_MULTIPLE)
        return false;
    form->constant += multiple * term->constant;
    bool small = is_small(integer_value(form->constant));
    for (unsigned i = 0; i < term->count; i++) {
        form->terms[form->count] = term->terms[i];
        small &= magnitude(form->terms[form->count++].multiple *= multiple) <= LARGEST_MULTIPLE;
    }
    return small;
}

/* Its operands have their forms. */
static struct linear_form form_of(const struct node *node, const struct site *sites) {
    struct linear_form form = {.valid = true};
    if (node->kind == NODE_NUMBER && is_small(integer_value(node->number)))
        form.constant = node->number;
    else if (node->kind == NODE_VARIABLE)
        form = (struct linear_form){true, 0, 1, 0, {{node->slot, 1}}};
    else
        form.valid =
            node->kind == NODE_CHAIN && add_to_form(&form, &sites[node->operands[0]->id].form, 1);
    for (size_t i = 1; form.valid && i < node->count; i++) {
        const enum operation op = node->links[i].op;
        const struct linear_form left = form;
        const struct linear_form *right = &sites[node->operands[i]->id].form;
        if (op == OP_MULTIPLY && left.count == 0 && !left.truths) {
            form.constant = 0;
            form.valid = add_to_form(&form, right, left.constant);
        } else {
            form.valid = (adds_or_subtracts(op) || is_comparison(op)) && !left.truths &&
                         add_to_form(&form, right, op == OP_ADD ? 1 : -1);
            for (int sign = -1; is_comparison(op) && sign <= 1; sign++)
                form.truths |= (unsigned)dice_compares(sign, op, 0) << (sign + 1);
        }
    }
    return form;
}

/* ---- Other fixed nodes. ---- */

/* The cache is not worth making for a small graph. */
static bool compute_value(struct value *value, const struct node *node, struct explorer *explorer) {
    const double before = explorer->evaluator->work.spent;
    const bool ok = dice_value_of(value, node, explorer->evaluator);
    if (node->need_count <= CACHED_NEEDS && explorer->graph.state_count > 1 << CACHE_BITS &&
        explorer->evaluator->work.spent > before + COSTLY_SECONDS) {
        explorer->sites[node->id].is_costly = true;
        if (!explorer->cache)
            explorer->cache = dice_alloc(1 << CACHE_BITS, sizeof *explorer->cache);
    }
    return ok;
}

/* The operands of a chain may be linear forms, or be cached, even if the whole is not. */
static bool chain_value(struct value *value, const struct node *chain, struct explorer *explorer) {
    bool ok = fixed_value(value, chain->operands[0], explorer);
    for (size_t i = 1; ok && i < chain->count; i++) {
        struct value next;
        ok = fixed_value(&next, chain->operands[i], explorer) &&
             dice_operate(value, *value, chain->links[i].op, next, chain->links[i].at,
                          explorer->evaluator);
    }
    explorer->evaluator->work.spent += FIXED_NODE_SECONDS;
    return ok || fault_at(explorer->evaluator, chain->at);
}

bool dice_cached_value(struct value *value, const struct node *node, struct explorer *explorer) {
    if (node->kind == NODE_CHAIN && node->need_count > 0)
        return chain_value(value, node, explorer);
    if (!explorer->sites[node->id].is_costly)
        return compute_value(value, node, explorer);
    const struct value *slots = explorer->evaluator->slots;
    uint64_t hash = hash_step(0, (int64_t)node->id);
    for (size_t i = 0; i < node->need_count; i++)
        hash = hash_step(hash, slots[node->needs[i]].id);
    struct cached_value *cached = &explorer->cache[hash >> (64 - CACHE_BITS)];
    bool known = cached->node == node;
    for (size_t i = 0; i < node->need_count; i++) {
        known &= same_value(cached->needs[i], slots[node->needs[i]]);
        cached->needs[i] = slots[node->needs[i]];
    }
    known = known || dice_value_of(&cached->value, node, explorer->evaluator);
    cached->node = known ? node : NULL;
    *value = cached->value;
    return known;
}

/* ---- Roles. ---- */

static size_t sole_random_operand(const struct node *node) {
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < node->count; i++) {
        if (node->operands[i]->random && found != SIZE_MAX)
            return SIZE_MAX;
        found = node->operands[i]->random ? i : found;
    }
    return found;
}

/* Whether the chain is a + b x in this operand. */
static bool is_affine_in(const struct node *chain, size_t operand) {
    for (size_t i = max_size(operand, 1); i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        if (!adds_or_subtracts(op) && op != OP_MULTIPLY && (op != OP_RATIO || i == operand))
            return false;
    }
    return true;
}

/* Whether a term of a sum is followed, rather than taken whole. In a distribution, a term with no
 * bound is subtracted only where it must be, since that leaves no least outcome. */
static bool is_followed(const struct node *sum, size_t i, enum purpose purpose,
                        const struct evaluator *evaluator) {
    const struct node *term = sum->operands[i];
    if (purpose == FOR_MEANS)
        return term->recursive;
    const bool added = sum->kind == NODE_CHAIN && (i == 0 || sum->links[i].op == OP_ADD);
    return has_trait(term, added ? TRAIT_LOOPS | TRAIT_ADDS : TRAIT_LOOPS, evaluator);
}

/* Whether a step should go on into the node. The means of the rest are the evaluator's to find. */
static bool leads_on(const struct node *node, enum purpose purpose,
                     const struct evaluator *evaluator) {
    return purpose == FOR_MEANS ? node->recursive : is_open(node, evaluator);
}

/* The same for an operand, which has its role. A distribution gains nothing by a step to leaves
 * alone, whose tables would then have to be exact. */
static bool is_worth_a_step(const struct node *operand, const struct site *sites,
                            enum purpose purpose) {
    return purpose == FOR_MEANS ? operand->recursive : sites[operand->id].role != ROLE_LEAF;
}

/* Of two terms that both lead back, one would have to wait for the other in a chain, and its
 * states would multiply. */
static enum role role_of_arithmetic(const struct node *node, const struct site *sites,
                                    enum purpose purpose, const struct evaluator *evaluator) {
    const size_t sole = sole_random_operand(node);
    const bool adds = node->kind == NODE_NEGATE || is_sum(node);
    size_t followed = 0;
    size_t loops = 0;
    for (size_t i = 0; i < node->count; i++) {
        followed += is_followed(node, i, purpose, evaluator) &&
                    is_worth_a_step(node->operands[i], sites, purpose);
        loops += has_trait(node->operands[i], TRAIT_LOOPS, evaluator);
    }
    if (purpose == FOR_RESULTS || followed == 0 || (purpose == FOR_SUMS && (!adds || loops > 1)))
        return ROLE_LEAF;
    if (sole != SIZE_MAX)
        return adds || is_affine_in(node, sole) ? ROLE_AFFINE : ROLE_LEAF;
    return adds ? ROLE_SUM : ROLE_LEAF;
}

/* Whether it is the total of copies that have no bound, or a count of dice that explode apart. */
static bool adds_open_copies(const struct node *reading, const struct evaluator *evaluator) {
    const struct node *copies = reading->operands[0];
    if (copies->kind != NODE_COPIES || has_trait(copies, TRAIT_LOOPS, evaluator))
        return false;
    const struct node *die = copies->operands[1];
    if (reading->kind == NODE_COUNT)
        return explodes_apart(die) && explodes_without_end(die, evaluator);
    return has_trait(die, TRAIT_ADDS, evaluator) || copies->operands[0]->kind == NODE_NEGBINOMIAL;
}

static enum role role_of(const struct node *node, const struct site *sites, enum purpose purpose,
                         const struct evaluator *evaluator) {
    const struct node *const *operands = node->operands;
    const bool loops = purpose == FOR_SUMS;
    if (!leads_on(node, purpose, evaluator))
        return ROLE_LEAF;
    switch (node->kind) {
    case NODE_CALL:
        return ROLE_CALL;
    case NODE_BEST:
        return ROLE_CHOICE;
    case NODE_LET:
        return !operands[0]->random                           ? ROLE_FIXED_LET
               : is_worth_a_step(operands[1], sites, purpose) ? ROLE_LET
                                                              : ROLE_LEAF;
    case NODE_IF:
        return !operands[0]->random ? ROLE_FIXED_TEST
               : is_worth_a_step(operands[1], sites, purpose) ||
                       is_worth_a_step(operands[2], sites, purpose)
                   ? ROLE_TEST
                   : ROLE_LEAF;
    case NODE_GIVEN:
        return !operands[1]->random                           ? ROLE_FIXED_TEST
               : is_worth_a_step(operands[0], sites, purpose) ? ROLE_TEST
                                                              : ROLE_LEAF;
    case NODE_CHAIN:
    case NODE_NEGATE:
        return role_of_arithmetic(node, sites, purpose, evaluator);
    case NODE_TOTAL:
    case NODE_COUNT:
        return loops && adds_open_copies(node, evaluator) ? ROLE_LOOP : ROLE_LEAF;
    default:
        return loops && (node->kind == NODE_NEGBINOMIAL || explodes_without_end(node, evaluator))
                   ? ROLE_LOOP
                   : ROLE_LEAF;
    }
}

/* Whether an argument shows which throw the let has rolled: as itself, or as what a draw leaves. */
static bool shows_throw(const struct node *argument, const struct node *let) {
    if (argument->kind == NODE_WITHOUT && let->operands[0]->kind == NODE_DRAW)
        argument = argument->operands[1];
    return argument->kind == NODE_VARIABLE && argument->slot == let->slot;
}

/* Whether the let's throw becomes part of a state. Then every throw has to be visited, and their
 * table can be shared. */
static bool is_passed_whole(const struct node *node, const struct node *let) {
    if (!node->recursive || !needs_slot(node, let->slot))
        return false;
    bool passed = node->kind == NODE_BEST;
    for (size_t i = 0; !passed && i < node->count; i++)
        passed = (node->kind == NODE_CALL ? shows_throw : is_passed_whole)(node->operands[i], let);
    return passed;
}

/* ---- Inner values. Any choice is right, and a good one makes the index dense. ---- */

/* By slot, for dice_free(): whether it is a parameter that a recursion only passes on, or sets to a
 * constant. */
static bool *find_steady_slots(const struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    bool *steady = dice_alloc(model->slot_count, sizeof *steady);
    for (size_t i = 0; i < model->definition_count; i++)
        for (size_t j = 0; j < model->definitions[i]->parameter_count; j++)
            steady[model->definitions[i]->first_slot + j] = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < model->node_count; i++) {
            const struct node *call = model->nodes[i];
            for (size_t j = 0; call->kind == NODE_CALL && j < call->count; j++) {
                const struct node *argument = call->operands[j];
                bool *own = &steady[call->definition->first_slot + j];
                const bool varies = argument->kind == NODE_VARIABLE ? !steady[argument->slot]
                                                                    : argument->need_count > 0;
                changed |= *own && varies;
                *own &= !varies;
            }
        }
    }
    return steady;
}

/* Makes the slot's value the inner one of the states that are one step from `node`. Of calls, that
 * is an argument that depends on it. */
static void set_inner(struct site *sites, const struct node *node, size_t slot, bool of_calls) {
    const struct site *site = &sites[node->id];
    if (!node->random || !needs_slot(node, slot) || (site->role == ROLE_CALL && !of_calls))
        return;
    for (size_t i = 0; site->role < ROLE_CALL && i < node->count; i++)
        set_inner(sites, node->operands[i], slot, of_calls);
    const struct node *target = site->role == ROLE_CALL ? node->definition->body : node;
    for (size_t i = 0; i < target->need_count; i++)
        if (site->role == ROLE_CALL
                ? needs_slot(node->operands[target->needs[i] - node->definition->first_slot], slot)
                : target->needs[i] == slot)
            sites[target->id].inner = i;
}

/* Whether the node is a state, or a call of one, whose key has the slot's value as its inner one,
 * and depends on the slot in no other way. */
static bool varies_only_inner(const struct site *sites, const struct node *node, size_t slot) {
    const enum role role = sites[node->id].role;
    const struct node *target = role == ROLE_CALL ? node->definition->body : node;
    if (!node->random || role < ROLE_CALL || target->need_count == 0 ||
        target->need_count >= FEW_VALUES)
        return false;
    const size_t inner = target->needs[sites[target->id].inner];
    bool only = role == ROLE_CALL || inner == slot;
    for (size_t i = 0; role == ROLE_CALL && i < node->count; i++)
        only &= node->definition->first_slot + i == inner
                    ? node->operands[i]->kind == NODE_VARIABLE && node->operands[i]->slot == slot
                    : !needs_slot(node->operands[i], slot);
    return only;
}

static bool loops_over_slot(const struct site *sites, const struct node *node) {
    return (sites[node->id].role == ROLE_LET || sites[node->id].role == ROLE_CHOICE) &&
           slot_filled_by(node) != SIZE_MAX;
}

/* By default it is the last value that varies. The targets of a let or a choice differ in its slot.
 * A state that lies behind fixed tests in a body takes the body's inner value. */
static void choose_inner_values(struct site *sites, const struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    struct node *const *nodes = model->nodes;
    bool *steady = find_steady_slots(evaluator);
    for (size_t i = 0; i < model->node_count; i++)
        for (size_t need = 0; need < nodes[i]->need_count; need++)
            sites[i].inner = steady[nodes[i]->needs[need]] ? sites[i].inner : need;
    dice_free(steady);
    for (size_t i = 0; i < model->node_count; i++)
        if (loops_over_slot(sites, nodes[i]))
            set_inner(sites, nodes[i]->operands[1], slot_filled_by(nodes[i]), true);
    for (size_t i = model->node_count; i-- > 0;) {
        const bool rolls = sites[i].role == ROLE_LET && !nodes[i]->operands[0]->is_throw;
        const struct node *next = rolls ? nodes[i]->operands[1] : nodes[i];
        if ((rolls || sites[i].is_body) && sites[next->id].role < ROLE_CALL &&
            nodes[i]->need_count > 0)
            set_inner(sites, next, nodes[i]->needs[sites[i].inner], false);
    }
    for (size_t i = 0; i < model->node_count; i++)
        sites[i].varies_inner =
            loops_over_slot(sites, nodes[i]) &&
            varies_only_inner(sites, nodes[i]->operands[1], slot_filled_by(nodes[i]));
}

struct site *dice_sites_of(enum purpose purpose, const struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    struct site *sites = dice_alloc(model->node_count, sizeof *sites);
    for (size_t i = 0; i < model->node_count; i++) {
        const struct node *node = model->nodes[i];
        sites[i] = (struct site){.role = role_of(node, sites, purpose, evaluator),
                                 .form = form_of(node, sites),
                                 .random_operand = SIZE_MAX};
        if (sites[i].role == ROLE_AFFINE || is_sum(node))
            sites[i].random_operand = sole_random_operand(node);
        sites[i].folds = sites[i].role == ROLE_LET && node->operands[0]->is_throw &&
                         !is_open(node->operands[0], evaluator) &&
                         !is_passed_whole(node->operands[1], node);
        /* A policy would show the ranks as the names' values. */
        sites[i].ranks = sites[i].role == ROLE_LET && !node->chooses && dice_ranked_names(node) > 0;
        sites[i].samples = sites[i].role == ROLE_LET && !is_open(node->operands[0], evaluator) &&
                           dice_reads_sample(node, evaluator);
        for (size_t j = 0; sites[i].role == ROLE_SUM && j < node->count; j++)
            if (!is_followed(node, j, purpose, evaluator))
                sites[node->operands[j]->id].role = ROLE_LEAF;
    }
    for (size_t i = 0; i < model->definition_count; i++)
        sites[model->definitions[i]->body->id].is_body = true;
    choose_inner_values(sites, evaluator);
    return sites;
}
