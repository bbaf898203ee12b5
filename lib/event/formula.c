/* PAPI's postfix formulas of presets, reduced to a factor for each term. */
#include "lib/event/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A number, or a weighted sum of terms. */
struct operand {
        bool is_number;
        double number;
        double factors[EVENT_PARTS_MAX];
};

static void scale(struct operand *operand, double by)
{
        operand->number *= by;
        for (size_t i = 0; i < EVENT_PARTS_MAX; i++)
                operand->factors[i] *= by;
}

/* Leaves the result in left. */
static bool apply(char operation, struct operand *left, struct operand right)
{
        if (operation == '*' && left->is_number) {
                scale(&right, left->number);
                *left = right;
                return true;
        }
        if (operation == '*' || operation == '/') {
                if (!right.is_number || right.number == 0)
                        return false;
                scale(left, operation == '*' ? right.number : 1 / right.number);
                return true;
        }
        if (operation == '-')
                scale(&right, -1);
        left->number += right.number;
        for (size_t i = 0; i < EVENT_PARTS_MAX; i++)
                left->factors[i] += right.factors[i];
        return left->is_number == right.is_number;
}

static bool read_operand(const char *token, size_t count, struct operand *operand)
{
        bool is_term = token[0] == 'N';

        if (!isdigit((unsigned char)token[is_term]))
                return false;

        unsigned long value = strtoul(token + is_term, NULL, 10);

        if (is_term && value >= count)
                return false;
        *operand = (struct operand){.is_number = !is_term};
        if (is_term)
                operand->factors[value] = 1;
        else
                operand->number = (double)value;
        return true;
}

bool formula_factors(const char *postfix, size_t count, double factors[EVENT_PARTS_MAX])
{
        struct operand stack[2 * EVENT_PARTS_MAX];
        size_t depth = 0;

        for (const char *token = postfix; *token; token += strspn(token, "| ")) {
                if (strchr("+-*/", *token)) {
                        if (depth < 2 || !apply(*token, &stack[depth - 2], stack[depth - 1]))
                                return false;
                        depth--;
                } else if (depth == ARRAY_COUNT(stack) ||
                           !read_operand(token, count, &stack[depth++])) {
                        return false;
                }
                token += strcspn(token, "|");
        }
        if (depth != 1 || stack[0].is_number)
                return false;
        memcpy(factors, stack[0].factors, sizeof(stack[0].factors));
        return true;
}
