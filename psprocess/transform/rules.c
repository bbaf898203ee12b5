/* Reading and matching the rules of activities. */
#include "psprocess/transform/rules.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "psprof/cli.h"
#include "psprof/embed.h"
#include "psprof/file.h"

#define RULES_BYTES_MAX (256 << 10)
#define BLANKS " \t\r"

EMBED(stock_activity_rules, "data/activities.txt");

static const char *next_letter(const char *text)
{
        while (*text && !isalnum((unsigned char)*text))
                text++;
        return text;
}

static bool have_same_letters(const char *a, const char *b)
{
        for (;; a++, b++) {
                a = next_letter(a);
                b = next_letter(b);
                if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
                        return !*a && !*b;
        }
}

int activity_find(const char *word, struct error *err)
{
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                if (have_same_letters(word, activity_words[activity]))
                        return activity;
        return cli_choose(word, activity_words, err);
}

static void add_rule(struct activity_rules *rules, struct activity_rule rule)
{
        rule.pattern = names_intern(&rules->names, rule.pattern);
        rule.literal_size = (uint32_t)strcspn(rule.pattern, "*?[\\");
        for (unsigned initial = 1; initial <= UCHAR_MAX; initial++)
                if (!rule.literal_size || initial == (unsigned char)rule.pattern[0])
                        *vec_push(&rules->by_initial[initial]) = rule;
}

static bool parse_heading(char *line, unsigned *section, struct error *err)
{
        if (!text_ends_with(line, "]"))
                return error_set(err, "the heading lacks its ]");
        line[strlen(line) - 1] = '\0';

        int found =
                have_same_letters(line, "system") ? SECTION_SYSTEM : activity_find(line + 1, err);

        if (found == ACTIVITY_RUNNABLE)
                return error_set(err, "only a thread's state shows that it waits for a CPU; choose "
                                      "another activity");
        *section = (unsigned)found;
        return found >= 0;
}

static bool fits(enum pattern_kind kind, unsigned section)
{
        if (kind == RULE_FORK || kind == RULE_BODY)
                return section == ACTIVITY_OPENMP;
        if (kind == RULE_PATH)
                return section == SECTION_SYSTEM;
        if (kind == RULE_WAIT)
                return section == ACTIVITY_OPENMP || section == ACTIVITY_MPI;
        if (kind == RULE_SYSTEM_CALL && section == SECTION_SYSTEM)
                return false;
        return (kind == RULE_PROGRAM) == (section == ACTIVITY_HELPER);
}

static bool parse_patterns(struct activity_rules *rules, char *line, unsigned section,
                           struct error *err)
{
        static const char *const kinds[] = {"module", "function", "libc",    "fork", "body",
                                            "wait",   "syscall",  "program", "path", NULL};
        char *rest;
        int kind = cli_choose(strtok_r(line, BLANKS, &rest), kinds, err);
        const char *pattern = strtok_r(NULL, BLANKS, &rest);

        if (kind < 0)
                return false;
        if (section == SECTION_NONE)
                return error_set(err,
                                 "the rule has no activity; put a heading such as [MPI] first");
        if (!fits(kind, section))
                return error_set(err, "a %s rule has no meaning in this section; see man psprocess",
                                 kinds[kind]);
        if (!pattern)
                return error_set(err, "the rule has no pattern; give one or more after its kind");
        for (; pattern; pattern = strtok_r(NULL, BLANKS, &rest)) {
                if (kind != RULE_MODULE && kind != RULE_PROGRAM && kind != RULE_PATH)
                        pattern += strspn(pattern, "_");
                add_rule(rules, (struct activity_rule){pattern, 0, kind, section});
        }
        return true;
}

bool activity_rules_parse(struct activity_rules *rules, const char *text, struct error *err)
{
        AUTO_FREE char *copy = alloc_string(text);
        unsigned section = SECTION_NONE;
        unsigned number = 1;

        for (char *rest = copy; rest; number++) {
                char *line = strsep(&rest, "\n");

                line[strcspn(line, "#")] = '\0';
                line = text_trim(line);
                if (*line && !(*line == '[' ? parse_heading(line, &section, err)
                                            : parse_patterns(rules, line, section, err)))
                        return error_wrap(err, "line %u", number);
        }
        return true;
}

bool activity_rules_load(struct activity_rules *rules, const string_vec *files, struct error *err)
{
        vec_each(file, files) {
                AUTO_VEC text_buffer text = {0};

                if (!file_read(*file, RULES_BYTES_MAX, &text, err))
                        return error_wrap(err, "--activity-rules");
                if (!activity_rules_parse(rules, text_string(&text), err))
                        return error_wrap(err, "reading %s", *file);
        }
        return activity_rules_parse(rules, stock_activity_rules, err);
}

void activity_rules_deinit(struct activity_rules *rules)
{
        for (size_t i = 0; i < ARRAY_COUNT(rules->by_initial); i++)
                vec_deinit(&rules->by_initial[i]);
        names_deinit(&rules->names);
}

static bool rule_matches(const struct activity_rule *rule, unsigned kinds, const char *name)
{
        return (kinds & RULE_BIT(rule->kind)) &&
               strncmp(rule->pattern, name, rule->literal_size) == 0 &&
               fnmatch(rule->pattern, name, 0) == 0;
}

const struct activity_rule *activity_rules_find(const struct activity_rules *rules, unsigned kinds,
                                                const char *name)
{
        vec_each(rule, &rules->by_initial[name ? (unsigned char)*name : 0])
                if (rule_matches(rule, kinds, name))
                        return rule;
        return NULL;
}

unsigned activity_rules_waits(const struct activity_rules *rules, const char *name)
{
        unsigned activities = 0;

        vec_each(rule, &rules->by_initial[name ? (unsigned char)*name : 0])
                if (rule_matches(rule, RULE_BIT(RULE_WAIT), name))
                        activities |= 1U << rule->section;
        return activities;
}
